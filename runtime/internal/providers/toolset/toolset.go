// Package toolset serves tools that Conductor makes itself, of an API's description or of the config. It publishes
// them, and checks each call's arguments. Start at New and Tool.
package toolset

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync/atomic"
	"time"

	"github.com/conductor/conductor/runtime/internal/providers/kind"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// Tool is a definition with the way to run it.
type Tool struct {
	Name, Description string
	Input, Output     *value.Object
	// A call that is not ReadOnly is recorded before it runs, and its outcome is unknown if no answer comes.
	ReadOnly, Idempotent bool
	// Target is as in provider.Catalog.
	Target string
	// Run gets arguments that fit Input, without defaults filled in and with no check of format. It returns a whole
	// MCP result, as provider.Text and Structured make one. An error from Invalidf is the caller's to mend.
	Run func(ctx context.Context, arguments *value.Object) (json.RawMessage, error)
}

type invalid string

func (i invalid) Error() string { return string(i) }

// Invalidf returns the error for arguments with which nothing was sent.
func Invalidf(format string, args ...any) error { return invalid(fmt.Sprintf(format, args...)) }

// Set is all that a source offers.
type Set struct {
	Description string
	Tools       []Tool
}

// New returns the provider of the tools that load gives. It calls load at the start, and again at each interval
// unless that is 0.
func New(env kind.Env, interval time.Duration, load func(context.Context) (Set, error)) provider.Provider {
	return &server{env: env, interval: interval, load: load}
}

type server struct {
	env      kind.Env
	interval time.Duration
	load     func(context.Context) (Set, error)
	tools    atomic.Pointer[map[string]served]
}

type served struct {
	Tool
	input *schema.Schema
}

// Run keeps the last good tools when a later load fails.
func (s *server) Run(ctx context.Context, host provider.Host) error {
	var last provider.Catalog
	ticks := time.Tick(s.interval)
	for {
		catalog, err := s.refresh(ctx)
		switch {
		case err != nil && last.Tools == nil:
			return err
		case err != nil && ctx.Err() == nil:
			s.env.Log.Warn("still serving the last good tools", "error", err)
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

// refresh loads the tools, and serves them from now on.
func (s *server) refresh(ctx context.Context) (provider.Catalog, error) {
	tooSlow := fmt.Errorf("it did not answer within %s; raise initialListTimeoutMs", s.env.ListTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, s.env.ListTimeout, tooSlow)
	defer cancel()
	set, err := s.load(ctx)
	if err != nil {
		return provider.Catalog{}, cmp.Or(context.Cause(ctx), err)
	}
	catalog := provider.Catalog{Description: set.Description, Tools: []json.RawMessage{}, Targets: map[string]string{}}
	tools := map[string]served{}
	for _, t := range set.Tools {
		catalog.Targets[t.Name] = t.Target
		input := lenient(schema.New(t.Input))
		if err := input.Compile(); err != nil {
			s.env.Log.Warn("an operation is skipped", "operation", t.Name, "error", err)
			continue
		}
		tools[t.Name] = served{t, input}
		catalog.Tools = append(catalog.Tools, t.definition())
	}
	s.tools.Store(&tools)
	return catalog, nil
}

// lenient leaves to the API what descriptions often get wrong, so that no right call is refused.
func lenient(input *schema.Schema) *schema.Schema {
	return input.Rewrite(func(s *schema.Schema) *schema.Schema {
		if s.Has("oneOf") && !s.Has("anyOf") {
			s = s.With("anyOf", s.Keyword("oneOf"))
		}
		return s.Without("format", "oneOf")
	})
}

func (t Tool) definition() json.RawMessage {
	hints := value.NewObject("readOnlyHint", t.ReadOnly, "destructiveHint", !t.ReadOnly, "idempotentHint", t.Idempotent)
	definition := value.NewObject(
		"name", t.Name, "description", t.Description, "inputSchema", t.Input, "annotations", hints,
	)
	if t.Output != nil {
		definition.Set("outputSchema", t.Output)
	}
	return value.Marshal(definition)
}

func (s *server) Call(ctx context.Context, r *provider.Request) (json.RawMessage, error) {
	t, found := (*s.tools.Load())[r.Name]
	if !found {
		return nil, provider.Unsent("the tool has just been removed, so the call was not sent")
	}
	arguments, err := t.read(r.Arguments)
	var result json.RawMessage
	if err == nil {
		result, err = t.Run(ctx, arguments)
	}
	if errors.As(err, new(invalid)) {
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
		return nil, invalid(err.Error())
	}
	parsed = t.input.WithoutNils(parsed) // models write null for what they leave out
	if faults := t.input.Faults("arguments", parsed); len(faults) > 0 {
		return nil, invalid(strings.Join(faults, "; "))
	}
	arguments, _ := parsed.(*value.Object)
	return arguments, nil
}

// Structured returns a result that has JSON as both its text and its structured content.
func Structured(data json.RawMessage, isError bool) json.RawMessage {
	return value.Shallow(provider.Text(string(data), isError)).With("structuredContent", data).JSON()
}

// Closed returns the schema of an object that has those properties alone.
func Closed(properties *value.Object, required []value.Value) *value.Object {
	s := value.NewObject("type", "object", "properties", properties, "additionalProperties", false)
	if len(required) > 0 {
		s.Set("required", required)
	}
	return s
}
