package types

import (
	"slices"

	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

var kindsByName = map[value.Value]Kind{
	"null": Null, "boolean": Bool, "integer": Number, "number": Number, "string": String, "array": List, "object": Object,
}

// FromSchema returns the type of the values that a JSON Schema allows, with
// defaults filled in. Where the schema recurses, the type is Any.
func FromSchema(doc *value.Object) *Type {
	r := reader{doc: doc, refs: map[string]*Type{"#": Any}}
	return r.read(doc)
}

type reader struct {
	doc  *value.Object
	refs map[string]*Type
}

func (r reader) read(v value.Value) *Type {
	s, ok := v.(*value.Object)
	if !ok {
		return Any
	}
	t := r.own(s)
	if ref := s.Text("$ref"); ref != "" {
		if r.refs[ref] == nil {
			r.refs[ref] = Any
			r.refs[ref] = r.read(schema.Resolve(r.doc, ref))
		}
		t = both(t, r.refs[ref])
	}
	for _, part := range s.List("allOf") {
		t = both(t, r.read(part))
	}
	var choices *Type
	for _, choice := range slices.Concat(s.List("anyOf"), s.List("oneOf")) {
		choices = Union(choices, r.read(choice))
	}
	if choices != nil {
		t = both(t, choices)
	}
	return t
}

func (r reader) own(s *value.Object) *Type {
	t := &Type{Elem: Any, Rest: Any}
	for _, name := range s.OneOrList("type") {
		t.Kinds |= kindsByName[name]
	}
	if t.Kinds == 0 {
		t.Kinds = All
	}
	constants := s.List("enum")
	if s.Has("const") {
		constants = []value.Value{s.Get("const")}
	}
	if constants != nil {
		var kinds Kind
		for _, c := range constants {
			kinds |= kindsByName[value.TypeName(c)]
			if text, ok := c.(string); ok {
				t.Enum = append(t.Enum, text)
			}
		}
		t = t.Only(kinds)
	}
	if !s.Has("prefixItems") {
		t.Elem = r.read(s.Get("items"))
	}
	for name, member := range s.Object("properties").All() {
		required := slices.Contains(s.List("required"), value.Value(name))
		defaulted := s.Object("properties").Object(name).Has("default")
		t.Fields = append(t.Fields, Field{name, r.read(member), !required && !defaulted, required && !defaulted})
	}
	if !s.Has("patternProperties") {
		t.Rest = r.read(s.Get("additionalProperties"))
		if s.Get("additionalProperties") == false {
			t.Rest = nil
		}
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
