package functions

import (
	"bytes"
	"encoding/json"
	"reflect"

	"github.com/cockroachdb/apd/v3"

	"github.com/conductor/conductor/runtime/internal/expr/budget"
	"github.com/conductor/conductor/runtime/internal/types"
	"github.com/conductor/conductor/runtime/value"
)

// regex marks a parameter as a pattern, so that the type checker compiles one that is written out.
type regex string

// Param is a parameter of a function.
type Param struct {
	Name string // "x?" is optional, and "x..." repeats
	Type *types.Type

	goType  reflect.Type
	convert converter
}

// converter turns an argument into a Go value, and reports whether it could.
type converter func(value.Value) (reflect.Value, bool)

// IsPattern reports whether the parameter takes a pattern.
func (p Param) IsPattern() bool { return p.goType == reflect.TypeFor[regex]() }

// wants names what the parameter takes, for a message.
func (p Param) wants() string {
	if p.goType.Kind() == reflect.Int {
		return "whole number"
	}
	return p.Type.String()
}

func newParam(t reflect.Type, own bool) (Param, error) {
	typ, err := typeOf(t, nil)
	return Param{Type: typ, goType: t, convert: converterFor(t, own)}, err
}

func converterFor(t reflect.Type, own bool) converter {
	switch t {
	case reflect.TypeFor[string](), reflect.TypeFor[bool]():
		return func(v value.Value) (reflect.Value, bool) { return reflect.ValueOf(v), reflect.TypeOf(v) == t }
	case reflect.TypeFor[regex]():
		return convertWith(toRegex)
	case reflect.TypeFor[int]():
		return convertWith(value.Int)
	case reflect.TypeFor[*apd.Decimal]():
		return convertWith(value.Decimal)
	case reflect.TypeFor[[]string]():
		return convertWith(toStrings)
	}
	if own {
		return func(v value.Value) (reflect.Value, bool) {
			target := reflect.New(t)
			dec := json.NewDecoder(bytes.NewReader(value.Marshal(v)))
			dec.UseNumber()
			err := dec.Decode(target.Interface())
			return target.Elem(), err == nil
		}
	}
	return func(v value.Value) (reflect.Value, bool) {
		if v == nil {
			return reflect.Zero(t), t.Kind() == reflect.Interface
		}
		return reflect.ValueOf(v), reflect.TypeOf(v).AssignableTo(t)
	}
}

func convertWith[T any](convert func(value.Value) (T, bool)) converter {
	return func(v value.Value) (reflect.Value, bool) {
		converted, ok := convert(v)
		return reflect.ValueOf(converted), ok
	}
}

func toRegex(v value.Value) (regex, bool) {
	s, ok := v.(string)
	return regex(s), ok
}

func toStrings(v value.Value) ([]string, bool) {
	items, ok := v.(list)
	if !ok {
		return nil, false
	}
	out := make([]string, len(items))
	for i, item := range items {
		s, ok := item.(string)
		if !ok {
			return nil, false
		}
		out[i] = s
	}
	return out, true
}

func fromStrings(texts []string) list {
	out := make(list, len(texts))
	for i, s := range texts {
		out[i] = s
	}
	return out
}

// resultValue turns what the Go function returned into a value, and charges for its memory.
func (f *Function) resultValue(c *Call, result reflect.Value) (value.Value, error) {
	if result.Kind() == reflect.Interface && !f.own {
		return result.Interface(), nil // a part of an argument, or charged for already
	}
	switch v := result.Interface().(type) {
	case bool, int:
		return v, nil
	case string:
		return v, c.Charge(len(v))
	case *apd.Decimal:
		return value.FromDecimal(v), nil
	case []string:
		if err := c.Charge(2 * budget.SlotBytes * len(v)); err != nil {
			return nil, err
		}
		return fromStrings(v), nil
	case *value.Object:
		return v, c.Charge(3 * budget.SlotBytes * v.Len())
	case list:
		if len(v) == 0 {
			return list{}, nil
		}
		if !f.own {
			return v, c.Charge(budget.SlotBytes * len(v))
		}
	}
	return throughJSON(c, result)
}

func throughJSON(c *Call, result reflect.Value) (value.Value, error) {
	// An empty list or map is often nil in Go, which JSON would write as null.
	switch {
	case result.Kind() == reflect.Slice && result.Len() == 0 && !isBytes(result.Type()):
		return list{}, nil
	case result.Kind() == reflect.Map && result.Len() == 0:
		return &value.Object{}, nil
	}
	data, err := json.Marshal(result.Interface())
	if err != nil {
		return nil, err
	}
	if err := c.Charge(2 * len(data)); err != nil {
		return nil, err
	}
	return value.Parse(data)
}
