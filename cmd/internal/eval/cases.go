package eval

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/value"
)

// The tests that a case may have in place of an expected value. Each takes a list.
const (
	anyOf    = "$anyOf"
	contains = "$contains"
	lacks    = "$lacks"
)

var tests = []string{anyOf, contains, lacks}

// testCase is an input, with the fields that a right answer has.
type testCase struct {
	line          int
	input, output *value.Object
}

// parseCases reads a set: on each line, {"input": ..., "output": ...}.
func parseCases(source string, data []byte) ([]testCase, error) {
	var cases []testCase
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	for i, line := range strings.Split(text, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		c, err := parseCase(line)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", source, i+1, err)
		}
		c.line = i + 1
		cases = append(cases, c)
	}
	if cases == nil {
		return nil, fmt.Errorf("%s has no cases", source)
	}
	return cases, nil
}

func parseCase(line string) (testCase, error) {
	parsed, err := value.Parse([]byte(line))
	if err != nil {
		return testCase{}, err
	}
	object, _ := parsed.(*value.Object)
	c := testCase{input: object.Object("input"), output: object.Object("output")}
	if c.input == nil || c.output.Len() == 0 {
		return c, errors.New(`a case is {"input": {...}, "output": {...}}, with at least one expected field`)
	}
	for field, want := range c.output.All() {
		if !wellFormed(want) {
			const example = `{"$contains": ["refund"]}`
			return c, fmt.Errorf("%s: a test is $anyOf, $contains or $lacks, each with a list, such as %s", field, example)
		}
	}
	return c, nil
}

// wellFormed reports whether want is a plain value, or an object of tests alone.
func wellFormed(want value.Value) bool {
	test, _ := want.(*value.Object)
	if !slices.ContainsFunc(test.Keys(), func(key string) bool { return strings.HasPrefix(key, "$") }) {
		return true
	}
	for _, key := range test.Keys() {
		if !slices.Contains(tests, key) || len(test.List(key)) == 0 {
			return false
		}
	}
	return all(test.List(anyOf), wellFormed)
}

// right reports whether an answer has each expected field. It uses none of the command's rules.
func (c testCase) right(answer value.Value) bool {
	object, _ := answer.(*value.Object)
	for name, want := range c.output.All() {
		if !object.Has(name) || !matches(object.Get(name), want) {
			return false
		}
	}
	return true
}

// matches reports whether got equals want, or passes the tests that want is made of.
func matches(got, want value.Value) bool {
	test, _ := want.(*value.Object)
	if !slices.ContainsFunc(tests, test.Has) {
		return value.Equal(got, want)
	}
	matchesChoice := func(choice value.Value) bool { return matches(got, choice) }
	if test.Has(anyOf) && !slices.ContainsFunc(test.List(anyOf), matchesChoice) {
		return false
	}
	if !test.Has(contains) && !test.Has(lacks) {
		return true
	}
	text, isText := got.(string)
	inText := func(part value.Value) bool {
		return strings.Contains(strings.ToLower(text), strings.ToLower(fmt.Sprint(part)))
	}
	return isText && all(test.List(contains), inText) && !slices.ContainsFunc(test.List(lacks), inText)
}

func all[T any](list []T, holds func(T) bool) bool {
	for _, item := range list {
		if !holds(item) {
			return false
		}
	}
	return true
}
