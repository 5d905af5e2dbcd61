package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/conductor/conductor/cmd/internal/compile"
	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/input"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/registry"
)

// Definitions says where definitions are: in files, in folders, or in registries that were built.
type Definitions struct {
	Paths []string
	// Optional is set for the home's own folder, which no one named, and which may be missing or empty.
	Optional bool
}

// Definitions returns where the user's are.
func (w *Workspace) Definitions() Definitions {
	paths := w.Defs
	if len(paths) == 0 {
		paths = filepath.SplitList(os.Getenv("CONDUCTOR_DEFS"))
		paths = slices.DeleteFunc(paths, func(path string) bool { return path == "" })
	}
	if len(paths) > 0 || Home() == "" {
		return Definitions{Paths: paths}
	}
	return Definitions{Paths: []string{inHome("defs")}, Optional: true}
}

// Runtime loads the built-in commands and the user's. Each call reads the definitions again.
func (w *Workspace) Runtime(ctx context.Context) (*runtime.Runtime, error) {
	return w.runtimeWith(ctx, nil)
}

// Command loads the runtime and finds a command in it.
func (w *Workspace) Command(ctx context.Context, name string) (*runtime.Runtime, *registry.Command, error) {
	rt, err := w.Runtime(ctx)
	if err != nil {
		return nil, nil, err
	}
	c, err := rt.Command(name)
	if err != nil {
		return nil, nil, exit.Usage(err)
	}
	return rt, c, nil
}

// runtimeWith is Runtime with a provider's own definitions on top.
func (w *Workspace) runtimeWith(ctx context.Context, paths []string) (*runtime.Runtime, error) {
	o, err := w.RuntimeOptions(ctx)
	if err != nil {
		return nil, err
	}
	o.Registries, err = addLayers(ctx, o.Registries, Definitions{Paths: paths})
	if err != nil {
		return nil, err
	}
	rt, err := runtime.New(o)
	if err != nil {
		return nil, err
	}
	w.latest = rt
	return rt, nil
}

// RuntimeOptions returns what Runtime makes its runtime of.
func (w *Workspace) RuntimeOptions(ctx context.Context) (runtime.Options, error) {
	o, err := w.ModelOptions(ctx)
	if err != nil {
		return o, err
	}
	o.Functions = w.Functions
	o.Follows = w.latest
	o.ReadDocument = w.Documents.Read
	if w.shared != nil {
		o.ReadFile = w.readShared
	}
	if w.Recordings == nil || !w.Recordings.Replay { // the ledger is about real use
		o.Record = w.Ledger.Record
		o.KeepTrace = w.traceKeeper()
	}
	o.Registries, err = w.Layers(ctx, w.Definitions())
	return o, err
}

// Check compiles and tests the definitions at paths. They may refer to the built-in commands and to those at uses.
// With tools, they may wrap only those. With recordings, the examples that need a model are run too.
func (w *Workspace) Check(
	ctx context.Context, paths, uses []string, tools map[string]compiler.Tool,
) (compiler.Report, error) {
	base, err := w.Layers(ctx, Definitions{Paths: uses})
	if err != nil {
		return compiler.Report{}, err
	}
	report, err := compile.Definitions(ctx, compile.Job{Paths: paths, Base: base, Tools: tools, Test: true})
	if err != nil || w.Recordings == nil || report.Registry == nil {
		return report, err
	}
	o, err := w.ModelOptions(ctx)
	if err != nil {
		return report, err
	}
	o.Functions, o.Registries = w.Functions, base
	return compiler.CheckWithModel(ctx, report, o)
}

// DropBuiltIn leaves out the built-in registry that has these bytes, if there is one.
func (w *Workspace) DropBuiltIn(file []byte) {
	same := func(layer []byte) bool { return bytes.Equal(layer, file) }
	w.Registries = slices.DeleteFunc(slices.Clone(w.Registries), same)
}

// Layers returns the built-in registries, then the built ones among defs, and last the rest of defs, compiled.
func (w *Workspace) Layers(ctx context.Context, defs Definitions) ([]*registry.Registry, error) {
	var layers []*registry.Registry
	for _, data := range w.Registries {
		if len(data) == 0 {
			continue
		}
		layer, err := registry.Decode(data)
		if err != nil {
			return nil, fmt.Errorf("a registry that is built into this program cannot be read: %w", err)
		}
		layers = append(layers, layer)
	}
	return addLayers(ctx, layers, defs)
}

func addLayers(ctx context.Context, layers []*registry.Registry, defs Definitions) ([]*registry.Registry, error) {
	var sources []string
	for _, path := range defs.Paths {
		built, err := ReadRegistry(path)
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
	if _, err := os.Stat(sources[0]); err != nil && defs.Optional {
		return layers, nil
	}
	report, err := compile.Definitions(ctx, compile.Job{Paths: sources, Base: layers})
	if err != nil {
		return nil, err
	}
	if defs.Optional && foundNothing(report.Diagnostics) {
		return layers, nil
	}
	console.Diagnostics(os.Stderr, report.Diagnostics)
	if report.Registry == nil {
		errs := console.Count(report.Diagnostics.Errors(), "error")
		return nil, fmt.Errorf("the definitions have %s; mend them, with `conductor check` to help", errs)
	}
	return append(layers, report.Registry), nil
}

func foundNothing(diags compiler.Diagnostics) bool {
	return diags.Errors() == 1 &&
		slices.ContainsFunc(diags, func(d compiler.Diagnostic) bool { return d.Code == "no-definitions" })
}

// ReadRegistry returns the built registry at path, or nil if something else or nothing is there.
func ReadRegistry(path string) (*registry.Registry, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, nil //nolint:nilerr // the compiler reports it, with the other faults
	}
	data, err := input.ReadFile(path)
	if err != nil {
		return nil, err
	}
	built, err := registry.Decode(data)
	if err != nil && !errors.Is(err, registry.ErrNotRegistry) {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return built, nil
}
