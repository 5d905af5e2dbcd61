// Package api answers requests over HTTP: through Anthropic's Messages API, or
// the chat completions of OpenAI and the servers that follow it. Start at Complete.
package api

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/conductor/conductor/runtime/internal/redact"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// Options configures a back end.
type Options struct {
	URL string
	// Key may be empty for a server of one's own. KeyName says where it came from, for messages.
	Key, KeyName string
	// Bearer sends the key to Anthropic's API as a bearer token, as gateways want it.
	Bearer bool
	// Header is sent with each request.
	Header http.Header
	// Names maps a definition's names for models to the service's; "*" stands for all others.
	Names map[string]string
	// Prices is by the service's names, and takes the place of the built-in ones.
	Prices map[string]Price
	// MaxTokens caps an answer. The default is 16,000 for Anthropic, and the server's own otherwise.
	MaxTokens int
}

// dialect is what differs between the services.
type dialect interface {
	// constraint returns the schema in the subset that the service enforces, or nil if it has no such form.
	constraint(s *schema.Schema) *value.Object
	request(q question) *value.Object
	// read returns what a response with status 200 holds. Its usage may come with an error.
	read(body []byte) (answer, error)
	// relax changes a question so that it avoids what the server refused, and reports whether it could.
	relax(q *question, refusal *statusError) bool
}

// question is a request as one service is asked it.
type question struct {
	model, system, prompt string
	constraint            *value.Object
	manner
}

// manner is what a server may turn out to refuse.
type manner struct {
	format format
	// otherLimitKey gives the output limit under the other of its two names.
	otherLimitKey bool
}

// format is how firmly the server is asked to keep to the schema.
type format int

const (
	bySchema format = iota
	anyJSON
	plainText
)

type answer struct {
	text  string
	usage usage
}

type backend struct {
	Options
	kind     string
	dialect  dialect
	endpoint string
	header   http.Header
	defaults map[string]string
	// atVendor is set for the services' own addresses. They need a key, report no cost and cut no prompt.
	atVendor bool
	// manners holds the manner that worked, by model and schema, once the first one was refused.
	manners sync.Map
	// reportsNoCost is set once the server has answered without a cost of its own.
	reportsNoCost atomic.Bool
}

func newBackend(o Options, kind string, d dialect, endpoint string) *backend {
	b := &backend{Options: o, kind: kind, dialect: d, endpoint: endpoint, header: http.Header{}}
	for name, values := range o.Header {
		b.header[name] = values
	}
	return b
}

func (b *backend) modelName(name string) string {
	return cmp.Or(b.Names[name], b.Names["*"], b.defaults[name], name)
}

// Complete implements model.Backend.
func (b *backend) Complete(ctx context.Context, request model.Request) (model.Reply, error) {
	name := b.modelName(request.Model)
	reply := model.Reply{Model: name, CostUSD: new(0.0)}
	if err := b.ready(name, request.NeedsCost); err != nil {
		return reply, err
	}
	limited, cancel := context.WithTimeout(ctx, request.Timeout)
	defer cancel()
	// The whole schema is in the prompt too: the enforced subset has no bounds, and some servers show the model none of it.
	system := request.System + "\n\nAnswer with JSON alone, which fits this JSON Schema:\n" + string(value.Marshal(request.Schema.Doc()))
	q := question{model: name, system: system, prompt: request.Prompt, constraint: b.dialect.constraint(request.Schema)}
	a, err := b.askWhole(limited, q)
	var unusable *model.Error
	switch {
	case err != nil && ctx.Err() != nil:
		return model.Reply{Model: name}, ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		return model.Reply{Model: name}, model.TimedOut(request)
	case err != nil && !errors.As(err, &unusable):
		return reply, b.explain(err, request.Model)
	}
	reply.CostUSD, reply.Tokens = b.cost(name, a.usage), a.usage.total()
	if err == nil && a.usage.costUSD == nil {
		b.reportsNoCost.Store(true)
	}
	switch {
	case unusable != nil:
		return reply, &model.Error{Fault: unusable.Fault, Message: b.excerpt(unusable.Message)}
	case request.NeedsCost && reply.CostUSD == nil:
		return reply, b.unpriced(name)
	case strings.TrimSpace(a.text) == "":
		return reply, model.ErrEmpty
	case len(b.Key) >= shortestKey && strings.Contains(a.text, b.Key) && !strings.Contains(q.prompt, b.Key):
		return reply, &model.Error{Fault: model.BadRequest, Message: "the server's answer repeats the key, so it is no model's; check model.url"}
	}
	reply.Answer = model.Unwrapped(a.text)
	if q.constraint != nil {
		reply.Answer = restored(reply.Answer, request.Schema, schema.New(q.constraint))
	}
	return reply, nil
}

