// Package graphql is the provider type graphql: a tool for each query and mutation that an API's introspection shows.
// Start at Kind. tools.go makes the tools, types.go reads the API's types, and selection.go chooses what they return.
package graphql

import (
	"context"
	_ "embed"
	"time"

	"github.com/conductor/conductor/runtime/internal/providers/kind"
	"github.com/conductor/conductor/runtime/internal/providers/remote"
	"github.com/conductor/conductor/runtime/internal/providers/settings"
	"github.com/conductor/conductor/runtime/internal/providers/toolset"
	"github.com/conductor/conductor/runtime/provider"
)

//go:embed schema.json
var configSchema string

// Kind is the type graphql.
var Kind = kind.Kind{
	Name:     "graphql",
	Schema:   settings.NewSchema(configSchema, remote.APISchema),
	New:      func() kind.Settings { return &config{} },
	Pinnable: true,
}

type config struct {
	remote.APISettings
	Endpoint        string `json:"endpoint"`
	Expose          string `json:"expose"`
	CacheTTLSeconds *int64 `json:"cache_ttl_seconds"`
}

func (c *config) Secrets() kind.Secrets { return c.SecretsAt(c.Endpoint) }

func (c *config) Destination(string) kind.Destination {
	return kind.Destination{"endpoint": c.Endpoint, "auth": c.Auth, "headers": c.Headers}
}

func (c *config) Provider(env kind.Env) (provider.Provider, error) {
	load := func(ctx context.Context) (toolset.Set, error) {
		tools, err := c.tools(ctx, env)
		return toolset.Set{Tools: tools}, err
	}
	return toolset.New(env, time.Duration(*c.CacheTTLSeconds)*time.Second, load), nil
}

// tools asks the API for its types.
func (c *config) tools(ctx context.Context, env kind.Env) ([]toolset.Tool, error) {
	opened, err := c.Open(c.Endpoint, env)
	if err != nil {
		return nil, err
	}
	api := client{API: opened, endpoint: c.Endpoint}
	if c.Expose == "raw" {
		return []toolset.Tool{api.rawTool()}, nil
	}
	types, err := api.introspect(ctx)
	if err != nil {
		return nil, err
	}
	var tools []toolset.Tool
	if c.Expose == "queries" || c.Expose == "both" {
		tools = api.tools(types, "query", types.QueryType.Name, env.Log)
	}
	if c.Expose == "mutations" || c.Expose == "both" {
		tools = append(tools, api.tools(types, "mutation", types.MutationType.Name, env.Log)...)
	}
	return tools, nil
}
