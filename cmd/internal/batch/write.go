package batch

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/results"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/value"
)

// printed is a line of standard output.
type printed struct {
	Line int `json:"line"`
	local.Result
	Resumed bool          `json:"resumed,omitempty"`
	Columns *value.Object `json:"columns,omitempty"`
}

// printer prints results, and counts them.
type printer struct {
	out          *bufio.Writer
	enc          *json.Encoder
	bar          *console.Progress
	noun         string
	rows, failed int
}

// write hands on each task's result as soon as it and all before it are done.
func (b *Batch) write(ctx context.Context, tasks <-chan *task) error {
	out := bufio.NewWriter(b.Out)
	p := &printer{out: out, enc: console.Encoder(out), bar: console.NewProgress(b.Source.Size), noun: b.Source.Noun}
	defer p.bar.Clear()
	for {
		t, open := await(ctx, tasks, out)
		if open {
			await(ctx, t.done, out)
		}
		switch {
		case ctx.Err() != nil:
			return p.end(b.stopped(p))
		case !open:
			return p.end(b.finish(ctx, p))
		case t.err != nil:
			return p.end(t.err)
		}
		p.rows++
		if !t.result.OK {
			p.failed++
			p.bar.Clear()
			_, _ = fmt.Fprintln(b.Log, b.failure(t))
		}
		if err := b.deliver(ctx, t, p); err != nil {
			return err
		}
		p.bar.Advance(t.Size, fmt.Sprintf("%s, %d failed", p.count(), p.failed))
	}
}

func (b *Batch) deliver(ctx context.Context, t *task, p *printer) error {
	if b.Files == nil {
		return p.print(printed{Line: t.Line, Result: t.result, Resumed: t.resumed, Columns: t.Columns})
	}
	row := results.Row{
		Number: cmp.Or(t.Number, t.Line), Given: t.Given, Columns: t.Columns, Documents: t.documents, Result: t.result,
	}
	if json.Valid(t.Input) {
		row.Input = t.Input
	}
	for _, file := range b.Files {
		if err := file.Add(ctx, row); err != nil {
			return err
		}
	}
	return nil
}

func (b *Batch) stopped(p *printer) error {
	text := "stopped after " + p.count()
	if b.Files != nil {
		text += ", and wrote no file"
	}
	if b.Fingerprint != "" {
		text += "; run it again with --resume to go on"
	}
	return errors.New(text)
}

// finish commits the files. One that cannot be written does not cost the others.
func (b *Batch) finish(ctx context.Context, p *printer) (err error) {
	p.bar.Clear()
	if p.rows == 0 {
		console.Warnf("%s has no %ss", b.Source.Name, p.noun)
	}
	for _, file := range b.Files {
		if fault := file.Commit(ctx); fault != nil {
			err = errors.Join(err, fault)
		} else {
			_, _ = fmt.Fprintf(b.Log, "wrote %s to %s\n", console.Count(p.rows, "result"), file.Path)
		}
	}
	if p.failed > 0 {
		err = errors.Join(err, fmt.Errorf("%d of %s failed", p.failed, p.count()))
	}
	return err
}

// print keeps a result from landing on the bar's line.
func (p *printer) print(r printed) error {
	if !p.bar.AmongOutput() {
		return p.enc.Encode(r)
	}
	p.bar.Clear()
	err := p.enc.Encode(r)
	return errors.Join(err, p.out.Flush())
}

func (p *printer) count() string { return console.Count(p.rows, p.noun) }

// end flushes what was printed before an error.
func (p *printer) end(err error) error { return errors.Join(p.out.Flush(), err) }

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

// failure says where and why a row failed. It names only the rules that an answer broke, since their feedback may
// quote it.
func (b *Batch) failure(t *task) string {
	place, text := fmt.Sprintf("%s:%d", b.Source.Name, t.Line), t.result.Verdict.Feedback
	if t.File != "" {
		place, text = t.File, strings.TrimPrefix(text, "invalid input: cannot read "+t.File+": ")
	}
	if t.result.Code == runtime.Rejected {
		text = fmt.Sprint("rejected by ", t.result.Verdict.Failed)
	}
	if strings.Contains(text, "invalid UTF-8") {
		text += "; save the file as UTF-8"
	}
	return console.OneLine(place + ": " + text)
}
