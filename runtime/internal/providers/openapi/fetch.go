package openapi

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/internal/providers/remote"
)

const largestFile = 64 << 20

// fetcher reads a description and the files that it refers to, for one load.
type fetcher struct {
	Options
	ctx  context.Context
	root *url.URL
	seen map[string][]byte
}

// IsRemote reports whether a description is named by a URL, and not by a path.
func IsRemote(spec string) bool {
	return strings.HasPrefix(spec, "http://") || strings.HasPrefix(spec, "https://")
}

func locate(spec string) (*url.URL, error) {
	if IsRemote(spec) {
		if location, err := url.Parse(spec); err == nil {
			return location, nil
		}
		return nil, errors.New("its spec_url is not a URL") // the error would repeat a key in it
	}
	path, err := filepath.Abs(spec)
	return &url.URL{Path: filepath.ToSlash(path)}, err
}

// read keeps a description from reaching past where it came from: its own origin, or this machine's files.
func (f *fetcher) read(location *url.URL) (data []byte, err error) {
	address := *location
	if address.Fragment = ""; f.seen[address.String()] != nil {
		return f.seen[address.String()], nil
	}
	switch {
	case address.Scheme != f.root.Scheme || !strings.EqualFold(address.Host, f.root.Host):
		return nil, fmt.Errorf("it refers to %s://%s, which is not where the description is; bundle that part into it", address.Scheme, address.Host)
	case address.Host == "":
		data, err = readFile(filepath.FromSlash(address.Path))
	default:
		data, err = f.cached(address.String())
	}
	if err == nil {
		data = document.Decode(data)
		f.seen[address.String()] = data
	}
	return data, err
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w; check spec_url", err)
	}
	defer func() { _ = file.Close() }()
	return readWhole(file)
}

func readWhole(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, largestFile+1))
	if len(data) > largestFile {
		return nil, fmt.Errorf("the description is larger than the limit of %d MiB; leave out the operations that you do not need", largestFile>>20)
	}
	return data, err
}

// cached serves a copy while it is fresh, and a stale one while its server gives nothing usable.
func (f *fetcher) cached(address string) ([]byte, error) {
	path := filepath.Join(f.CacheDir, fmt.Sprintf("%x", sha256.Sum256([]byte(address))))
	info, missing := os.Stat(path)
	kept := f.CacheDir != "" && missing == nil
	if kept && time.Since(info.ModTime()) < f.CacheTime*9/10 { // so that the refresh that is due does not find it fresh
		return readFile(path)
	}
	data, err := f.download(address)
	if err == nil && address == f.root.String() {
		_, err = parse(data)
	}
	switch {
	case err != nil && kept:
		f.Log.Warn("using the cached description", "error", err)
		return readFile(path)
	case err == nil && f.CacheDir != "":
		draft := path + "." + rand.Text()
		if err := errors.Join(os.MkdirAll(f.CacheDir, 0o700), os.WriteFile(draft, data, 0o600), os.Rename(draft, path)); err != nil {
			f.Log.Warn("the description is not cached", "error", err)
		}
	}
	return data, err
}

func (f *fetcher) download(address string) ([]byte, error) {
	// The credentials go along only if the description is at the API's own origin.
	client, err := remote.New(cmp.Or(f.BaseURL, f.Spec), f.Auth, f.Headers, f.Fetched)
	if base, _ := url.Parse(cmp.Or(f.BaseURL, f.Spec)); err == nil && (base.Scheme != f.root.Scheme || !strings.EqualFold(base.Host, f.root.Host)) {
		client, err = remote.New(f.Spec, remote.Auth{}, nil, nil)
	}
	if err != nil {
		return nil, err
	}
	defer client.Close()
	request, err := http.NewRequestWithContext(f.ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	reply, err := client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("cannot fetch the description: %w", err)
	}
	defer func() { _ = reply.Body.Close() }()
	if reply.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("cannot fetch the description: %w", &remote.StatusError{Code: reply.StatusCode})
	}
	return readWhole(reply.Body)
}
