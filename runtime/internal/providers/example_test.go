package providers_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/conductor/conductor/runtime/internal/providers/kind"
	"github.com/conductor/conductor/runtime/internal/providers/providertest"
	"github.com/conductor/conductor/runtime/internal/providers/settings"
	"github.com/conductor/conductor/runtime/internal/providers/toolset"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/value"
)

// A type in a folder of its own embeds this from schema.json.
const greeterSchema = `{
	"description": "A tool that greets.",
	"properties": {"greeting": {"description": "The first word.", "type": "string", "default": "Hello"}}
}`

var greeterKind = kind.Kind{
	Name:   "greeter",
	Schema: settings.NewSchema(greeterSchema),
	New:    func() kind.Settings { return &greeter{} },
}

type greeter struct {
	Greeting string `json:"greeting"`
}

// The schema says all that there is to check, and there are no secrets.
func (*greeter) Check(*settings.Faults, string) {}
func (*greeter) Secrets() kind.Secrets          { return kind.Secrets{} }

func (g *greeter) Destination(string) kind.Destination {
	return kind.Destination{"greeting": g.Greeting}
}

func (g *greeter) Provider(env kind.Env) (provider.Provider, error) {
	name := value.NewObject("type", "string")
	greet := toolset.Tool{
		Name: "greet", Description: "Greet someone.", ReadOnly: true,
		Input: toolset.Closed(value.NewObject("name", name), []value.Value{"name"}),
		Run: func(_ context.Context, arguments *value.Object) (json.RawMessage, error) {
			return provider.Text(g.Greeting+", "+arguments.Text("name"), false), nil
		},
	}
	load := func(context.Context) (toolset.Set, error) { return toolset.Set{Tools: []toolset.Tool{greet}}, nil }
	return toolset.New(env, 0, load), nil
}

func TestAWholeType(t *testing.T) {
	running := providertest.Start(t, greeterKind, `{}`)
	if got := running.Text("greet", `{"name": "world"}`); got != "Hello, world" {
		t.Errorf("got %q", got)
	}
}
