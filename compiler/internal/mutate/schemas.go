package mutate

import (
	"slices"

	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// choices returns the schemas that s, a part of root, stands for: its reference's, its alternatives', or itself.
func choices(root, s *schema.Schema, depth int) []*schema.Schema {
	const deepest = 8
	if depth >= deepest {
		return []*schema.Schema{s}
	}
	if target, ok := root.Definition(s.Ref()); ok {
		return choices(root, target, depth+1)
	}
	var all []*schema.Schema
	for _, choice := range s.Alternatives() {
		if choice != nil && s.Properties() == nil {
			all = append(all, choices(root, choice, depth+1)...)
		}
	}
	if all == nil {
		return []*schema.Schema{s}
	}
	return all
}

// choiceFor returns the choice that v belongs to.
func choiceFor(root, s *schema.Schema, v value.Value) *schema.Schema {
	all := choices(root, s, 0)
	kind := value.TypeName(v)
	object, _ := v.(*value.Object)
	for _, choice := range all {
		typeFits := choice.HasType(kind) || kind == "number" && choice.HasType("integer")
		refuses := func(key string) bool { return choice.Closed() && !choice.Declares(key) }
		if typeFits && !slices.ContainsFunc(object.Keys(), refuses) {
			return choice
		}
	}
	return all[0]
}

// choiceNotNull returns the first choice that is not null, or else the last.
func choiceNotNull(root, s *schema.Schema) *schema.Schema {
	all := choices(root, s, 0)
	for _, choice := range all {
		if choice.Type() != "null" {
			return choice
		}
	}
	return all[len(all)-1]
}

// typeNotNull returns the first type that is not null, or "".
func typeNotNull(s *schema.Schema) string {
	for _, name := range s.Types() {
		if name != "null" {
			return name
		}
	}
	return ""
}

func allowsNull(root, s *schema.Schema) bool {
	return slices.ContainsFunc(choices(root, s, 0), func(choice *schema.Schema) bool {
		return choice.Types() == nil || choice.HasType("null")
	})
}

// constraints are the keywords that refuse some values of the right type.
var constraints = []string{
	"enum", "const", "pattern", "format", "not", "allOf", "minLength", "maxLength",
	"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
	"minItems", "maxItems", "uniqueItems", "contains", "minProperties", "maxProperties",
}

// Loosened returns a schema without its bounds, choices of constants and patterns.
func Loosened(s *schema.Schema) *schema.Schema {
	out := s.Without(constraints...)
	if s.Items() != nil {
		out = out.With("items", Loosened(s.Items()).Doc())
	}
	if s.Additional() != nil {
		out = out.With("additionalProperties", Loosened(s.Additional()).Doc())
	}
	if s.Properties() == nil {
		return out
	}
	fields := s.Doc().Object("properties").Without()
	for _, p := range s.Properties() {
		if p.Schema != nil {
			fields.Set(p.Name, Loosened(p.Schema).Doc())
		}
	}
	return out.With("properties", fields)
}
