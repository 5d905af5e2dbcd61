package graphql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/providers/toolset"
	"github.com/conductor/conductor/runtime/value"
)

// inputSchema returns the JSON Schema of a field's arguments.
func (s *typeSystem) inputSchema(arguments []input) *value.Object {
	defs := &value.Object{}
	schema := s.object(arguments, defs)
	if defs.Len() > 0 {
		schema.Set("$defs", defs)
	}
	return schema
}

// object returns the schema of some arguments or input fields, and adds the input types that they use to defs.
func (s *typeSystem) object(inputs []input, defs *value.Object) *value.Object {
	properties := &value.Object{}
	var required []value.Value
	for _, in := range inputs {
		property := s.schemaOf(in.Type, defs, true)
		if in.DefaultValue != nil {
			in.Description = strings.TrimSpace(in.Description + " The default is " + *in.DefaultValue + ".")
		}
		if in.Description != "" {
			property.Set("description", in.Description)
		}
		properties.Set(in.Name, property)
		if in.required() {
			required = append(required, in.Name)
		}
	}
	return toolset.Closed(properties, required)
}

var scalars = map[string][]value.Value{
	"Int":     {"integer"},
	"Float":   {"number"},
	"String":  {"string"},
	"Boolean": {"boolean"},
	"ID":      {"string", "integer"},
}

func (s *typeSystem) schemaOf(t typeRef, defs *value.Object, nullable bool) *value.Object {
	named := s.of(t)
	switch {
	case t.Kind == "NON_NULL" && t.OfType != nil:
		return s.schemaOf(*t.OfType, defs, false)
	case t.Kind == "LIST" && t.OfType != nil:
		return ofTypes(nullable, "array").With("items", s.schemaOf(*t.OfType, defs, true))
	case named.Kind == "ENUM":
		return enumSchema(named, nullable)
	case named.Kind == "INPUT_OBJECT":
		return s.reference(named, defs, nullable)
	case scalars[named.Name] != nil:
		return ofTypes(nullable, scalars[named.Name]...)
	}
	return value.NewObject("title", named.Name, "description", cmp.Or(named.Description, "A "+named.Name+"."))
}

func ofTypes(nullable bool, types ...value.Value) *value.Object {
	if nullable {
		types = append(slices.Clone(types), "null")
	}
	if len(types) == 1 {
		return value.NewObject("type", types[0])
	}
	return value.NewObject("type", types)
}

func enumSchema(t *namedType, nullable bool) *value.Object {
	choices := []value.Value{}
	for _, choice := range t.EnumValues {
		choices = append(choices, choice.Name)
	}
	if nullable {
		choices = append(choices, nil)
	}
	return ofTypes(nullable, "string").With("enum", choices)
}

func (s *typeSystem) reference(t *namedType, defs *value.Object, nullable bool) *value.Object {
	if !defs.Has(t.Name) {
		defs.Set(t.Name, true) // it may refer to itself
		defs.Set(t.Name, s.object(t.InputFields, defs))
	}
	ref := value.NewObject("$ref", "#/$defs/"+t.Name)
	if nullable {
		return value.NewObject("anyOf", []value.Value{ref, value.NewObject("type", "null")})
	}
	return ref
}
