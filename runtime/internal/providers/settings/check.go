package settings

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"sync"

	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// Check adds the faults of a struct under the schema's rules: its own required keys, those that depend on another
// key (allOf with if and then, or anyOf), URLs, and patterns that have an x-message. The shape of the settings is not
// checked here: Go's types fix it, and the compiler's reader holds a file to it.
func (f *Faults) Check(path string, given any, s *schema.Schema) {
	parsed, _ := value.Parse(value.Encode(given))
	object, _ := parsed.(*value.Object)
	f.required(path, object, s)
	f.object(path, object, s)
}

func (f *Faults) value(path string, given value.Value, s *schema.Schema) {
	if s == nil {
		return
	}
	switch given := given.(type) {
	case *value.Object:
		f.object(path, given, s)
	case []value.Value:
		for i, item := range given {
			f.value(Path(path, i), item, s.Items())
		}
	case string:
		f.text(path, given, s)
	}
}

func (f *Faults) object(path string, given *value.Object, s *schema.Schema) {
	for _, p := range s.Properties() {
		if member := given.Get(p.Name); member != nil {
			f.value(Path(path, p.Name), member, p.Schema)
		}
	}
	for _, branch := range s.AllOf() {
		if condition, then := branch.If(); holds(condition, given) {
			f.required(path, given, then)
			f.object(path, given, then)
		}
	}
	choices := s.AnyOf()
	complete := func(choice *schema.Schema) bool { return missing(given, choice) == nil }
	if choices != nil && !slices.ContainsFunc(choices, complete) {
		f.required(path, given, choices[0])
	}
}

// holds reports whether each key that a condition names has its const, or one of its enum.
func holds(condition *schema.Schema, given *value.Object) bool {
	for _, p := range condition.Properties() {
		if !slices.Contains(p.Schema.Constants(), given.Get(p.Name)) {
			return false
		}
	}
	return true
}

func (f *Faults) required(path string, given *value.Object, s *schema.Schema) {
	for _, key := range missing(given, s) {
		f.Missing(path, key)
	}
}

// missing counts an empty text or list as absent, since a struct does not tell them apart.
func missing(given *value.Object, s *schema.Schema) (keys []string) {
	for _, key := range s.Required() {
		list, isList := given.Get(key).([]value.Value)
		if given.Get(key) == nil || given.Get(key) == "" || isList && len(list) == 0 {
			keys = append(keys, key)
		}
	}
	return keys
}

func (f *Faults) text(path, given string, s *schema.Schema) {
	if s.Text("format") == "http-url" && given != "" && !isWebAddress(given) {
		f.Add(path, "bad-value", "this must be a URL that starts with https:// or http://")
	}
	if s.Has("x-message") && !compiled(s.Text("pattern")).MatchString(given) {
		f.Add(path, cmp.Or(s.Text("x-code"), "bad-value"), "%s", s.Text("x-message"))
	}
}

func isWebAddress(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
}

// patterns has the schemas' few patterns, compiled.
var patterns sync.Map

func compiled(pattern string) *regexp.Regexp {
	found, known := patterns.Load(pattern)
	if !known {
		found = regexp.MustCompile(pattern)
		patterns.Store(pattern, found)
	}
	return found.(*regexp.Regexp)
}
