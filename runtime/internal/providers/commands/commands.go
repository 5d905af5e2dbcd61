// Package commands makes tools of a runtime's commands, and adds those that verify, route and plan. Unlike another
// provider's, their results stay typed until a door writes them. Start at Tool.
package commands

import (
	"context"
	"encoding/json"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/internal/goal"
	"github.com/conductor/conductor/runtime/value"
)

// What a model is told of the commands as a whole.
const (
	Description  = "Commands whose answers are verified by code."
	Instructions = "Each tool returns an answer only after code has verified it. A result with ok: true has the " +
		"answer in output. One with ok: false has no output, and verdict.feedback says what to change."
)

// Job runs a tool. A failure is a result; the error is for a command that is unusable.
type Job func(ctx context.Context, arguments json.RawMessage, options ...runtime.Option) (goal.Result, error)

// Tool is a definition with the way to run it.
type Tool struct {
	Name     string
	ReadOnly bool
	// Definition returns what tools/list gives. It is worked out only then, since that compiles the command.
	Definition func() json.RawMessage
	// Pure reports whether a call is sure to reach no model, tool or effect.
	Pure func(arguments json.RawMessage) bool
	Run  Job
}

// Tools returns one for each command.
func Tools(rt *runtime.Runtime) []Tool {
	var tools []Tool
	for _, c := range rt.Commands() {
		t := Tool{Name: c.Name, ReadOnly: !rt.Action(c.Name).Effectful}
		t.Pure = func(json.RawMessage) bool { return rt.Pure(c.Name) }
		t.Definition = func() json.RawMessage {
			return t.describe(c.Description, rt.InputSchema(c).Doc().JSON(), resultSchema(c), rt.Pure(c.Name))
		}
		t.Run = func(ctx context.Context, input json.RawMessage, options ...runtime.Option) (goal.Result, error) {
			result, err := rt.Solve(ctx, c.Name, input, options...)
			return goal.Result{Result: result}, err
		}
		tools = append(tools, t)
	}
	return tools
}

func (t Tool) describe(description string, input json.RawMessage, output *value.Object, pure bool) json.RawMessage {
	return value.Encode(mcp.Tool{
		Name: t.Name, Description: description, RawInputSchema: input, RawOutputSchema: value.Marshal(output),
		Annotations: mcp.ToolAnnotation{
			ReadOnlyHint: new(t.ReadOnly), DestructiveHint: new(!t.ReadOnly),
			IdempotentHint: new(pure), OpenWorldHint: new(!pure),
		},
	})
}
