package batch

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/conductor/conductor/cmd/internal/input"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/document"
)

// read starts a task for each line that is not blank, and sends the tasks in the order of their lines.
func (b *Batch) read(ctx context.Context, lines *bufio.Reader, tasks chan<- *task) {
	defer close(tasks)
	send := func(t *task) {
		select {
		case tasks <- t:
		case <-ctx.Done():
		}
	}
	unsent := 0 // the bytes since the last task
	for number := 1; ctx.Err() == nil; number++ {
		line, size, err := readLine(lines)
		unsent += size
		atEnd := errors.Is(err, io.EOF)
		if err != nil && !atEnd {
			send(failedTask(input.Unreadable(b.Path, err)))
			return
		}
		if number == 1 { // in a wrong encoding every line would fail, and none would say why
			if err := input.CheckText(b.Path, line); err != nil {
				send(failedTask(err))
				return
			}
		}
		if len(bytes.TrimSpace(line)) > 0 {
			t := &task{size: unsent, done: make(chan struct{}), result: lineResult{Line: number}}
			if err := b.start(ctx, t, line); err != nil {
				return
			}
			send(t)
			unsent = 0
		}
		if atEnd {
			return
		}
	}
}

func failedTask(err error) *task {
	t := &task{done: make(chan struct{}), err: err}
	close(t.done)
	return t
}

// readLine keeps just enough of a line that is too long for the runtime to refuse it.
func readLine(lines *bufio.Reader) (line []byte, size int, _ error) {
	for {
		part, err := lines.ReadSlice('\n')
		size += len(part)
		if len(line) <= runtime.MaxInput {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			// Files that were joined have a byte-order mark in the middle.
			return document.TrimMark(bytes.TrimRight(line, "\r\n")), size, err
		}
	}
}

// start waits until there is room for a line, and runs it in the background. It fails only if ctx ends.
func (b *Batch) start(ctx context.Context, t *task, line []byte) error {
	weight := b.weight(line)
	if err := b.inFlight.Acquire(ctx, weight); err != nil {
		return err
	}
	in := b.Fields.Apply(line)
	key := b.journal.Key(in)
	go func() {
		defer b.inFlight.Release(weight)
		defer close(t.done)
		if b.Verify {
			t.result.Result, t.err = b.verify(ctx, in)
		} else {
			t.err = b.resumeOrRun(ctx, in, key, &t.result)
		}
	}()
	return nil
}

// weight lets no more lines run than a model can take at once, or they would spend their time budgets in its queue.
func (b *Batch) weight(line []byte) int64 {
	if b.Runtime.Pure(b.Command) {
		return int64(len(line))
	}
	return int64(max(len(line), bytesInFlight/b.Runtime.MaxModelCalls()))
}
