// Package value holds JSON values without loss: numbers keep every digit and
// objects keep their key order. Start at Parse, Object and Marshal; raw.go is for JSON that is only passed on.
package value

import (
	"encoding/json"
	"iter"
	"slices"
)

// Value is nil, bool, string, int, json.Number, []Value or *Object. A number is
// an int when its spelling is that of one, and a json.Number otherwise.
type Value = any

// Object is a JSON object in insertion order. A nil *Object reads as empty.
// One that is only passed on may also hold json.RawMessage and []json.RawMessage; see Shallow.
type Object struct {
	keys   []string
	values []Value
	index  map[string]int
}

// Up to this many keys a scan is faster than a map.
const scanLimit = 8

// NewObject returns an object of alternating keys and values.
func NewObject(pairs ...Value) *Object {
	o := &Object{keys: make([]string, 0, len(pairs)/2), values: make([]Value, 0, len(pairs)/2)}
	for i := 0; i < len(pairs); i += 2 {
		o.Set(pairs[i].(string), pairs[i+1])
	}
	return o
}

func (o *Object) find(key string) int {
	switch {
	case o == nil:
		return -1
	case o.index == nil:
		return slices.Index(o.keys, key)
	}
	if i, ok := o.index[key]; ok {
		return i
	}
	return -1
}

// Len returns the number of keys.
func (o *Object) Len() int {
	if o == nil {
		return 0
	}
	return len(o.keys)
}

// Has reports whether key is present, even with a null value.
func (o *Object) Has(key string) bool { return o.find(key) >= 0 }

// Get returns the value of key, or nil when it is absent.
func (o *Object) Get(key string) Value {
	if i := o.find(key); i >= 0 {
		return o.values[i]
	}
	return nil
}

// Object returns the value of key if it is an object, and nil otherwise.
func (o *Object) Object(key string) *Object {
	switch member := o.Get(key).(type) {
	case *Object:
		return member
	case json.RawMessage:
		return Shallow(member)
	}
	return nil
}

// List returns the value of key if it is a list, and nil otherwise.
func (o *Object) List(key string) []Value {
	list, _ := o.Get(key).([]Value)
	return list
}

// OneOrList returns the value of key as a list, if it is a list or a string. A schema's type may be either.
func (o *Object) OneOrList(key string) []Value {
	if one := o.Text(key); one != "" {
		return []Value{one}
	}
	return o.List(key)
}

// Text returns the value of key if it is a string, and "" otherwise.
func (o *Object) Text(key string) string {
	switch member := o.Get(key).(type) {
	case string:
		return member
	case json.RawMessage:
		return Unquote(member)
	}
	return ""
}

// True reports whether the value of key is true.
func (o *Object) True(key string) bool {
	switch member := o.Get(key).(type) {
	case bool:
		return member
	case json.RawMessage:
		return string(member) == "true"
	}
	return false
}

// Set adds key at the end, or replaces its value in place. An empty json.RawMessage is no value, and removes the key.
func (o *Object) Set(key string, v Value) {
	if raw, isRaw := v.(json.RawMessage); isRaw && len(raw) == 0 {
		if o.Has(key) {
			*o = *o.Without(key)
		}
		return
	}
	if i := o.find(key); i >= 0 {
		o.values[i] = v
		return
	}
	o.keys = append(o.keys, key)
	o.values = append(o.values, v)
	if o.index != nil {
		o.index[key] = len(o.keys) - 1
	} else if len(o.keys) > scanLimit {
		o.index = make(map[string]int, 2*len(o.keys))
		for i, k := range o.keys {
			o.index[k] = i
		}
	}
}

// Keys returns a copy of the keys, in order.
func (o *Object) Keys() []string {
	if o == nil {
		return nil
	}
	return slices.Clone(o.keys)
}

// All iterates over the members in order.
func (o *Object) All() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for i := range o.Len() {
			if !yield(o.keys[i], o.values[i]) {
				return
			}
		}
	}
}

// With returns a shallow copy in which key is Set to v.
func (o *Object) With(key string, v Value) *Object {
	out := o.Without()
	out.Set(key, v)
	return out
}

// Without returns a shallow copy that lacks the given keys.
func (o *Object) Without(keys ...string) *Object {
	out := &Object{}
	for k, v := range o.All() {
		if !slices.Contains(keys, k) {
			out.Set(k, v)
		}
	}
	return out
}

// Plain returns v with every object turned into a map[string]any.
func Plain(v Value) any {
	switch v := v.(type) {
	case *Object:
		out := make(map[string]any, v.Len())
		for k, member := range v.All() {
			out[k] = Plain(member)
		}
		return out
	case []Value:
		if !slices.ContainsFunc(v, isContainer) {
			return v
		}
		out := make([]any, len(v))
		for i, item := range v {
			out[i] = Plain(item)
		}
		return out
	}
	return v
}

func isContainer(v Value) bool {
	switch v.(type) {
	case *Object, []Value:
		return true
	}
	return false
}

// TypeName returns the JSON name of v's type.
func TypeName(v Value) string {
	switch v.(type) {
	case bool:
		return "boolean"
	case string:
		return "string"
	case int, json.Number:
		return "number"
	case []Value:
		return "array"
	case *Object:
		return "object"
	}
	return "null"
}
