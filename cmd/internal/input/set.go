package input

import (
	"context"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// Fields are the parts of an input that --set gave.
type Fields struct {
	object *value.Object
	// Documents are the files that its texts were read from.
	Documents []*document.Document
}

// ParseSet reads the values of --set, each field=value or field=@file, as the types that the input's schema has.
func ParseSet(ctx context.Context, sets []string, s *schema.Schema, read document.Reader) (Fields, error) {
	f := Fields{object: &value.Object{}}
	for _, set := range sets {
		path, given, found := strings.Cut(set, "=")
		if !found || path == "" {
			const advice = "write --set field=value, or --set field=@file"
			return Fields{}, exit.Usagef("--set %s has no value; %s", value.Brief(set), advice)
		}
		text, err := f.readValue(ctx, path, given, read)
		if err != nil {
			return Fields{}, err
		}
		if !utf8.ValidString(text) {
			return Fields{}, exit.Usagef("--set %s: the value is not UTF-8 text; save it as UTF-8", path)
		}
		if err := setField(f.object, s, path, text); err != nil {
			return Fields{}, err
		}
	}
	return f, nil
}

// readValue reads the file that a value names with @. A text that starts with @ is written with @@.
func (f *Fields) readValue(ctx context.Context, path, given string, read document.Reader) (string, error) {
	file, marked := strings.CutPrefix(given, "@")
	if !marked || strings.HasPrefix(file, "@") {
		return file, nil
	}
	d, err := Document(ctx, read, file)
	if ctx.Err() != nil {
		return "", exit.ErrSilent
	}
	if err != nil {
		return "", exit.Usagef("--set %s: %w%s", path, err, hintIfNoFile(file))
	}
	f.Documents = append(f.Documents, d)
	return d.Text, nil
}

// hintIfNoFile is for a value such as @kai, which may not have been meant as a file.
func hintIfNoFile(path string) string {
	if _, err := os.Stat(path); err == nil || path == "-" {
		return ""
	}
	return "; for a text that starts with @, write @@"
}

// setField follows dots into objects, unless a field has the dotted name itself. A list collects its values.
func setField(into *value.Object, s *schema.Schema, path, text string) error {
	name, rest, nested := strings.Cut(path, ".")
	if s.Declares(path) {
		name, nested = path, false
	}
	field := s.Member(name)
	canNest := into.Get(name) == nil || into.Object(name) != nil
	switch {
	case nested && canNest:
		inner := into.Object(name).Without() // a copy, or a new object
		into.Set(name, inner)
		return setField(inner, field, rest, text)
	case allows(field, "array") && !allows(field, "string"):
		items, isList := typed(text, field).([]value.Value)
		if !isList {
			items = []value.Value{typed(text, field.Items())}
		}
		list := append([]value.Value{}, into.List(name)...)
		into.Set(name, append(list, items...))
	case into.Has(name):
		return exit.Usagef("--set gives %s twice; keep one", name)
	default:
		into.Set(name, typed(text, field))
	}
	return nil
}

// typed reads text as JSON, unless the field takes it as a string. The runtime names what then does not fit.
func typed(text string, field *schema.Schema) value.Value {
	if takesText(field, text) {
		return text
	}
	if v, err := value.Parse([]byte(text)); err == nil {
		return v
	}
	return text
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

func allows(s *schema.Schema, kind string) bool {
	return s.HasType(kind) ||
		slices.ContainsFunc(s.AnyOf(), func(choice *schema.Schema) bool { return allows(choice, kind) })
}

// Apply returns the input with the fields in it. An input that is no object is left for the runtime to refuse.
func (f Fields) Apply(input []byte) []byte {
	if f.object.Len() == 0 {
		return input
	}
	parsed, _ := value.Parse(input)
	object, ok := parsed.(*value.Object)
	if !ok {
		return input
	}
	return value.Marshal(overlay(object, f.object))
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
