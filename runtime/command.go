package runtime

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/rule"
	"github.com/conductor/conductor/runtime/schema"
)

// command is a definition with the names that it can refer to.
type command struct {
	*registry.Command
	scope    map[string]*command
	library  *rule.Library
	contract func() (*contract, error)
	ladder   func() ([]*rung, error)
	calls    func() ModelCalls
	reach    func() *reach
}

// contract is what every answer to a command is held to.
type contract struct {
	input, output   *schema.Schema
	require, verify []check
	judges          []check
}

type check struct {
	name       string
	program    *rule.Program
	feedback   *rule.Template
	readsSteps bool
	// A judge has criteria and a model, and no program.
	criteria *rule.Template
	model    string
}

// rung is one way to an answer.
type rung struct {
	via       string
	owner     *command // whose input gate it is behind; a fallback has its own
	body      *registry.Body
	expr      *rule.Program // for a pipeline or a tool, its result
	effect    bool
	tool      string
	arguments *rule.Program
	steps     []step
	model     *registry.Model
	// prompt and system are nil for freeform, if the author wrote none.
	prompt, system *rule.Template
	// described puts the command's description before the prompt.
	described bool
	// author is whose prompt it is, if not its owner's.
	author *command
}

func newCommand(def *registry.Command, scope map[string]*command, library *rule.Library) *command {
	c := &command{Command: def, scope: scope, library: library}
	c.contract = sync.OnceValues(c.compileContract)
	c.ladder = sync.OnceValues(func() ([]*rung, error) { return c.rungs(map[*command]bool{}) })
	c.calls = sync.OnceValue(func() ModelCalls { return c.countCalls(map[*command]ModelCalls{}) })
	c.reach = sync.OnceValue(func() *reach { return c.survey(&reach{}) })
	return c
}

// unusable words an error that the compiler would have caught.
func (c *command) unusable(err error) error {
	return fmt.Errorf("the command %s cannot run here: %w; build its registry again with this program", c.Name, err)
}

func (c *command) compileContract() (*contract, error) {
	var k contract
	var errs [4]error
	k.input, errs[0] = schema.Compile(c.Input)
	k.output, errs[1] = schema.Compile(c.Output)
	k.require, errs[2] = c.compileRules(c.Require, false)
	k.verify, errs[3] = c.compileRules(c.Verify, true)
	if len(c.Verify) == 0 {
		errs[3] = errors.New("it has no rule")
	}
	if err := errors.Join(errs[:]...); err != nil {
		return nil, c.unusable(err)
	}
	k.judges = slices.DeleteFunc(slices.Clone(k.verify), func(r check) bool { return r.criteria == nil })
	k.verify = slices.DeleteFunc(k.verify, func(r check) bool { return r.criteria != nil })
	return &k, nil
}

func (c *command) compileRules(rules []registry.Rule, mayJudge bool) ([]check, error) {
	checks := make([]check, len(rules))
	for i, r := range rules {
		var err error
		checks[i] = check{name: r.Name, readsSteps: r.ReadsSteps, model: r.Model}
		if r.Judge != "" && mayJudge {
			checks[i].criteria, err = c.library.Template(r.Judge)
		} else if checks[i].program, err = c.library.Compile(r.Expr); err == nil && r.Feedback != "" {
			checks[i].feedback, err = c.library.Template(r.Feedback)
		}
		if err != nil {
			return nil, fmt.Errorf("rule %s: %w", r.Name, err)
		}
	}
	return checks, nil
}

// rungs lists the body and the fallbacks. A named fallback brings its own
// fallbacks along, apart from freeform, which only the called command decides on.
func (c *command) rungs(seen map[*command]bool) ([]*rung, error) {
	called := len(seen) == 0
	seen[c] = true
	first, err := c.rung(c.Name, c.Run)
	if err != nil {
		return nil, err
	}
	rungs := []*rung{first}
	for i, f := range c.Fallbacks {
		var more []*rung
		switch other := c.scope[f.Command]; {
		case f.Run != nil:
			more = make([]*rung, 1)
			more[0], err = c.rung(fmt.Sprintf("%s#%d", c.Name, i+1), *f.Run)
		case f.Command == registry.Freeform:
			if called {
				more = []*rung{c.freeform(rungs)}
			}
		case other == nil:
			err = c.unusable(fmt.Errorf("its fallback %s is not loaded", f.Command))
		case !seen[other]:
			more, err = other.rungs(seen)
		}
		if err != nil {
			return nil, err
		}
		rungs = append(rungs, more...)
	}
	return rungs, nil
}

func (c *command) rung(via string, body registry.Body) (*rung, error) {
	r := &rung{via: via, owner: c, body: &body, model: body.Model, tool: body.Tool, effect: body.Effect}
	var err error
	if body.Tool != "" {
		if r.arguments, err = c.library.Compile(body.Input); err == nil {
			r.expr, err = c.library.Compile(body.Result)
		}
	} else if body.Model == nil {
		if r.steps, err = c.compileSteps(body.Steps); err == nil {
			r.expr, err = c.library.Compile(body.Expr + body.Result)
		}
	} else if r.prompt, err = c.library.Template(body.Model.Prompt); err == nil {
		r.system, err = c.library.Template(body.Model.System)
	}
	if err != nil {
		return nil, c.unusable(err)
	}
	return r, nil
}

// freeform asks once more, afresh. It has the prompt of the command's first model body, or else of a named
// fallback's, since a policy that only the prompt states must hold for the hardest inputs too.
func (c *command) freeform(earlier []*rung) *rung {
	i := slices.IndexFunc(earlier, func(r *rung) bool { return r.model != nil && r.owner == c })
	if i < 0 {
		i = slices.IndexFunc(earlier, func(r *rung) bool { return r.model != nil })
	}
	last := rung{owner: c, body: &registry.Body{}, model: &registry.Model{Name: registry.DefaultModel, TimeoutMs: registry.DefaultTimeoutMs}}
	if i >= 0 {
		last = *earlier[i]
	}
	if last.owner != c {
		last.author, last.owner = last.owner, c
	}
	once := *last.model
	once.MaxAttempts = 1
	last.via, last.model, last.described = registry.Freeform, &once, true
	return &last
}

func (c *command) pure() bool { return c.calls().Most == 0 && !c.reach().tools && !c.reach().effectful }
