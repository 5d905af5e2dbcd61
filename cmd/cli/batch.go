package cli

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/conductor/conductor/runtime/local"

	"golang.org/x/sync/semaphore"

	"github.com/conductor/conductor/cmd/internal/journal"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/registry"
)

// Lines run ahead of the first unfinished one by this many, or this many bytes.
const (
	batchLines = 128
	batchBytes = 4 * runtime.MaxInput
)

// batch runs a command on each line of a file.
type batch struct {
	rt       *runtime.Runtime
	door     *local.Door
	command  *registry.Command
	path     string
	settings settings
	options  []runtime.Option
	// journal is nil for a pure command, which costs nothing to run again.
	journal     *journal.Journal
	fingerprint string
	warnOnce    sync.Once
	room        *semaphore.Weighted
	// atOnce keeps lines from spending their time budgets in the queue for a model.
	atOnce int
}

// batchResult is a line of the output.
type batchResult struct {
	Line int `json:"line"`
	local.Result
	Resumed bool `json:"resumed,omitempty"`
}

// task is a line on its way. Its result and err may be read once done is closed.
type task struct {
	size   int
	done   chan struct{}
	result batchResult
	err    error
}

func (b *batch) run(ctx context.Context, resume bool) error {
	file, err := openText(b.path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if !b.rt.Pure(b.command.Name) {
		if err := b.openJournal(resume); err != nil && resume {
			return fmt.Errorf("cannot resume: %w", err)
		} else if err != nil {
			warnf("this run cannot be resumed: %v", err)
		}
		defer b.journal.Close()
	}
	ctx, stop := context.WithCancel(ctx)
	b.room = semaphore.NewWeighted(batchBytes)
	// Taking all the room waits for the calls in flight, which must stop their models.
	defer func() { stop(); _ = b.room.Acquire(context.WithoutCancel(ctx), batchBytes) }()
	tasks := make(chan *task, batchLines)
	go b.read(ctx, bufio.NewReaderSize(file, 64<<10), tasks)
	return b.write(ctx, tasks)
}

func (b *batch) openJournal(resume bool) (err error) {
	run := journal.Batch{Command: b.command.Name, Path: b.path, Resume: resume, Effectful: b.rt.Action(b.command.Name).Effectful}
	if b.path != "-" {
		run.Path = resolved(b.path)
	}
	b.journal, err = journal.Open(journalDir(), run)
	return err
}

func (b *batch) read(ctx context.Context, lines *bufio.Reader, tasks chan<- *task) {
	defer close(tasks)
	for number, skipped := 1, 0; ctx.Err() == nil; number++ {
		line, size, err := batchLine(lines)
		t := &task{size: skipped + size, done: make(chan struct{}), result: batchResult{Line: number}}
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			t.err = unreadable(b.path, err)
			close(t.done)
		case number == 1 && bytes.Contains(line, []byte{0}): // then every line would fail, and none would say why
			err = holdsNUL(b.path)
			t.err = err
			close(t.done)
		case len(bytes.TrimSpace(line)) == 0 && err == nil:
			skipped += size
			continue
		case len(bytes.TrimSpace(line)) == 0 || b.room.Acquire(ctx, b.weight(line)) != nil:
			return
		default:
			input := b.settings.apply(line)
			key := b.journal.Key(input)
			go func() {
				defer b.room.Release(b.weight(line))
				defer close(t.done)
				t.err = b.solve(ctx, input, key, &t.result)
			}()
		}
		select {
		case tasks <- t:
		case <-ctx.Done():
		}
		if skipped = 0; err != nil {
			return
		}
	}
}

func (b *batch) weight(line []byte) int64 {
	if b.rt.Pure(b.command.Name) {
		return int64(len(line))
	}
	return int64(max(len(line), batchBytes/b.atOnce))
}

// batchLine keeps just enough of a line that is too long for the runtime to refuse it.
func batchLine(lines *bufio.Reader) (line []byte, size int, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		part, err = lines.ReadSlice('\n')
		if size += len(part); len(line) <= runtime.MaxInput {
			line = append(line, part...)
		}
	}
	// Files that were joined have a byte-order mark in the middle.
	return document.TrimMark(bytes.TrimRight(line, "\r\n")), size, err
}

