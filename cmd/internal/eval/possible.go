package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// checkCase finds a mistake in a case, which would be paid for and then counted against the model.
func checkCase(ctx context.Context, columns []*Column, name string, one testCase) error {
	var refusals []string
	for _, col := range columns {
		c, err := col.runtime.Command(name)
		if err != nil {
			return err
		}
		if !col.runtime.Accepts(ctx, name, one.input, len(value.Marshal(one.input))) {
			return col.named(fmt.Errorf("%s refuses this input; `conductor run` on it says why", name))
		}
		if err := checkFields(c, one); err != nil {
			return col.named(err)
		}
		if feedback := refusalOf(ctx, col.runtime, c, one); feedback != "" {
			refusals = append(refusals, feedback)
		}
	}
	// If only some versions refuse the answer, that is a difference worth measuring.
	if len(refusals) == len(columns) {
		return fmt.Errorf("%s refuses the expected answer (%s); mend the case or the rule", name, refusals[0])
	}
	return nil
}

func checkFields(c *registry.Command, one testCase) error {
	fields := c.Output.Names()
	for key, want := range one.output.All() {
		if c.Output.Closed() && !c.Output.Has("patternProperties") && !slices.Contains(fields, key) {
			return fmt.Errorf("the output of %s has no field %q%s", c.Name, key, registry.Suggest(key, fields))
		}
		if err := newField(c.Output, key).canMeet(want); err != nil {
			return fmt.Errorf("no answer can meet this case: %w", err)
		}
	}
	return nil
}

// refusalOf returns why the rules refuse a case's answer, if the case spells out a whole one.
func refusalOf(ctx context.Context, rt *runtime.Runtime, c *registry.Command, one testCase) string {
	isPlain := func(key string) bool { return one.output.Has(key) && asTest(one.output.Get(key)) == nil }
	isWhole := c.Output.Closed() && !c.Output.Has("patternProperties") && all(c.Output.Names(), isPlain)
	if !isWhole || c.Run.Tool != "" { // a tool's rules may read its reply
		return ""
	}
	result, err := rt.Verify(ctx, c.Name, value.Marshal(one.input), value.Marshal(one.output), runtime.WithoutJudges())
	if err != nil || result.Code != runtime.Rejected || len(result.Verdict.Skipped) > 0 {
		return ""
	}
	return result.Verdict.Feedback
}

// field is one field of a command's output.
type field struct {
	name string
	// output is the whole schema, and alone the same without what it asks of other fields.
	output, alone *schema.Schema
}

func newField(output *schema.Schema, name string) field {
	kept := []string{"$schema", "$defs", "definitions", "properties", "patternProperties", "additionalProperties"}
	others := slices.DeleteFunc(slices.Clone(output.Doc().Keys()), func(k string) bool { return slices.Contains(kept, k) })
	return field{name, output, output.Without(others...)}
}

// canMeet returns why no value of the field matches want, or nil.
func (f field) canMeet(want value.Value) error {
	test := asTest(want)
	if test == nil {
		return f.canEqual(want)
	}
	if test.Has(contains) || test.Has(lacks) {
		if err := f.canHoldText(test); err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
	}
	var last error
	for _, choice := range test.List(anyOf) {
		last = f.canMeet(choice)
		if last == nil && asTest(choice) == nil && !matches(choice, test) {
			last = fmt.Errorf("%s: each choice of $anyOf fails the tests beside it", f.name)
		}
		if last == nil {
			break
		}
	}
	return last
}

func (f field) canEqual(want value.Value) error {
	if holdsTest(want) {
		return fmt.Errorf("%s: a test stands for a whole field, and cannot be inside a list or an object", f.name)
	}
	filled, _ := f.alone.WithDefaults(value.NewObject(f.name, want)).(*value.Object)
	if faults := f.alone.Faults("output", value.NewObject(f.name, filled.Get(f.name))); len(faults) > 0 {
		return errors.New(strings.Join(faults, "; "))
	}
	if !value.Equal(filled.Get(f.name), want) {
		return fmt.Errorf("%s: an answer has its defaults filled in; expect %s", f.name, value.Marshal(filled.Get(f.name)))
	}
	return nil
}

func holdsTest(v value.Value) bool {
	if list, isList := v.([]value.Value); isList {
		return slices.ContainsFunc(list, holdsTest)
	}
	object, _ := v.(*value.Object)
	return asTest(v) != nil || slices.ContainsFunc(object.Keys(), func(k string) bool { return holdsTest(object.Get(k)) })
}

func (f field) canHoldText(test *value.Object) error {
	for _, part := range slices.Concat(test.List(contains), test.List(lacks)) {
		switch part.(type) {
		case nil, *value.Object, []value.Value:
			return fmt.Errorf("$contains and $lacks take texts, and %s is none", value.Brief(part))
		}
	}
	for _, absent := range test.List(lacks) {
		holdsIt := func(part value.Value) bool { return strings.Contains(folded(part), folded(absent)) }
		if absent == "" || slices.ContainsFunc(test.List(contains), holdsIt) {
			return fmt.Errorf("no text that passes $contains can lack %s", value.Brief(absent))
		}
	}
	return f.allowsText(f.output.Member(f.name), test.Without(anyOf), 0)
}

// allowsText returns why no value of s passes a test of text. It returns nil if it cannot tell.
func (f field) allowsText(s *schema.Schema, test *value.Object, depth int) error {
	const deepest = 16 // references may form a circle
	if s == nil || depth > deepest {
		return nil
	}
	if types := s.Types(); len(types) > 0 && !s.HasType("string") {
		const advice = "give the whole value, or several with $anyOf"
		return fmt.Errorf("$contains and $lacks are for text, and its type is %s; %s", strings.Join(types, " or "), advice)
	}
	passes := func(v value.Value) bool { return matches(v, test) }
	if constants := s.Constants(); constants != nil && !slices.ContainsFunc(constants, passes) {
		return fmt.Errorf("none of its values, %s, passes the test", value.Marshal(constants))
	}
	longest, bounded := value.Int(s.Keyword("maxLength"))
	for _, part := range test.List(contains) {
		if bounded && utf8.RuneCountInString(fmt.Sprint(part)) > longest {
			return fmt.Errorf("it has at most %d characters, and %s is longer", longest, value.Brief(part))
		}
	}
	parts := slices.Clone(s.AllOf())
	if s.Ref() != "" {
		parts = append(parts, f.output.Resolve(s.Ref()))
	}
	for _, part := range parts {
		if err := f.allowsText(part, test, depth+1); err != nil {
			return err
		}
	}
	var last error
	for _, alternative := range s.Alternatives() {
		if last = f.allowsText(alternative, test, depth+1); last == nil {
			break
		}
	}
	return last
}
