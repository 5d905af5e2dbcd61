// Package eval measures what the loop adds to one plain model call.
package eval

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

//go:embed sets/*.jsonl
var sets embed.FS

// Case is an input with what a right answer holds.
type Case struct {
	Line   int
	Input  *value.Object
	Output *value.Object
}

// Shipped returns the commands that have a set of their own.
func Shipped() []string {
	names, _ := fs.Glob(sets, "sets/*.jsonl")
	for i, name := range names {
		names[i] = strings.TrimSuffix(strings.TrimPrefix(name, "sets/"), ".jsonl")
	}
	return names
}

// CasesOf returns a command's shipped set if it may have one, and otherwise its examples with outputs. Those that the model is shown are left out.
func CasesOf(c *registry.Command, builtIn bool) ([]Case, error) {
	if data, err := sets.ReadFile("sets/" + c.Name + ".jsonl"); err == nil && builtIn {
		return Read(c.Name, data)
	}
	var lines []byte
	for _, e := range c.Examples {
		input, _ := value.Parse(e.Input)
		if output, err := value.Parse(e.Output); err == nil && !e.Shot {
			lines = append(append(lines, value.Marshal(value.NewObject("input", input, "output", output))...), '\n')
		}
	}
	if lines == nil {
		return nil, fmt.Errorf("%s has no example with an output to measure against; add one, or give a set with --cases", c.Name)
	}
	return Read(c.Name, lines)
}

// Read reads a set: on each line, {"input": ..., "output": ...}.
func Read(name string, data []byte) ([]Case, error) {
	var cases []Case
	data = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)))
	for i, line := range bytes.Split(data, []byte("\n")) {
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		parsed, err := value.Parse(line)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, i+1, err)
		}
		object, _ := parsed.(*value.Object)
		if object.Object("input") == nil || object.Object("output").Len() == 0 {
			return nil, fmt.Errorf(`%s:%d: a case is {"input": {...}, "output": {...}}, with at least one expected field`, name, i+1)
		}
		for field, want := range object.Object("output").All() {
			if !wellFormed(want) {
				return nil, fmt.Errorf(`%s:%d: %s: a test is $anyOf, $contains or $lacks, each with a list, such as {"$contains": ["refund"]}`, name, i+1, field)
			}
		}
		cases = append(cases, Case{i + 1, object.Object("input"), object.Object("output")})
	}
	if cases == nil {
		return nil, fmt.Errorf("%s has no cases", name)
	}
	return cases, nil
}

func wellFormed(want value.Value) bool {
	test, _ := want.(*value.Object)
	if !slices.ContainsFunc(test.Keys(), func(key string) bool { return strings.HasPrefix(key, "$") }) {
		return true
	}
	return !slices.ContainsFunc(test.Keys(), func(key string) bool {
		return !slices.Contains([]string{"$anyOf", "$contains", "$lacks"}, key) || len(test.List(key)) == 0
	}) && !slices.ContainsFunc(test.List("$anyOf"), func(choice value.Value) bool { return !wellFormed(choice) })
}

// Right reports whether an answer has each expected field. It uses none of the command's rules.
func (c Case) Right(answer value.Value) bool {
	object, _ := answer.(*value.Object)
	for name, want := range c.Output.All() {
		if !object.Has(name) || !matches(object.Get(name), want) {
			return false
		}
	}
	return true
}

// matches is JSON equality, or one of the tests $anyOf, $contains and $lacks.
func matches(got, want value.Value) bool {
	test, _ := want.(*value.Object)
	if !test.Has("$anyOf") && !test.Has("$contains") && !test.Has("$lacks") {
		return value.Equal(got, want)
	}
	text, isText := got.(string)
	holds := func(part value.Value) bool {
		return strings.Contains(strings.ToLower(text), strings.ToLower(fmt.Sprint(part)))
	}
	return (!test.Has("$anyOf") || slices.ContainsFunc(test.List("$anyOf"), func(choice value.Value) bool { return matches(got, choice) })) &&
		(isText || !test.Has("$contains") && !test.Has("$lacks")) &&
		!slices.ContainsFunc(test.List("$contains"), func(part value.Value) bool { return !holds(part) }) && !slices.ContainsFunc(test.List("$lacks"), holds)
}
