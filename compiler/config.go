package compiler

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/compiler/internal/convert"
	"github.com/conductor/conductor/compiler/internal/diag"
	"github.com/conductor/conductor/compiler/internal/load"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// ConfigOptions says what a file of settings may hold.
type ConfigOptions struct {
	// Schema is a JSON Schema of nested objects and lists. A property with x-types
	// belongs only in an object whose type is one of those. One with x-schema is written as a
	// command's input is, and one with x-restricts may not be left empty.
	Schema *schema.Schema
	// Ignore has the top-level keys that are not read.
	Ignore []string
	// Variable gives the value of a ${NAME} at a path such as users.0.name.
	Variable func(name, path string) (string, bool)
	// Check finds the faults that a schema cannot state. It may be given settings that lack their faulty parts.
	Check func(*value.Object) []ConfigFault
}

// ConfigFault is a fault at a path.
type ConfigFault struct {
	Path, Code, Message string
	Warning             bool
}

type configReader struct {
	ConfigOptions
	diags  Diagnostics
	places map[string]diag.Pos
	faulty []string
}

// A key at the start of a line. The rest of the line may be a secret.
var leadingKey = regexp.MustCompile(`^[\s{-]*["']?[\w$.-]+["']?\s*:`)

// ReadConfig returns a file of settings in CUE, YAML or JSON, or nil.
// A config may hold secrets, so no diagnostic shows a value's source.
func ReadConfig(file File, o ConfigOptions) (*value.Object, Diagnostics) {
	r := &configReader{ConfigOptions: o, places: map[string]diag.Pos{"": diag.Whole(file.Path)}}
	config := &value.Object{}
	roots := load.Parse([]File{file}, func(string) {}, &r.diags)
	readable := r.diags.Errors() == 0
	for i, root := range roots {
		if i > 0 {
			r.diags.Errorf(root.Pos, "syntax", "a config is one document; join this one to the first")
		} else if settings, ok := r.setting(root, "", o.Schema).(*value.Object); ok {
			config = settings
		}
	}
	if o.Check != nil && readable {
		r.check(config)
	}
	for i := range r.diags {
		hideValues(&r.diags[i])
	}
	if r.diags.Errors() > 0 {
		config = nil
	}
	return config, r.diags.Sorted()
}

// hideValues keeps of a diagnostic's source line only its key, and only if the fault is there.
func hideValues(d *Diagnostic) {
	d.Source = leadingKey.FindString(d.Source)
	if d.SourceColumn != 1 || d.Column > len(d.Source) {
		d.Source, d.SourceColumn = "", 0
	}
	d.Message, _, _ = strings.Cut(d.Message, ": '") // the quoting that mends a value
}

func (r *configReader) check(config *value.Object) {
	for _, f := range r.Check(config) {
		if r.overlapsFault(f.Path) {
			continue // it may only follow from that one
		}
		if f.Warning {
			r.diags.Warnf(r.nearestPlace(f.Path), f.Code, "%s: %s", f.Path, f.Message)
		} else {
			r.diags.Errorf(r.nearestPlace(f.Path), f.Code, "%s: %s", f.Path, f.Message)
		}
	}
}

// overlapsFault reports whether a fault was reported at a path, above it or below it.
func (r *configReader) overlapsFault(path string) bool {
	return slices.ContainsFunc(r.faulty, func(faulty string) bool {
		return faulty == "" || strings.HasPrefix(faulty+".", path+".") || strings.HasPrefix(path, faulty+".")
	})
}

// nearestPlace returns the place of a path, or of the nearest key above it that the file has.
func (r *configReader) nearestPlace(path string) diag.Pos {
	for r.places[path].File == nil {
		path = path[:max(0, strings.LastIndexByte(path, '.'))]
	}
	return r.places[path]
}

func (r *configReader) fault(at diag.Pos, path, code, format string, args ...any) {
	r.faulty = append(r.faulty, path)
	r.diags.Errorf(at, code, "%s", withPath(path, fmt.Sprintf(format, args...)))
}

func withPath(path, message string) string {
	if path == "" {
		return message
	}
	return path + ": " + message
}

func below(path, key string) string { return strings.TrimPrefix(path+"."+key, ".") }

