// Package settings applies a part of the config's JSON Schema to Go values, so that a config from a Go program gets
// the same defaults and rules as one from a file. Start at NewSchema, WithDefaults and Faults.Check.
//
// The schemas use these keywords beside the standard ones:
//
//	format: http-url   a URL that starts with http:// or https://
//	x-message, x-code  the fault for a text that does not match pattern; the code defaults to bad-value
//	x-expected         ends the fault "this must be ...", for a value that must not be shown
//	x-default          the default in words, where it is no single value
//	x-path             a path, or a list of paths, that starts from the config's folder
//	x-restricts        a list that may not be null, since leaving it out allows more
//	x-schema           a schema, written as a command's input is
package settings

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"sync"

	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// NewSchema returns a schema that is parsed on first use. It has the properties of the shared schemas after its own.
func NewSchema(own string, shared ...func() *schema.Schema) func() *schema.Schema {
	return sync.OnceValue(func() *schema.Schema {
		parsed, err := value.Parse([]byte(own))
		if err != nil {
			panic("a part of the config's schema is malformed: " + err.Error())
		}
		doc := parsed.(*value.Object)
		for _, part := range shared {
			for key, property := range part().Doc().Object("properties").All() {
				doc.Object("properties").Set(key, property)
			}
		}
		return schema.New(doc)
	})
}

// WithDefaults returns a copy of a struct in which each zero field has the default that the schema gives its JSON key.
// So a field whose zero is a setting of its own must be a pointer.
func WithDefaults[T any](given T, s *schema.Schema) T {
	fill(reflect.ValueOf(&given).Elem(), s)
	return given
}

// fill copies what it reaches through a pointer or a slice, since that is still the caller's.
func fill(v reflect.Value, s *schema.Schema) {
	switch {
	case s.Has("default"):
		if v.IsZero() { // a pointer to 0 or false is not
			fallback, _ := s.Default()
			_ = json.Unmarshal(value.Marshal(fallback), v.Addr().Interface()) // a default fits its own field
		}
	case v.Kind() == reflect.Struct:
		fillFields(v, s)
	case v.Kind() == reflect.Pointer && !v.IsNil():
		copied := reflect.New(v.Type().Elem())
		copied.Elem().Set(v.Elem())
		fill(copied.Elem(), s)
		v.Set(copied)
	case v.Kind() == reflect.Slice && v.Len() > 0 && s.Items().Properties() != nil:
		v.Set(reflect.AppendSlice(reflect.Zero(v.Type()), v))
		for i := range v.Len() {
			fill(v.Index(i), s.Items())
		}
	}
}

func fillFields(v reflect.Value, s *schema.Schema) {
	for field, member := range v.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous {
			fillFields(member, s)
		} else if property := s.Property(key); property != nil {
			fill(member, property)
		}
	}
}

// Decode reads settings into a pointer to a struct, with the schema's defaults. A key that has no field is an error.
func Decode(data json.RawMessage, into any, s *schema.Schema) error {
	var err error
	if len(data) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.DisallowUnknownFields()
		err = decoder.Decode(into)
	}
	fill(reflect.ValueOf(into).Elem(), s)
	return err
}

// IsURL reports whether a setting that may be a path is a URL.
func IsURL(location string) bool {
	return strings.HasPrefix(location, "http://") || strings.HasPrefix(location, "https://")
}

// EditPaths returns the settings with each path that the schema marks with x-path replaced by what edit makes of it.
func EditPaths(data json.RawMessage, s *schema.Schema, edit func(path string) string) json.RawMessage {
	editOne := func(raw json.RawMessage) json.RawMessage {
		path := value.Unquote(raw)
		if path == "" || IsURL(path) {
			return raw
		}
		return value.Marshal(edit(path))
	}
	given := value.Shallow(data)
	for _, key := range given.Keys() {
		if !s.Property(key).Has("x-path") {
			continue
		}
		if list := given.RawList(key); list != nil {
			for i := range list {
				list[i] = editOne(list[i])
			}
			given.Set(key, list)
		} else {
			given.Set(key, editOne(given.Raw(key)))
		}
		data = given.JSON()
	}
	return data
}
