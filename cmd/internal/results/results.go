// Package results writes a batch's results to the files that --out names. Start at Create, in this file.
//
// Each row goes to a spool, spool.go, and the file is written from that when all rows are known. For the formats that
// are tables, columns.go lays the columns out and table.go sorts a row into them; csv.go, jsonl.go and xlsx.go write
// them. values.go pairs each value with its evidence. review.go makes the review page, from the files in page.
// own.go recognizes the files of an earlier run.
package results

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/files"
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
	// Verify says that the answers are the source's own.
	Verify bool
	// Columns are the names of the source's columns, if it has a header. Rows may bring others.
	Columns []string
	// Untyped says that the source has only text in its cells.
	Untyped bool
	// Documents says that rows may be read from documents, so that their values have places.
	Documents bool
}

// Row is one input of a batch, and what came of it.
type Row struct {
	// Number is its row or line in the source, or its place among the files.
	Number int
	// Given is the row as the source has it, and Columns the part of that which fills no field. For a folder or a glob
	// both are `file`.
	Given, Columns *value.Object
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

// format is a kind of file.
type format interface {
	add(ctx context.Context, row Row, to *spool) error
	write(ctx context.Context, from *spool, w io.Writer) error
}

type file struct {
	path     string
	format   format
	spool    *spool
	evidence bool
}

// Create starts a file in the format that its extension names. It finds now what would keep it from being written.
func Create(path string, b Batch) (File, error) {
	f := &file{path: path, evidence: b.Documents}
	switch strings.ToLower(filepath.Ext(path)) {
	case ".csv":
		f.format = csvFile{newTable(b, listsApart)}
	case ".jsonl":
		f.format = jsonlFile{newTable(b, listsInPlace)}
	case ".xlsx":
		f.format = xlsxFile{newTable(b, listsApart), maxSheetRows}
	case ".html":
		f.format, f.evidence = newReview(b), true
	default:
		return nil, exit.Usagef("cannot tell the format of %s; end its name in .csv, .xlsx, .jsonl or .html", path)
	}
	err := replaceable(path)
	if err == nil {
		f.spool, err = newSpool(path)
	}
	if err != nil {
		return nil, exit.Usagef("%w; give --out another path", f.fault(err))
	}
	return f, nil
}

// replaceable refuses a path at which something stands that must stay.
func replaceable(path string) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return errors.New("it is a folder")
	case !info.Mode().IsRegular():
		return nil
	}
	// This fails for a read-only file, and on Windows for one that is open in Excel.
	old, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return old.Close()
}

func (f *file) NeedsEvidence() bool { return f.evidence }

func (f *file) Add(ctx context.Context, row Row) error {
	if err := f.format.add(ctx, row, f.spool); err != nil {
		return f.fault(err)
	}
	return nil
}

func (f *file) Commit(ctx context.Context) error {
	defer f.Discard()
	// The slow part goes to a second spool, so that a file with a name is about only for as long as a copy takes.
	whole, err := newSpool(f.path)
	if err != nil {
		return f.fault(err)
	}
	defer whole.close()
	if err := f.format.write(ctx, f.spool, whole); err != nil {
		return f.fault(err)
	}
	return files.ReplaceWith(f.path, func(w io.Writer) error { return whole.copy(ctx, w, 0, whole.size) })
}

func (f *file) Discard() { f.spool.close() }

// fault names the user's file, and not the temporary one.
func (f *file) fault(err error) error {
	if inner, is := errors.AsType[*fs.PathError](err); is {
		err = inner.Err
	}
	return fmt.Errorf("cannot write %s: %w", f.path, err)
}
