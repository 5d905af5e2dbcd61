package rule

import (
	"github.com/conductor/conductor/runtime/internal/types"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// CheckSchema returns why doc is not a usable JSON Schema, or nil.
func CheckSchema(doc *value.Object) error { return schema.Check(doc) }

// Faults returns what is wrong with a value under a JSON Schema. Each names a path below root.
func Faults(root string, v value.Value, doc *value.Object) []string {
	compiled, err := schema.Compile(doc)
	if err != nil {
		return []string{err.Error()}
	}
	return compiled.Faults(root, v)
}

// WithDefaults returns v with the defaults of a JSON Schema filled in, as rules see it.
func WithDefaults(v value.Value, doc *value.Object) value.Value { return schema.WithDefaults(doc, v) }

// Misfits returns the reasons why values of one schema cannot serve under
// another. Each names a path below root.
func Misfits(root string, given, wanted *value.Object) []string {
	return types.Misfits(root, types.FromSchema(given), types.FromSchema(wanted))
}
