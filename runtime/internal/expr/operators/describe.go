package operators

import (
	"fmt"

	"github.com/conductor/conductor/runtime/internal/types"
	"github.com/conductor/conductor/runtime/value"
)

// KindOf returns the kind of a value, as the type checker names it.
func KindOf(v value.Value) types.Kind {
	switch v.(type) {
	case nil:
		return types.Null
	case bool:
		return types.Bool
	case string:
		return types.String
	case []value.Value:
		return types.List
	case *value.Object:
		return types.Object
	}
	return types.Number
}

// Describe names a value in an error about its type.
func Describe(v value.Value) string {
	if v == nil {
		return "nil"
	}
	return "the " + value.TypeName(v) + " " + value.Brief(v)
}

// Mismatch is the error of an operation that cannot take these two operands.
func Mismatch(operation string, a, b value.Value) error {
	return fmt.Errorf("%s cannot take %s and %s", operation, Describe(a), Describe(b))
}
