package define

import (
	"regexp"
	"slices"
	"sync"

	"github.com/conductor/conductor/compiler/internal/diag"
	"github.com/conductor/conductor/compiler/internal/load"
	"github.com/conductor/conductor/runtime/registry"
)

const maxSteps = 100

// Pipeline is a body of steps, with the expressions that the linker has yet to see.
type Pipeline struct {
	Body *registry.Body
	// Steps is in the order of Body.Steps, as they were written.
	Steps  []StepSource
	Result *Expression
}

// StepSource is where a step was written. An expression is nil if it is absent or faulty.
type StepSource struct {
	Pos, CommandPos   diag.Pos
	Input, When, Each *Expression
}

var stepName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_]\w{0,63}$`) })

func (r *reader) pipeline(steps, result *load.Node, body *registry.Body) {
	p := &Pipeline{Body: body}
	items := r.items(steps, "steps")
	if (steps.Kind == load.List || steps.IsNull()) && (len(items) == 0 || len(items) > maxSteps) {
		r.diags.Errorf(steps.Pos, "bad-value", "a pipeline has from 1 to %d steps", maxSteps)
		return
	}
	for _, n := range items {
		if !r.keys(n, n.Pos, "a step", stepKeys, "as", "command", "input") {
			continue
		}
		s := registry.Step{
			As:       r.text(n.Get("as"), "as"),
			Command:  r.text(n.Get("command"), "command"),
			Optional: r.flag(n.Get("optional"), "optional"),
		}
		switch {
		case s.As == "" || s.Command == "":
			continue
		case !stepName().MatchString(s.As):
			r.diags.Errorf(n.Get("as").Pos, "invalid-name",
				"a step's name is letters, digits and underscores, as it is read as steps.name")
		case slices.ContainsFunc(body.Steps, func(other registry.Step) bool { return other.As == s.As }):
			r.diags.Errorf(n.Get("as").Pos, "repeated-key", "two steps are named %s; rename one", s.As)
			continue
		}
		source := StepSource{Pos: n.Pos, CommandPos: n.Get("command").Pos}
		s.Input, source.Input = r.bodyExpression(n.Get("input"), StepInput, "a step's input")
		s.When, source.When = r.bodyExpression(n.Get("when"), Rule, "when")
		s.Each, source.Each = r.bodyExpression(n.Get("each"), List, "each")
		body.Steps = append(body.Steps, s)
		p.Steps = append(p.Steps, source)
	}
	body.Result, p.Result = r.bodyExpression(result, Body, "result")
	r.def.Pipelines = append(r.def.Pipelines, p)
}
