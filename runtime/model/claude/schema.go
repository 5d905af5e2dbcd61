package claude

import (
	"slices"

	"github.com/conductor/conductor/runtime/schema"
)

// newerKeywords came after draft 7. The program exits on them.
var newerKeywords = []string{
	"prefixItems", "unevaluatedProperties", "unevaluatedItems", "dependentRequired", "dependentSchemas",
	"minContains", "maxContains",
}

// accepted loosens a schema to what the program takes. The loop still holds the answer to the whole schema.
func accepted(whole *schema.Schema) *schema.Schema {
	lost := false
	loosened := whole.Rewrite(func(s *schema.Schema) *schema.Schema {
		lost = lost || slices.ContainsFunc(newerKeywords, s.Has)
		if s.Has("prefixItems") {
			s = s.Without("items") // it governs only what follows the prefix
		}
		if s.Has("minContains") {
			s = s.Without("contains")
		}
		return s.Without(newerKeywords...).Without("$schema")
	})
	if !lost {
		return loosened
	}
	// Under these keywords, a looser part would make the whole stricter.
	return loosened.Rewrite(func(s *schema.Schema) *schema.Schema {
		return s.Without("not", "oneOf", "if", "then", "else")
	})
}
