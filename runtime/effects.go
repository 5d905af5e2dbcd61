package runtime

import (
	"context"
	"errors"
	"slices"

	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

const ranNote = ". The effect has run, or may have: see what it did before you call this again"

// reach is what a call of a command can get to.
type reach struct {
	commands         []*registry.Command
	tools, effectful bool
}

// add goes by the commands that are loaded, which need not be those that c was built against.
func (r *reach) add(c *command) *reach {
	if c == nil || slices.Contains(r.commands, c.Command) {
		return r
	}
	r.commands = append(r.commands, c.Command)
	r.effectful = r.effectful || c.Effectful
	for _, body := range c.Bodies() {
		r.tools = r.tools || body.Tool != ""
		r.effectful = r.effectful || body.Effect
		for _, s := range body.Steps {
			r.add(c.scope[s.Command])
		}
	}
	for _, f := range c.Fallbacks {
		r.add(c.scope[f.Command])
	}
	return r
}

// Action returns what a call of a command can reach, with no input.
func (rt *Runtime) Action(name string) Action {
	c := rt.commands[name]
	if c == nil {
		return Action{}
	}
	return c.action()
}

func (c *command) action() Action {
	return Action{Commands: slices.Clone(c.reach().commands), Effectful: c.reach().effectful}
}

// approve gets the call its grant. It returns the result that refuses the call, or nil.
func (c *call) approve(ctx context.Context, input []byte) (*Result, error) {
	if c.approveSteps {
		return nil, nil // each step asks for itself
	}
	if c.host == nil && !c.command.reach().effectful {
		return nil, nil
	}
	release := c.rt.awaitCore(ctx, len(input))
	refusal, err := c.admit(ctx, input)
	release()
	if refusal != nil || err != nil {
		return refusal, err
	}
	if err := c.askHost(ctx); err != nil {
		a := newAttempt(c.command.Name)
		a.refusedBy(err)
		return new(c.conclude(ctx, a)), nil
	}
	return nil, nil
}

func (c *call) askHost(ctx context.Context) error {
	if c.host == nil {
		return errNoApprover
	}
	action := c.command.action()
	action.Input = value.Marshal(c.task.input)
	action.Sends = c.sends
	grant, err := c.host.Approve(ctx, action)
	if err == nil {
		c.grant = grant
	}
	return err
}

// nearestGrant returns that of this call, or else of the pipeline that it is a step of, or nil.
func (c *call) nearestGrant() Grant {
	for ; c != nil; c = c.parent {
		if c.grant != nil {
			return c.grant
		}
	}
	return nil
}

// refusedBy notes a host's error, and reports whether nothing has run.
func (a *attempt) refusedBy(err error) bool {
	refusal, unsent := errors.AsType[*Refusal](err)
	if !unsent {
		refusal = &Refusal{Code: Backend, Message: err.Error()}
	}
	a.code, a.verdict = refusal.Code, Verdict{Feedback: refusal.Message}
	a.approvalID = refusal.ApprovalID
	a.final = refusal.ApprovalID != ""
	return unsent
}

// noteEffect rules out further fallbacks for this call, and for those that it is a step of.
func (c *call) noteEffect() {
	for ; c != nil; c = c.parent {
		c.ran.Store(true)
	}
}
