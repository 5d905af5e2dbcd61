package eval

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/registry"
)

// Column is one version of the definitions, on one model.
type Column struct {
	// version is "" for today's definitions, and model for the one that each body names.
	name, version, model string
	runtime              *runtime.Runtime
	backend              model.Backend
}

// Columns returns one for each version on each model. Today's definitions come after the other versions.
func Columns(ctx context.Context, w *workspace.Workspace, versions, models []string) ([]*Column, error) {
	for flag, names := range map[string][]string{"against": versions, "model": models} {
		for i, name := range names {
			if name == "" || slices.Contains(names[:i], name) {
				return nil, exit.Usagef("--%s %q is empty or given twice; to run cases again, use --repeat", flag, name)
			}
		}
	}
	if len(models) == 0 {
		models = []string{""}
	}
	var columns []*Column
	for _, version := range slices.Concat(versions, []string{""}) {
		layers, err := layersOf(ctx, w, version)
		if err != nil {
			return nil, err
		}
		for _, name := range models {
			col := &Column{version: version, model: name}
			col.setName(len(versions) > 0, len(models) > 1)
			if err := col.open(ctx, w, layers); err != nil {
				return nil, err
			}
			columns = append(columns, col)
		}
	}
	return columns, nil
}

// setName names a column by what sets it apart from the others.
func (col *Column) setName(versionsDiffer, modelsDiffer bool) {
	var parts []string
	if versionsDiffer {
		parts = append(parts, cmp.Or(col.version, "current"))
	}
	if modelsDiffer {
		parts = append(parts, col.model)
	}
	col.name = cmp.Or(strings.Join(parts, " on "), onlyColumn)
}

const onlyColumn = "loop"

// named says which column an error is about, if there are several.
func (col *Column) named(err error) error {
	if col.name == onlyColumn {
		return err
	}
	return fmt.Errorf("%s: %w", col.name, err)
}

func (col *Column) open(ctx context.Context, w *workspace.Workspace, layers []*registry.Registry) error {
	if err := w.ChooseModel(col.model); err != nil {
		return err
	}
	o, err := w.ModelOptions(ctx)
	if err != nil {
		return err
	}
	o.Functions, o.Registries = w.Functions, layers // and no ledger, since scores and routes are about real use
	col.backend = o.Model
	col.runtime, err = runtime.New(o)
	return err
}

// layersOf loads a version: today's definitions, those at a path, or those of a git revision.
func layersOf(ctx context.Context, w *workspace.Workspace, version string) ([]*registry.Registry, error) {
	if version == "" {
		return w.Layers(ctx, w.Definitions())
	}
	paths := []string{version}
	if _, err := os.Stat(version); err != nil {
		dir, err := os.MkdirTemp("", "conductor-revision-")
		if err != nil {
			return nil, err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		if paths, err = checkOut(ctx, version, w.Definitions().Paths, dir); err != nil {
			return nil, exit.Usagef("--against %s is no file or folder, and as a git revision: %w", version, err)
		}
	}
	layers, err := w.Layers(ctx, workspace.Definitions{Paths: paths})
	if err != nil {
		return nil, fmt.Errorf("--against %s: %w", version, err)
	}
	return layers, nil
}

// checkVersions makes sure that every version has the command, and warns of one that is no different.
func checkVersions(columns []*Column, name string) error {
	today := columns[len(columns)-1]
	for _, col := range columns {
		if _, err := col.runtime.Command(name); err != nil {
			return col.named(err)
		}
		isOtherVersion := col.version != "" && col.model == today.model
		if isOtherVersion && col.runtime.Fingerprint(name) == today.runtime.Fingerprint(name) {
			console.Warnf("%s is the same in %s as it is now", name, console.OneLine(col.version))
		}
	}
	return nil
}
