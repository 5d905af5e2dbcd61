package runtime

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// declining starts an API's plain "no" to a request, as the providers word it. Any other error may be an outage.
var declining = text.Pattern(`^HTTP (?:400|404|409|410|422)\b`)

// toolArguments works out what a rung sends for a trial's input.
func toolArguments(ctx context.Context, r *rung, t *trial) ([]byte, error) {
	arguments, err := r.arguments.Eval(ctx, &t.env)
	if err != nil {
		return nil, err
	}
	object, isObject := arguments.(*value.Object)
	// In an expression, nil is how a field is absent. A null that the caller gave is passed on.
	for name, given := range object.All() {
		if input, _ := t.input.(*value.Object); given == nil && (!input.Has(name) || input.Get(name) != nil) {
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
func (c *call) callTool(ctx context.Context, r *rung, t *trial, a *attempt) bool {
	data, err := toolArguments(ctx, r, t)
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
		a.declined = declining().MatchString(reply.Text("text"))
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
