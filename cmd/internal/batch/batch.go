// Package batch runs a command on each row of a source, several at once, and writes the results in order.
//
// Start at Batch.Run. The folder source makes the rows, read.go starts a call for each, write.go hands the results on,
// and resume.go reuses what an earlier run left in its journal.
package batch

import (
	"context"
	"fmt"
	"io"
	goruntime "runtime"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/conductor/conductor/cmd/internal/batch/journal"
	"github.com/conductor/conductor/cmd/internal/batch/source"
	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/input"
	"github.com/conductor/conductor/cmd/internal/results"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/local"
)

// Rows run ahead of the first unfinished one by at most this many, and this many bytes of them run at once. Files
// weigh more, since each stays in memory until its row is written.
const (
	rowsAhead     = 128
	filesAhead    = 16
	bytesInFlight = 4 * runtime.MaxInput
)

// Batch is one run of a command over a source.
type Batch struct {
	Runtime *runtime.Runtime
	Door    *local.Door
	Command string
	Options []runtime.Option
	Source  *source.Source
	// Read reads the source's files.
	Read document.Reader
	// Verify takes each row as an input with an answer to check, and runs no command.
	Verify bool
	// Fields are set in the input of every row.
	Fields input.Fields

	// Resume reuses the results in JournalDir that were made under the same Fingerprint. Without one, nothing is
	// kept.
	Resume      bool
	JournalDir  string
	Fingerprint string

	// Files take the results, which Out does if there are none. Log takes the reason for each failure.
	Files    []File
	Out, Log io.Writer

	// journal is nil for a pure command, which costs nothing to run again.
	journal           *journal.Journal
	warnOnce          sync.Once
	inFlight, reading *semaphore.Weighted
}

// File is one that --out names.
type File struct {
	results.File
	Path string
}

// task is a row on its way. It may be read once done is closed.
type task struct {
	source.Row
	documents []*document.Document
	done      chan struct{}
	result    local.Result
	resumed   bool
	// err ends the batch.
	err error
}

// Run returns an error if any row failed, or if ctx ended first. It commits the files once all rows are done.
func (b *Batch) Run(ctx context.Context) error {
	if err := b.openJournal(); err != nil {
		return err
	}
	defer b.journal.Close()
	if slices.ContainsFunc(b.Files, File.NeedsEvidence) {
		b.Options = append(slices.Clip(b.Options), runtime.Explain())
	}

	ctx, stop := context.WithCancel(ctx)
	readers := int64(min(goruntime.GOMAXPROCS(0), filesAhead))
	b.inFlight, b.reading = semaphore.NewWeighted(bytesInFlight), semaphore.NewWeighted(readers)
	defer func() {
		stop()
		// This waits for the readers and the calls in flight, which must stop their programs.
		_ = b.reading.Acquire(context.WithoutCancel(ctx), readers)
		_ = b.inFlight.Acquire(context.WithoutCancel(ctx), bytesInFlight)
	}()
	ahead := rowsAhead
	if b.Source.Kind == source.Documents {
		ahead = min(rowsAhead, filesAhead+b.Runtime.MaxModelCalls())
	}
	tasks := make(chan *task, ahead)
	go b.read(ctx, tasks)
	return b.write(ctx, tasks)
}

func (b *Batch) optionsFor(t *task) []runtime.Option {
	if t.documents == nil {
		return slices.Clip(b.Options)
	}
	return append(slices.Clip(b.Options), runtime.WithDocuments(t.documents...))
}

// openJournal lets a new run go on without a journal, but not one that resumes.
func (b *Batch) openJournal() error {
	if b.Fingerprint == "" || b.Runtime.Pure(b.Command) {
		return nil
	}
	run := journal.Batch{Command: b.Command, Resume: b.Resume, Effectful: b.Runtime.Action(b.Command).Effectful}
	opened, err := journal.Open(b.JournalDir, run)
	if err != nil && b.Resume {
		return fmt.Errorf("cannot resume: %w", err)
	}
	if err != nil {
		console.Warnf("this run cannot be resumed: %v", err)
	}
	b.journal = opened
	return nil
}
