package api

import (
	"slices"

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

func (u *subset) root(s *value.Object) *value.Object {
	if out := u.convert(s); !u.failed && !s.Has("anyOf") && !s.Has("oneOf") {
		return out
	}
	return nil
}

func (u *subset) convert(s *value.Object) *value.Object {
	out, types := &value.Object{}, s.OneOrList("type")
	if s.Has("description") {
		out.Set("description", s.Get("description"))
	}
	if s.Has("$ref") || s.Has("prefixItems") || s.Has("patternProperties") || len(types) == 0 && !s.Has("anyOf") && !s.Has("oneOf") {
		u.failed = true
		return out
	}
	var choices []value.Value
	if written := slices.Concat(s.List("anyOf"), s.List("oneOf")); len(written) > 0 {
		for _, choice := range written {
			choice, _ := choice.(*value.Object)
			choices = append(choices, u.convert(choice))
		}
		u.failed = u.failed || s.Has("properties")
	} else {
		for _, name := range types {
			choices = append(choices, u.ofType(name, s))
		}
	}
	if len(choices) > 1 {
		u.unions++
		out.Set("anyOf", choices)
		return out
	}
	for keyword, v := range choices[0].(*value.Object).All() {
		out.Set(keyword, v)
	}
	return out
}

func (u *subset) ofType(name value.Value, s *value.Object) *value.Object {
	out, constants := value.NewObject("type", name), slices.Clone(s.List("enum"))
	if s.Has("const") {
		constants = []value.Value{s.Get("const")}
	}
	constants = slices.DeleteFunc(constants, func(c value.Value) bool {
		return value.TypeName(c) != name && (name != "integer" || value.TypeName(c) != "number")
	})
	switch {
	case name == "object":
		u.object(out, s)
	case name == "array":
		out.Set("items", u.convert(s.Object("items")))
	case name != "null" && len(constants) > 0:
		out.Set("enum", constants)
	case name == "string" && slices.Contains(sharedFormats, s.Text("format")):
		out.Set("format", s.Get("format"))
	}
	return out
}

func (u *subset) object(out, s *value.Object) {
	u.failed = u.failed || s.Get("additionalProperties") != false
	properties, required := &value.Object{}, []value.Value{}
	for _, name := range u.order(s) {
		field, needed := u.convert(s.Object("properties").Object(name)), slices.Contains(s.List("required"), value.Value(name))
		if null := value.NewObject("type", "null"); !needed && u.allRequired && !slices.ContainsFunc(field.List("anyOf"), func(c value.Value) bool { return value.Equal(c, null) }) {
			// A null is taken out again only where the field's own type shows that it does not belong.
			u.failed = u.failed || len(s.Object("properties").Object(name).OneOrList("type")) == 0
			field = value.NewObject("anyOf", []value.Value{field, null})
		}
		if properties.Set(name, field); needed || u.allRequired {
			required = append(required, name)
		} else {
			u.optionals++
		}
	}
	out.Set("properties", properties)
	out.Set("required", required)
	out.Set("additionalProperties", false)
}

// order puts optional fields last, since Claude's models may leave out one that stands before a required field.
func (u *subset) order(s *value.Object) []string {
	var required, optional []string
	for _, name := range s.Object("properties").Keys() {
		if u.allRequired || slices.Contains(s.List("required"), value.Value(name)) {
			required = append(required, name)
		} else {
			optional = append(optional, name)
		}
	}
	return append(required, optional...)
}
