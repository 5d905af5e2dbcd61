package eval

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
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
	// line is its line in the set, or its place in a JSON array. place says so for a message.
	line          int
	place         string
	input, output *value.Object
}

// id stays the same when a case moves within its set.
func (c testCase) id() string {
	sorted, _ := json.Marshal(value.Plain(value.NewObject("input", c.input, "output", c.output)))
	sum := sha256.Sum256(sorted)
	return hex.EncodeToString(sum[:8])
}

// parseCases reads a set: {"input": ..., "output": ...} on each line, or a JSON array of those.
func parseCases(source string, data []byte) ([]testCase, error) {
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	entries, placeFormat := strings.Split(text, "\n"), "%s:%d"
	if strings.HasPrefix(strings.TrimSpace(text), "[") {
		parsed, err := value.Parse([]byte(text))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source, err)
		}
		entries, placeFormat = nil, "%s: case %d"
		items, _ := parsed.([]value.Value)
		for _, item := range items {
			entries = append(entries, string(value.Marshal(item)))
		}
	}
	var cases []testCase
	for i, entry := range entries {
		if strings.TrimSpace(entry) == "" {
			continue
		}
		c, err := parseCase(entry)
		c.line, c.place = i+1, fmt.Sprintf(placeFormat, source, i+1)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.place, err)
		}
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

// asTest returns the tests that want is made of, or nil if it is a plain value.
func asTest(want value.Value) *value.Object {
	if test, _ := want.(*value.Object); slices.ContainsFunc(tests, test.Has) {
		return test
	}
	return nil
}

// matches reports whether got equals want, or passes the tests that want is made of.
func matches(got, want value.Value) bool {
	test := asTest(want)
	if test == nil {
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
	inText := func(part value.Value) bool { return strings.Contains(folded(text), folded(part)) }
	return isText && all(test.List(contains), inText) && !slices.ContainsFunc(test.List(lacks), inText)
}

func folded(part value.Value) string { return strings.ToLower(fmt.Sprint(part)) }

func all[T any](list []T, holds func(T) bool) bool {
	for _, item := range list {
		if !holds(item) {
			return false
		}
	}
	return true
}
