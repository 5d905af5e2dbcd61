package dataflow

import (
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/expr/functions"
	"github.com/conductor/conductor/runtime/internal/expr/typecheck"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/schema"
)

// FieldsIn returns the fields of c's output that an expression looks into. whole is set if it is just their path.
func FieldsIn(library *functions.Library, source string, c *registry.Command) (fields []string, whole bool) {
	scope := typecheck.Scope{Vars: map[string]*schema.Schema{"input": c.Input, "output": c.Output, "steps": nil}}
	for _, read := range typecheck.Value(library, source, scope).Reads {
		field := strings.TrimPrefix(strings.TrimSuffix(read.Path[len("output"):], "[]"), ".")
		switch {
		case read.Use == typecheck.Outline:
		case field == "" || field[0] == '[':
			fields = append(fields, allFields(c.Output)...)
		default:
			fields = append(fields, field)
		}
	}
	slices.Sort(fields)
	_, whole = outputField(library.Parser.Inline(source))
	return slices.Compact(fields), whole
}

// allFields returns the names that stand for the whole of an output.
func allFields(output *schema.Schema) []string {
	if !output.Closed() || output.Has("patternProperties") {
		return []string{registry.AllFields}
	}
	return output.Names()
}
