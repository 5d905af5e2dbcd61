package formats

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/conductor/conductor/runtime/document"
)

const (
	maxDepth = 8
	maxInner = document.MaxPages
)

// nesting is where a file stands within the one that the user gave.
type nesting struct {
	depth int
	used  *used
}

// used is what that file and all those inside it have taken of the limits.
type used struct{ files, unpacked atomic.Int64 }

// inner returns the reader for the files inside one.
func (r *Reader) inner(outer nesting) document.Reader {
	return func(ctx context.Context, name string, data []byte) (*document.Document, error) {
		switch {
		case outer.depth == maxDepth:
			return nil, fmt.Errorf("it is past the limit of %d levels of files within files; give it by itself", maxDepth)
		case outer.used.files.Add(1) > maxInner:
			return nil, fmt.Errorf("it is past the limit of %d files within one; give it by itself", maxInner)
		}
		return r.read(ctx, name, data, nesting{outer.depth + 1, outer.used})
	}
}
