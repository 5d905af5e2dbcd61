package runtime

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/conductor/conductor/runtime/registry"
)

// Host is how a call reaches tools, and the people who approve of effects. WithHost gives a call one.
type Host interface {
	// Approve returns the grant under which an action may run, or a *Refusal. It is asked once the call's input has
	// passed its check, and decides itself whether anyone need agree. An action that reaches no tool needs no grant.
	Approve(ctx context.Context, a Action) (Grant, error)
}

// Grant is a host's consent to one action, with all its steps and fallbacks.
type Grant interface {
	// CallTool returns the result of an MCP tool. Any error but a *Refusal means that the tool may have run.
	CallTool(ctx context.Context, c ToolCall) (json.RawMessage, error)
	// End is told how the action ended.
	End(Result)
}

// Action is a call of a command that is about to run.
type Action struct {
	// Commands has the command, and after it those that it can reach as steps and fallbacks.
	Commands  []*registry.Command
	Input     json.RawMessage
	Effectful bool
	// Sends works out the calls of tools that it may make. It is nil for an action without an input.
	Sends func(context.Context) []Send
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
	// Effect is for a host that takes the tool for an effect, whatever the command says. The host calls it once the
	// tool may have run.
	Effect func()
}

// Refusal is a host's error for what has not run.
type Refusal struct {
	Code                Code
	Message, ApprovalID string
}

func (r *Refusal) Error() string { return r.Message }

// These refuse a call that was given no host.
var (
	errNoApprover = &Refusal{Code: Denied, Message: "this command has an effect, and no one can be asked to " +
		"approve it here; if it was added to a running server, restart the server"}
	errNoProvider = &Refusal{Code: Backend, Message: "this command needs a tool, and no provider is in use here"}
)
