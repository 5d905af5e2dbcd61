package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/value"
)

// openText opens a file, or standard input for "-", as UTF-8.
func openText(path string) (io.ReadCloser, error) {
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, unreadable(path, err)
		}
	}
	return struct {
		io.Reader
		io.Closer
	}{document.NewReader(file), file}, nil
}

// readText is readDecoded for a caller that does not look at the encoding itself.
func readText(path string, limit int64) ([]byte, error) {
	data, err := readDecoded(path, limit)
	if !bytes.Contains(data, []byte{0}) {
		return data, err
	}
	return nil, holdsNUL(path)
}

func holdsNUL(path string) error {
	if path == "-" {
		path = "standard input"
	}
	return usagef("%s holds NUL bytes, as UTF-16 without a byte-order mark does; save it as UTF-8", path)
}

// readDecoded reads one byte past the limit at most, so that its caller can tell.
func readDecoded(path string, limit int64) ([]byte, error) {
	file, err := openText(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil {
		return nil, unreadable(path, err)
	}
	return data, nil
}

const largestFile = 64 << 20

// readFile is for a file that is held whole.
func readFile(path string) ([]byte, error) {
	data, err := readText(path, largestFile)
	if len(data) > largestFile {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB; split it", path, largestFile>>20)
	}
	return data, err
}

func unreadable(path string, err error) error {
	if cause := (*fs.PathError)(nil); errors.As(err, &cause) {
		err = cause.Err
	}
	return usagef("cannot read %s: %w", path, err)
}

// interruptible returns when ctx ends, even though read is waiting for a terminal or a pipe.
func interruptible(ctx context.Context, read func() ([]byte, error)) ([]byte, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return data, err
	case <-ctx.Done():
		return nil, errFailed
	}
}

// argumentData returns an argument that is literal, @file, or - for standard input.
func argumentData(ctx context.Context, arg string, limit int64) ([]byte, error) {
	path, isFile := strings.CutPrefix(arg, "@")
	if !isFile && arg != "-" {
		return []byte(arg), nil
	}
	return interruptible(ctx, func() ([]byte, error) { return readText(path, limit) })
}

// inputArgument is argumentData for a command's input, which is misused if it is not JSON.
func inputArgument(ctx context.Context, arg string) ([]byte, error) {
	data, err := argumentData(ctx, arg, runtime.MaxInput)
	if err != nil || len(data) > runtime.MaxInput || json.Valid(data) {
		return data, err
	}
	_, err = value.Parse(data)
	if info, missing := os.Stat(arg); missing == nil && !info.IsDir() {
		return nil, usagef("the input is not JSON; to read that file, write @%s", arg)
	}
	return nil, usagef(`the input: %w; pass an object in single quotes, as in '{"text": "hello"}', or @file, or - for standard input`, err)
}
