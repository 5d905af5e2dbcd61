package claude

import (
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// accepted loosens a schema to what the program takes: it exits on keywords
// newer than draft 7. The loop still holds the answer to the whole schema.
func accepted(doc *value.Object) *value.Object {
	lost := false
	loosen := func(s *value.Object) *value.Object {
		out := s.Without("prefixItems", "unevaluatedProperties", "unevaluatedItems", "dependentRequired", "dependentSchemas", "minContains", "maxContains")
		if s.Has("prefixItems") {
			out = out.Without("items") // it governs only what follows the prefix
		}
		if s.Has("minContains") {
			out = out.Without("contains")
		}
		lost = lost || out.Len() != s.Len()
		return out.Without("$schema")
	}
	doc = schema.Rewrite(doc, loosen)
	if !lost {
		return doc
	}
	// Under these keywords, a looser part would make the whole stricter.
	return schema.Rewrite(doc, func(s *value.Object) *value.Object { return s.Without("not", "oneOf", "if", "then", "else") })
}
