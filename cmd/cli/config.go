package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/conductor/conductor/cmd/internal/config"
	"github.com/conductor/conductor/compiler"
)

// configPath returns the file that was named, or the home's own, or "".
func (a *app) configPath() string {
	if path := a.namedConfig(); path != "" || home() == "" {
		return path
	}
	return existing(filepath.Join(home(), "config"), ".yaml", ".yml", ".json", ".cue")
}

// gatewayConfigPath also looks in the working directory, which only serve and validate may do: a config starts
// programs.
func (a *app) gatewayConfigPath() string {
	if path := a.namedConfig(); path != "" {
		return path
	}
	if path := existing("conductor", ".json", ".yaml", ".yml", ".cue"); path != "" {
		return path
	}
	return cmp.Or(a.configPath(), "conductor.json")
}

func (a *app) namedConfig() string { return cmp.Or(a.configFile, os.Getenv("CONDUCTOR_CONFIG")) }

func existing(stem string, extensions ...string) string {
	for _, extension := range extensions {
		if _, err := os.Stat(stem + extension); err == nil {
			return stem + extension
		}
	}
	return ""
}

// config reads the settings of the model once.
func (a *app) config(ctx context.Context) (config.Config, error) {
	if settings := a.settings.Load(); settings != nil {
		return *settings, nil
	}
	return a.loadConfig(ctx, config.ForModels, func(diags compiler.Diagnostics) { printText(os.Stderr, diags) })
}

// ledgerAddress returns the PostgreSQL server's, or "".
func (a *app) ledgerAddress() (string, error) {
	if address := os.Getenv("CONDUCTOR_LEDGER"); address != "" {
		return address, nil
	}
	if settings := a.settings.Load(); settings != nil {
		return settings.Ledger, nil
	}
	c, err := a.readPart(context.Background(), config.ForLedger, printErrors)
	return c.Ledger, err
}

// reporter is given a config's diagnostics, which may be none.
type reporter func(compiler.Diagnostics)

func printErrors(diags compiler.Diagnostics) {
	if diags.Errors() > 0 {
		printText(os.Stderr, diags)
	}
}

// loadConfig reads the config anew, and keeps it.
func (a *app) loadConfig(ctx context.Context, use config.Use, report reporter) (config.Config, error) {
	c, err := a.readPart(ctx, use, report)
	if err == nil {
		a.settings.Store(&c)
	}
	return c, err
}

// readPart reads as much of the config as a use needs, and does not keep it.
func (a *app) readPart(ctx context.Context, use config.Use, report reporter) (c config.Config, err error) {
	path := a.configPath()
	if path == "" {
		return c, nil
	}
	var found outcome
	// Only CUE can fail to end.
	if strings.EqualFold(filepath.Ext(path), ".cue") {
		found, err = compile(ctx, job{Paths: []string{path}, Config: use})
	} else {
		found = readConfig(path, use)
	}
	report(found.Diagnostics)
	if err != nil {
		return c, err
	}
	if found.Config == nil {
		return c, fmt.Errorf("the config %s has %s", path, counted(found.Diagnostics.Errors(), "error"))
	}
	c = found.Config.Config(path)
	c.Private = append(c.Files(), path, filepath.Dir(path), home(), ".")
	return c, nil
}

func readConfig(path string, use config.Use) (found outcome) {
	const largest = 4 << 20
	data, err := readDecoded(path, largest)
	if err != nil {
		message := err.Error() + "; name the config with --config or CONDUCTOR_CONFIG"
		found.Diagnostics = compiler.Diagnostics{{File: path, Severity: "error", Code: "unreadable", Message: message}}
		return found
	}
	found.Config, found.Diagnostics = config.Compile(compiler.File{Path: path, Data: data}, use)
	return found
}
