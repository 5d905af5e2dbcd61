// Package toolset serves tools that Conductor makes itself, of an API's description or of the config.
package toolset

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"strings"
	"sync/atomic"
	"time"

	"github.com/conductor/conductor/runtime/internal/wire"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// Tool is a definition with the way to run it.
type Tool struct {
	Name, Description    string
	Input, Output        *value.Object
	ReadOnly, Idempotent bool
	// Target is as in provider.Catalog.
	Target string
	// Run gets arguments that fit Input. An Invalid error is the caller's to mend.
	Run func(ctx context.Context, arguments *value.Object) (json.RawMessage, error)
}

// Invalid is the error for arguments with which nothing was sent.
type Invalid string

func (i Invalid) Error() string { return string(i) }

// Invalidf returns an Invalid.
func Invalidf(format string, args ...any) error { return Invalid(fmt.Sprintf(format, args...)) }

// Set is all that a source offers.
type Set struct {
	Description string
	Tools       []Tool
}

// Provider implements provider.Provider.
type Provider struct {
	// Load is called at the start, and again at each Every if that is set.
	Load     func(ctx context.Context) (Set, error)
	Every    time.Duration
	Patience time.Duration
	Log      *slog.Logger

	tools atomic.Pointer[map[string]served]
}

type served struct {
	Tool
	input *schema.Schema
}

// Run keeps the last good tools when a later load fails.
func (p *Provider) Run(ctx context.Context, host provider.Host) error {
	var last provider.Catalog
	for ticks := time.Tick(p.Every); ; {
		switch catalog, err := p.load(ctx); {
		case err != nil && last.Tools == nil:
			return err
		case err != nil && ctx.Err() == nil:
			p.Log.Warn("still serving the last good tools", "error", err)
		case err == nil && !reflect.DeepEqual(catalog, last):
			host.Publish(catalog)
			last = catalog
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return nil
		}
	}
}

func (p *Provider) load(ctx context.Context) (provider.Catalog, error) {
	ctx, done := context.WithTimeoutCause(ctx, p.Patience, fmt.Errorf("it did not answer within %s; raise initialListTimeoutMs", p.Patience))
	defer done()
	set, err := p.Load(ctx)
	if err != nil {
		return provider.Catalog{}, cmp.Or(context.Cause(ctx), err)
	}
	catalog, tools := provider.Catalog{Description: set.Description, Tools: []json.RawMessage{}}, map[string]served{}
	catalog.Targets = map[string]string{}
	for _, t := range set.Tools {
		catalog.Targets[t.Name] = t.Target
		input, err := schema.Compile(lenient(t.Input))
		if err != nil {
			p.Log.Warn("an operation is skipped", "operation", t.Name, "error", err)
			continue
		}
		tools[t.Name], catalog.Tools = served{t, input}, append(catalog.Tools, t.definition())
	}
	p.tools.Store(&tools)
	return catalog, nil
}

// lenient leaves to the API what descriptions often get wrong, so that no right call is refused.
func lenient(input *value.Object) *value.Object {
	return schema.Rewrite(input, func(s *value.Object) *value.Object {
		if s.Has("oneOf") && !s.Has("anyOf") {
			s.Set("anyOf", s.Get("oneOf"))
		}
		return s.Without("format", "oneOf")
	})
}

func (t Tool) definition() json.RawMessage {
	definition := value.NewObject("name", t.Name, "description", t.Description, "inputSchema", t.Input,
		"annotations", value.NewObject("readOnlyHint", t.ReadOnly, "destructiveHint", !t.ReadOnly, "idempotentHint", t.Idempotent))

	if t.Output != nil {
		definition.Set("outputSchema", t.Output)
	}
	return value.Marshal(definition)
}

// Call implements provider.Provider.
func (p *Provider) Call(ctx context.Context, r *provider.Request) (json.RawMessage, error) {
	t, found := (*p.tools.Load())[r.Name]
	if !found {
		return nil, provider.Unsent("the tool has just been removed, so the call was not sent")
	}
	arguments, err := t.read(r.Arguments)
	var result json.RawMessage
	if err == nil {
		result, err = t.Run(ctx, arguments)
	}
	if errors.As(err, new(Invalid)) {
		return nil, provider.Unsent("invalid arguments, so nothing was sent: " + err.Error())
	}
	return result, err
}

func (t served) read(raw json.RawMessage) (*value.Object, error) {
	if raw == nil {
		raw = json.RawMessage("{}")
	}
	parsed, err := value.Parse(raw)
	if err != nil {
		return nil, Invalid(err.Error())
	}
	parsed = t.input.WithoutNils(parsed) // models write null for what they leave out
	if faults := t.input.Faults("arguments", parsed); len(faults) > 0 {
		return nil, Invalid(strings.Join(faults, "; "))
	}
	arguments, _ := parsed.(*value.Object)
	return arguments, nil
}

// Structured returns a result that has JSON as both its text and its structured content.
func Structured(data json.RawMessage, isError bool) json.RawMessage {
	return wire.ObjectOf(provider.Text(string(data), isError)).With("structuredContent", data).JSON()
}

// Closed returns the schema of an object that has those properties alone.
func Closed(properties *value.Object, required []value.Value) *value.Object {
	s := value.NewObject("type", "object", "properties", properties, "additionalProperties", false)
	if len(required) > 0 {
		s.Set("required", required)
	}
	return s
}
