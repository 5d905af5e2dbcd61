// Package manual describes commands and functions to people.
package manual

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// field is a row in the description of a schema.
type field struct{ path, kind, description string }

func fields(path string, s *value.Object) []field {
	var all []field
	for name := range s.Object("properties").All() {
		member := s.Object("properties").Object(name)
		f := field{value.Member(path, name), kindOf(member), member.Text("description")}
		if member.Has("default") {
			f.kind += ", default " + value.Brief(member.Get("default"))
		} else if !slices.Contains(s.List("required"), value.Value(name)) {
			f.kind += ", optional"
		}
		all = slices.Concat(all, []field{f}, fields(f.path, member), fields(f.path+"[]", member.Object("items")))
	}
	return all
}

var boundWords = [][2]string{
	{"minimum", "at least %s"}, {"exclusiveMinimum", "above %s"}, {"maximum", "at most %s"}, {"exclusiveMaximum", "below %s"},
	{"minLength", "length at least %s"}, {"maxLength", "length at most %s"}, {"minItems", "length at least %s"}, {"maxItems", "length at most %s"},
	{"format", "format %s"}, {"pattern", "matching %s"},
}

func kindOf(s *value.Object) string {
	var choices []string
	for _, name := range s.OneOrList("type") {
		if name == "array" && s.Object("items").Len() > 0 {
			choices = append(choices, "list of "+kindOf(s.Object("items")))
		} else {
			choices = append(choices, strings.Replace(fmt.Sprint(name), "array", "list", 1))
		}
	}
	if s.Has("enum") || s.Has("anyOf") {
		choices = nil
	}
	for _, constant := range s.List("enum") {
		choices = append(choices, value.Brief(constant))
	}
	for _, choice := range s.List("anyOf") {
		choice, _ := choice.(*value.Object)
		choices = append(choices, kindOf(choice))
	}
	text := cmp.Or(strings.Join(slices.Compact(choices), " or "), "any")
	for _, bound := range boundWords {
		if s.Has(bound[0]) {
			text += ", " + fmt.Sprintf(bound[1], cmp.Or(s.Text(bound[0]), value.Brief(s.Get(bound[0]))))
		}
	}
	return text
}

// ladder says how a command gets its answer.
func ladder(c *registry.Command) string {
	body := func(b registry.Body) string {
		var steps []string
		for _, s := range b.Steps {
			steps = append(steps, fmt.Sprintf("%s (%s)", s.As, s.Command))
		}
		switch {
		case steps != nil:
			return "the steps " + strings.Join(steps, ", ")
		case b.Tool != "":
			return "the tool " + b.Tool
		case b.Model == nil:
			return "an expression"
		}
		return fmt.Sprintf("the model %s (attempts: %d)", b.Model.Name, b.Model.MaxAttempts)
	}
	rungs := []string{body(c.Run)}
	for _, f := range c.Fallbacks {
		if f.Run != nil {
			rungs = append(rungs, body(*f.Run))
		} else {
			rungs = append(rungs, f.Command)
		}
	}
	return strings.Join(rungs, ", then ")
}

// sample returns the first example that succeeds, or an input made of the required fields.
func sample(c *registry.Command) (input, output string) {
	compact := func(data []byte) string {
		v, _ := value.Parse(data)
		return string(value.Marshal(v))
	}
	for _, e := range c.Examples {
		if e.Output != nil {
			return compact(e.Input), compact(e.Output)
		}
	}
	blank := &value.Object{}
	for _, name := range c.Input.List("required") {
		blank.Set(fmt.Sprint(name), "...")
	}
	return string(value.Marshal(blank)), ""
}

// Invocation returns a shell command that runs c.
func Invocation(c *registry.Command) string {
	input, _ := sample(c)
	return fmt.Sprintf("conductor run %s '%s'", c.Name, strings.ReplaceAll(input, "'", `'\''`))
}
