package mutate

import (
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/value"
)

// Fields returns the innermost parts of a schema that can be wrong, named as a Mutant's Field is.
// Those are scalars, values of any type, and the place where a recursive type comes up again.
func Fields(schema *value.Object) []string {
	w := &fieldWalk{mutator: mutator{root: schema}}
	w.visit("", schema, nil)
	return w.fields
}

type fieldWalk struct {
	mutator
	fields []string
	visits int
}

// visit is given the schemas that s lies within.
func (w *fieldWalk) visit(field string, s *value.Object, outer []*value.Object) {
	// A few references can stand for a great many fields.
	const mostVisits = 20_000
	w.visits++
	for _, choice := range w.choices(s, 0) {
		switch {
		case choice.Text("type") == "null", choice.Has("const"), len(choice.List("enum")) == 1:
		case slices.Contains(outer, choice), w.visits > mostVisits:
			w.note(field)
		default:
			w.descend(field, choice, append(slices.Clone(outer), choice))
		}
	}
}

func (w *fieldWalk) descend(field string, s *value.Object, outer []*value.Object) {
	properties, rest := s.Object("properties"), s.Object("additionalProperties")
	switch {
	case slices.Contains(s.OneOrList("type"), "array") || s.Has("items") || s.Has("prefixItems"):
		for _, item := range s.List("prefixItems") {
			item, _ := item.(*value.Object)
			w.visit(field+"[]", item, outer)
		}
		if s.Object("items") != nil || !s.Has("prefixItems") && !value.Equal(s.Get("maxItems"), 0) {
			w.visit(field+"[]", s.Object("items"), outer)
		}
	case properties.Len() > 0:
		for name := range properties.All() {
			w.visit(value.Member(field, name), properties.Object(name), outer)
		}
	case rest != nil:
		w.visit(field, rest, outer)
	case s.Get("additionalProperties") != false || s.Has("patternProperties"):
		w.note(field)
	}
}

func (w *fieldWalk) note(field string) {
	if !slices.Contains(w.fields, field) {
		w.fields = append(w.fields, field)
	}
}

// Values returns the strings, numbers and booleans of v, by their field.
func Values(v value.Value, schema *value.Object) map[string][]value.Value {
	m := &mutator{root: schema}
	found := map[string][]value.Value{}
	var visit func(v value.Value, at place)
	visit = func(v value.Value, at place) {
		at.schema = m.resolve(at.schema, v)
		switch v := v.(type) {
		case nil:
		case *value.Object:
			for key, member := range v.All() {
				visit(member, at.member(key))
			}
		case []value.Value:
			for i, item := range v {
				visit(item, at.item(i))
			}
		default:
			found[at.field] = append(found[at.field], v)
		}
	}
	visit(v, place{schema: schema})
	return found
}

// Within reports whether a field is outer, or a part of it. All fields are within "".
func Within(field, outer string) bool {
	rest, below := strings.CutPrefix(field, outer)
	return below && (outer == "" || rest == "" || rest[0] == '.' || rest[0] == '[')
}
