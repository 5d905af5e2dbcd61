// Package offer makes MCP tools of a runtime's commands.
package offer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/goal"
	"github.com/conductor/conductor/runtime/internal/wire"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// Instructions tells a model how to read the results.
const Instructions = "Each tool returns an answer only after code has verified it. " +
	"A result with ok: true has the answer in output. One with ok: false has no output, and verdict.feedback says what to change."

// Tool is a definition with the way to run it.
type Tool struct {
	mcp.Tool
	run func(ctx context.Context, arguments json.RawMessage) (goal.Result, error)
}

// Call returns the members of the tool's result. The library's type would read through a long one three times.
func (t Tool) Call(ctx context.Context, arguments json.RawMessage) (wire.Object, error) {
	if len(arguments) == 0 || string(arguments) == "null" {
		arguments = json.RawMessage("{}")
	}
	result, err := t.run(ctx, arguments)
	if err != nil {
		return nil, err
	}
	data := encode(result)
	content := append(make([]byte, 0, len(data)*9/8+64), `[{"type":"text","text":`...)
	content, _ = jsontext.AppendQuote(content, data) // it is UTF-8
	members := wire.Object{"content": append(content, "}]"...), "structuredContent": data}
	if !result.OK {
		members["isError"] = json.RawMessage("true")
	}
	return members, nil
}

// encode puts the output in as it is, since that is compact already.
func encode(result goal.Result) json.RawMessage {
	output := result.Output
	if len(output) == 0 {
		return wire.JSON(result)
	}
	// Some clients take these two for the end of a line.
	for _, separator := range [][2]string{{"\u2028", `\u2028`}, {"\u2029", `\u2029`}} {
		if bytes.Contains(output, []byte(separator[0])) {
			output = bytes.ReplaceAll(output, []byte(separator[0]), []byte(separator[1]))
		}
	}
	result.Output = json.RawMessage("0")
	before, after, _ := bytes.Cut(wire.JSON(result), []byte(`"output":0`))
	return slices.Concat(before, []byte(`"output":`), output, after)
}

// Commands returns a tool for each command.
func Commands(rt *runtime.Runtime) []Tool {
	var tools []Tool
	for _, c := range rt.Commands() {
		tools = append(tools, Tool{changing(describe(c.Name, c.Description, c.Input, runtime.ResultSchema(c), rt.Pure(c.Name)), rt.Action(c.Name).Effectful),
			func(ctx context.Context, arguments json.RawMessage) (goal.Result, error) {
				result, err := rt.Solve(ctx, c.Name, arguments)
				return goal.Result{Result: result}, err
			}})
	}
	return tools
}

// Own returns the tool that verifies and, with an agent, those that route and plan.
func Own(rt *runtime.Runtime, agent *goal.Agent) []Tool {
	if agent == nil {
		return []Tool{verifyTool(rt)}
	}
	tools, effectful := []Tool{verifyTool(rt)}, hasEffects(rt)
	for _, t := range goalTools(rt, *agent) {
		t.Tool = changing(t.Tool, effectful)
		tools = append(tools, t)
	}
	return tools
}

func hasEffects(rt *runtime.Runtime) bool {
	return slices.ContainsFunc(rt.Commands(), func(c *registry.Command) bool { return rt.Action(c.Name).Effectful })
}

func changing(t mcp.Tool, effectful bool) mcp.Tool {
	t.Annotations.ReadOnlyHint, t.Annotations.DestructiveHint = new(!effectful), new(effectful)
	return t
}

func describe(name, description string, input, output *value.Object, pure bool) mcp.Tool {
	return mcp.Tool{
		Name: name, Description: description, RawInputSchema: value.Marshal(input), RawOutputSchema: value.Marshal(output),
		Annotations: mcp.ToolAnnotation{ReadOnlyHint: new(true), DestructiveHint: new(false), IdempotentHint: new(pure), OpenWorldHint: new(!pure)},
	}
}

// ownTool is one of Conductor's own, which names the command that it runs in its arguments. Its errors are the caller's to mend.
func ownTool(name, description string, input json.RawMessage, pure bool, run func(context.Context, json.RawMessage) (goal.Result, error)) Tool {
	var schema value.Object
	_ = json.Unmarshal(input, &schema) // a constant
	return Tool{describe(name, description, &schema, runtime.ResultSchema(&registry.Command{Output: value.NewObject("type", "object")}), pure),
		func(ctx context.Context, arguments json.RawMessage) (goal.Result, error) {
			result, err := run(ctx, arguments)
			if err != nil {
				result.Result = runtime.Result{Code: runtime.InvalidInput, Via: name, CostUSD: new(0.0), Verdict: runtime.Verdict{Feedback: "invalid input: " + err.Error()}}
			}
			return result, nil
		}}
}

// readArguments fills in a struct, and refuses what it has no field for.
func readArguments(arguments json.RawMessage, into any, wanted string) error {
	err := jsonv2.Unmarshal(arguments, into, jsonv2.RejectUnknownMembers(true))
	if misfit := (*jsonv2.SemanticError)(nil); errors.As(err, &misfit) {
		return fmt.Errorf("%s does not fit; %s", value.Brief(misfit.JSONPointer.LastToken()), wanted)
	}
	return value.Explain(err)
}
