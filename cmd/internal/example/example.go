// Package example turns an answer into an example of its definition. Start at Add.
//
// The edit is tried on a copy of the definitions. The file is written only if the copy passes `check`, and differs from
// the original by that example alone.
package example

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conductor/conductor/cmd/internal/compile"
	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/files"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// Add writes an example into the file that defines a command, and returns the file's path. That is "" if the command
// has the example already.
func Add(ctx context.Context, w *workspace.Workspace, name string, example *value.Object) (string, error) {
	d, err := read(ctx, w)
	if err != nil {
		return "", err
	}
	c := d.compiled.Find(name)
	if c == nil {
		const format = "%s is not defined in %s; --defs says where your own definitions are"
		return "", exit.Usagef(format, name, strings.Join(d.paths, ", "))
	}
	if slices.ContainsFunc(c.Examples, func(e registry.Example) bool { return same(e, example) }) {
		return "", nil
	}
	if slices.ContainsFunc(c.Examples, func(e registry.Example) bool { return contradicts(e, example) }) {
		return "", fmt.Errorf("%s has an example with this input and another output; correct that one in its file", name)
	}
	edited, err := compiler.AddExample(d.files, name, example)
	if err != nil {
		return "", byHand(err, example)
	}
	after, err := d.tryOut(ctx, edited)
	if err != nil {
		return "", err
	}
	if !onlyGained(d.compiled, after, name, example) {
		return "", byHand(fmt.Errorf("%s: an edit there would change more than this example", edited.Path), example)
	}
	return edited.Path, d.write(edited)
}

func byHand(cause error, example *value.Object) error {
	return fmt.Errorf("%w; nothing was written, so add this to the examples yourself: %s", cause, example.JSON())
}

// definitions is the user's, as they were before the edit.
type definitions struct {
	paths    []string
	files    []compiler.File
	base     []*registry.Registry
	compiled *registry.Registry
}

func read(ctx context.Context, w *workspace.Workspace) (definitions, error) {
	var d definitions
	named := w.Definitions()
	if _, err := os.Stat("defs"); err == nil && named.Optional { // as for check
		named.Paths = []string{"defs"}
	}
	var built []string
	for _, path := range named.Paths {
		if r, _ := workspace.ReadRegistry(path); r != nil {
			built = append(built, path)
		} else {
			d.paths = append(d.paths, path)
		}
	}
	if d.paths == nil {
		return d, exit.Usagef("an example goes into a definition's source; name that with --defs")
	}
	var err error
	if d.base, err = w.Layers(ctx, workspace.Definitions{Paths: built}); err != nil {
		return d, err
	}
	report, err := compile.Definitions(ctx, compile.Job{Paths: d.paths, Base: d.base})
	if err != nil {
		return d, err
	}
	if d.compiled = report.Registry; d.compiled == nil {
		console.Diagnostics(os.Stderr, report.Diagnostics)
		return d, errors.New("the definitions do not compile; mend them, or name others with --defs")
	}
	d.files, _ = compiler.Read(d.paths...) // its faults have been looked at above
	for i, file := range d.files {
		if d.files[i].Data, err = os.ReadFile(file.Path); err != nil {
			return d, err
		}
	}
	return d, nil
}

// tryOut checks a copy of the definitions that has the edited file, and returns their registry.
func (d definitions) tryOut(ctx context.Context, edited compiler.File) (*registry.Registry, error) {
	dir, err := os.MkdirTemp("", "conductor-example-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	job := compile.Job{Base: d.base, Test: true}
	originals := map[string]string{}
	for _, file := range d.files {
		if file.Path == edited.Path {
			file = edited
		}
		absolute, _ := filepath.Abs(file.Path)
		path := filepath.Join(dir, strings.TrimPrefix(absolute, filepath.VolumeName(absolute)))
		if err := files.Create(path, file.Data); err != nil {
			return nil, err
		}
		job.Paths = append(job.Paths, path)
		originals[path] = file.Path
	}
	report, err := compile.Definitions(ctx, job)
	if err != nil {
		return nil, err
	}
	for _, diagnostic := range report.Diagnostics {
		diagnostic.File = originals[diagnostic.File]
		// A warning about the edited file may be the example's, and would fail check --strict.
		if diagnostic.Severity == "error" || diagnostic.File == edited.Path {
			console.Diagnostics(os.Stderr, compiler.Diagnostics{diagnostic})
		}
	}
	if report.Registry != nil {
		return report.Registry, nil
	}
	const advice = "mend the answer, or the rules first"
	return nil, fmt.Errorf("with this example `check` would fail, so %s is unchanged; %s", edited.Path, advice)
}

// write keeps an edit that someone made while the copy was being checked.
func (d definitions) write(edited compiler.File) error {
	now, err := os.ReadFile(edited.Path)
	if err != nil {
		return err
	}
	isAsRead := func(f compiler.File) bool { return f.Path == edited.Path && bytes.Equal(f.Data, now) }
	if !slices.ContainsFunc(d.files, isAsRead) {
		return fmt.Errorf("%s has just changed, so nothing was written; run this again", edited.Path)
	}
	return files.Replace(edited.Path, edited.Data)
}

// onlyGained reports whether the one difference between two registries is that a command has the example.
func onlyGained(before, after *registry.Registry, name string, example *value.Object) bool {
	c := after.Find(name)
	if c == nil {
		return false
	}
	i := slices.IndexFunc(c.Examples, func(e registry.Example) bool { return same(e, example) })
	if i < 0 {
		return false
	}
	c.Examples = slices.Delete(c.Examples, i, i+1)
	return value.Equal(asValue(before), asValue(after))
}

func same(e registry.Example, example *value.Object) bool { return value.Equal(asValue(e), example) }

func contradicts(e registry.Example, example *value.Object) bool {
	return e.Output != nil && example.Has("output") && value.Equal(asValue(e.Input), example.Get("input")) &&
		!value.Equal(asValue(e.Output), example.Get("output"))
}

func asValue(v any) value.Value {
	data, _ := json.Marshal(v)
	parsed, _ := value.Parse(data)
	return parsed
}
