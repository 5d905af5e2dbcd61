package manual

import (
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// field is a row in the description of a schema.
type field struct{ path, kind, description string }

// fields returns a row for each field of s, at any depth.
func fields(path string, s *schema.Schema) []field {
	var all []field
	for _, p := range s.Properties() {
		f := field{value.Member(path, p.Name), kindOf(p.Schema), p.Schema.Description()}
		if fallback, ok := p.Schema.Default(); ok {
			f.kind += ", default " + value.Brief(fallback)
		} else if !p.Required {
			f.kind += ", optional"
		}
		all = append(all, f)
		all = append(all, fields(f.path, p.Schema)...)
		all = append(all, fields(f.path+"[]", p.Schema.Items())...)
	}
	return all
}

var bounds = []struct{ keyword, words string }{
	{"minimum", "at least"},
	{"exclusiveMinimum", "above"},
	{"maximum", "at most"},
	{"exclusiveMaximum", "below"},
	{"minLength", "length at least"},
	{"maxLength", "length at most"},
	{"minItems", "length at least"},
	{"maxItems", "length at most"},
	{"format", "format"},
	{"pattern", "matching"},
}

// kindOf words a schema's type and bounds, as in "list of string, length at least 1".
func kindOf(s *schema.Schema) string {
	text := strings.Join(slices.Compact(choicesOf(s)), " or ")
	if text == "" {
		text = "any"
	}
	for _, bound := range bounds {
		if !s.Has(bound.keyword) {
			continue
		}
		limit, _ := s.Keyword(bound.keyword).(string)
		if limit == "" {
			limit = value.Brief(s.Keyword(bound.keyword))
		}
		text += ", " + bound.words + " " + limit
	}
	return text
}

// choicesOf words the constants and the alternatives of s, or else its types.
func choicesOf(s *schema.Schema) []string {
	var choices []string
	for _, constant := range s.Enum() {
		choices = append(choices, value.Brief(constant))
	}
	for _, choice := range s.AnyOf() {
		choices = append(choices, kindOf(choice))
	}
	if s.Enum() != nil || s.AnyOf() != nil {
		return choices
	}
	for _, name := range s.Types() {
		switch {
		case name != "array":
			choices = append(choices, name)
		case s.Items().Doc().Len() > 0:
			choices = append(choices, "list of "+kindOf(s.Items()))
		default:
			choices = append(choices, "list")
		}
	}
	return choices
}
