package schema

import (
	"slices"

	"github.com/conductor/conductor/runtime/value"
)

// WithDefaults returns v with the defaults of absent fields filled in, at any depth.
func (s *Schema) WithDefaults(v value.Value) value.Value {
	fill := func(part *Schema, object *value.Object) *value.Object {
		for _, p := range part.Properties() {
			if object.Has(p.Name) {
				continue
			}
			field := p.Schema
			if field.Ref() != "" && !field.Has("default") {
				field = s.Resolve(field.Ref())
			}
			if fallback, ok := field.Default(); ok {
				object = object.With(p.Name, fallback)
			}
		}
		return object
	}
	return objectEditor{s, fill}.visit(s, v, 0)
}

// WithoutNils drops the optional fields that hold a nil which their type rules
// out: in an expression, nil is how a field is absent.
func (s *Schema) WithoutNils(v value.Value) value.Value {
	drop := func(part *Schema, object *value.Object) *value.Object {
		for _, p := range part.Properties() {
			if p.Required || object.Get(p.Name) != nil || !object.Has(p.Name) {
				continue
			}
			if len(p.Schema.Types()) > 0 && !p.Schema.HasType("null") {
				object = object.Without(p.Name)
			}
		}
		return object
	}
	return objectEditor{s, drop}.visit(s, v, 0)
}

// objectEditor applies edit to each object in a value, with each part of root that surely governs it.
// Nothing is changed in place, since values are shared.
type objectEditor struct {
	root *Schema
	edit func(part *Schema, object *value.Object) *value.Object
}

func (e objectEditor) visit(s *Schema, v value.Value, depth int) value.Value {
	if s == nil || depth > 2*value.MaxDepth || !isContainer(v) {
		return v
	}
	for _, part := range e.governing(s, v) {
		v = e.visit(part, v, depth+1)
	}
	switch v := v.(type) {
	case *value.Object:
		return e.object(s, v, depth)
	case []value.Value:
		return e.list(s, v, depth)
	}
	return v
}

func (e objectEditor) object(s *Schema, object *value.Object, depth int) *value.Object {
	out := e.edit(s, object)
	for name, member := range out.All() {
		if !isContainer(member) {
			continue
		}
		field := s.Property(name)
		if field == nil && !s.Has("patternProperties") {
			field = s.Additional()
		}
		if field == nil {
			continue
		}
		if out == object {
			out = object.Without()
		}
		out.Set(name, e.visit(field, member, depth+1))
	}
	return out
}

func (e objectEditor) list(s *Schema, list []value.Value, depth int) []value.Value {
	if s.Items() == nil || !slices.ContainsFunc(list, isContainer) {
		return list
	}
	out := slices.Clone(list)
	for i := len(s.PrefixItems()); i < len(out); i++ {
		out[i] = e.visit(s.Items(), out[i], depth+1)
	}
	return out
}

// governing returns the schemas that hold for v whenever s does: a reference,
// the parts of allOf, and the one alternative that can take v.
func (e objectEditor) governing(s *Schema, v value.Value) []*Schema {
	var parts, fitting []*Schema
	if ref := s.Ref(); ref != "" {
		parts = append(parts, e.root.Resolve(ref))
	}
	parts = append(parts, s.AllOf()...)
	for _, choice := range s.Alternatives() {
		if choice != nil && mayTake(choice, v) {
			fitting = append(fitting, choice)
		}
	}
	if len(fitting) == 1 {
		parts = append(parts, fitting[0])
	}
	return parts
}

// mayTake is false when v's type, a missing field or a tag field rules s out.
func mayTake(s *Schema, v value.Value) bool {
	if len(s.Types()) > 0 && !s.HasType(value.TypeName(v)) {
		return false
	}
	object, ok := v.(*value.Object)
	if !ok {
		return true
	}
	for _, name := range s.Required() {
		if !object.Has(name) {
			return false
		}
	}
	for _, p := range s.Properties() {
		if p.Schema.Has("const") && object.Has(p.Name) && !value.Equal(p.Schema.Keyword("const"), object.Get(p.Name)) {
			return false
		}
	}
	return true
}

func isContainer(v value.Value) bool {
	switch v.(type) {
	case *value.Object, []value.Value:
		return true
	}
	return false
}
