package mutate

import (
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// Fields returns the innermost parts of a schema that can be wrong, named as a Mutant's Field is.
// Those are scalars, values of any type, and the place where a recursive type comes up again.
func Fields(root *schema.Schema) []string {
	w := &fieldWalk{root: root}
	w.visit("", root, nil)
	return w.fields
}

type fieldWalk struct {
	root   *schema.Schema
	fields []string
	visits int
}

// visit is given the schemas that s lies within.
func (w *fieldWalk) visit(field string, s *schema.Schema, outer []*schema.Schema) {
	// A few references can stand for a great many fields.
	const mostVisits = 20_000
	w.visits++
	for _, choice := range choices(w.root, s, 0) {
		switch {
		case choice.Type() == "null", choice.Has("const"), len(choice.Enum()) == 1: // its one value cannot be wrong
		case slices.Contains(outer, choice), w.visits > mostVisits:
			w.note(field)
		default:
			w.descend(field, choice, append(slices.Clone(outer), choice))
		}
	}
}

func (w *fieldWalk) descend(field string, s *schema.Schema, outer []*schema.Schema) {
	switch {
	case s.HasType("array") || s.Has("items") || s.PrefixItems() != nil:
		for _, item := range s.PrefixItems() {
			w.visit(field+"[]", item, outer)
		}
		hasUntypedItems := s.PrefixItems() == nil && !value.Equal(s.Keyword("maxItems"), 0)
		if s.Items() != nil || hasUntypedItems {
			w.visit(field+"[]", s.Items(), outer)
		}
	case len(s.Properties()) > 0:
		for _, p := range s.Properties() {
			w.visit(value.Member(field, p.Name), p.Schema, outer)
		}
	case s.Additional() != nil:
		w.visit(field, s.Additional(), outer)
	case !s.Closed() || s.Has("patternProperties"):
		w.note(field)
	}
}

func (w *fieldWalk) note(field string) {
	if !slices.Contains(w.fields, field) {
		w.fields = append(w.fields, field)
	}
}

// Values returns the strings, numbers and booleans of v, by their field.
func Values(v value.Value, root *schema.Schema) map[string][]value.Value {
	found := map[string][]value.Value{}
	var visit func(v value.Value, at place)
	visit = func(v value.Value, at place) {
		at.schema = choiceFor(root, at.schema, v)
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
	visit(v, place{schema: root})
	return found
}

// Within reports whether a field is outer, or a part of it. All fields are within "".
func Within(field, outer string) bool {
	rest, below := strings.CutPrefix(field, outer)
	return below && (outer == "" || rest == "" || rest[0] == '.' || rest[0] == '[')
}
