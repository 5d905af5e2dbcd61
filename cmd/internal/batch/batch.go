// Package batch runs a command on each line of a JSON Lines file, several at once, and prints the results in order.
//
// Start at Batch.Run. read.go starts a call for each line, write.go prints the results, and resume.go reuses those that
// an earlier run left in its journal.
package batch

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/conductor/conductor/cmd/internal/batch/journal"
	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/files"
	"github.com/conductor/conductor/cmd/internal/input"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/local"
)

// Lines run ahead of the first unfinished one by at most this many, and this many bytes of them run at once.
const (
	linesAhead    = 128
	bytesInFlight = 4 * runtime.MaxInput
)

// Batch is one run of a command over a file.
type Batch struct {
	Runtime *runtime.Runtime
	Door    *local.Door
	Command string
	Options []runtime.Option
	// Path is the file, or - for standard input.
	Path string
	// Verify takes each line as an input with an answer to check, and runs no command.
	Verify bool
	// Fields are set in the input of every line.
	Fields input.Fields

	// Resume reuses the results in JournalDir that were made under the same Fingerprint.
	Resume      bool
	JournalDir  string
	Fingerprint string

	// Out takes a result for each line, and Log the reason for each failure.
	Out, Log io.Writer

	// journal is nil for a pure command, which costs nothing to run again.
	journal  *journal.Journal
	warnOnce sync.Once
	inFlight *semaphore.Weighted
}

// lineResult is a line of the output.
type lineResult struct {
	Line int `json:"line"`
	local.Result
	Resumed bool `json:"resumed,omitempty"`
}

// task is a line on its way. Its result and err may be read once done is closed.
type task struct {
	// size counts the bytes that were read for it.
	size   int
	done   chan struct{}
	result lineResult
	// err ends the batch.
	err error
}

// Run returns an error if any line failed, or if ctx ended first.
func (b *Batch) Run(ctx context.Context) error {
	file, err := input.Open(b.Path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if err := b.openJournal(); err != nil {
		return err
	}
	defer b.journal.Close()

	ctx, stop := context.WithCancel(ctx)
	b.inFlight = semaphore.NewWeighted(bytesInFlight)
	defer func() {
		stop()
		// This waits for the calls in flight, which must stop their models.
		_ = b.inFlight.Acquire(context.WithoutCancel(ctx), bytesInFlight)
	}()
	tasks := make(chan *task, linesAhead)
	go b.read(ctx, bufio.NewReaderSize(file, 64<<10), tasks)
	return b.write(ctx, tasks)
}

// openJournal lets a new run go on without a journal, but not one that resumes.
func (b *Batch) openJournal() error {
	if b.Verify || b.Runtime.Pure(b.Command) {
		return nil
	}
	run := journal.Batch{
		Command:   b.Command,
		Path:      b.Path,
		Resume:    b.Resume,
		Effectful: b.Runtime.Action(b.Command).Effectful,
	}
	if b.Path != "-" {
		run.Path = files.Resolve(b.Path)
	}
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
