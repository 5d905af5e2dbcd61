// Package examples runs the examples of a definition, with no model. Start at Run, and at RunGate for a gate's.
package examples

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/conductor/conductor/compiler/internal/define"
	"github.com/conductor/conductor/compiler/internal/diag"
	"github.com/conductor/conductor/compiler/internal/load"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// Pair is an input with an output that passed.
type Pair struct{ Input, Output json.RawMessage }

// RuleName tells a rule under verify from one of the same name under require.
type RuleName struct {
	Name   string
	Verify bool
}

// Outcome is what the examples of one command showed.
type Outcome struct {
	Good []Pair
	// Fired holds the rules that refused something.
	Fired map[RuleName]bool
	// Refused holds the entries of rejects that a rule refused.
	Refused []Pair
	// Misshapen holds the wrong answers that the schema refused before any rule saw them.
	Misshapen []Pair
}

type runner struct {
	Outcome
	rt, unjudged *runtime.Runtime
	def          *define.Definition
	diags        *diag.List
}

// Run reports each example that does not do as it says, or of which that cannot be shown.
// The judges of unjudged pass every answer.
func Run(
	ctx context.Context, rt, unjudged *runtime.Runtime, def *define.Definition, diags *diag.List,
) (Outcome, error) {
	r := &runner{Outcome: Outcome{Fired: map[RuleName]bool{}}, rt: rt, unjudged: unjudged, def: def, diags: diags}
	for i, e := range def.Examples {
		if err := r.example(ctx, e, def.ExampleNodes[i]); err != nil {
			return r.Outcome, err
		}
	}
	return r.Outcome, ctx.Err()
}

// IsMisshapen reports whether the output schema refused an answer.
func IsMisshapen(result runtime.Result) bool {
	return slices.Contains(result.Verdict.Failed, "output_schema")
}

func (r *runner) fail(n *load.Node, format string, args ...any) {
	r.diags.Errorf(n.Pos, "example-failed", r.def.Name+": "+format, args...)
}

func (r *runner) untested(n *load.Node, message string) {
	r.diags.Warnf(n.Pos, "untested", "%s: %s", r.def.Name, message)
}

// Note adds the rules that refused a result.
func (o *Outcome) Note(result runtime.Result) {
	for _, name := range result.Verdict.Failed {
		o.Fired[RuleName{name, result.Code != runtime.InvalidInput}] = true
	}
}

func (r *runner) example(ctx context.Context, e registry.Example, n *load.Node) error {
	// What a body gives can be compared with the example's output without asking a judge.
	rt := r.unjudged
	if e.Fails {
		rt = r.rt
	}
	host := &stubHost{reply: e.Reply}
	result, err := rt.Solve(ctx, r.def.Name, e.Input, runtime.WithHost(host))
	if err != nil {
		return err
	}
	r.Note(result)
	switch {
	case e.Fails:
		r.failure(e, n, result)
	case !result.OK && !r.wentWithout(result):
		r.fail(n.Get("input"), "the example's input fails: %s", result.Verdict.Feedback)
		return nil
	case e.Output != nil:
		if err := r.output(ctx, e, n.Get("output"), result); err != nil {
			return err
		}
	case result.OK:
		r.Good = append(r.Good, Pair{e.Input, result.Output})
	}
	if e.Reply != nil && !host.called.Load() && result.Code != runtime.InvalidInput {
		r.untested(n.Get("reply"), "without a model this example reaches no tool, so its reply is not used; remove it")
	}
	for i, reject := range e.Rejects {
		if err := r.reject(ctx, Pair{e.Input, reject}, n.Get("rejects").Items[i]); err != nil {
			return err
		}
	}
	return nil
}

