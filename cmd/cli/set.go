package cli

import (
	"context"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/value"
)

// settings are the fields that --set gave.
type settings struct{ fields *value.Object }

func readSettings(ctx context.Context, sets []string, schema *value.Object) (settings, error) {
	fields := &value.Object{}
	for _, set := range sets {
		path, text, found := strings.Cut(set, "=")
		if !found || path == "" {
			return settings{}, usagef("--set %s has no value; write --set field=value, or --set field=@file", value.Brief(set))
		}
		if strings.HasPrefix(text, "@@") {
			text = text[1:]
		} else if strings.HasPrefix(text, "@") {
			data, err := argumentData(ctx, text, runtime.MaxInput)
			if err != nil {
				return settings{}, usagef("--set %s: %w%s", path, err, hintIfNoFile(text[1:]))
			}
			text = string(data)
		}
		if len(text) <= runtime.MaxInput && !utf8.ValidString(text) {
			return settings{}, usagef("--set %s: the value is not UTF-8 text; save it as UTF-8", path)
		}
		if err := setField(fields, schema, path, text); err != nil {
			return settings{}, err
		}
	}
	return settings{fields}, nil
}

// hintIfNoFile is for a value such as @kai, which may not have been meant as a file.
func hintIfNoFile(path string) string {
	if _, err := os.Stat(path); err == nil || path == "-" {
		return ""
	}
	return "; for a text that starts with @, write @@"
}

// setField follows dots into objects, unless a field has the dotted name itself.
func setField(into, schema *value.Object, path, text string) error {
	name, rest, nested := strings.Cut(path, ".")
	if schema.Object("properties").Has(path) {
		name, nested = path, false
	}
	field := schema.Object("properties").Object(name)
	if field == nil {
		field = schema.Object("additionalProperties")
	}
	switch earlier := into.Get(name); {
	case nested && (earlier == nil || into.Object(name) != nil):
		inner := into.Object(name).Without()
		into.Set(name, inner)
		return setField(inner, field, rest, text)
	case allows(field, "array") && !allows(field, "string"):
		items, isList := typed(text, field).([]value.Value)
		if !isList {
			items = []value.Value{typed(text, field.Object("items"))}
		}
		into.Set(name, append(append([]value.Value{}, into.List(name)...), items...))
	case into.Has(name):
		return usagef("--set gives %s twice; keep one", name)
	default:
		into.Set(name, typed(text, field))
	}
	return nil
}

func allows(s *value.Object, kind string) bool {
	return slices.Contains(s.OneOrList("type"), value.Value(kind)) ||
		slices.ContainsFunc(s.List("anyOf"), func(choice value.Value) bool { s, _ := choice.(*value.Object); return allows(s, kind) })
}

func takesText(s *value.Object, text string) bool {
	switch {
	case s.Has("enum"):
		return slices.Contains(s.List("enum"), value.Value(text))
	case s.Has("const"):
		return s.Get("const") == text
	case s.Has("anyOf"):
		return slices.ContainsFunc(s.List("anyOf"), func(choice value.Value) bool { s, _ := choice.(*value.Object); return takesText(s, text) })
	}
	return allows(s, "string")
}

// typed reads text as JSON, unless the field takes it as a string. What then does not fit is for the input gate to name.
func typed(text string, field *value.Object) value.Value {
	if takesText(field, text) {
		return text
	}
	if v, err := value.Parse([]byte(text)); err == nil {
		return v
	}
	return text
}

// apply returns the input with the settings in it. An input that is no object is left for the gate to refuse.
func (s settings) apply(input []byte) []byte {
	if s.fields.Len() == 0 {
		return input
	}
	parsed, _ := value.Parse(input)
	object, ok := parsed.(*value.Object)
	if !ok {
		return input
	}
	return value.Marshal(overlay(object, s.fields))
}

func overlay(base, top *value.Object) *value.Object {
	for name, v := range top.All() {
		if base.Object(name) != nil && top.Object(name) != nil {
			v = overlay(base.Object(name), top.Object(name))
		}
		base.Set(name, v)
	}
	return base
}
