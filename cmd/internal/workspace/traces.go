package workspace

import (
	"context"
	"sync"
	"time"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/runtime/ledger"
)

// traceKeeper returns the function that stores the traces which the loaded config asks for, or nil.
func (w *Workspace) traceKeeper() func(ledger.Trace) {
	wanted := w.config.Load().Traces
	if wanted.Keep == "" {
		return nil
	}
	var warnOnce sync.Once
	return func(t ledger.Trace) {
		if wanted.Keep == "failed" && t.Code == "" {
			return
		}
		t.Expires = t.Time.Add(wanted.Lifetime())
		// A call that was cancelled has a trace too.
		ctx, done := context.WithTimeout(context.Background(), 5*time.Second)
		defer done()
		if err := w.Ledger.KeepTrace(ctx, t); err != nil {
			warnOnce.Do(func() { console.Warnf("traces are not being kept: %v", err) })
		}
	}
}
