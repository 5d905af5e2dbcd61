package settings

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"sync"

	"github.com/conductor/conductor/runtime/value"
)

// Check adds the faults of a struct under the schema's rules: its own required keys, those that depend on another
// key (allOf with if and then, or anyOf), URLs, and patterns that have an x-message. The shape of the settings is not
// checked here: Go's types fix it, and the compiler's reader holds a file to it.
func (f *Faults) Check(path string, given any, schema *value.Object) {
	parsed, _ := value.Parse(value.Encode(given))
	object, _ := parsed.(*value.Object)
	f.required(path, object, schema)
	f.object(path, object, schema)
}

func (f *Faults) value(path string, given value.Value, schema *value.Object) {
	if schema == nil {
		return
	}
	switch given := given.(type) {
	case *value.Object:
		f.object(path, given, schema)
	case []value.Value:
		for i, item := range given {
			f.value(Path(path, i), item, schema.Object("items"))
		}
	case string:
		f.text(path, given, schema)
	}
}

func (f *Faults) object(path string, given, schema *value.Object) {
	for key, property := range schema.Object("properties").All() {
		if member := given.Get(key); member != nil {
			f.value(Path(path, key), member, property.(*value.Object))
		}
	}
	for _, entry := range schema.List("allOf") {
		if branch := entry.(*value.Object); holds(branch.Object("if"), given) {
			f.required(path, given, branch.Object("then"))
			f.object(path, given, branch.Object("then"))
		}
	}
	choices := schema.List("anyOf")
	complete := func(choice value.Value) bool { return missing(given, choice.(*value.Object)) == nil }
	if choices != nil && !slices.ContainsFunc(choices, complete) {
		f.required(path, given, choices[0].(*value.Object))
	}
}

// holds reports whether each key that a condition names has its const, or one of its enum.
func holds(condition, given *value.Object) bool {
	wanted := condition.Object("properties")
	for _, key := range wanted.Keys() {
		choices := slices.Concat(wanted.Object(key).OneOrList("const"), wanted.Object(key).List("enum"))
		if !slices.Contains(choices, given.Get(key)) {
			return false
		}
	}
	return true
}

func (f *Faults) required(path string, given, schema *value.Object) {
	for _, key := range missing(given, schema) {
		f.Missing(path, key)
	}
}

// missing counts an empty text or list as absent, since a struct does not tell them apart.
func missing(given, schema *value.Object) (keys []string) {
	for _, entry := range schema.List("required") {
		key := entry.(string)
		list, isList := given.Get(key).([]value.Value)
		if given.Get(key) == nil || given.Get(key) == "" || isList && len(list) == 0 {
			keys = append(keys, key)
		}
	}
	return keys
}

func (f *Faults) text(path, given string, schema *value.Object) {
	if schema.Text("format") == "http-url" && given != "" && !isWebAddress(given) {
		f.Add(path, "bad-value", "this must be a URL that starts with https:// or http://")
	}
	if schema.Has("x-message") && !compiled(schema.Text("pattern")).MatchString(given) {
		f.Add(path, cmp.Or(schema.Text("x-code"), "bad-value"), "%s", schema.Text("x-message"))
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
