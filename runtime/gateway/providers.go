package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/conductor/conductor/runtime/internal/offer"
	"github.com/conductor/conductor/runtime/internal/process"
	"github.com/conductor/conductor/runtime/internal/providers/graphql"
	"github.com/conductor/conductor/runtime/internal/providers/openapi"
	"github.com/conductor/conductor/runtime/internal/providers/remote"
	"github.com/conductor/conductor/runtime/internal/providers/rest"
	"github.com/conductor/conductor/runtime/internal/providers/sandbox"
	"github.com/conductor/conductor/runtime/internal/providers/toolset"
	"github.com/conductor/conductor/runtime/internal/providers/upstream"
	"github.com/conductor/conductor/runtime/provider"
)

// provide makes a provider, which has not touched its source yet.
func (g *Gateway) provide(ctx context.Context, c Config, p ProviderConfig) (provider.Provider, error) {
	log := g.log.With("scope", "provider", "provider", p.Name)
	set := &toolset.Provider{Patience: p.patience(), Log: log}
	web := remote.Options{
		Auth: remote.Auth(p.Auth), Headers: p.Headers, MaxReply: cmp.Or(p.MaxResponseBytes, 1<<20),
		Mask:    func(text string) string { return g.vault.filter().Text(text) },
		Fetched: func(token string) { g.vault.addToken(p.Name, token) },
	}
	switch p.Type {
	case "openapi":
		set.Every, set.Load = p.cacheTime(), openapi.Options{Options: web, Spec: p.SpecURL, BaseURL: p.BaseURL, CacheDir: g.options.CacheDir, CacheTime: p.cacheTime(), Log: log}.Load
		return set, nil
	case "graphql":
		set.Every, set.Load = p.cacheTime(), graphql.Options{Options: web, Endpoint: p.Endpoint, Expose: p.Expose, Log: log}.Load
		return set, nil
	case "http":
		var endpoints []rest.Endpoint
		for _, e := range p.Endpoints {
			endpoints = append(endpoints, rest.Endpoint(e))
		}
		set.Load = rest.Endpoints(p.BaseURL, web, endpoints)
		return set, nil
	case "sandbox":
		set.Load = sandbox.Options{
			Programs: p.AllowCommands, ReadOnly: p.ReadOnlyPaths, Private: c.Private, Time: p.runTime(), Memory: cmp.Or(p.MemoryMB, 512) << 20, Output: web.MaxReply,
		}.Load
		return set, nil
	case "mcp":
		return &upstream.Provider{Options: upstream.Options{
			Transport: p.Transport, Protocol: p.Protocol, Command: p.Command, Args: p.Args, Dir: p.Cwd, Env: p.environment(),
			URL: p.URL, Auth: remote.Auth(p.Auth), Headers: p.Headers, Patience: p.patience(), Version: g.version(), Log: log,
			Fetched: web.Fetched,
		}}, nil
	case "commands":
		if g.options.Commands == nil {
			return nil, errors.New("this program serves no commands")
		}
		rt, err := g.options.Commands(ctx, p.Defs)
		if err != nil {
			return nil, err
		}
		return offer.NewProvider(rt), nil
	case "custom":
		if own := g.options.Providers[p.Name]; own != nil {
			return own, nil
		}
		return nil, errors.New("this program has no Go provider of that name")
	}
	return nil, fmt.Errorf("the type %q is unknown", p.Type)
}

func (s Source) environment() []string {
	env := process.MinimalEnvironment()
	if s.InheritEnv {
		env = os.Environ()
	}
	for name, text := range s.Env {
		env = append(env, name+"="+text)
	}
	return env
}

// missingProgram returns why a stdio provider cannot start, if that shows without trying.
func (s Source) missingProgram() error {
	program := s.Command
	if s.Transport != "stdio" {
		return nil
	} else if info, err := os.Stat(cmp.Or(s.Cwd, ".")); err != nil || !info.IsDir() {
		return fmt.Errorf("its cwd %q is no folder", s.Cwd)
	} else if s.Cwd != "" && filepath.Base(program) != program && !filepath.IsAbs(program) {
		program, _ = filepath.Abs(filepath.Join(s.Cwd, program))
	}
	if _, err := exec.LookPath(program); err != nil {
		return fmt.Errorf("the command %q is not on PATH; install it, and give its arguments under args", s.Command)
	}
	return nil
}

// SpecFile returns the path of a description that is on this machine, or "".
func (s Source) SpecFile() string {
	if openapi.IsRemote(s.SpecURL) {
		return ""
	}
	return s.SpecURL
}
