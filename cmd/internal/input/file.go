// Package input reads what a user hands to a subcommand: files, arguments that may name a file, the fields of --set,
// and an answer at the terminal. A path of "-" is standard input. Start at JSON, in argument.go.
package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/runtime/document"
)

const largestFile = 64 << 20

// Open opens a file as UTF-8.
func Open(path string) (io.ReadCloser, error) {
	file, err := openRaw(path)
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{document.NewReader(file), file}, nil
}

func openRaw(path string) (*os.File, error) {
	if path == "-" {
		return os.Stdin, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, Unreadable(path, err)
	}
	return file, nil
}

// ReadUpTo reads at most one byte past the limit, so that its caller can tell a file that is too large.
func ReadUpTo(path string, limit int64) ([]byte, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil {
		return nil, Unreadable(path, err)
	}
	return data, nil
}

// ReadText is ReadUpTo with CheckText.
func ReadText(path string, limit int64) ([]byte, error) {
	data, err := ReadUpTo(path, limit)
	if err != nil {
		return nil, err
	}
	if err := CheckText(path, data); err != nil {
		return nil, err
	}
	return data, nil
}

// ReadFile reads a whole text file.
func ReadFile(path string) ([]byte, error) {
	data, err := ReadText(path, largestFile)
	if len(data) > largestFile {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB; split it", path, largestFile>>20)
	}
	return data, err
}

// CheckText refuses what was read from a file whose encoding could not be told.
func CheckText(path string, data []byte) error {
	if bytes.IndexByte(data, 0) < 0 {
		return nil
	}
	return exit.Usagef("%s holds NUL bytes, as UTF-16 without a byte-order mark does; save it as UTF-8", nameOf(path))
}

// Unreadable words the error from opening or reading a file.
func Unreadable(path string, err error) error {
	var withPath *fs.PathError
	if errors.As(err, &withPath) {
		err = withPath.Err
	}
	return exit.Usagef("cannot read %s: %w", path, err)
}
