// Package eval measures commands on cases: the loop against one plain model call, or models and versions of a
// definition against each other.
//
// Start at Columns, which sets up what is compared, at Load, which finds a command's cases, and at Evaluator.Run, which
// answers them. The sets that ship with the built-in commands are in sets/.
//
//	cases.go     reads a case and judges an answer by it
//	possible.go  refuses a case that no answer could meet
//	revision.go  gets definitions out of git
//	report.go    counts the answers
//	refusals.go  keeps the answers that rules refused, and ranks those rules
//	compare.go   says which cases changed between two sides, and whether that is noise
//	limits.go    holds reports to --min, --max-wrong and --baseline
//	text.go      words the reports; junit.go and html.go write them for CI and for a browser
package eval

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"strings"

	"github.com/conductor/conductor/cmd/internal/input"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

//go:embed sets/*.jsonl
var sets embed.FS

// Suite is a command with the cases that it is measured on.
type Suite struct {
	name  string
	cases []testCase
}

// Shipped returns the commands that have a set of their own.
func Shipped() []string {
	names, _ := fs.Glob(sets, "sets/*.jsonl")
	for i, name := range names {
		names[i] = strings.TrimSuffix(strings.TrimPrefix(name, "sets/"), ".jsonl")
	}
	return names
}

// Load returns a command with the cases in a file. Without a file it takes the command's shipped set or its examples.
// Those are the last column's, so that every version is measured on the same cases.
func Load(ctx context.Context, columns []*Column, name, file string) (Suite, error) {
	rt := columns[len(columns)-1].runtime
	c, err := rt.Command(name)
	if err != nil {
		return Suite{}, err
	}
	source, data, err := findCases(rt, c, file)
	if err != nil {
		return Suite{}, err
	}
	cases, err := parseCases(source, data)
	if err != nil {
		return Suite{}, err
	}
	if err := checkVersions(columns, name); err != nil {
		return Suite{}, err
	}
	for _, one := range cases {
		if err := checkCase(ctx, columns, name, one); err != nil {
			return Suite{}, fmt.Errorf("%s: %w", one.place, err)
		}
	}
	return Suite{name, cases}, nil
}

// findCases returns the cases as JSON Lines, and what messages call them.
func findCases(rt *runtime.Runtime, c *registry.Command, file string) (source string, data []byte, err error) {
	if file != "" {
		data, err = input.ReadFile(file)
		return file, data, err
	}
	builtIn := rt.Registries()[0].Find(c.Name) == c
	if shipped, err := sets.ReadFile("sets/" + c.Name + ".jsonl"); err == nil && builtIn {
		return c.Name, shipped, nil
	}
	data, err = examplesOf(c)
	return c.Name, data, err
}

// examplesOf returns the examples that have an output, apart from those that the model is shown.
func examplesOf(c *registry.Command) ([]byte, error) {
	var lines []byte
	for _, e := range c.Examples {
		in, _ := value.Parse(e.Input)
		out, err := value.Parse(e.Output)
		if err != nil || e.Shot {
			continue
		}
		lines = append(lines, value.Marshal(value.NewObject("input", in, "output", out))...)
		lines = append(lines, '\n')
	}
	if lines == nil {
		const advice = "add one, or give a set with --cases"
		return nil, fmt.Errorf("%s has no example with an output to measure against; %s", c.Name, advice)
	}
	return lines, nil
}
