package workspace

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"strings"
	"time"

	"github.com/conductor/conductor/cmd/internal/config"
	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/gateway"
	"github.com/conductor/conductor/runtime/lockfile"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// GatewayOptions returns what a gateway needs beside its config.
func (w *Workspace) GatewayOptions() gateway.Options {
	return gateway.Options{
		Ledger:      w.Ledger,
		Commands:    w.runtimeWith,
		CompilePlan: w.compilePlan,
		Providers:   w.Providers,
		CacheDir:    inHome("specs"),
		LogLevel:    logLevel(),
		Version:     Version(),
	}
}

func logLevel() slog.Level {
	switch strings.ToLower(os.Getenv("LOG_LEVEL")) {
	case "debug":
		return slog.LevelDebug
	case "warn":
		return slog.LevelWarn
	case "error":
		return slog.LevelError
	}
	return slog.LevelInfo
}

// CloseSoon closes a gateway whose one user has gone, and so gives the calls in flight only a moment.
func CloseSoon(g *gateway.Gateway) error {
	ctx, cancel := context.WithTimeout(context.Background(), 100*time.Millisecond)
	defer cancel()
	return g.Close(ctx)
}

// startProviders starts the providers that keep allows, and waits for them. Close stops them.
func (w *Workspace) startProviders(
	ctx context.Context, c config.Config, o gateway.Options, keep func(gateway.ProviderConfig) bool,
) (*gateway.Gateway, error) {
	var kept []gateway.ProviderConfig
	for _, p := range c.Providers {
		if keep(p) {
			p.Grants = nil // a person here has every right already
			kept = append(kept, p)
		}
	}
	c.Providers = kept
	if os.Getenv("LOG_LEVEL") == "" {
		o.LogLevel = slog.LevelWarn
	}
	// A provider of commands is here for its settings alone.
	o.Commands = func(context.Context, []string) (*runtime.Runtime, error) { return runtime.New(runtime.Options{}) }
	g, err := gateway.New(ctx, c.Config, o)
	if err != nil {
		return nil, err
	}
	w.gateway = g
	g.Settle(ctx)
	return g, nil
}

// loadProviders loads the config, and the lock file if there is one.
func (w *Workspace) loadProviders(ctx context.Context) (config.Config, *lockfile.Lock, error) {
	c, diags, err := w.LoadConfig(ctx, config.ForProviders)
	PrintIfErrors(diags)
	if err != nil {
		return c, nil, err
	}
	lock, err := readLock(c.LockFile)
	return c, lock, err
}

// UpstreamTools returns the tools that the config's providers give commands. A locked provider is not started.
func (w *Workspace) UpstreamTools(ctx context.Context) (map[string]compiler.Tool, error) {
	c, lock, err := w.loadProviders(ctx)
	if err != nil {
		return nil, err
	}
	if lock == nil {
		lock = lockfile.New()
	}
	unlocked := func(p gateway.ProviderConfig) bool {
		return p.Type != "commands" && lock.Providers[p.Name].Tools == nil
	}
	g, err := w.startProviders(ctx, c, w.GatewayOptions(), unlocked)
	if err != nil {
		return nil, err
	}
	tools := map[string]compiler.Tool{}
	for _, p := range c.Providers {
		offered := lock.Providers[p.Name]
		if unlocked(p) {
			offered, err = g.Offered(p.Name)
			if err != nil {
				console.Warnf("%v; its tools count as missing", err)
			}
		}
		for name, definition := range offered.Tools {
			tools[p.Name+"__"+name] = toolOf(definition)
		}
	}
	return tools, nil
}

func toolOf(definition json.RawMessage) compiler.Tool {
	var t value.Object
	_ = t.UnmarshalJSON(definition) // one that cannot be read has no schema to check against
	return compiler.Tool{
		Input:   schema.New(t.Object("inputSchema")),
		Output:  schema.New(t.Object("outputSchema")),
		Changes: t.Object("annotations").Get("readOnlyHint") == false,
	}
}
