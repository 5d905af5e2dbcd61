package examples

import (
	"context"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler/internal/define"
	"github.com/conductor/conductor/compiler/internal/diag"
	"github.com/conductor/conductor/runtime/rule"
	"github.com/conductor/conductor/runtime/supervisor"
	"github.com/conductor/conductor/runtime/value"
)

// RunGate reports each example of a gate that does not do as it says. The facts that an example leaves out are empty.
func RunGate(ctx context.Context, library *rule.Library, g *define.Gate, diags *diag.List) {
	for _, e := range g.Examples {
		facts, _ := g.Facts.WithDefaults(e.Facts).(*value.Object)
		if faults := g.Facts.Faults("facts", e.Facts); len(faults) > 0 {
			diags.Errorf(e.Pos, "example-failed", "%s: %s", g.Name, strings.Join(faults, "; "))
			continue
		}
		passes, feedback, err := supervisor.Test(ctx, library, g.Gate, facts)
		switch {
		case err != nil:
			diags.Errorf(e.Pos, "example-failed", "%s: the gate cannot be worked out on these facts: %v", g.Name, err)
		case passes && !e.Passes:
			diags.Errorf(e.Pos, "example-failed", "%s: these facts should be refused, but pass", g.Name)
		case !passes && e.Passes:
			diags.Errorf(e.Pos, "example-failed", "%s: these facts should pass, but are refused: %s", g.Name, feedback)
		}
	}
	if !slices.ContainsFunc(g.Examples, func(e define.GateExample) bool { return !e.Passes }) {
		diags.Warnf(g.Holder.Pos, "rule-never-fails",
			"the gate %s has no example that it refuses; add one with facts and passes: false", g.Name)
	}
}
