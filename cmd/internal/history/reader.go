// Package history reads the ledger's attempts and calls as one log, and deletes what is old. Start at Reader.Next.
package history

import (
	"context"
	"slices"
	"time"

	"github.com/conductor/conductor/runtime/ledger"
)

// Entry is an Attempt or a Call.
type Entry interface{ when() time.Time }

// Attempt is an attempt at a command, as the log shows it.
type Attempt struct {
	Kind string `json:"kind"`
	ledger.Attempt
	LatencyMs float64 `json:"latencyMs"`
}

// Call is a call through the gateway, as the log shows it.
type Call struct {
	Kind string `json:"kind"`
	ledger.Call
	DurationMs float64 `json:"durationMs"`
}

func (a Attempt) when() time.Time { return a.Time }

func (c Call) when() time.Time { return c.Time }

// Reader reads the log, and remembers how far it has come.
type Reader struct {
	Ledger *ledger.Ledger
	// Attempts and Calls select the entries. A kind whose filter is nil is left out.
	Attempts *ledger.Filter
	Calls    *ledger.CallFilter
	// Limit, unless it is 0, has the first read give only so many of the latest entries.
	Limit int
}

// Next returns the entries that have come since the last read, oldest first.
func (r *Reader) Next(ctx context.Context) ([]Entry, error) {
	attempts, err := r.nextAttempts(ctx)
	if err != nil {
		return nil, err
	}
	calls, err := r.nextCalls(ctx)
	if err != nil {
		return nil, err
	}
	entries := append([]Entry{}, slices.Concat(attempts, calls)...) // never null in JSON
	if len(attempts) > 0 && len(calls) > 0 {
		slices.SortStableFunc(entries, func(a, b Entry) int { return a.when().Compare(b.when()) })
	}
	if r.Limit > 0 && len(entries) > r.Limit {
		entries = entries[len(entries)-r.Limit:]
	}
	r.Limit = 0
	return entries, nil
}

func (r *Reader) nextAttempts(ctx context.Context) (entries []Entry, _ error) {
	if r.Attempts == nil {
		return nil, nil
	}
	r.Attempts.Limit = r.Limit
	attempts, err := r.Ledger.Attempts(ctx, *r.Attempts)
	if err != nil {
		return nil, err
	}
	for _, a := range attempts {
		entries = append(entries, Attempt{"attempt", a, a.LatencyMs()})
		r.Attempts.After = a.Row
	}
	return entries, nil
}

func (r *Reader) nextCalls(ctx context.Context) (entries []Entry, _ error) {
	if r.Calls == nil {
		return nil, nil
	}
	r.Calls.Limit = r.Limit
	calls, err := r.Ledger.Calls(ctx, *r.Calls)
	if err != nil {
		return nil, err
	}
	for _, c := range calls {
		entries = append(entries, Call{"call", c, float64(c.Duration.Microseconds()) / 1000})
		r.Calls.After = c.Row
	}
	return entries, nil
}
