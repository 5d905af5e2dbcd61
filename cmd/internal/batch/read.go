package batch

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/conductor/conductor/cmd/internal/batch/source"
	"github.com/conductor/conductor/cmd/internal/input"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/local"
)

// read starts a task for each row, and sends the tasks in the order of their rows.
func (b *Batch) read(ctx context.Context, tasks chan<- *task) {
	defer close(tasks)
	for row, err := range b.Source.Rows {
		t := &task{Row: row, documents: b.Fields.Documents, done: make(chan struct{}), err: err}
		switch {
		case err != nil:
			close(t.done)
		case row.Fault != nil:
			b.refuse(t, row.Fault)
		case row.File != "":
			err = b.startFile(ctx, t)
		default:
			t.Input = b.Fields.Apply(row.Input)
			err = b.start(ctx, t, b.journal.Key(t.Input))
		}
		if ctx.Err() != nil {
			return
		}
		select {
		case tasks <- t:
		case <-ctx.Done():
		}
		if err != nil {
			return
		}
	}
}

// refuse ends a task whose row could not be read.
func (b *Batch) refuse(t *task, fault error) {
	t.Input = nil
	t.result = b.invalid(fault)
	close(t.done)
}

func (b *Batch) invalid(fault error) local.Result {
	failure := runtime.Failure(b.Command, runtime.InvalidInput, "invalid input: "+fault.Error())
	return local.Result{Result: failure, Command: b.Command}
}

// start waits until there is room for a row, and runs it in the background. It fails only if ctx ends.
func (b *Batch) start(ctx context.Context, t *task, key string) error {
	weight := b.weight(t.Row)
	if err := b.inFlight.Acquire(ctx, weight); err != nil {
		return err
	}
	go func() {
		defer b.inFlight.Release(weight)
		defer close(t.done)
		if b.Verify {
			t.err = b.verify(ctx, t)
		} else {
			t.err = b.resumeOrRun(ctx, t, key)
		}
	}()
	return nil
}

// weight lets no more rows run than a model can take at once, or they would spend their time budgets in its queue.
func (b *Batch) weight(row source.Row) int64 {
	size := min(len(row.Input), bytesInFlight)
	if b.Runtime.Pure(b.Command) {
		return int64(size)
	}
	return int64(max(size, bytesInFlight/b.Runtime.MaxModelCalls()))
}

// startFile is start for a document, which is read in the background too. Its key stands for its bytes, since its
// text may change with the programs that read it.
func (b *Batch) startFile(ctx context.Context, t *task) error {
	if err := b.reading.Acquire(ctx, 1); err != nil {
		return err
	}
	data, err := input.Bytes(t.File)
	if err != nil {
		b.reading.Release(1)
		b.refuse(t, err)
		return nil
	}
	digest := fmt.Sprintf("%x", sha256.Sum256(data))
	key := b.journal.Key(b.Fields.Apply(b.Source.WithText(digest)))
	go func() {
		defer b.reading.Release(1)
		d, err := b.readDocument(ctx, t.File, data, digest)
		if err != nil {
			b.refuse(t, fmt.Errorf("cannot read %s: %w", t.File, err))
			return
		}
		t.Input = b.Fields.Apply(b.Source.WithText(d.Text))
		t.documents = append([]*document.Document{d}, t.documents...)
		_ = b.start(ctx, t, key) // once ctx has ended, no one waits for the task
	}()
	return nil
}
