// Package openapi is the provider type openapi: a tool for each operation in an OpenAPI 3 description. Start at Kind,
// and then at load.go, which goes through fetch.go, document.go, operation.go and convert.go in that order.
package openapi

import (
	"context"
	_ "embed"
	"os"
	"time"

	"github.com/conductor/conductor/runtime/internal/providers/kind"
	"github.com/conductor/conductor/runtime/internal/providers/remote"
	"github.com/conductor/conductor/runtime/internal/providers/settings"
	"github.com/conductor/conductor/runtime/internal/providers/toolset"
	"github.com/conductor/conductor/runtime/provider"
)

//go:embed schema.json
var configSchema string

// Kind is the type openapi.
var Kind = kind.Kind{
	Name:     "openapi",
	Schema:   settings.NewSchema(configSchema, remote.APISchema),
	New:      func() kind.Settings { return &config{} },
	Pinnable: true,
}

type config struct {
	remote.APISettings
	// Spec is a URL or a path. BaseURL takes the place of its servers.
	Spec            string `json:"spec_url"`
	BaseURL         string `json:"base_url"`
	CacheTTLSeconds *int64 `json:"cache_ttl_seconds"`
}

func (c *config) Check(f *settings.Faults, path string) {
	c.Access.Check(f, path)
	if c.Spec == "" || settings.IsURL(c.Spec) {
		return
	}
	if _, err := os.Stat(c.Spec); err != nil {
		f.Warn(path+".spec_url",
			"there is no such file, so this provider cannot start; a path starts from the config's folder")
	}
}

func (c *config) Secrets() kind.Secrets { return c.SecretsAt(c.BaseURL, c.Spec) }

// Destination leaves the description out, since each tool's Target has what it takes from there.
func (c *config) Destination(string) kind.Destination {
	return kind.Destination{"base_url": c.BaseURL, "auth": c.Auth, "headers": c.Headers}
}

func (c *config) Provider(env kind.Env) (provider.Provider, error) {
	load := func(ctx context.Context) (toolset.Set, error) { return c.load(ctx, env) }
	return toolset.New(env, c.cacheTime(), load), nil
}

func (c *config) cacheTime() time.Duration { return time.Duration(*c.CacheTTLSeconds) * time.Second }
