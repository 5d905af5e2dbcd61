// Package custom is the provider type custom, which stands for a provider that a Go program supplies. Start at Kind.
package custom

import (
	"errors"

	"github.com/conductor/conductor/runtime/internal/providers/kind"
	"github.com/conductor/conductor/runtime/internal/providers/settings"
	"github.com/conductor/conductor/runtime/provider"
)

// Kind is the type custom.
var Kind = kind.Kind{
	Name:     "custom",
	Schema:   settings.NewSchema(`{"description": "A provider in Go, found by its name.", "properties": {}}`),
	New:      func() kind.Settings { return &config{} },
	Pinnable: true,
}

// config is empty, since the program configures its provider itself.
type config struct{}

func (*config) Check(*settings.Faults, string) {}

func (*config) Secrets() kind.Secrets { return kind.Secrets{} }

func (*config) Destination(string) kind.Destination { return nil }

func (*config) Provider(env kind.Env) (provider.Provider, error) {
	if env.Custom == nil {
		return nil, errors.New("this program has no Go provider of that name")
	}
	return env.Custom, nil
}
