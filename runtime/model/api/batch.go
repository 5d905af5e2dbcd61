package api

import (
	"encoding/json"
	"strings"

	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/model/internal/unwrap"
	"github.com/conductor/conductor/runtime/schema"
)

// BatchBody returns a request as the body of a chat completion, and the model that it names. The names and the limit
// are those of configured if that speaks this dialect, and otherwise OpenAI's own.
func BatchBody(configured model.Backend, request model.Request) (body json.RawMessage, name string) {
	b, isAPI := configured.(*backend)
	if !isAPI || b.kind != "openai" {
		b = OpenAI(Options{}).(*backend)
	}
	return b.Preview(request), b.modelFor(request)
}

// BatchReply reads a chat completion that answers a BatchBody, as Complete would have. A batch has prices of its own,
// so the cost is known only if the body states it.
func BatchReply(body []byte, request model.Request) (reply model.Reply, err error) {
	var c struct {
		Model   string
		Choices []json.RawMessage
	}
	if json.Unmarshal(body, &c) != nil || len(c.Choices) == 0 {
		return reply, errNoCompletion
	}
	a, err := completions{}.read(body)
	reply = model.Reply{Model: c.Model, Tokens: a.usage.total(), CostUSD: a.usage.costUSD}
	if err != nil {
		return reply, err
	}
	if strings.TrimSpace(a.text) == "" {
		return reply, errEmpty
	}
	reply.Answer = unwrap.Answer(a.text)
	if constraint := (completions{}).constraint(request.Schema); constraint != nil {
		reply.Answer = restored(reply.Answer, request.Schema, schema.New(constraint))
	}
	return reply, nil
}

var errNoCompletion = &model.Error{Fault: model.Transient, Message: "its body is not a chat completion with choices"}
