package cli

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/gateway"
)

func (a *app) gatewayOptions() gateway.Options {
	level := map[string]slog.Level{"debug": slog.LevelDebug, "warn": slog.LevelWarn, "error": slog.LevelError}[strings.ToLower(os.Getenv("LOG_LEVEL"))]
	return gateway.Options{Ledger: a.ledger, CompilePlan: a.compilePlan, Providers: a.Providers, LogLevel: level, Version: version(), Commands: a.runtimeWith, CacheDir: cacheDir()}
}

func cacheDir() string {
	if home() == "" {
		return ""
	}
	return filepath.Join(home(), "specs")
}

// runtimeWith returns the runtime with a provider's own definitions on top.
func (a *app) runtimeWith(ctx context.Context, defs []string) (*runtime.Runtime, error) {
	o, err := a.options(ctx)
	if err == nil && len(defs) > 0 {
		o.Registries, err = a.layersOn(ctx, o.Registries, defs, true)
	}
	if err != nil {
		return nil, err
	}
	rt, err := runtime.New(o)
	if err == nil {
		a.loaded = rt
	}
	return rt, err
}
