// Package results writes a batch's results to the files that --out names. Start at Create, in this file.
package results

import (
	"context"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// Batch is what is known before the first row.
type Batch struct {
	Command *registry.Command
	// Source is what --batch named.
	Source string
	// Columns are the names of the columns that pass through, if the source has a header. Rows may bring others.
	Columns []string
}

// Row is one input of a batch, and what came of it.
type Row struct {
	// Line is its line or row in the source, or its number among the files.
	Line int
	// Columns pass through to the output. For a folder or a glob that is `file`.
	Columns *value.Object
	// Input is the command's, as JSON. It is nil if the row could not be read.
	Input []byte
	// Documents are the files that the input's texts were read from.
	Documents []*document.Document
	Result    local.Result
}

// File is one that is being written. What was at its path stays until Commit.
type File interface {
	// NeedsEvidence reports whether the results must be made with runtime.Explain.
	NeedsEvidence() bool
	// Add takes the rows in order, and keeps none of them in memory.
	Add(ctx context.Context, row Row) error
	Commit(ctx context.Context) error
	// Discard removes what was written. It does nothing after Commit.
	Discard()
}
