// Package api answers requests over HTTP: through Anthropic's Messages API, or
// the chat completions of OpenAI and the servers that follow it.
package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/conductor/conductor/runtime/internal/schema"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/value"
)

// The addresses that the two services have unless Options names another.
const (
	anthropicURL = "https://api.anthropic.com"
	openAIURL    = "https://api.openai.com/v1"
)

// Options configures a back end.
type Options struct {
	URL string
	// Key may be empty for a server of one's own. KeyName says where it came from, for messages.
	Key, KeyName string
	// Names maps a definition's names for models to the service's; "*" stands for all others.
	Names map[string]string
	// Prices is by the service's names. The cost of a model without one is unknown.
	Prices map[string]Price
	// MaxTokens caps an answer. The default is 16,000 for Anthropic, and the server's own otherwise.
	MaxTokens int
}

// Price is in US dollars for a million tokens.
type Price struct {
	Input  float64 `json:"input"`
	Output float64 `json:"output"`
}

// dialect is what differs between the services.
type dialect interface {
	// constraint returns the schema in the subset that the service enforces, or nil if it has no such form.
	constraint(s *value.Object) *value.Object
	// request builds the body. With plain set it asks for no format at all.
	request(name, system, prompt string, constraint *value.Object, plain bool) *value.Object
	// read returns the text and the tokens of a successful response. They may come with an error.
	read(body []byte) (answer, error)
}

type answer struct {
	text          string
	counted       bool
	input, output int
}

type backend struct {
	Options
	dialect  dialect
	endpoint string
	header   http.Header
	defaults map[string]string
	// needsKey is set for the services' own addresses.
	needsKey bool
}

func (b *backend) Complete(ctx context.Context, request model.Request) (model.Reply, error) {
	name := cmp.Or(b.Names[request.Model], b.Names["*"], b.defaults[request.Model], request.Model)
	reply := model.Reply{Model: name, CostUSD: new(0.0)}
	if b.needsKey && b.Key == "" {
		return reply, &model.Error{Fault: model.Unavailable, Message: fmt.Sprintf("this command needs a model, and there is no key; set %s", b.KeyName)}
	}
	limited, cancel := context.WithTimeout(ctx, request.Timeout)
	defer cancel()
	// The whole schema is in the prompt too: the enforced subset has no bounds, and some servers show the model none of it.
	system := request.System + "\n\nAnswer with JSON alone, which fits this JSON Schema:\n" + string(value.Marshal(request.Schema))
	constraint := b.dialect.constraint(request.Schema)
	body, err := b.post(limited, b.dialect.request(name, system, request.Prompt, constraint, false))
	if refusal := (*statusError)(nil); errors.As(err, &refusal) && refusal.aboutFormat() {
		constraint = nil
		body, err = b.post(limited, b.dialect.request(name, system, request.Prompt, nil, true))
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return model.Reply{Model: name}, ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		return model.Reply{Model: name}, model.TimedOut(request)
	case err != nil:
		return reply, b.explain(err, request.Model)
	}
	a, err := b.dialect.read(body)
	if price, known := b.Prices[name]; known && (a.counted || price == Price{}) {
		reply.CostUSD = new((float64(a.input)*price.Input + float64(a.output)*price.Output) / 1e6)
	} else {
		reply.CostUSD = nil
	}
	if failure := (*model.Error)(nil); errors.As(err, &failure) {
		return reply, &model.Error{Fault: failure.Fault, Message: b.excerpt(failure.Message)}
	}
	if reply.Answer = model.Unwrapped(a.text); constraint != nil {
		reply.Answer = withoutNulls(reply.Answer, request.Schema)
	}
	return reply, nil
}

// withoutNulls undoes the nulls that a constraint made optional fields take.
func withoutNulls(data []byte, doc *value.Object) []byte {
	v, err := value.Parse(data)
	if err != nil {
		return data
	}
	return value.Marshal(schema.WithoutNils(doc, v))
}

// excerpt shortens what a server said, which may echo the key, or a part of it between stars.
func (b *backend) excerpt(said string) string {
	const limit, part = 500, 4
	words := strings.Fields(said)
	for i, word := range words {
		bare := strings.Trim(word, `"'.,:;()`)
		if b.Key != "" && (strings.Contains(word, b.Key) || len(b.Key) > part && strings.Contains(word, "**") && strings.HasSuffix(bare, b.Key[len(b.Key)-part:])) {
			words[i] = "$" + b.KeyName
		}
	}
	return text.Shorten(strings.Join(words, " "), limit)
}

func malformed(body []byte) error {
	return &model.Error{Fault: model.BadRequest, Message: fmt.Sprintf("the server's reply is not in the format of this back end; check model.url and model.backend. It began: %.2000s", body)}
}

var errCutOff = &model.Error{Fault: model.BadAnswer, Message: "the answer was cut off at the output limit; be briefer, or raise model.maxTokens in the config"}

func refused(reason string) error {
	return &model.Error{Fault: model.BadRequest, Message: strings.TrimSuffix("the model refused the request: "+reason, ": ")}
}
