package api

import (
	"slices"

	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// subset rewrites a schema with only what both services enforce: types, enums,
// choices and closed objects. The loop holds the answer to the rest.
type subset struct {
	// allRequired makes an optional field required and nullable, as OpenAI's strict mode needs.
	allRequired bool
	// failed is set by what the subset cannot say without refusing right answers, such as an open object.
	failed            bool
	optionals, unions int
}

var sharedFormats = []string{"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}

// root returns the schema to send, or nil if the subset has none for s.
func (u *subset) root(s *schema.Schema) *value.Object {
	out := u.convert(s)
	if u.failed || len(s.Alternatives()) > 0 {
		return nil
	}
	return out
}

func (u *subset) convert(s *schema.Schema) *value.Object {
	out := &value.Object{}
	if s.Has("description") {
		out.Set("description", s.Description())
	}
	choices := u.choices(s)
	switch len(choices) {
	case 0:
		u.failed = true
	case 1:
		for keyword, v := range choices[0].(*value.Object).All() {
			out.Set(keyword, v)
		}
	default:
		u.unions++
		out.Set("anyOf", choices)
	}
	return out
}

// choices returns a schema for each alternative of s, or else for each of its types. It is empty if that cannot be.
func (u *subset) choices(s *schema.Schema) []value.Value {
	if s.Has("$ref") || s.PrefixItems() != nil || s.Has("patternProperties") {
		return nil
	}
	var choices []value.Value
	if written := s.Alternatives(); len(written) > 0 {
		if s.Properties() != nil {
			return nil
		}
		for _, choice := range written {
			choices = append(choices, u.convert(choice))
		}
		return choices
	}
	for _, name := range s.Types() {
		choices = append(choices, u.ofType(name, s))
	}
	return choices
}

// ofType returns what s says of the values of one of its types.
func (u *subset) ofType(name string, s *schema.Schema) *value.Object {
	var constants []value.Value
	for _, constant := range s.Constants() {
		if kind := value.TypeName(constant); kind == name || kind == "number" && name == "integer" {
			constants = append(constants, constant)
		}
	}
	switch {
	case name == "object":
		return u.object(s)
	case name == "array":
		return value.NewObject("type", name, "items", u.convert(s.Items()))
	case name != "null" && len(constants) > 0:
		return value.NewObject("type", name, "enum", constants)
	case name == "string" && slices.Contains(sharedFormats, s.Text("format")):
		return value.NewObject("type", name, "format", s.Text("format"))
	}
	return value.NewObject("type", name)
}

func (u *subset) object(s *schema.Schema) *value.Object {
	if !s.Closed() {
		u.failed = true
	}
	properties := &value.Object{}
	required := []value.Value{}
	var optional []schema.Property
	for _, p := range s.Properties() {
		switch {
		case p.Required:
			properties.Set(p.Name, u.convert(p.Schema))
		case u.allRequired:
			properties.Set(p.Name, u.nullable(p.Schema))
		default:
			optional = append(optional, p)
			continue
		}
		required = append(required, p.Name)
	}
	// Optional fields go last, since Claude's models may leave out one that stands before a required field.
	for _, p := range optional {
		properties.Set(p.Name, u.convert(p.Schema))
	}
	u.optionals += len(optional)
	return value.NewObject(
		"type", "object", "properties", properties, "required", required, "additionalProperties", false)
}

// nullable converts an optional field, for which a null then stands.
func (u *subset) nullable(field *schema.Schema) *value.Object {
	out := u.convert(field)
	null := value.NewObject("type", "null")
	if slices.ContainsFunc(out.List("anyOf"), func(choice value.Value) bool { return value.Equal(choice, null) }) {
		return out
	}
	// A null is taken out again only where the field's own type shows that it does not belong.
	if len(field.Types()) == 0 {
		u.failed = true
	}
	return value.NewObject("anyOf", []value.Value{out, null})
}
