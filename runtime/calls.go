package runtime

import (
	"slices"

	"github.com/conductor/conductor/runtime/internal/check"
	"github.com/conductor/conductor/runtime/internal/check/support"
	"github.com/conductor/conductor/runtime/registry"
)

// ModelCalls is how many model calls one call of a command makes, apart from retries of the transport and
// the further requests that the checker needs for a long text.
type ModelCalls struct {
	// Usual is for when each step runs once and each first answer passes.
	Usual int `json:"usual"`
	// Most is the worst case, with each list of an each at its limit.
	Most int `json:"most"`
}

// ModelCalls counts the model calls of a command.
func (rt *Runtime) ModelCalls(name string) ModelCalls {
	if c := rt.commands[name]; c != nil {
		return c.calls()
	}
	return ModelCalls{}
}

// plenty keeps the counts of nested pipelines from overflowing.
const plenty = 1 << 30

func (c *command) countCalls(known map[*command]ModelCalls) ModelCalls {
	if calls, counted := known[c]; counted {
		return calls
	}
	known[c] = ModelCalls{} // only an edited registry has a cycle
	var total ModelCalls
	bodies, _ := c.bodies()
	for i, b := range bodies {
		own := b.countCalls(known)
		answers := 1
		if b.model != nil {
			answers = b.model.MaxAttempts
		}
		checks := c.countChecks()
		if b.owner != c {
			checks.Most += b.owner.countChecks().Most
		}
		total.Most = min(total.Most+own.Most+answers*checks.Most, plenty)
		if i == 0 && b.stepsAskChecker() { // the pipeline's own rule most likely has its answer from them
			checks.Usual = c.countJudges()
		}
		if i == 0 {
			total.Usual = min(own.Usual+checks.Usual, plenty)
		}
	}
	known[c] = total
	return total
}

// countCalls leaves the checks out.
func (b *body) countCalls(known map[*command]ModelCalls) (total ModelCalls) {
	if b.model != nil {
		return ModelCalls{Usual: 1, Most: b.model.MaxAttempts}
	}
	for _, s := range b.steps {
		calls := s.command.countCalls(known)
		if s.each != nil {
			calls.Most *= maxEach
		}
		total.Usual += calls.Usual
		total.Most = min(total.Most+calls.Most, plenty)
	}
	return total
}

func (b *body) stepsAskChecker() bool {
	always := func(r registry.Rule) bool { return r.Supported != "" && r.When == "" }
	return slices.ContainsFunc(b.steps, func(s step) bool { return slices.ContainsFunc(s.command.Verify, always) })
}

func (c *command) countJudges() (n int) {
	for _, r := range c.Verify {
		if r.Judge != "" {
			n++
		}
	}
	return n
}

// countChecks counts the requests about one answer. All supported rules share one.
func (c *command) countChecks() ModelCalls {
	var checker ModelCalls
	for _, r := range c.Verify {
		if r.Supported != "" {
			checker.Most = support.Tries
		}
		if r.Supported != "" && r.When == "" {
			checker.Usual = 1
		}
	}
	judges := c.countJudges()
	return ModelCalls{Usual: judges + checker.Usual, Most: judges*check.JudgeTries + checker.Most}
}
