package api

import (
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// restored undoes what a constraint does to an answer: nulls in optional fields, and choices in other capitals.
func restored(data []byte, whole, constraint *schema.Schema) []byte {
	v, err := value.Parse(data)
	if err != nil {
		return data
	}
	return value.Marshal(whole.WithoutNils(respelled(v, []*schema.Schema{constraint})))
}

// respelled gives each choice in v the capitals that the schemas have. They are of the subset, and v fits one of them.
func respelled(v value.Value, schemas []*schema.Schema) value.Value {
	schemas = alternatives(schemas)
	switch v := v.(type) {
	case *value.Object:
		for name, member := range v.All() {
			var fields []*schema.Schema
			for _, s := range schemas {
				fields = append(fields, s.Property(name))
			}
			v.Set(name, respelled(member, fields))
		}
	case []value.Value:
		var items []*schema.Schema
		for _, s := range schemas {
			items = append(items, s.Items())
		}
		for i, item := range v {
			v[i] = respelled(item, items)
		}
	case string:
		return choice(v, schemas)
	}
	return v
}

// alternatives returns the schemas that have a type, among those given and their alternatives.
func alternatives(schemas []*schema.Schema) []*schema.Schema {
	var flat []*schema.Schema
	for _, s := range schemas {
		flat = append(flat, alternatives(s.AnyOf())...)
		if s.Type() != "" {
			flat = append(flat, s)
		}
	}
	return flat
}

// choice returns the one choice that differs from given in its capitals alone, unless given fits as it is.
func choice(given string, schemas []*schema.Schema) string {
	var alike []string
	for _, s := range schemas {
		if s.Type() == "string" && s.Enum() == nil {
			return given
		}
		for _, option := range s.Enum() {
			option, isText := option.(string)
			if isText && strings.EqualFold(option, given) && !slices.Contains(alike, option) {
				alike = append(alike, option)
			}
		}
	}
	if len(alike) == 1 {
		return alike[0]
	}
	return given
}