func (b *batch) solve(ctx context.Context, input []byte, key string, into *batchResult) error {
	result, resumed, err := b.resumed(ctx, input, key)
	if err == nil && !resumed {
		into.Result, err = b.door.Run(ctx, b.command.Name, input, b.options...)
		b.keep(key, into.Result.Result)
		return err
	}
	into.Result.Result, into.Command, into.Resumed = result, result.Via, resumed
	return err
}

// keep journals a line unless an outage had a part in its result. An effect is kept whatever came of it.
func (b *batch) keep(key string, result runtime.Result) {
	finished := result.Ran || result.OK && result.Outage == "" || result.Code == runtime.Rejected
	if !finished {
		return
	}
	if err := b.journal.Add(key, b.fingerprint, result); err != nil {
		b.warnOnce.Do(func() { warnf("this run cannot be resumed in full: %v", err) })
	}
}

// resumed returns an earlier run's result for a line, if that still holds.
func (b *batch) resumed(ctx context.Context, input []byte, key string) (runtime.Result, bool, error) {
	entry, found := b.journal.Find(key)
	result, holds := entry.Result, found && entry.Fingerprint == b.fingerprint
	if holds && result.OK { // a file is no proof, so the rules see the answer again
		again, err := b.rt.Verify(ctx, b.command.Name, input, result.Output, append(slices.Clone(b.options), runtime.WithoutJudges())...)
		if err != nil {
			return again, false, err
		}
		holds, result.Evidence = again.OK || again.Verdict.Skipped != nil, again.Evidence
	}
	if !holds && result.Ran && result.OK {
		result = runtime.Result{Code: runtime.Unverifiable, Via: result.Via, Attempts: result.Attempts, Ran: true}
		result.Verdict.Feedback = "this line's effect has run, and what made or checked its answer has changed since. " +
			"It was not run again; to do so, leave out --resume"
	}
	result.CostUSD, result.ModelCalls = new(0.0), 0
	return result, holds || result.Ran, nil
}

func (b *batch) write(ctx context.Context, tasks <-chan *task) error {
	size := int64(-1)
	if info, err := os.Stat(b.path); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		size = info.Size()
	}
	out, bar := bufio.NewWriter(os.Stdout), newProgress(size)
	enc, lines, failed := jsonEncoder(out), 0, 0
	defer bar.clear()
	for {
		t, open := await(ctx, tasks, out)
		if open {
			await(ctx, t.done, out)
		}
		switch {
		case ctx.Err() != nil:
			return errors.Join(out.Flush(), fmt.Errorf("stopped after %s; run it again with --resume to go on", counted(lines, "line")))
		case !open && failed > 0:
			return errors.Join(out.Flush(), fmt.Errorf("%d of %s failed", failed, counted(lines, "line")))
		case !open:
			if lines == 0 {
				warnf("%s has no lines", b.path)
			}
			return out.Flush()
		case t.err != nil:
			return errors.Join(out.Flush(), t.err)
		}
		if lines++; !t.result.OK {
			failed++
			bar.clear()
			b.report(t.result, lines == 1)
		}
		if err := bar.print(out, func() error { return enc.Encode(t.result) }); err != nil {
			return err
		}
		bar.advance(t.size, fmt.Sprintf("%s, %d failed", counted(lines, "line"), failed))
	}
}

// await receives from a channel, and first flushes the output if that means waiting.
func await[T any](ctx context.Context, c <-chan T, out *bufio.Writer) (v T, open bool) {
	select {
	case v, open = <-c:
		return v, open
	default:
		_ = out.Flush() // the next write reports a fault
	}
	select {
	case v, open = <-c:
	case <-ctx.Done():
	}
	return v, open
}

// report names only the rules that an answer broke, since their feedback may quote it.
func (b *batch) report(r batchResult, first bool) {
	reason := r.Verdict.Feedback
	if r.Code == runtime.Rejected {
		reason = fmt.Sprint("rejected by ", r.Verdict.Failed)
	}
	if strings.Contains(reason, "invalid UTF-8") {
		reason += "; save the file as UTF-8"
	} else if first && r.Code == runtime.InvalidInput && r.Verdict.Failed == nil && (strings.Contains(reason, "not valid JSON") || strings.Contains(reason, "input: got array")) {
		reason += "; a batch has one JSON object on each line, which `jq -c '.[]'` makes of a list"
	}
	fmt.Fprintf(os.Stderr, "%s:%d: %s\n", b.path, r.Line, oneLine(reason))
}