// ask sends a question, in a plainer manner each time that the server refuses the one before.
func (b *backend) ask(ctx context.Context, q question) (answer, error) {
	key := sha256.Sum256(append(value.Marshal(q.constraint), q.model...))
	if known, found := b.manners.Load(key); found {
		q.manner = known.(manner)
	}
	for first := q.manner; ; {
		a, err := b.post(ctx, b.dialect.request(q))
		var refusal *statusError
		if errors.As(err, &refusal) && b.dialect.relax(&q, refusal) {
			continue
		}
		if err == nil && q.manner != first {
			b.manners.Store(key, q.manner)
		}
		return a, err
	}
}

// ready returns why a model cannot be asked, if that is known beforehand.
func (b *backend) ready(name string, needsCost bool) error {
	if b.atVendor && b.Key == "" {
		message := fmt.Sprintf("this command needs a model, and there is no key; set %s", b.KeyName)
		return &model.Error{Fault: model.Unavailable, Message: message, Unsent: true}
	}
	if _, priced := b.price(name); needsCost && !priced && (b.atVendor || b.reportsNoCost.Load()) {
		failure := b.unpriced(name)
		failure.Unsent = true
		return failure
	}
	return nil
}

// Check implements model.Configured. It sends nothing.
func (b *backend) Check(_ context.Context, needsCost bool) (string, error) {
	var names []string
	for _, given := range []string{"haiku", "sonnet", "opus"} {
		name := b.modelName(given)
		if err := b.ready(name, false); err != nil {
			return "", err
		}
		if _, priced := b.price(name); needsCost && !priced {
			return "", b.unpriced(name)
		}
		names = append(names, given+" is "+name)
	}
	return fmt.Sprintf("%s, not contacted; %s", b.kind, strings.Join(names, ", ")), nil
}

// Fingerprint implements model.Configured.
func (b *backend) Fingerprint() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, b.endpoint, b.Names, b.defaults, b.MaxTokens)))
}

// A shorter key, such as the "ollama" or "none" that local servers are given, is an ordinary word.
const shortestKey = 16

// secrets returns the filter of the credentials in the address and the extra headers.
func (b *backend) secrets() redact.Filter {
	found := redact.InVariable("", "url", b.URL)
	for name := range b.Header {
		found = append(found, redact.InVariable("", name, b.Header.Get(name))...)
	}
	return redact.NewFilter(found...)
}

// excerpt shortens what a server said, which may echo the key, or a part of it between stars.
func (b *backend) excerpt(said string) string {
	const limit, part = 500, 4
	said = b.secrets().Text(said)
	words := strings.Fields(said)
	for i, word := range words {
		ending := b.Key[max(0, len(b.Key)-part):]
		starred := strings.Contains(word, "**") && strings.HasSuffix(strings.Trim(word, `"'.,:;()`), ending)
		if b.Key != "" && (starred || strings.Contains(word, b.Key)) {
			words[i] = "$" + b.KeyName
		}
	}
	return text.Shorten(strings.Join(words, " "), limit)
}

func malformed(body []byte) error {
	const message = "the server's reply is not in the format of this back end; check model.url and model.backend. It began: %.2000s"
	return &model.Error{Fault: model.BadRequest, Message: fmt.Sprintf(message, body)}
}

var errCutOff = &model.Error{
	Fault:   model.BadAnswer,
	Message: "the answer was cut off at the output limit; be briefer, or raise model.maxTokens in the config",
}

func refused(reason string) error {
	return &model.Error{Fault: model.BadRequest, Message: strings.TrimSuffix("the model refused the request: "+reason, ": ")}
}
