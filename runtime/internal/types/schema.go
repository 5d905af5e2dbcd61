package types

import (
	"slices"

	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

var kindsByName = map[string]Kind{
	"null": Null, "boolean": Bool, "integer": Number, "number": Number,
	"string": String, "array": List, "object": Object,
}

// FromSchema returns the type of the values that a JSON Schema allows, with
// defaults filled in. Where the schema recurses, the type is Any.
func FromSchema(root *schema.Schema) *Type {
	r := reader{root: root, refs: map[string]*Type{"#": Any}}
	return r.read(root)
}

type reader struct {
	root *schema.Schema
	refs map[string]*Type
}

func (r reader) read(s *schema.Schema) *Type {
	if s == nil {
		return Any
	}
	t := r.own(s)
	if ref := s.Ref(); ref != "" {
		if r.refs[ref] == nil {
			r.refs[ref] = Any // what the reference means within its own target
			r.refs[ref] = r.read(r.root.Resolve(ref))
		}
		t = both(t, r.refs[ref])
	}
	for _, part := range s.AllOf() {
		t = both(t, r.read(part))
	}
	var choices *Type
	for _, choice := range s.Alternatives() {
		choices = Union(choices, r.read(choice))
	}
	if choices != nil {
		t = both(t, choices)
	}
	return t
}

// own returns what s says itself, apart from the schemas that it combines or refers to.
func (r reader) own(s *schema.Schema) *Type {
	t := &Type{Elem: Any, Rest: Any}
	for _, name := range s.Types() {
		t.Kinds |= kindsByName[name]
	}
	if t.Kinds == 0 {
		t.Kinds = All
	}
	if constants := s.Constants(); constants != nil {
		var kinds Kind
		for _, c := range constants {
			kinds |= kindsByName[value.TypeName(c)]
			if text, ok := c.(string); ok {
				t.Enum = append(t.Enum, text)
			}
		}
		t = t.Only(kinds)
	}
	if s.PrefixItems() == nil {
		t.Elem = r.read(s.Items())
	}
	for _, p := range s.Properties() {
		field := Field{Name: p.Name, Type: r.read(p.Schema)}
		if !p.Schema.Has("default") {
			field.Required, field.Optional = p.Required, !p.Required
		}
		t.Fields = append(t.Fields, field)
	}
	switch {
	case s.Has("patternProperties"):
	case s.Closed():
		t.Rest = nil
	default:
		t.Rest = r.read(s.Additional())
	}
	return t
}

// both returns the type of a value that is an a and a b.
func both(a, b *Type) *Type {
	t := *a.Only(b.Kinds)
	if t.Elem == Any {
		t.Elem = b.Elem
	}
	if t.Rest == Any {
		t.Rest = b.Rest
	}
	if t.Enum == nil {
		t.Enum = b.Enum
	}
	t.Fields = slices.Clone(t.Fields)
	for _, f := range b.Fields {
		if t.Field(f.Name) == nil {
			t.Fields = append(t.Fields, f)
		}
	}
	return &t
}
