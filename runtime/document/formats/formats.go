// Package formats reads a file of any format that Conductor knows. Start at Reader.Read. Each format has a folder
// under internal, whose parser gets the file's bytes and nothing else.
package formats

import (
	"context"
	"fmt"

	"github.com/conductor/conductor/runtime/document"
)

// Reader reads documents. It is safe for concurrent use, and costs nothing until it is used.
type Reader struct {
	// CacheDir, if set, keeps the compiled PDF library between runs.
	CacheDir string
}

// Read is a document.Reader.
func (r *Reader) Read(_ context.Context, name string, data []byte) (*document.Document, error) {
	if len(data) > document.MaxFile {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB; split it", document.MaxFile>>20)
	}
	return &document.Document{Name: name, Text: string(document.Decode(data)), Pages: []document.Page{{}}}, nil
}
