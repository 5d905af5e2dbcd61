package schema

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime/value"
)

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// Resolve returns the schema in doc that a reference such as "#/$defs/a" names, or nil.
func Resolve(doc *value.Object, ref string) *value.Object {
	_, pointer, _ := strings.Cut(ref, "#")
	pointer, err := url.PathUnescape(pointer)
	if err != nil {
		return nil
	}
	var at value.Value = doc
	for _, step := range strings.Split(pointer, "/")[1:] {
		at = child(at, pointerEscapes.Replace(step))
	}
	found, _ := at.(*value.Object)
	return found
}

func child(v value.Value, step string) value.Value {
	switch v := v.(type) {
	case *value.Object:
		return v.Get(step)
	case []value.Value:
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(v) {
			return v[i]
		}
	}
	return nil
}

// Rewrite returns a copy of s with edit applied to every subschema and then to s.
func Rewrite(s *value.Object, edit func(*value.Object) *value.Object) *value.Object {
	var sub func(v value.Value) value.Value
	sub = func(v value.Value) value.Value {
		switch v := v.(type) {
		case *value.Object:
			return Rewrite(v, edit)
		case []value.Value:
			out := make([]value.Value, len(v))
			for i, item := range v {
				out[i] = sub(item)
			}
			return out
		}
		return v
	}
	out := &value.Object{}
	for keyword, v := range s.All() {
		switch keyword {
		case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
			named := &value.Object{}
			for name, member := range s.Object(keyword).All() {
				named.Set(name, sub(member))
			}
			v = named
		case "items", "prefixItems", "additionalProperties", "propertyNames", "contains", "not", "if", "then", "else",
			"allOf", "anyOf", "oneOf", "unevaluatedProperties", "unevaluatedItems":
			v = sub(v)
		}
		out.Set(keyword, v)
	}
	return edit(out)
}

// WithDefaults returns v with the defaults of absent fields filled in, at any depth.
func (s *Schema) WithDefaults(v value.Value) value.Value {
	return s.visit(s.doc, v, 0, func(sub, object *value.Object) *value.Object {
		for name := range sub.Object("properties").All() {
			if object.Has(name) {
				continue
			}
			field := sub.Object("properties").Object(name)
			if ref := field.Text("$ref"); ref != "" && !field.Has("default") {
				field = Resolve(s.doc, ref)
			}
			if field.Has("default") {
				object = object.Without()
				object.Set(name, field.Get("default"))
			}
		}
		return object
	})
}

// WithoutNils drops the optional fields that hold a nil which their type rules
// out: in an expression, nil is how a field is absent.
func (s *Schema) WithoutNils(v value.Value) value.Value {
	return s.visit(s.doc, v, 0, func(sub, object *value.Object) *value.Object {
		for name := range sub.Object("properties").All() {
			if object.Get(name) != nil || !object.Has(name) || slices.Contains(sub.List("required"), value.Value(name)) {
				continue
			}
			types := sub.Object("properties").Object(name).OneOrList("type")
			if len(types) > 0 && !slices.Contains(types, "null") {
				object = object.Without(name)
			}
		}
		return object
	})
}

// WithoutNils is the method of that name for a schema that is not compiled.
func WithoutNils(doc *value.Object, v value.Value) value.Value {
	return (&Schema{doc: doc}).WithoutNils(v)
}

// WithDefaults is the method of that name for a schema that is not compiled.
func WithDefaults(doc *value.Object, v value.Value) value.Value {
	return (&Schema{doc: doc}).WithDefaults(v)
}

// visit applies edit to each object in v with each schema that surely governs
// it. Nothing is changed in place, since values are shared.
func (s *Schema) visit(sub *value.Object, v value.Value, depth int, edit func(sub, object *value.Object) *value.Object) value.Value {
	if sub == nil || depth > 2*value.MaxDepth || !container(v) {
		return v
	}
	for _, part := range s.governing(sub, v) {
		v = s.visit(part, v, depth+1, edit)
	}
	switch v := v.(type) {
	case *value.Object:
		out := edit(sub, v)
		copied := out != v
		for name, member := range out.All() {
			field := sub.Object("properties").Object(name)
			if field == nil && !sub.Has("patternProperties") {
				field = sub.Object("additionalProperties")
			}
			if field == nil || !container(member) {
				continue
			}
			if !copied {
				out, copied = out.Without(), true
			}
			out.Set(name, s.visit(field, member, depth+1, edit))
		}
		return out
	case []value.Value:
		items := sub.Object("items")
		if items == nil || !slices.ContainsFunc(v, container) {
			return v
		}
		out := slices.Clone(v)
		for i := len(sub.List("prefixItems")); i < len(out); i++ {
			out[i] = s.visit(items, out[i], depth+1, edit)
		}
		return out
	}
	return v
}

// governing returns the schemas that hold for v whenever sub does: a reference,
// the parts of allOf, and the one alternative that can take v.
func (s *Schema) governing(sub *value.Object, v value.Value) []*value.Object {
	var parts, fitting []*value.Object
	if ref := sub.Text("$ref"); ref != "" {
		parts = append(parts, Resolve(s.doc, ref))
	}
	for _, part := range sub.List("allOf") {
		if part, ok := part.(*value.Object); ok {
			parts = append(parts, part)
		}
	}
	for _, choice := range slices.Concat(sub.List("anyOf"), sub.List("oneOf")) {
		if choice, ok := choice.(*value.Object); ok && mayTake(choice, v) {
			fitting = append(fitting, choice)
		}
	}
	if len(fitting) == 1 {
		parts = append(parts, fitting[0])
	}
	return parts
}

// mayTake is false when v's type, a missing field or a tag field rules s out.
func mayTake(s *value.Object, v value.Value) bool {
	if types := s.OneOrList("type"); len(types) > 0 && !slices.Contains(types, value.Value(value.TypeName(v))) {
		return false
	}
	object, ok := v.(*value.Object)
	if !ok {
		return true
	}
	for _, name := range s.List("required") {
		if name, ok := name.(string); ok && !object.Has(name) {
			return false
		}
	}
	for name := range s.Object("properties").All() {
		field := s.Object("properties").Object(name)
		if field.Has("const") && object.Has(name) && !value.Equal(field.Get("const"), object.Get(name)) {
			return false
		}
	}
	return true
}

func container(v value.Value) bool {
	switch v.(type) {
	case *value.Object, []value.Value:
		return true
	}
	return false
}
