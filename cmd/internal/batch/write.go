package batch

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/runtime"
)

// printer prints results, and counts them.
type printer struct {
	out           *bufio.Writer
	enc           *json.Encoder
	bar           *console.Progress
	lines, failed int
}

// write prints each task's result as soon as it and all before it are done.
func (b *Batch) write(ctx context.Context, tasks <-chan *task) error {
	out := bufio.NewWriter(b.Out)
	p := &printer{out: out, enc: console.Encoder(out), bar: console.NewProgress(sizeOf(b.Path))}
	defer p.bar.Clear()
	for {
		t, open := await(ctx, tasks, out)
		if open {
			await(ctx, t.done, out)
		}
		switch {
		case ctx.Err() != nil && b.Verify:
			return p.end(fmt.Errorf("stopped after %s", p.count()))
		case ctx.Err() != nil:
			return p.end(fmt.Errorf("stopped after %s; run it again with --resume to go on", p.count()))
		case !open && p.failed > 0:
			return p.end(fmt.Errorf("%d of %s failed", p.failed, p.count()))
		case !open && p.lines == 0:
			console.Warnf("%s has no lines", b.Path)
			return nil
		case !open:
			return out.Flush()
		case t.err != nil:
			return p.end(t.err)
		}
		p.lines++
		if !t.result.OK {
			p.failed++
			p.bar.Clear()
			_, _ = fmt.Fprintf(b.Log, "%s:%d: %s\n", b.Path, t.result.Line, reason(t.result, p.lines == 1))
		}
		if err := p.print(t.result); err != nil {
			return err
		}
		p.bar.Advance(t.size, fmt.Sprintf("%s, %d failed", p.count(), p.failed))
	}
}

// print keeps a result from landing on the bar's line.
func (p *printer) print(r lineResult) error {
	if !p.bar.AmongOutput() {
		return p.enc.Encode(r)
	}
	p.bar.Clear()
	err := p.enc.Encode(r)
	return errors.Join(err, p.out.Flush())
}

func (p *printer) count() string { return console.Count(p.lines, "line") }

// end flushes what was printed before an error.
func (p *printer) end(err error) error { return errors.Join(p.out.Flush(), err) }

// sizeOf returns a file's size, or -1 if that is unknown.
func sizeOf(path string) int64 {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		return info.Size()
	}
	return -1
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

// reason says why a line failed. It names only the rules that an answer broke, since their feedback may quote it.
func reason(r lineResult, first bool) string {
	text := r.Verdict.Feedback
	if r.Code == runtime.Rejected {
		text = fmt.Sprint("rejected by ", r.Verdict.Failed)
	}
	malformed := r.Code == runtime.InvalidInput && r.Verdict.Failed == nil
	mayBeAList := strings.Contains(text, "not valid JSON") || strings.Contains(text, "input: got array")
	switch {
	case strings.Contains(text, "invalid UTF-8"):
		text += "; save the file as UTF-8"
	case first && malformed && mayBeAList:
		text += "; a batch has one JSON object on each line, which `jq -c '.[]'` makes of a list"
	}
	return console.OneLine(text)
}
