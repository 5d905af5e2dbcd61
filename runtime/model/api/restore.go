package api

import (
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// restored undoes what a constraint does to an answer: nulls in optional fields, and choices in other capitals.
func restored(data []byte, doc, constraint *value.Object) []byte {
	v, err := value.Parse(data)
	if err != nil {
		return data
	}
	return value.Marshal(schema.WithoutNils(doc, respelled(v, []*value.Object{constraint})))
}

// respelled gives each choice in v the capitals that the schemas have. They are of the subset, and v fits one of them.
func respelled(v value.Value, schemas []*value.Object) value.Value {
	schemas = alternatives(schemas)
	below := func(part func(s *value.Object) *value.Object) (parts []*value.Object) {
		for _, s := range schemas {
			parts = append(parts, part(s))
		}
		return parts
	}
	switch v := v.(type) {
	case *value.Object:
		for name, member := range v.All() {
			v.Set(name, respelled(member, below(func(s *value.Object) *value.Object { return s.Object("properties").Object(name) })))
		}
	case []value.Value:
		items := below(func(s *value.Object) *value.Object { return s.Object("items") })
		for i, item := range v {
			v[i] = respelled(item, items)
		}
	case string:
		return choice(v, schemas)
	}
	return v
}

func alternatives(schemas []*value.Object) (flat []*value.Object) {
	for _, s := range schemas {
		for _, part := range s.List("anyOf") {
			part, _ := part.(*value.Object)
			flat = append(flat, alternatives([]*value.Object{part})...)
		}
		if s.Has("type") {
			flat = append(flat, s)
		}
	}
	return flat
}

// choice returns the one choice that differs from given in its capitals alone, unless given fits as it is.
func choice(given string, schemas []*value.Object) string {
	var alike []string
	for _, s := range schemas {
		if s.Text("type") == "string" && !s.Has("enum") {
			return given
		}
		for _, option := range s.List("enum") {
			if option, isText := option.(string); isText && strings.EqualFold(option, given) && !slices.Contains(alike, option) {
				alike = append(alike, option)
			}
		}
	}
	if len(alike) == 1 {
		return alike[0]
	}
	return given
}
