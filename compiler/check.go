package compiler

import (
	"context"
	"errors"
	"slices"

	"github.com/conductor/conductor/compiler/internal/audit"
	"github.com/conductor/conductor/compiler/internal/define"
	"github.com/conductor/conductor/compiler/internal/examples"
	"github.com/conductor/conductor/compiler/internal/mutate"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/rule"
)

// Score is how a command's rules did against corruptions of its examples' outputs.
type Score = audit.Score

// Report is what Check found.
type Report struct {
	// Registry is nil if any diagnostic is an error.
	Registry    *registry.Registry `json:"registry,omitempty"`
	Diagnostics Diagnostics        `json:"diagnostics"`
	// Scores has an entry for each command that compiles.
	Scores []Score `json:"scores"`
	// Examples has the place of each command's examples, as diagnostics with no message yet.
	Examples map[string]Diagnostics `json:"examples,omitempty"`
}

// Check compiles the files, runs their examples, and tests their rules on
// corrupted outputs. It never asks a model.
func Check(ctx context.Context, files []File, o Options) (Report, error) {
	var report Report
	defs := analyse(files, o, &report.Diagnostics)
	scores, err := testCommands(ctx, defs.Commands, o, &report.Diagnostics)
	if err != nil {
		return Report{}, err
	}
	report.Scores = scores
	library, _ := rule.NewLibrary(o.Functions...) // with a faulty function, no gate has been read
	for _, g := range defs.Gates {
		if !g.Holder.Faulty {
			examples.RunGate(ctx, library, g, &report.Diagnostics)
		}
	}
	report.Diagnostics = report.Diagnostics.Sorted()
	if report.Diagnostics.Errors() == 0 {
		report.Registry = registryOf(defs)
		report.Examples = examplePlaces(defs.Commands)
	}
	return report, nil
}

// testCommands tests each command that compiles. A fault in one does not keep the others from being tested.
func testCommands(ctx context.Context, all []*define.Definition, o Options, diags *Diagnostics) ([]Score, error) {
	sound := slices.DeleteFunc(slices.Clone(all), func(d *define.Definition) bool { return d.Faulty })
	if len(sound) == 0 {
		return nil, nil
	}
	auditor, err := newAuditor(registryOf(define.Declared{Commands: sound}), o)
	if err != nil {
		return nil, err
	}
	var scores []Score
	for _, d := range sound {
		score, err := auditor.Run(ctx, d, diags)
		if err != nil {
			return nil, err
		}
		scores = append(scores, score)
	}
	return scores, nil
}

func newAuditor(own *registry.Registry, o Options) (a audit.Auditor, err error) {
	loosened, unjudged := &registry.Registry{}, &registry.Registry{}
	for _, c := range own.Commands {
		lax := *c
		lax.Output = mutate.Loosened(c.Output)
		loosened.Commands = append(loosened.Commands, &lax)
		unjudged.Commands = append(unjudged.Commands, withoutJudges(*c))
	}
	serve := func(top *registry.Registry) (*runtime.Runtime, error) {
		layers := append(slices.Clone(o.Base), top)
		return runtime.New(runtime.Options{Registries: layers, Functions: o.Functions, Checker: runtime.CheckerOff})
	}
	var errs [4]error
	a.Runtime, errs[0] = serve(own)
	a.Loosened, errs[1] = serve(loosened)
	a.Unjudged, errs[2] = serve(unjudged)
	a.Library, errs[3] = rule.NewLibrary(o.Functions...)
	return a, errors.Join(errs[:]...)
}

// withoutJudges puts a rule that always holds in the place of each that needs a model, as a command must have one.
func withoutJudges(c registry.Command) *registry.Command {
	c.Verify = slices.Clone(c.Verify)
	for i, r := range c.Verify {
		if r.NeedsModel() {
			c.Verify[i] = registry.Rule{Name: r.Name, Expr: "true"}
		}
	}
	return &c
}
