package runtime

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

const ranNote = ". The effect has run, or may have: see what it did before you call this again"

// reach is what a call of a command can get to.
type reach struct {
	commands         []*registry.Command
	tools, effectful bool
}

// survey goes by the commands that are loaded, which need not be those that c was built against.
func (c *command) survey(r *reach) *reach {
	if c == nil || slices.Contains(r.commands, c.Command) {
		return r
	}
	r.commands, r.effectful = append(r.commands, c.Command), r.effectful || c.Effectful
	for _, body := range c.Bodies() {
		r.tools, r.effectful = r.tools || body.Tool != "", r.effectful || body.Effect
		for _, s := range body.Steps {
			c.scope[s.Command].survey(r)
		}
	}
	for _, f := range c.Fallbacks {
		c.scope[f.Command].survey(r)
	}
	return r
}

// Action returns what a call of a command can reach, with no input.
func (rt *Runtime) Action(name string) Action {
	c := rt.commands[name]
	if c == nil {
		return Action{}
	}
	return Action{Commands: slices.Clone(c.reach().commands), Effectful: c.reach().effectful}
}

// ApprovingSteps has each step of a pipeline approved for itself, and not the whole. It is for a pipeline that no person wrote.
func ApprovingSteps() Option { return func(c *call) { c.stepwise = true } }

// approve returns the context to run in, or nil and the result that refuses the call.
func (c *call) approve(ctx context.Context, input []byte) (context.Context, Result, error) {
	r := c.command.reach()
	if ctx.Value(hostKey{}) == nil && !r.effectful || c.stepwise {
		return ctx, Result{}, nil
	}
	release := c.rt.awaitCore(ctx, len(input))
	refusal, err := c.admit(ctx, input)
	if release(); c.trial == nil {
		return nil, refusal, err
	}
	approved, err := hostOf(ctx).Approve(ctx, Action{
		Commands: slices.Clone(r.commands), Input: value.Marshal(c.trial.input), Effectful: r.effectful,
		Sends: c.sends, AtEnd: func(f func(Result)) { c.atEnd = f },
	})
	if err == nil {
		return approved, Result{}, nil
	}
	a := attempt{via: c.command.Name, started: time.Now(), cost: new(0.0)}
	a.refusedBy(err)
	return nil, c.conclude(ctx, a), nil
}

// refusedBy notes a host's error, and reports whether nothing has run.
func (a *attempt) refusedBy(err error) bool {
	refusal := &Refusal{Code: Backend, Message: err.Error()}
	unsent := errors.As(err, &refusal)
	a.code, a.approvalID, a.final, a.verdict = refusal.Code, refusal.ApprovalID, refusal.ApprovalID != "", Verdict{Feedback: refusal.Message}
	return unsent
}

// noteEffect ends the ladder of this call, and of those that it is a step of.
func (c *call) noteEffect() {
	for ; c != nil; c = c.parent {
		c.ran.Store(true)
	}
}
