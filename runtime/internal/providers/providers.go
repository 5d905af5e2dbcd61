// Package providers is the table of provider types. Start at kinds. example_test.go has a whole type in a few lines,
// and docs/development.md has the steps for adding one.
//
// These folders are no types, and serve several: kind says what a type supplies, source keeps a provider running,
// toolset checks arguments and publishes tools, remote makes HTTP requests with credentials, rest turns arguments
// into requests, settings applies a schema, and providertest runs a type in a test.
package providers

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/conductor/conductor/runtime/internal/providers/custom"
	"github.com/conductor/conductor/runtime/internal/providers/graphql"
	"github.com/conductor/conductor/runtime/internal/providers/httpapi"
	"github.com/conductor/conductor/runtime/internal/providers/kind"
	"github.com/conductor/conductor/runtime/internal/providers/mcpclient"
	"github.com/conductor/conductor/runtime/internal/providers/openapi"
	"github.com/conductor/conductor/runtime/internal/providers/sandbox"
	"github.com/conductor/conductor/runtime/internal/providers/settings"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

var kinds = []kind.Kind{
	mcpclient.Kind,
	commandsKind,
	openapi.Kind,
	graphql.Kind,
	httpapi.Kind,
	sandbox.Kind,
	custom.Kind,
}

// Find returns the type of that name.
func Find(name string) (kind.Kind, bool) {
	for _, k := range kinds {
		if k.Name == name {
			return k, true
		}
	}
	return kind.Kind{}, false
}

// Decode returns a provider's own settings. With an error, it returns as much of them as could be read, or nil.
func Decode(typeName string, data json.RawMessage) (kind.Settings, error) {
	k, found := Find(typeName)
	if !found {
		return nil, fmt.Errorf("the type %q is unknown", typeName)
	}
	s := k.New()
	return s, settings.Decode(data, s, k.Schema())
}

// Check adds the faults of a provider's own settings. An unknown type has none, and fails when it is decoded.
func Check(f *settings.Faults, path, typeName string, data json.RawMessage) {
	k, found := Find(typeName)
	if !found {
		return
	}
	s, err := Decode(typeName, data)
	if err != nil {
		f.Add(path, "bad-value", "its settings do not fit the type %s: %v", typeName, err)
		return
	}
	f.Check(path, s, k.Schema())
	s.Check(f, path)
}

// Schema completes the schema of the keys that all providers have with each type's own.
func Schema(common *schema.Schema) *schema.Schema {
	var names, branches []value.Value
	for _, k := range kinds {
		isOfType := value.NewObject(
			"properties", value.NewObject("type", value.NewObject("const", k.Name)),
			"required", []value.Value{"type"},
		)
		names = append(names, k.Name)
		branches = append(branches, value.NewObject("if", isOfType, "then", k.Schema().Doc()))
	}
	return common.WithProperty("type", common.Property("type").With("enum", names)).With("allOf", branches)
}

// CallTimeout returns how long a call may take where the config does not say.
func CallTimeout(typeName string, data json.RawMessage) time.Duration {
	k, found := Find(typeName)
	if !found {
		return time.Minute
	}
	// Every call asks, so the settings are decoded only for a type that needs them.
	limited, ok := k.New().(kind.TimeLimited)
	if !ok {
		return time.Minute
	}
	_ = settings.Decode(data, limited, k.Schema()) // Check reports settings that do not fit
	return limited.CallTimeout()
}
