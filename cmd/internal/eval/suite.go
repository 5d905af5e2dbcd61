// Package eval measures what the loop adds to one plain model call.
//
// Start at Load, which finds a command's cases, and at Evaluator.Run, which answers them both ways. cases.go reads a
// case and judges an answer by it. The sets that ship with the built-in commands are in sets/.
package eval

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"slices"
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
	command *registry.Command
	cases   []testCase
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
func Load(ctx context.Context, rt *runtime.Runtime, name, file string) (Suite, error) {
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
	for _, one := range cases {
		if err := checkCase(ctx, rt, c, one); err != nil {
			return Suite{}, fmt.Errorf("%s:%d: %w", source, one.line, err)
		}
	}
	return Suite{c, cases}, nil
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

// checkCase finds a mistake in a case, which would be paid for and then counted against the model.
func checkCase(ctx context.Context, rt *runtime.Runtime, c *registry.Command, one testCase) error {
	if !rt.Accepts(ctx, c.Name, one.input, len(value.Marshal(one.input))) {
		return fmt.Errorf("%s refuses this input; `conductor run` on it says why", c.Name)
	}
	fields := c.Output.Names()
	for _, key := range one.output.Keys() {
		if c.Output.Closed() && !slices.Contains(fields, key) {
			return fmt.Errorf("the output of %s has no field %q%s", c.Name, key, registry.Suggest(key, fields))
		}
	}
	return nil
}

// Estimate counts the cases of some suites, and the model calls that running them takes.
func Estimate(rt *runtime.Runtime, suites []Suite) (cases int, calls runtime.ModelCalls) {
	const naive = 1
	for _, s := range suites {
		loop := rt.ModelCalls(s.command.Name)
		cases += len(s.cases)
		calls.Usual += len(s.cases) * (naive + loop.Usual)
		calls.Most += len(s.cases) * (naive + loop.Most)
	}
	return cases, calls
}
