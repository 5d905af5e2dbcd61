package runtime

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/internal/text"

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
	approved, err := hostOf(ctx).Approve(ctx, Action{Commands: slices.Clone(r.commands), Input: value.Marshal(c.trial.input), Effectful: r.effectful})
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

// callTool gives t the variable reply, or else notes the failure on a.
func (c *call) callTool(ctx context.Context, r *rung, t *trial, a *attempt) bool {
	arguments, err := r.arguments.Eval(ctx, &t.env)
	object, isObject := arguments.(*value.Object)
	// In an expression, nil is how a field is absent. A null that the caller gave is passed on.
	for name, given := range object.All() {
		if input, _ := t.input.(*value.Object); given == nil && (!input.Has(name) || input.Get(name) != nil) {
			object = object.Without(name)
		}
	}
	data, fits := value.MarshalWithin(object, MaxInput)
	if err == nil && (!isObject || !fits) {
		err = fmt.Errorf("they must be an object of at most %d MiB", MaxInput>>20)
	}
	if err = cmp.Or(err, ctx.Err()); err != nil {
		a.verdict = refuse(fault{failedBody, text.Shorten(errorText("the tool's arguments could not be worked out", err), maxFeedback)})
		return false
	}
	through := []*registry.Command{r.owner.Command}
	for caller := c; caller != nil; caller = caller.parent {
		through = append(through, caller.command.Command)
	}
	raw, err := hostOf(ctx).CallTool(ctx, ToolCall{Tool: r.tool, Arguments: data, Through: through, Effect: c.noteEffect})
	if unsent := err != nil && a.refusedBy(err); r.effect && !unsent {
		c.noteEffect()
	}
	if err != nil {
		return false
	}
	reply, failed, err := readReply(raw)
	switch {
	case err != nil:
		a.verdict = refuse(fault{failedBody, "the tool's reply cannot be read: " + err.Error()})
	case failed:
		a.code, a.verdict = Backend, Verdict{Feedback: "the tool failed: " + text.Shorten(reply.Text("text"), maxFeedback)}
	default:
		t.env.Vars["reply"], t.env.Size = reply, t.env.Size+len(raw)
	}
	return err == nil && !failed
}

func readReply(raw json.RawMessage) (reply *value.Object, failed bool, err error) {
	parsed, err := value.Parse(raw)
	result, _ := parsed.(*value.Object)
	var texts []string
	for _, block := range result.List("content") {
		if block, _ := block.(*value.Object); block.Text("type") == "text" {
			texts = append(texts, block.Text("text"))
		}
	}
	return value.NewObject("text", strings.Join(texts, "\n"), "structured", result.Get("structuredContent"), "content", append([]value.Value{}, result.List("content")...)),
		result.Get("isError") == true, err
}
