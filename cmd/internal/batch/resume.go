package batch

import (
	"context"
	"image"
	"slices"
	"sync"

	"github.com/conductor/conductor/cmd/internal/batch/journal"
	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/local"
)

// resumeOrRun gives a row the result of an earlier run, or else calls the command.
func (b *Batch) resumeOrRun(ctx context.Context, t *task, key string) error {
	earlier, found, err := b.earlierResult(ctx, t, key)
	if err != nil {
		return err
	}
	if found {
		// This run has paid nothing for it.
		earlier.CostUSD = new(0.0)
		earlier.ModelCalls = 0
		t.result = local.Result{Result: earlier, Command: earlier.Via}
		t.resumed = true
		return nil
	}
	t.result, err = b.Door.Run(ctx, b.Command, t.Input, b.optionsFor(t)...)
	b.keep(key, t.result.Result)
	return err
}

// keep journals a row unless an outage had a part in its result. An effect is kept whatever came of it.
func (b *Batch) keep(key string, result runtime.Result) {
	answered := result.OK && result.Outage == ""
	if !answered && result.Code != runtime.Rejected && !result.Ran {
		return
	}
	b.warnIfUnkept(b.journal.Add(key, b.Fingerprint, result))
}

func (b *Batch) warnIfUnkept(err error) {
	if err != nil {
		b.warnOnce.Do(func() { console.Warnf("this run cannot be resumed in full: %v", err) })
	}
}

// earlierResult returns the journal's result for a row, if that still holds. A row whose effect has run is always
// found, so that the effect never runs twice.
func (b *Batch) earlierResult(ctx context.Context, t *task, key string) (_ runtime.Result, found bool, _ error) {
	entry, found := b.journal.Find(key)
	result := entry.Result
	holds := found && entry.Fingerprint == b.Fingerprint
	if holds && result.OK { // a file is no proof, so the rules see the answer again
		options := append(b.optionsFor(t), runtime.WithoutJudges())
		again, err := b.Runtime.Verify(ctx, b.Command, t.Input, result.Output, options...)
		if err != nil {
			return runtime.Result{}, false, err
		}
		holds = again.OK || again.Verdict.Skipped != nil
		result.Evidence = again.Evidence
	}
	if !holds && result.Ran && result.OK {
		result = runtime.Result{Code: runtime.Unverifiable, Via: result.Via, Attempts: result.Attempts, Ran: true}
		result.Verdict.Feedback = "this line's effect has run, and what made or checked its answer has changed since. " +
			"It was not run again; to do so, leave out --resume"
	}
	return result, holds || result.Ran, nil
}

// readDocument keeps what OCR has read, which takes seconds a page. Such a file is read again only if its pictures
// are wanted.
func (b *Batch) readDocument(ctx context.Context, name string, data []byte, digest string) (*document.Document, error) {
	scan := b.journal.FindScan(digest)
	if scan == nil {
		d, err := b.Read(ctx, name, data)
		if err == nil && slices.ContainsFunc(d.Pages, hasOCR) {
			b.warnIfUnkept(b.journal.AddScan(digest, &journal.Scan{Text: d.Text, Pages: d.Pages, Drawn: d.Render != nil}))
		}
		return d, err
	}
	d := &document.Document{Name: name, Text: scan.Text, Pages: scan.Pages}
	again := sync.OnceValues(func() (*document.Document, error) { return b.Read(ctx, name, data) })
	if scan.Drawn {
		d.Render = func(ctx context.Context, page, pixels int) (image.Image, error) {
			read, err := again()
			if err != nil {
				return nil, err
			}
			return read.Render(ctx, page, pixels)
		}
	}
	return d, nil
}

func hasOCR(page document.Page) bool {
	return slices.ContainsFunc(page.Words, func(w document.Word) bool { return w.OCR })
}