// failure holds an example to its fails: true. To fail for the lack of a model or a tool shows nothing.
func (r *runner) failure(e registry.Example, n *load.Node, result runtime.Result) {
	const accepted = "the example should fail, but its input is accepted; "
	switch {
	case result.Code == runtime.InvalidInput:
	case r.def.Run.Model != nil:
		r.fail(n, accepted+"without a model only a refused input can fail, so list wrong answers under rejects")
	case result.OK && result.Verdict.Skipped == nil:
		r.fail(n, "the example should fail, but gives %s", brief(result.Output))
	case r.def.Run.Tool != "" && e.Reply == nil:
		r.fail(n, accepted+"give the tool's reply on which it fails")
	case result.OK, r.wentWithout(result):
		r.untested(n, "the input is accepted, and only a model or a tool could show that this example fails; "+
			"refuse the input under require, list wrong answers under rejects, or remove the example")
	}
}

// wentWithout reports whether a model or a tool might have turned a failure into an answer.
func (r *runner) wentWithout(result runtime.Result) bool {
	unreached := func(s runtime.StepResult) bool { return s.Code == runtime.Backend }
	if result.Code == runtime.Backend || slices.ContainsFunc(result.Steps, unreached) {
		return true
	}
	// A result tells of the last fallback only, and not of what came before it.
	return result.Via != r.def.Name && r.unjudged.ModelCalls(r.def.Name).Most > 0
}

func (r *runner) reject(ctx context.Context, wrong Pair, n *load.Node) error {
	result, err := r.rt.Verify(ctx, r.def.Name, wrong.Input, wrong.Output)
	if err != nil {
		return err
	}
	r.Note(result)
	switch {
	case result.OK && result.Verdict.Skipped == nil:
		r.fail(n, "this wrong answer passes every rule; add a rule that refuses it")
	case result.Code == runtime.InvalidInput:
		r.untested(n, "the input is refused, so no rule sees this wrong answer; "+
			"move it to an example that does not fail")
	case result.Verdict.Skipped != nil:
		r.untested(n, "this wrong answer passes every rule but "+strings.Join(result.Verdict.Skipped, ", ")+
			", which check cannot run; add a rule over input and output that refuses it, or remove it")
	case IsMisshapen(result):
		r.Misshapen = append(r.Misshapen, wrong)
	default:
		r.Refused = append(r.Refused, wrong)
	}
	return nil
}

func (r *runner) output(ctx context.Context, e registry.Example, n *load.Node, solved runtime.Result) error {
	verified, err := r.rt.Verify(ctx, r.def.Name, e.Input, e.Output)
	if err != nil {
		return err
	}
	want, _ := value.Parse(e.Output)
	want = r.def.Output.WithDefaults(want)
	written := value.Marshal(want)
	got, _ := value.Parse(solved.Output)
	// A fallback that answers only because the body has no model or tool here need not give the body's answer.
	byOwnExpression := solved.Via == r.def.Name && r.def.Run.Expr != ""
	repeatable := byOwnExpression || e.Reply != nil || r.unjudged.Pure(r.def.Name)
	switch {
	case solved.OK && repeatable && !value.Equal(want, got):
		r.fail(n, "the body gives another output than the example's\n%s", diff(written, solved.Output))
	case verified.Verdict.Skipped != nil:
		r.Good = append(r.Good, Pair{e.Input, written})
	case !verified.OK:
		r.fail(n, "the example's output is refused: %s", verified.Verdict.Feedback)
	default:
		r.Good = append(r.Good, Pair{e.Input, verified.Output})
	}
	return nil
}

func brief(data json.RawMessage) string {
	v, _ := value.Parse(data)
	return value.Brief(v)
}

func diff(want, got json.RawMessage) string {
	indented := func(data json.RawMessage) string {
		var out strings.Builder
		enc := json.NewEncoder(&out)
		enc.SetEscapeHTML(false)
		enc.SetIndent("", "  ")
		v, _ := value.Parse(data)
		_ = enc.Encode(value.Plain(v)) // as maps, so that the order of keys is no difference
		return out.String()
	}
	return udiff.Unified("example", "body", indented(want), indented(got))
}
