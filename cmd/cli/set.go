package cli

import (
	"context"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// settings are the fields that --set gave.
type settings struct{ fields *value.Object }

func readSettings(ctx context.Context, sets []string, input *schema.Schema) (settings, error) {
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
		if err := setField(fields, input, path, text); err != nil {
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
func setField(into *value.Object, s *schema.Schema, path, text string) error {
	name, rest, nested := strings.Cut(path, ".")
	if s.Declares(path) {
		name, nested = path, false
	}
	field := s.Member(name)
	switch earlier := into.Get(name); {
	case nested && (earlier == nil || into.Object(name) != nil):
		inner := into.Object(name).Without()
		into.Set(name, inner)
		return setField(inner, field, rest, text)
	case allows(field, "array") && !allows(field, "string"):
		items, isList := typed(text, field).([]value.Value)
		if !isList {
			items = []value.Value{typed(text, field.Items())}
		}
		into.Set(name, append(append([]value.Value{}, into.List(name)...), items...))
	case into.Has(name):
		return usagef("--set gives %s twice; keep one", name)
	default:
		into.Set(name, typed(text, field))
	}
	return nil
}

func allows(s *schema.Schema, kind string) bool {
	return s.HasType(kind) ||
		slices.ContainsFunc(s.AnyOf(), func(choice *schema.Schema) bool { return allows(choice, kind) })
}

func takesText(s *schema.Schema, text string) bool {
	switch {
	case s.Constants() != nil:
		return slices.Contains(s.Constants(), value.Value(text))
	case s.AnyOf() != nil:
		return slices.ContainsFunc(s.AnyOf(), func(choice *schema.Schema) bool { return takesText(choice, text) })
	}
	return allows(s, "string")
}

// typed reads text as JSON, unless the field takes it as a string. What then does not fit is for the input gate to name.
func typed(text string, field *schema.Schema) value.Value {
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
