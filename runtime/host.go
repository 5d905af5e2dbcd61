package runtime

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/conductor/conductor/runtime/registry"
)

// Host is how a call reaches tools, and the people who approve of effects. Without one, neither a tool nor an effect runs.
type Host interface {
	// Approve returns the context in which an action may run, or a *Refusal. It is asked about
	// each call once its input has passed the gate, and decides itself whether anyone need agree.
	Approve(ctx context.Context, a Action) (context.Context, error)
	// CallTool returns the result of an MCP tool. Any error but a *Refusal means that the tool may have run.
	CallTool(ctx context.Context, c ToolCall) (json.RawMessage, error)
}

// Action is a call of a command that is about to run.
type Action struct {
	// Commands has the command, and after it those that it can reach as steps and fallbacks.
	Commands  []*registry.Command
	Input     json.RawMessage
	Effectful bool
	// Sends works out the calls of tools that it may make. It and AtEnd are nil for an action without an input.
	Sends func(context.Context) []Send
	// AtEnd has a function called with the call's result.
	AtEnd func(func(Result))
}

// Tools returns the tools that the action may call.
func (a Action) Tools() []string {
	var names []string
	for _, c := range a.Commands {
		for _, body := range c.Bodies() {
			if body.Tool != "" && !slices.Contains(names, body.Tool) {
				names = append(names, body.Tool)
			}
		}
	}
	return names
}

// ToolCall is a command's call of a tool.
type ToolCall struct {
	// Tool is <provider>__<tool>.
	Tool      string
	Arguments json.RawMessage
	// Through has the command whose body it is, and those that led to that one.
	Through []*registry.Command
	// Effect is for a host that takes the tool for an effect, whatever the command says. It calls it once the tool may have run.
	Effect func()
}

// Refusal is a host's error for what has not run.
type Refusal struct {
	Code                Code
	Message, ApprovalID string
}

func (r *Refusal) Error() string { return r.Message }

type hostKey struct{}

// WithHost returns a context whose calls go through h.
func WithHost(ctx context.Context, h Host) context.Context {
	return context.WithValue(ctx, hostKey{}, h)
}

// nowhere is the host of a call that was given none.
type nowhere struct{}

func (nowhere) Approve(ctx context.Context, a Action) (context.Context, error) {
	if a.Effectful {
		return nil, &Refusal{Code: Denied, Message: "this command changes the world, and no one can be asked to approve of that here; if it was added to a running server, start that again"}
	}
	return ctx, nil
}

func (nowhere) CallTool(context.Context, ToolCall) (json.RawMessage, error) {
	return nil, &Refusal{Code: Backend, Message: "this command needs a tool, and no provider is in use here"}
}

func hostOf(ctx context.Context) Host {
	if h, given := ctx.Value(hostKey{}).(Host); given {
		return h
	}
	return nowhere{}
}
