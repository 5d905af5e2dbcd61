package schema

import "github.com/conductor/conductor/runtime/value"

// With returns a copy of s in which a keyword has the given JSON value.
func (s *Schema) With(keyword string, v value.Value) *Schema { return New(s.Doc().With(keyword, v)) }

// WithProperty returns a copy of s that declares a field: in its old place if it had one, and else at the end.
func (s *Schema) WithProperty(name string, field *Schema) *Schema {
	return s.With("properties", s.Doc().Object("properties").With(name, field.Doc()))
}

// Without returns a copy of s that lacks the keywords. It is never nil.
func (s *Schema) Without(keywords ...string) *Schema { return New(s.Doc().Without(keywords...)) }

// Rewrite returns a copy of s in which each part, innermost first, is replaced by what edit makes of it.
func (s *Schema) Rewrite(edit func(part *Schema) *Schema) *Schema {
	return rewriter(edit).schema(s.Doc())
}

// parts returns all the schemas within s, innermost first, and then s.
func (s *Schema) parts() []*Schema {
	var all []*Schema
	s.Rewrite(func(part *Schema) *Schema {
		all = append(all, part)
		return part
	})
	return all
}

type rewriter func(*Schema) *Schema

func (edit rewriter) schema(doc *value.Object) *Schema {
	out := &value.Object{}
	for keyword, v := range doc.All() {
		switch keyword {
		case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
			named := &value.Object{}
			for name, member := range doc.Object(keyword).All() {
				named.Set(name, edit.nested(member))
			}
			v = named
		case "items", "prefixItems", "additionalProperties", "propertyNames", "contains", "not", "if", "then", "else",
			"allOf", "anyOf", "oneOf", "unevaluatedProperties", "unevaluatedItems":
			v = edit.nested(v)
		}
		out.Set(keyword, v)
	}
	return edit(New(out))
}

// nested rewrites a keyword's value that is true, false, a schema or a list of schemas.
func (edit rewriter) nested(v value.Value) value.Value {
	switch v := v.(type) {
	case *value.Object:
		return edit.schema(v).Doc()
	case []value.Value:
		out := make([]value.Value, len(v))
		for i, item := range v {
			out[i] = edit.nested(item)
		}
		return out
	}
	return v
}
