package functions

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/cockroachdb/apd/v3"

	"github.com/conductor/conductor/runtime/internal/types"
	"github.com/conductor/conductor/runtime/value"
)

// typeOf returns the type of the JSON that a Go type is written as. within holds the Go types around it, so that a
// recursive one ends.
func typeOf(t reflect.Type, within []reflect.Type) (*types.Type, error) {
	switch {
	case t == reflect.TypeFor[*apd.Decimal](), t == reflect.TypeFor[json.Number]():
		return types.Of(types.Number), nil
	case t == reflect.TypeFor[*value.Object]():
		return types.Of(types.Object), nil
	case slices.Contains(within, t), t.Kind() == reflect.Interface, t.Implements(reflect.TypeFor[json.Marshaler]()):
		return types.Any, nil
	case t.Kind() == reflect.String, t.Implements(reflect.TypeFor[encoding.TextMarshaler]()), isBytes(t):
		return types.Of(types.String), nil
	case t.Kind() == reflect.Bool:
		return types.Of(types.Bool), nil
	case t.Kind() >= reflect.Int && t.Kind() <= reflect.Float64:
		return types.Of(types.Number), nil
	}
	within = append(within, t)
	switch t.Kind() {
	case reflect.Struct:
		return structType(t, within)
	case reflect.Slice, reflect.Array:
		return containerType(t, within, types.ListOf)
	case reflect.Map:
		return containerType(t, within, types.MapOf)
	case reflect.Pointer:
		return containerType(t, within, (*types.Type).OrNull)
	}
	return nil, fmt.Errorf("the Go type %s has no JSON form", t)
}

// isBytes reports whether t is a []byte, which JSON writes as a string.
func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}

func containerType(t reflect.Type, within []reflect.Type, wrap func(*types.Type) *types.Type) (*types.Type, error) {
	elem, err := typeOf(t.Elem(), within)
	if err != nil {
		return nil, err
	}
	return wrap(elem), nil
}

func structType(t reflect.Type, within []reflect.Type) (*types.Type, error) {
	object := &types.Type{Kinds: types.Object}
	for _, f := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		if !f.IsExported() || name == "-" || f.Anonymous && name == "" {
			continue
		}
		if name == "" {
			name = f.Name
		}
		member, err := typeOf(f.Type, within)
		if err != nil {
			return nil, err
		}
		field := types.Field{Name: name, Type: member, Optional: strings.Contains(options, "omit")}
		object.Fields = append(object.Fields, field)
	}
	return object, nil
}
