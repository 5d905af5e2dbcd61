package workspace

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/conductor/conductor/cmd/internal/compile"
	"github.com/conductor/conductor/cmd/internal/config"
	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
)

// ConfigPath returns the file that was named, or the home's own, or "".
func (w *Workspace) ConfigPath() string {
	if path := w.namedConfig(); path != "" || Home() == "" {
		return path
	}
	return firstExisting(inHome("config"), ".yaml", ".yml", ".json", ".cue")
}

// UseGatewayConfig lets the config be one in the working directory. Only serve and validate may do so, since a config
// starts programs.
func (w *Workspace) UseGatewayConfig() {
	path := w.namedConfig()
	if path == "" {
		path = firstExisting("conductor", ".json", ".yaml", ".yml", ".cue")
	}
	if path == "" {
		path = w.ConfigPath()
	}
	if path == "" {
		path = "conductor.json" // reading it says that it is missing
	}
	w.ConfigFile = path
}

func (w *Workspace) namedConfig() string { return cmp.Or(w.ConfigFile, os.Getenv("CONDUCTOR_CONFIG")) }

func firstExisting(stem string, extensions ...string) string {
	for _, extension := range extensions {
		if _, err := os.Stat(stem + extension); err == nil {
			return stem + extension
		}
	}
	return ""
}

// LoadConfig reads the config anew. From then on, the model's and the ledger's settings are taken from what it read.
func (w *Workspace) LoadConfig(ctx context.Context, use config.Use) (config.Config, compiler.Diagnostics, error) {
	c, diags, err := w.compileConfig(ctx, use)
	if err == nil {
		w.config.Store(&c)
	}
	return c, diags, err
}

// ReadConfig reads as much of the config as a use needs, and does not keep it. It prints what keeps it from being read.
func (w *Workspace) ReadConfig(ctx context.Context, use config.Use) (config.Config, error) {
	c, diags, err := w.compileConfig(ctx, use)
	PrintIfErrors(diags)
	return c, err
}

// PrintIfErrors prints a config's diagnostics to standard error, unless they are all warnings.
func PrintIfErrors(diags compiler.Diagnostics) {
	if diags.Errors() > 0 {
		console.Diagnostics(os.Stderr, diags)
	}
}

func (w *Workspace) compileConfig(ctx context.Context, use config.Use) (config.Config, compiler.Diagnostics, error) {
	path := w.ConfigPath()
	if path == "" {
		return config.Config{}, nil, nil
	}
	compiled, diags, err := compile.Config(ctx, path, use)
	if err != nil {
		return config.Config{}, diags, err
	}
	if compiled == nil {
		return config.Config{}, diags, fmt.Errorf("the config %s has %s", path, console.Count(diags.Errors(), "error"))
	}
	c := compiled.Config(path)
	c.Private = append(c.Files(), path, filepath.Dir(path), Home(), ".")
	return c, diags, nil
}

// ModelOptions returns the options of a runtime that say which model it asks, and on what budget.
func (w *Workspace) ModelOptions(ctx context.Context) (runtime.Options, error) {
	if w.config.Load() == nil {
		_, diags, err := w.LoadConfig(ctx, config.ForModels)
		console.Diagnostics(os.Stderr, diags)
		if err != nil {
			return runtime.Options{}, err
		}
	}
	o, err := w.config.Load().Options(w.Model)
	if err != nil {
		return o, exit.Usage(err)
	}
	if w.Recordings != nil {
		o.Model, o.Repeatable = w.Recordings.Wrap(o.Model), true
	}
	return o, nil
}

// ledgerAddress returns the PostgreSQL server's, or "".
func (w *Workspace) ledgerAddress() (string, error) {
	if address := os.Getenv("CONDUCTOR_LEDGER"); address != "" {
		return address, nil
	}
	if c := w.config.Load(); c != nil {
		return c.Ledger, nil
	}
	c, err := w.ReadConfig(context.Background(), config.ForLedger)
	return c.Ledger, err
}
