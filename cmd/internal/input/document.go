package input

import (
	"context"
	"io"
	"os"

	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/runtime/document"
)

// Document reads a file of any format. Its error names the file.
func Document(ctx context.Context, read document.Reader, path string) (*document.Document, error) {
	data, err := Interruptible(ctx, func() ([]byte, error) { return Bytes(path) })
	if err != nil {
		return nil, err
	}
	d, err := read(ctx, path, data)
	if err != nil {
		return nil, exit.Usagef("cannot read %s: %w", nameOf(path), err)
	}
	return d, nil
}

// Bytes returns a document's file as it is, up to one byte past the limit.
func Bytes(path string) ([]byte, error) {
	file, err := openRaw(path)
	if err != nil {
		return nil, err
	}
	if file != os.Stdin {
		defer func() { _ = file.Close() }()
	}
	data, err := io.ReadAll(io.LimitReader(file, document.MaxFile+1))
	if err != nil {
		return nil, Unreadable(path, err)
	}
	return data, nil
}

func nameOf(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}
