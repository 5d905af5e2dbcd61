package schema

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/conductor/conductor/runtime/value"
)

// Past this many, faults are counted: a list of a million wrong items has one cause.
const maxFaults = 50

type describer struct {
	schema   *Schema
	root     string
	instance value.Value
}

func describe(s *Schema, root string, instance value.Value, err error) []string {
	var invalid *jsonschema.ValidationError
	if !errors.As(err, &invalid) {
		return []string{root + ": " + err.Error()}
	}
	faults := describer{s, root, instance}.faults(invalid)
	slices.Sort(faults)
	faults = slices.Compact(faults)
	if more := len(faults) - maxFaults; more > 0 {
		faults = append(faults[:maxFaults], fmt.Sprintf("and %d more", more))
	}
	return faults
}

// malformed words why s is not a JSON Schema.
func malformed(s *Schema, err error) error {
	var invalid *jsonschema.SchemaValidationError
	if errors.As(err, &invalid) {
		return errors.New(strings.Join(describe(nil, "schema", s.Doc(), invalid.Err), "; "))
	}
	return errors.New(strings.ReplaceAll(err.Error(), location, ""))
}

func (d describer) faults(e *jsonschema.ValidationError) []string {
	switch e.ErrorKind.(type) {
	case *kind.AnyOf, *kind.OneOf:
		if len(e.Causes) > 0 {
			return d.alternatives(e)
		}
	case *kind.Schema, *kind.Group, *kind.AllOf, *kind.Reference:
		var all []string
		for _, cause := range e.Causes {
			all = append(all, d.faults(cause)...)
		}
		return all
	}
	path := d.path(e.InstanceLocation)
	var out []string
	for _, text := range d.words(e) {
		out = append(out, path+": "+text)
	}
	return out
}

// alternatives reports on the alternatives of the right type, as those are
// what the writer aimed at.
func (d describer) alternatives(e *jsonschema.ValidationError) []string {
	var near [][]string
	var got string
	var wanted []string
	for _, cause := range e.Causes {
		wrong, isWrongType := cause.ErrorKind.(*kind.Type)
		if isWrongType && len(cause.InstanceLocation) == len(e.InstanceLocation) {
			got = wrong.Got
			wanted = append(wanted, wrong.Want...)
		} else {
			near = append(near, d.faults(cause))
		}
	}
	path := d.path(e.InstanceLocation)
	switch len(near) {
	case 0:
		return []string{fmt.Sprintf("%s: got %s, want %s", path, got, strings.Join(slices.Compact(wanted), " or "))}
	case 1:
		return near[0]
	}
	parts := make([]string, len(near))
	for i, faults := range near {
		parts[i] = summary(faults)
	}
	return []string{fmt.Sprintf("%s: fits no alternative (%s)", path, strings.Join(parts, " | "))}
}

// summary keeps the faults of one alternative short, since alternatives nest.
func summary(faults []string) string {
	const most, longest = 3, 400
	slices.Sort(faults)
	text := strings.Join(faults[:min(len(faults), most)], ", ")
	if len(text) > longest {
		return "…" + strings.ToValidUTF8(text[len(text)-longest:], "")
	}
	return text
}

func (d describer) words(e *jsonschema.ValidationError) []string {
	one := func(format string, args ...any) []string { return []string{fmt.Sprintf(format, args...)} }
	sub := d.schema.Resolve(e.SchemaURL)
	bound := func(relation, keyword string) []string {
		got := value.Brief(d.at(e.InstanceLocation))
		return one("got %s, want %s %s", got, relation, value.Brief(sub.Keyword(keyword)))
	}
	var out []string
	switch k := e.ErrorKind.(type) {
	case *kind.Required:
		for _, name := range k.Missing {
			out = append(out, fmt.Sprintf("missing required property '%s'", name))
		}
		return out
	case *kind.AdditionalProperties:
		allowed := strings.Join(sub.Names(), ", ")
		if allowed == "" {
			allowed = "none by name"
		}
		for _, name := range k.Properties {
			shown := strings.Trim(value.Brief(name), `"`)
			out = append(out, fmt.Sprintf("unexpected property '%s' (allowed: %s)", shown, allowed))
		}
		return out
	case *kind.Enum:
		choices := make([]string, len(k.Want))
		for i, choice := range k.Want {
			choices[i] = value.Brief(choice)
		}
		return one("got %s, want one of %s", value.Brief(d.at(e.InstanceLocation)), strings.Join(choices, ", "))
	case *kind.Pattern:
		return one("%s does not match the pattern %s", value.Brief(k.Got), k.Want)
	case *kind.Format:
		return one("%s is not a valid %s", value.Brief(k.Got), k.Want)
	case *kind.MinLength:
		return one("has %d characters, want at least %d", k.Got, k.Want)
	case *kind.MaxLength:
		return one("has %d characters, want at most %d", k.Got, k.Want)
	case *kind.MinItems:
		return one("has %d items, want at least %d", k.Got, k.Want)
	case *kind.MaxItems:
		return one("has %d items, want at most %d", k.Got, k.Want)
	case *kind.Not:
		return one("must not fit %s", value.Brief(sub.Keyword("not")))
	}
	if sub != nil {
		switch e.ErrorKind.(type) {
		case *kind.Minimum:
			return bound("at least", "minimum")
		case *kind.Maximum:
			return bound("at most", "maximum")
		case *kind.ExclusiveMinimum:
			return bound("more than", "exclusiveMinimum")
		case *kind.ExclusiveMaximum:
			return bound("less than", "exclusiveMaximum")
		case *kind.MultipleOf:
			return bound("a multiple of", "multipleOf")
		}
	}
	return []string{e.ErrorKind.LocalizedString(message.NewPrinter(language.English))}
}

func (d describer) at(steps []string) value.Value {
	v := d.instance
	for _, step := range steps {
		v = child(v, step)
	}
	return v
}

func (d describer) path(steps []string) string {
	path, v := d.root, d.instance
	for _, step := range steps {
		if _, ok := v.([]value.Value); ok {
			index, _ := strconv.Atoi(step)
			path = value.Item(path, index)
		} else {
			path = value.Member(path, step)
		}
		v = child(v, step)
	}
	return path
}
