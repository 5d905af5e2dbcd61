// Package httpapi is the provider type http: a tool for each endpoint that the config lists. Start at Kind.
package httpapi

import (
	"context"
	_ "embed"
	"net/url"

	"github.com/conductor/conductor/runtime/internal/providers/kind"
	"github.com/conductor/conductor/runtime/internal/providers/remote"
	"github.com/conductor/conductor/runtime/internal/providers/settings"
	"github.com/conductor/conductor/runtime/internal/providers/toolset"
	"github.com/conductor/conductor/runtime/provider"
)

//go:embed schema.json
var configSchema string

// Kind is the type http.
var Kind = kind.Kind{
	Name:   "http",
	Schema: settings.NewSchema(configSchema, remote.APISchema),
	New:    func() kind.Settings { return &config{} },
}

type config struct {
	remote.APISettings
	BaseURL   string     `json:"base_url"`
	Endpoints []endpoint `json:"endpoints"`
}

func (c *config) Check(f *settings.Faults, path string) {
	c.Access.Check(f, path)
	var names []string
	for i, e := range c.Endpoints {
		names = append(names, e.Name)
		if err := e.check(); err != nil {
			f.Add(settings.Path(path, "endpoints", i), "bad-value", "%v", err)
		}
	}
	f.Unique(path+".endpoints", "endpoint", names)
}

func (c *config) Secrets() kind.Secrets { return c.SecretsAt(c.BaseURL) }

func (c *config) Destination(tool string) kind.Destination {
	var called endpoint
	for _, e := range c.Endpoints {
		if e.Name == tool {
			called = e
		}
	}
	called.Description = "" // it changes nothing that is sent
	return kind.Destination{"base_url": c.BaseURL, "endpoints": []endpoint{called}, "auth": c.Auth, "headers": c.Headers}
}

func (c *config) Provider(env kind.Env) (provider.Provider, error) {
	return toolset.New(env, 0, func(context.Context) (toolset.Set, error) {
		api, err := c.Open(c.BaseURL, env)
		if err != nil {
			return toolset.Set{}, err
		}
		base, _ := url.Parse(c.BaseURL) // Open has read it
		var set toolset.Set
		for _, e := range c.Endpoints {
			set.Tools = append(set.Tools, e.tool(api, base))
		}
		return set, nil
	}), nil
}
