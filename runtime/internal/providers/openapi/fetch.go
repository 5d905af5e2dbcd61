package openapi

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/internal/providers/remote"
	"github.com/conductor/conductor/runtime/internal/providers/settings"
)

const largestFile = 64 << 20

func locate(spec string) (*url.URL, error) {
	if !settings.IsURL(spec) {
		path, err := filepath.Abs(spec)
		return &url.URL{Path: filepath.ToSlash(path)}, err
	}
	location, err := url.Parse(spec)
	if err != nil {
		return nil, errors.New("its spec_url is not a URL") // the error would repeat a key in it
	}
	return location, nil
}

// read keeps a description from reaching past where it came from: its own origin, or this machine's files.
func (l *loader) read(location *url.URL) (data []byte, err error) {
	address := *location
	address.Fragment = ""
	if data := l.files[address.String()]; data != nil {
		return data, nil
	}
	switch {
	case !remote.SameOrigin(&address, l.root):
		const format = "it refers to %s://%s, which is not where the description is; bundle that part into it"
		return nil, fmt.Errorf(format, address.Scheme, address.Host)
	case address.Host == "":
		data, err = readFile(filepath.FromSlash(address.Path))
	default:
		data, err = l.cached(address.String())
	}
	if err != nil {
		return nil, err
	}
	data = document.Decode(data)
	l.files[address.String()] = data
	return data, nil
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
		const advice = "leave out the operations that you do not need"
		return nil, fmt.Errorf("the description is larger than the limit of %d MiB; %s", largestFile>>20, advice)
	}
	return data, err
}

// cached serves a copy while it is fresh, and a stale one while its server gives nothing usable.
func (l *loader) cached(address string) ([]byte, error) {
	if l.env.CacheDir == "" {
		return l.downloadUsable(address)
	}
	path := filepath.Join(l.env.CacheDir, fmt.Sprintf("%x", sha256.Sum256([]byte(address))))
	info, err := os.Stat(path)
	kept := err == nil
	freshFor := l.cacheTime() * 9 / 10 // so that the refresh that is due does not find it fresh
	if kept && time.Since(info.ModTime()) < freshFor {
		return readFile(path)
	}
	data, err := l.downloadUsable(address)
	if err != nil && kept {
		l.env.Log.Warn("using the cached description", "error", err)
		return readFile(path)
	}
	if err != nil {
		return nil, err
	}
	if err := replaceFile(path, data); err != nil {
		l.env.Log.Warn("the description is not cached", "error", err)
	}
	return data, nil
}

// replaceFile never lets another gateway read half a file.
func replaceFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft := path + "." + rand.Text()
	if err := os.WriteFile(draft, data, 0o600); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

// downloadUsable refuses what is served in place of the description, such as a page to sign in.
func (l *loader) downloadUsable(address string) ([]byte, error) {
	data, err := l.download(address)
	if err == nil && address == l.root.String() {
		_, err = parse(data)
	}
	return data, err
}

func (l *loader) download(address string) ([]byte, error) {
	client, err := l.descriptionClient()
	if err != nil {
		return nil, err
	}
	defer client.Close()
	request, err := http.NewRequestWithContext(l.ctx, http.MethodGet, address, nil)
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

// descriptionClient has the credentials only if the description is at the API's own origin.
func (l *loader) descriptionClient() (*remote.Client, error) {
	client, err := remote.NewClient(cmp.Or(l.BaseURL, l.Spec), l.Access, l.env.AddSecret)
	if err != nil || client.IsOwn(l.root) {
		return client, err
	}
	return remote.NewClient(l.Spec, remote.Access{}, nil)
}
