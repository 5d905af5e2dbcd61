package batch

import (
	"context"
	"slices"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/local"
)

// resumeOrRun gives a line the result of an earlier run, or else calls the command.
func (b *Batch) resumeOrRun(ctx context.Context, in []byte, key string, into *lineResult) error {
	earlier, found, err := b.earlierResult(ctx, in, key)
	if err != nil {
		return err
	}
	if found {
		// This run has paid nothing for it.
		earlier.CostUSD = new(0.0)
		earlier.ModelCalls = 0
		into.Result = local.Result{Result: earlier, Command: earlier.Via}
		into.Resumed = true
		return nil
	}
	into.Result, err = b.Door.Run(ctx, b.Command, in, b.Options...)
	b.keep(key, into.Result.Result)
	return err
}

// keep journals a line unless an outage had a part in its result. An effect is kept whatever came of it.
func (b *Batch) keep(key string, result runtime.Result) {
	answered := result.OK && result.Outage == ""
	if !answered && result.Code != runtime.Rejected && !result.Ran {
		return
	}
	if err := b.journal.Add(key, b.Fingerprint, result); err != nil {
		b.warnOnce.Do(func() { console.Warnf("this run cannot be resumed in full: %v", err) })
	}
}

// earlierResult returns the journal's result for a line, if that still holds. A line whose effect has run is always
// found, so that the effect never runs twice.
func (b *Batch) earlierResult(ctx context.Context, in []byte, key string) (_ runtime.Result, found bool, _ error) {
	entry, found := b.journal.Find(key)
	result := entry.Result
	holds := found && entry.Fingerprint == b.Fingerprint
	if holds && result.OK { // a file is no proof, so the rules see the answer again
		options := append(slices.Clone(b.Options), runtime.WithoutJudges())
		again, err := b.Runtime.Verify(ctx, b.Command, in, result.Output, options...)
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
