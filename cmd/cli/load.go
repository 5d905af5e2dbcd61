package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/registry"
)

// home returns the folder that holds the state, or "" if there is none.
func home() string {
	if dir := os.Getenv("CONDUCTOR_HOME"); dir != "" {
		return dir
	}
	if dir, err := os.UserHomeDir(); err == nil {
		return filepath.Join(dir, ".conductor")
	}
	return ""
}

// userPaths returns where the user's definitions are, and whether they said so.
func (a *app) userPaths() (paths []string, named bool) {
	if paths = a.defs; len(paths) == 0 {
		paths = slices.DeleteFunc(filepath.SplitList(os.Getenv("CONDUCTOR_DEFS")), func(path string) bool { return path == "" })
	}
	if len(paths) > 0 || home() == "" {
		return paths, true
	}
	return []string{filepath.Join(home(), "defs")}, false
}

func (a *app) builtIn() ([]*registry.Registry, error) {
	var layers []*registry.Registry
	for _, data := range a.Registries {
		if len(data) == 0 {
			continue
		}
		layer, err := registry.Decode(data)
		if err != nil {
			return nil, fmt.Errorf("a registry that is built into this program cannot be read: %w", err)
		}
		layers = append(layers, layer)
	}
	return layers, nil
}

// layers returns the built-in registries, the user's built ones, and last the user's definitions.
func (a *app) layers(ctx context.Context, paths []string, named bool) ([]*registry.Registry, error) {
	layers, err := a.builtIn()
	if err != nil {
		return nil, err
	}
	return a.layersOn(ctx, layers, paths, named)
}

func (a *app) layersOn(ctx context.Context, layers []*registry.Registry, paths []string, named bool) ([]*registry.Registry, error) {
	var sources []string
	for _, path := range paths {
		built, err := readBuilt(path)
		switch {
		case err != nil:
			return nil, err
		case built != nil:
			layers = append(layers, built)
		default:
			sources = append(sources, path)
		}
	}
	if len(sources) == 0 {
		return layers, nil
	}
	if _, err := os.Stat(sources[0]); err != nil && !named {
		return layers, nil
	}
	report, err := compile(ctx, job{Paths: sources, Base: layers})
	if err != nil {
		return nil, err
	}
	if !named && onlyEmpty(report.Diagnostics) {
		return layers, nil
	}
	printText(os.Stderr, report.Diagnostics)
	if report.Registry == nil {
		return nil, fmt.Errorf("the definitions have %s; mend them, with `conductor check` to help", counted(report.Diagnostics.Errors(), "error"))
	}
	return append(layers, report.Registry), nil
}

func onlyEmpty(diags compiler.Diagnostics) bool {
	return diags.Errors() == 1 && slices.ContainsFunc(diags, func(d compiler.Diagnostic) bool { return d.Code == "no-definitions" })
}

// readBuilt returns the registry at path, or nil if something else is there.
func readBuilt(path string) (*registry.Registry, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, nil //nolint:nilerr // the compiler reports it, with the other faults
	}
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	built, err := registry.Decode(data)
	if err != nil && !errors.Is(err, registry.ErrNotRegistry) {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return built, nil
}

func (a *app) options(ctx context.Context) (runtime.Options, error) {
	settings, err := a.config(ctx)
	if err != nil {
		return runtime.Options{}, err
	}
	o, err := settings.Options()
	if err != nil {
		return o, usageError{err}
	}
	paths, named := a.userPaths()
	o.Functions, o.Follows, o.Record = a.Functions, a.loaded, a.ledger.Record
	o.Registries, err = a.layers(ctx, paths, named)
	return o, err
}

func (a *app) runtime(ctx context.Context) (*runtime.Runtime, error) {
	o, err := a.options(ctx)
	if err == nil {
		a.loaded, err = runtime.New(o)
	}
	return a.loaded, err
}

// command loads the runtime and finds a command in it.
func (a *app) command(ctx context.Context, name string) (*runtime.Runtime, *registry.Command, error) {
	rt, err := a.runtime(ctx)
	if err != nil {
		return nil, nil, err
	}
	c, err := rt.Command(name)
	if err != nil {
		return nil, nil, usageError{err}
	}
	return rt, c, nil
}
