package supervision

import (
	"reflect"
	"slices"

	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// Facts returns the JSON Schema of what the gates of a moment see. Each part has its empty value as a default.
func Facts(on string) *schema.Schema {
	properties := &value.Object{}
	for _, f := range facts {
		if slices.Contains(f.moments, on) {
			properties.Set(f.name, describedSchema(reflect.TypeOf(f.zero), f.doc))
		}
	}
	return schema.New(closedObject(properties))
}

func closedObject(properties *value.Object) *value.Object {
	return value.NewObject("type", "object", "properties", properties, "additionalProperties", false)
}

func describedSchema(t reflect.Type, doc string) *value.Object {
	s := schemaOf(t)
	if doc != "" {
		s.Set("description", doc)
	}
	return s
}

func schemaOf(t reflect.Type) *value.Object {
	switch t.Kind() {
	case reflect.String:
		return value.NewObject("type", "string", "default", "")
	case reflect.Bool:
		return value.NewObject("type", "boolean", "default", false)
	case reflect.Int:
		return value.NewObject("type", "integer", "default", 0)
	case reflect.Slice:
		items := schemaOf(t.Elem()).Without("default")
		return value.NewObject("type", "array", "items", items, "default", []value.Value{})
	case reflect.Struct:
		return structSchema(t)
	}
	return value.NewObject("default", &value.Object{})
}

// structSchema leaves out the fields whose doc tag is "-".
func structSchema(t reflect.Type) *value.Object {
	properties, zero := &value.Object{}, &value.Object{}
	for _, field := range reflect.VisibleFields(t) {
		name, doc := field.Tag.Get("json"), field.Tag.Get("doc")
		if name == "" || doc == "-" {
			continue
		}
		if long, has := longDocs[doc]; has {
			doc = long
		}
		property := describedSchema(field.Type, doc)
		properties.Set(name, property)
		zero.Set(name, property.Get("default"))
	}
	return closedObject(properties).With("default", zero)
}

// longDocs has the descriptions that do not fit a line, by the doc tags that stand for them.
var longDocs = map[string]string{
	"@writes": "The files that it is seen to change, apart from temporary ones; ? for any that it does not name",
	"@review": "verified, refuted or unverified by the auditor; none; reworded since its review; " +
		"or outdated by a later edit",
}
