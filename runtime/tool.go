package runtime

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/conductor/conductor/runtime/internal/check"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// declining starts an API's plain "no" to a request, as the providers word it. Any other error may be an outage.
var declining = text.Pattern(`^HTTP (?:400|404|409|410|422)\b`)

// toolArguments works out what a body sends for a task's input.
func toolArguments(ctx context.Context, b *body, t *task) ([]byte, error) {
	arguments, err := b.arguments.Eval(ctx, &t.env)
	if err != nil {
		return nil, err
	}
	object, isObject := arguments.(*value.Object)
	// In an expression, nil is how a field is absent. A null that the caller gave is passed on.
	input, _ := t.input.(*value.Object)
	for name, argument := range object.All() {
		givenNull := input.Has(name) && input.Get(name) == nil
		if argument == nil && !givenNull {
			object = object.Without(name)
		}
	}
	data, fits := value.MarshalWithin(object, MaxInput)
	if !isObject || !fits {
		return nil, fmt.Errorf("they must be an object of at most %d MiB", MaxInput>>20)
	}
	return data, nil
}

// callTool gives t the variable reply, or else notes the failure on a.
func (c *call) callTool(ctx context.Context, b *body, t *task, a *attempt) bool {
	arguments, err := toolArguments(ctx, b, t)
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		a.verdict = refuse(fault{failedBody, describe("the tool's arguments could not be worked out", err)})
		return false
	}
	raw, err := c.send(ctx, b, arguments)
	unsent := false
	if err != nil {
		unsent = a.refusedBy(err)
	}
	if b.definition.Effect && !unsent {
		c.noteEffect()
	}
	if err != nil {
		return false
	}
	reply, failed, err := readReply(raw)
	if err != nil {
		a.verdict = refuse(fault{failedBody, "the tool's reply cannot be read: " + err.Error()})
		return false
	}
	if failed {
		a.code = Backend
		a.verdict = Verdict{Feedback: "the tool failed: " + text.Shorten(reply.Text("text"), check.MaxFeedback)}
		a.declined = declining().MatchString(reply.Text("text"))
		return false
	}
	t.env.Vars["reply"] = reply
	t.env.Size += len(raw)
	return true
}

func (c *call) send(ctx context.Context, b *body, arguments []byte) (json.RawMessage, error) {
	grant := c.nearestGrant()
	if grant == nil {
		return nil, errNoProvider
	}
	request := ToolCall{Tool: b.definition.Tool, Arguments: arguments, Effect: c.noteEffect}
	request.Through = []*registry.Command{b.owner.Command}
	for caller := c; caller != nil; caller = caller.parent {
		request.Through = append(request.Through, caller.command.Command)
	}
	return grant.CallTool(ctx, request)
}

// readReply returns an MCP tool's result as expressions see it, and whether it is an error.
func readReply(raw json.RawMessage) (reply *value.Object, failed bool, err error) {
	parsed, err := value.Parse(raw)
	result, _ := parsed.(*value.Object)
	content := append([]value.Value{}, result.List("content")...)
	var texts []string
	for _, block := range content {
		if block, _ := block.(*value.Object); block.Text("type") == "text" {
			texts = append(texts, block.Text("text"))
		}
	}
	reply = value.NewObject(
		"text", strings.Join(texts, "\n"),
		"structured", result.Get("structuredContent"),
		"content", content,
	)
	return reply, result.True("isError"), err
}
