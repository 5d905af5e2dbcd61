// Package supervisor is the door to runtime/internal/supervision, which records what the agents of a Claude Code run
// do and checks their claims. Start at Supervisor.Hook, or at Load to read a run.
package supervisor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"time"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/internal/expr/eval"
	"github.com/conductor/conductor/runtime/internal/supervision"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/rule"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// Orchestrator is the main agent of a supervised run.
const Orchestrator = supervision.Orchestrator

// Supervisor answers Claude Code's hooks.
type Supervisor supervision.Supervisor

// Hook records an event, and writes its answer unless it has no objection. It cannot fail.
func (s *Supervisor) Hook(ctx context.Context, event io.Reader, out io.Writer) {
	// After a failed read the event is not valid JSON, which the hook records as a fault.
	data, _ := io.ReadAll(io.LimitReader(event, supervision.MaxPayload+1))
	answer := (*supervision.Supervisor)(s).Hook(ctx, document.TrimMark(data))
	if answer != (supervision.Answer{}) {
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(answer)
	}
}

// Faults returns the failures of the hooks of a state folder since a time, oldest first.
func Faults(home string, since time.Time) ([]supervision.Fault, error) {
	return supervision.Faults(home, since)
}

// Load returns the run whose id starts with a prefix, or the latest for "".
func Load(ctx context.Context, store *ledger.Ledger, prefix string) (*supervision.Run, error) {
	id, err := supervision.FindRun(ctx, store, prefix)
	if errors.Is(err, supervision.ErrNoRun) {
		const advice = "`conductor supervise` starts one, and `conductor dashboard` lists them"
		return nil, fmt.Errorf("%w in %s; %s", err, store.Path(), advice)
	}
	if err != nil {
		return nil, err
	}
	return supervision.Load(ctx, store, id)
}

// Moments returns what a gate can be on.
func Moments() []string { return supervision.Moments }

// Facts returns the JSON Schema of what the gates of a moment see.
func Facts(moment string) *schema.Schema { return supervision.Facts(moment) }

// Test reports whether some facts pass a gate, and gives its feedback if they do not.
func Test(ctx context.Context, library *rule.Library, gate registry.Gate, facts *value.Object) (bool, string, error) {
	return supervision.Test(ctx, library.Functions, gate, &eval.Env{Vars: maps.Collect(facts.All())})
}