// setting returns nil for what is empty or faulty.
func (r *configReader) setting(n *load.Node, path string, s *schema.Schema) value.Value {
	switch wanted := s.Type(); {
	case n.Kind == load.Broken:
		r.faulty = append(r.faulty, path)
	case n.IsNull() && s.Has("x-restricts"): // read as absent, it would allow more than was meant
		r.fault(n.Pos, path, "bad-value", "this key has no value; write [] to allow nothing, or remove it")
	case n.IsNull():
	case s.Has("x-schema"):
		if converted := convert.New(&r.diags).Convert(n, path); converted != nil {
			return converted.Doc()
		}
		r.faulty = append(r.faulty, path)
	case n.Kind == load.Map && wanted == "object":
		return r.object(n, path, s)
	case n.Kind == load.List && wanted == "array":
		return r.list(n, path, s)
	case wanted == "object":
		r.fault(n.Pos, path, "bad-value", "this must be a mapping of keys to values")
	case wanted == "array":
		r.fault(n.Pos, path, "bad-value", "this must be a list, such as [a, b]")
	default:
		return r.scalar(n, path, s)
	}
	return nil
}

func (r *configReader) list(n *load.Node, path string, s *schema.Schema) []value.Value {
	list := make([]value.Value, len(n.Items))
	for i, item := range n.Items {
		at := below(path, strconv.Itoa(i))
		r.places[at] = item.Pos
		if item.IsNull() {
			r.fault(item.Pos, at, "bad-value", "this entry is empty; fill it in, or remove it")
		}
		list[i] = r.setting(item, at, s.Items())
	}
	if len(list) == 0 && s.Has("minItems") {
		r.fault(n.Pos, path, "bad-value", "the list is empty; it needs at least one entry")
	}
	return list
}

func (r *configReader) object(n *load.Node, path string, s *schema.Schema) *value.Object {
	kind := ""
	if given := n.Get("type"); given != nil && slices.Contains(s.Property("type").Enum(), given.Value) {
		kind, _ = given.Text()
	}
	misplaced := func(key string) bool {
		types, _ := s.Property(key).Keyword("x-types").([]value.Value)
		return kind != "" && types != nil && !slices.Contains(types, value.Value(kind))
	}
	settings := &value.Object{}
	for _, m := range n.Members {
		at := below(path, m.Key)
		r.places[at] = m.Pos
		switch own := s.Member(m.Key); {
		case slices.Contains(r.Ignore, at):
		case own == nil:
			valid := slices.DeleteFunc(s.Names(), func(key string) bool { return key == "$schema" || misplaced(key) })
			message := fmt.Sprintf("unknown key %q%s", m.Key, registry.Suggest(m.Key, valid))
			r.diags.Errorf(m.Pos, "unknown-key", "%s", withPath(path, message))
		case misplaced(m.Key):
			r.fault(m.Pos, at, "misplaced-key", "this key is not one of the type %s; remove it", kind)
		default:
			if v := r.setting(m.Node, at, own); v != nil {
				settings.Set(m.Key, v)
			}
		}
	}
	for _, key := range s.Required() {
		if n.Get(key) == nil || n.Get(key).IsNull() {
			r.fault(n.Pos, below(path, key), "missing-key", "this key is missing; add it")
		}
	}
	return settings
}

// variable matches ${NAME} and ${NAME:-default}, and $${NAME}, which stands for the text itself.
var variable = regexp.MustCompile(`\$(\$?)\{([A-Za-z_]\w*)(:-[^}]*)?\}`)

func (r *configReader) scalar(n *load.Node, path string, s *schema.Schema) value.Value {
	v := n.Data(s, &r.diags)
	written, _ := v.(string)
	hasVariable := variable.MatchString(written)
	if hasVariable && r.Variable != nil {
		filled, ok := r.fill(written, n.Pos, path)
		if !ok {
			return nil
		}
		v = filled
		if parsed, err := value.Parse([]byte(filled)); err == nil && s.Type() != "string" {
			v = parsed
		}
	}
	switch faults := s.Faults(path, v); {
	case faults == nil:
		return v
	case s.Has("description"):
		r.fault(n.Pos, path, "bad-value", "this must be %s", s.Description())
	case hasVariable:
		r.fault(n.Pos, path, "bad-value", "the variable's value does not fit here; check it")
	default:
		r.fault(n.Pos, path, "bad-value", "%s", strings.TrimPrefix(strings.Join(faults, "; "), path+": "))
	}
	return nil
}

// fill replaces the variables in a text, and reports whether each had a value.
func (r *configReader) fill(text string, at diag.Pos, path string) (string, bool) {
	ok := true
	filled := variable.ReplaceAllStringFunc(text, func(use string) string {
		parts := variable.FindStringSubmatch(use)
		escape, name, fallback := parts[1], parts[2], parts[3]
		if escape != "" {
			return use[1:]
		}
		given, set := r.Variable(name, path)
		if given == "" && fallback != "" {
			return strings.TrimPrefix(fallback, ":-")
		}
		if !set {
			ok = false
			r.fault(at, path, "unset-variable",
				"the variable %s is not set; set it, or write $%s for the text itself", name, use)
		}
		return given
	})
	return filled, ok
}
