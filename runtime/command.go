package runtime

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/conductor/conductor/runtime/internal/check"
	"github.com/conductor/conductor/runtime/internal/expr/eval"
	"github.com/conductor/conductor/runtime/internal/expr/functions"
	"github.com/conductor/conductor/runtime/internal/expr/typecheck"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/schema"
)

// command is a definition with the names that it can refer to. Its functions do their work once, at first use.
type command struct {
	*registry.Command
	scope    map[string]*command
	library  *functions.Library
	contract func() (*contract, error)
	bodies   func() ([]*body, error)
	calls    func() ModelCalls
	reach    func() *reach
	// reads has what each of the rules reads.
	reads func() [][]typecheck.Read
}

// contract is what every input and answer of a command is held to.
type contract struct {
	input, output   *schema.Schema
	require, verify []check.Check
	// These ask a model, and so run once the others have passed.
	supported, judges []check.Check
}

// body is one way to an answer: a command's own, or a fallback.
type body struct {
	via        string
	definition *registry.Body
	// owner is the command whose input check and rules it is behind. A named fallback has its own.
	owner *command
	// expr gives the answer, unless a model does so alone. For any other body it is the result.
	expr      *eval.Program
	arguments *eval.Program
	steps     []step

	model *registry.Model
	// prompt and system are nil for freeform, if the author wrote none.
	prompt, system *eval.Template
	// described puts the command's description before the prompt.
	described bool
	// author is whose prompt it is, if not its owner's.
	author *command
}

func newCommand(def *registry.Command, scope map[string]*command, library *functions.Library) *command {
	c := &command{Command: def, scope: scope, library: library}
	c.reads = sync.OnceValue(c.findReads)
	c.contract = sync.OnceValues(c.compileContract)
	c.bodies = sync.OnceValues(func() ([]*body, error) { return c.compileBodies(map[*command]bool{}) })
	c.calls = sync.OnceValue(func() ModelCalls { return c.countCalls(map[*command]ModelCalls{}) })
	c.reach = sync.OnceValue(func() *reach { return new(reach).add(c) })
	return c
}

func (c *command) pure() bool { return c.calls().Most == 0 && !c.reach().tools && !c.reach().effectful }

// unusable words an error that the compiler would have caught.
func (c *command) unusable(err error) error {
	return fmt.Errorf("the command %s cannot run here: %w; build its registry again with this program", c.Name, err)
}

func (c *command) compileContract() (*contract, error) {
	errInput, errOutput := c.Input.Compile(), c.Output.Compile()
	require, errRequire := c.compileChecks(c.Require)
	verify, errVerify := c.compileChecks(c.Verify)
	if len(c.Verify) == 0 {
		errVerify = errors.New("it has no rule")
	}
	if err := errors.Join(errInput, errOutput, errRequire, errVerify); err != nil {
		return nil, c.unusable(err)
	}
	k := &contract{input: c.Input, output: c.Output, require: require}
	for i, one := range verify {
		switch r := c.Verify[i]; {
		case r.Supported != "":
			k.supported = append(k.supported, one)
		case r.Judge != "":
			k.judges = append(k.judges, one)
		default:
			k.verify = append(k.verify, one)
		}
	}
	return k, nil
}

func (c *command) compileChecks(rules []registry.Rule) ([]check.Check, error) {
	var checks []check.Check
	for _, r := range rules {
		compiled, err := check.Compile(c.library, r)
		if err != nil {
			return nil, fmt.Errorf("rule %s: %w", r.Name, err)
		}
		checks = append(checks, compiled)
	}
	return checks, nil
}

// compileBodies lists the command's own body and then the fallbacks. A named fallback brings its own fallbacks
// along, apart from freeform, which only the called command decides on.
func (c *command) compileBodies(seen map[*command]bool) ([]*body, error) {
	called := len(seen) == 0
	seen[c] = true
	own, err := c.compileBody(c.Name, c.Run)
	if err != nil {
		return nil, err
	}
	bodies := []*body{own}
	for i, f := range c.Fallbacks {
		switch other := c.scope[f.Command]; {
		case f.Run != nil:
			inline, err := c.compileBody(fmt.Sprintf("%s#%d", c.Name, i+1), *f.Run)
			if err != nil {
				return nil, err
			}
			bodies = append(bodies, inline)
		case f.Command == registry.Freeform:
			if called {
				bodies = append(bodies, c.freeform(bodies))
			}
		case other == nil:
			return nil, c.unusable(fmt.Errorf("its fallback %s is not loaded", f.Command))
		case !seen[other]:
			more, err := other.compileBodies(seen)
			if err != nil {
				return nil, err
			}
			bodies = append(bodies, more...)
		}
	}
	return bodies, nil
}

func (c *command) compileBody(via string, def registry.Body) (*body, error) {
	b := &body{via: via, owner: c, definition: &def, model: def.Model}
	var first, second, third error
	switch {
	case def.Tool != "":
		b.arguments, first = eval.Compile(c.library, def.Input)
		b.expr, second = eval.Compile(c.library, def.Result)
	case def.Model != nil:
		b.prompt, first = eval.CompileTemplate(c.library, def.Model.Prompt)
		b.system, second = eval.CompileTemplate(c.library, def.Model.System)
		if def.Result != "" {
			b.expr, third = eval.Compile(c.library, def.Result)
		}
	default:
		b.steps, first = c.compileSteps(def.Steps)
		b.expr, second = eval.Compile(c.library, def.Expr+def.Result) // only one is set
	}
	if err := errors.Join(first, second, third); err != nil {
		return nil, c.unusable(err)
	}
	return b, nil
}

// freeform asks once more, afresh. It has the prompt of the command's first model body, or else of a named
// fallback's, since a policy that only the prompt states must hold for the hardest inputs too.
func (c *command) freeform(earlier []*body) *body {
	i := slices.IndexFunc(earlier, func(b *body) bool { return b.model != nil && b.owner == c })
	if i < 0 {
		i = slices.IndexFunc(earlier, func(b *body) bool { return b.model != nil })
	}
	last := body{
		owner:      c,
		definition: &registry.Body{},
		model:      &registry.Model{Name: registry.DefaultModel, TimeoutMs: registry.DefaultTimeoutMs},
	}
	if i >= 0 {
		last = *earlier[i]
	}
	if last.owner != c {
		last.author, last.owner = last.owner, c
		last.expr = nil // only the prompt is borrowed
	}
	last.via = registry.Freeform
	last.described = true
	last.model = new(*last.model)
	last.model.MaxAttempts = 1
	return &last
}
