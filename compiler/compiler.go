// Package compiler turns definitions in CUE, YAML and JSON into a registry. Start at Compile, and then Check.
//
// Each stage is a package under internal. Compile runs the first four, and Check runs all:
//
//	load      files to a tree in which each node knows its place
//	convert   the types of input and output to JSON Schema
//	define    the tree's keys to commands and gates
//	link      types in expressions, and references between commands
//	examples  each example, run without a model
//	audit     each rule, tested on the wrong answers that mutate makes
//
// Every stage reports to a diag.List and goes on, so that an author sees all faults at once.
package compiler

import (
	"github.com/conductor/conductor/compiler/internal/define"
	"github.com/conductor/conductor/compiler/internal/diag"
	"github.com/conductor/conductor/compiler/internal/link"
	"github.com/conductor/conductor/compiler/internal/load"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/rule"
)

type (
	// File is a definition file: a Path, whose extension gives the format, and its Data.
	File = load.File
	// Diagnostic is one fault, with its place and a stable code.
	Diagnostic = diag.Diagnostic
	// Diagnostics is a list of faults, in the order of their places.
	Diagnostics = diag.List
	// Tool is the Input and Output schemas of a provider's tool, and whether it says that it Changes the world.
	Tool = link.Tool
)

// Options is what definitions are compiled against.
type Options struct {
	// Base holds the commands that the definitions may refer to or hide.
	Base []*registry.Registry
	// Functions are added to the rule library.
	Functions []rule.Function
	// Tools, if set, has every tool that a definition may wrap, by <provider>__<tool>.
	Tools map[string]Tool
	// Evaluating, if set, is told of each file or folder before work on it that
	// cannot be interrupted, and of "" when all such work has ended.
	Evaluating func(path string)
}

// Read returns the definition files at and below the paths.
func Read(paths ...string) ([]File, Diagnostics) {
	var diags Diagnostics
	files := load.Read(paths, &diags)
	return files, diags
}

// Compile returns the registry of the files, which is nil if any diagnostic is
// an error. It does not run the examples; Check does. Evaluating CUE cannot be
// interrupted, so compile files that you do not trust in a process of their own.
func Compile(files []File, o Options) (*registry.Registry, Diagnostics) {
	var diags Diagnostics
	defs := analyse(files, o, &diags)
	if diags.Errors() > 0 {
		return nil, diags.Sorted()
	}
	return registryOf(defs), diags.Sorted()
}

func analyse(files []File, o Options, diags *Diagnostics) define.Declared {
	library, err := rule.NewLibrary(o.Functions...)
	if err != nil {
		diags.Errorf(diag.Whole("Go"), "bad-function", "%v", err)
		return define.Declared{}
	}
	if o.Evaluating == nil {
		o.Evaluating = func(string) {}
	}
	defs := define.Read(load.Parse(files, o.Evaluating, diags), o.Evaluating, diags)
	o.Evaluating("")
	if len(defs.Commands)+len(defs.Gates) == 0 && len(files) > 0 && diags.Errors() == 0 {
		diags.Errorf(diag.Whole(files[0].Path), "no-definitions",
			"no file declares a command; a definition starts with `commands:`")
	}
	link.Check(defs, o.Base, o.Tools, library, diags)
	return defs
}

func registryOf(all define.Declared) *registry.Registry {
	r := &registry.Registry{
		Format:   registry.Format,
		Version:  registry.Version,
		Commands: []*registry.Command{},
		Messages: all.Messages,
	}
	for _, d := range all.Commands {
		r.Commands = append(r.Commands, d.Command)
	}
	for _, g := range all.Gates {
		r.Gates = append(r.Gates, g.Gate)
	}
	return r
}
