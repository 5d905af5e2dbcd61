// Package api answers requests over HTTP: through Anthropic's Messages API, or
// the chat completions of OpenAI and the servers that follow it. Start at Complete, in this file.
// anthropic.go and openai.go have what differs between the two, subset.go the schema that they are sent,
// transport.go the retries, status.go the servers' errors, and prices.go the cost.
package api

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/model/internal/parts"
	"github.com/conductor/conductor/runtime/model/internal/unwrap"
	"github.com/conductor/conductor/runtime/registry"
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
	images                [][]byte
	constraint            *value.Object
	wanted                registry.Sampling
	variant
}

// variant is the part of a question that a server may turn out to refuse.
type variant struct {
	format format
	// otherLimitKey gives the output limit under the other of its two names.
	otherLimitKey bool
	unsent        unsent
	withoutImages bool
}

// content returns the user's message: the prompt alone, or after the images, each as a part that the dialect makes.
func (q question) content(part func(jpeg []byte) *value.Object) value.Value {
	if len(q.images) == 0 || q.withoutImages {
		return q.prompt
	}
	return parts.WithImages(q.prompt, q.images, part)
}

// dropRefusedImages reports whether the server seems to have refused the images, which the prompt can do without.
func (q *question) dropRefusedImages(refusal *statusError) bool {
	if len(q.images) == 0 || q.withoutImages || refusal.busy() {
		return false
	}
	tooLarge := refusal.status == http.StatusRequestEntityTooLarge
	q.withoutImages = tooLarge || refusal.mentions("image", "multimodal", "vision")
	return q.withoutImages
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
	client   http.Client
	header   http.Header
	defaults map[string]string
	// atVendor is set for the services' own addresses. They need a key, report no cost and cut no prompt.
	atVendor bool
	// variants holds the variant that worked, by model, schema and settings, once the first one was refused.
	variants sync.Map
	// reportsNoCost is set once the server has answered without a cost of its own.
	reportsNoCost atomic.Bool
}

func newBackend(o Options, kind string, d dialect, endpoint string) *backend {
	b := &backend{Options: o, kind: kind, dialect: d, endpoint: endpoint, header: http.Header{}}
	b.client.CheckRedirect = refuseRedirect
	maps.Copy(b.header, o.Header)
	return b
}

func (b *backend) modelName(name string) string {
	return cmp.Or(b.Names[name], b.Names["*"], b.defaults[name], name)
}

// modelFor returns the service's name for the model that a request is for.
func (b *backend) modelFor(request model.Request) string {
	if request.Otherwise != "" && b.Names[request.Model]+b.Names["*"]+b.defaults[request.Model] == "" {
		return b.modelName(request.Otherwise)
	}
	return b.modelName(request.Model)
}

// Complete implements model.Backend.
func (b *backend) Complete(ctx context.Context, request model.Request) (model.Reply, error) {
	name := b.modelFor(request)
	reply := model.Reply{Model: name, CostUSD: new(0.0)}
	if err := b.ready(name, request.NeedsCost); err != nil {
		return reply, err
	}
	limited, cancel := context.WithTimeout(ctx, request.Timeout)
	defer cancel()
	q := b.question(name, request)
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
		return reply, &model.Error{Fault: unusable.Fault, Message: b.excerpt(unusable.Message), TooLarge: unusable.TooLarge}
	case request.NeedsCost && reply.CostUSD == nil:
		return reply, b.unpriced(name)
	case strings.TrimSpace(a.text) == "":
		return reply, errEmpty
	case len(b.Key) >= shortestKey && strings.Contains(a.text, b.Key) && !strings.Contains(q.prompt, b.Key):
		return reply, errEcho
	}
	reply.Answer = unwrap.Answer(a.text)
	if q.constraint != nil {
		reply.Answer = restored(reply.Answer, request.Schema, schema.New(q.constraint))
	}
	return reply, nil
}

// question puts the whole schema in the prompt too: the enforced subset has no bounds, and some servers show the
// model none of it.
func (b *backend) question(name string, request model.Request) question {
	const lead = "\n\nAnswer with JSON alone, which fits this JSON Schema:\n"
	return question{
		model:      name,
		system:     request.System + lead + string(request.Schema.Doc().JSON()),
		prompt:     request.Prompt,
		images:     request.Images,
		constraint: b.dialect.constraint(request.Schema),
		wanted:     request.Sampling,
	}
}

// Preview implements model.Previewer. It gives the body of the request.
func (b *backend) Preview(request model.Request) []byte {
	return b.dialect.request(b.question(b.modelFor(request), request)).JSON()
}

// ask sends a question, in a plainer variant each time that the server refuses the one before.
func (b *backend) ask(ctx context.Context, q question) (answer, error) {
	settings := slices.Concat(value.Marshal(q.constraint), value.Encode(q.wanted))
	key := sha256.Sum256(fmt.Append(settings, len(q.images), " ", q.model))
	if known, found := b.variants.Load(key); found {
		q.variant = known.(variant)
	}
	first := q.variant
	for {
		a, err := b.post(ctx, b.dialect.request(q))
		var refusal *statusError
		if errors.As(err, &refusal) {
			changed := q.dropRefusedImages(refusal) || q.dropRefusedSetting(refusal) || b.dialect.relax(&q, refusal)
			if changed {
				continue
			}
		}
		if err == nil && q.variant != first {
			b.variants.Store(key, q.variant)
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
