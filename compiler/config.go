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
	// belongs only in an object whose type is one of those, and one with x-schema is written as a command's input is.
	Schema *value.Object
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

// ReadConfig returns a file of settings in CUE, YAML or JSON, or nil. A config may hold secrets, so no diagnostic shows a value's source.
func ReadConfig(file File, o ConfigOptions) (*value.Object, Diagnostics) {
	r := &configReader{ConfigOptions: o, places: map[string]diag.Pos{"": diag.Whole(file.Path)}}
	config := &value.Object{}
	roots := load.Parse([]File{file}, func(string) {}, &r.diags)
	readable := r.diags.Errors() == 0
	for i, root := range roots {
		if i > 0 {
			r.diags.Errorf(root.Pos, "syntax", "a config is one document; join this one to the first")
		} else if settings, ok := r.setting(root, "", schema.New(o.Schema)).(*value.Object); ok {
			config = settings
		}
	}
	if o.Check != nil && readable {
		r.check(config)
	}
	for i := range r.diags {
		d := &r.diags[i]
		if d.Source = leadingKey.FindString(d.Source); d.SourceColumn != 1 || d.Column > len(d.Source) {
			d.Source, d.SourceColumn = "", 0
		}
		d.Message, _, _ = strings.Cut(d.Message, ": '") // the quoting that mends a value
	}
	if r.diags.Errors() > 0 {
		config = nil
	}
	return config, r.diags.Sorted()
}

func (r *configReader) check(config *value.Object) {
	for _, f := range r.Check(config) {
		// What follows from a fault that is reported already is left out.
		if slices.ContainsFunc(r.faulty, func(path string) bool {
			return strings.HasPrefix(path+".", f.Path+".") || strings.HasPrefix(f.Path, path+".") || path == ""
		}) {
			continue
		}
		path := f.Path
		for r.places[path].File == nil {
			path = path[:max(0, strings.LastIndexByte(path, '.'))]
		}
		if f.Warning {
			r.diags.Warnf(r.places[path], f.Code, "%s: %s", f.Path, f.Message)
		} else {
			r.diags.Errorf(r.places[path], f.Code, "%s: %s", f.Path, f.Message)
		}
	}
}

func (r *configReader) fault(at diag.Pos, path, code, format string, args ...any) {
	r.faulty = append(r.faulty, path)
	r.diags.Errorf(at, code, "%s", strings.TrimPrefix(path+": ", ": ")+fmt.Sprintf(format, args...))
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
		list := make([]value.Value, len(n.Items))
		for i, item := range n.Items {
			at := below(path, strconv.Itoa(i))
			if r.places[at] = item.Pos; item.IsNull() {
				r.fault(item.Pos, at, "bad-value", "this entry is empty; fill it in, or remove it")
			}
			list[i] = r.setting(item, at, s.Items())
		}
		if len(list) == 0 && s.Has("minItems") {
			r.fault(n.Pos, path, "bad-value", "the list is empty; it needs at least one entry")
		}
		return list
	case wanted == "object":
		r.fault(n.Pos, path, "bad-value", "this must be a mapping of keys to values")
	case wanted == "array":
		r.fault(n.Pos, path, "bad-value", "this must be a list, such as [a, b]")
	default:
		return r.scalar(n, path, s)
	}
	return nil
}

func (r *configReader) object(n *load.Node, path string, s *schema.Schema) value.Value {
	settings, kind := &value.Object{}, ""
	if given := n.Get("type"); given != nil && slices.Contains(s.Property("type").Enum(), given.Value) {
		kind, _ = given.Text()
	}
	misplaced := func(key string) bool {
		types, _ := s.Property(key).Keyword("x-types").([]value.Value)
		return kind != "" && types != nil && !slices.Contains(types, value.Value(kind))
	}
	for _, m := range n.Members {
		own, at := s.Member(m.Key), below(path, m.Key)
		switch r.places[at] = m.Pos; {
		case slices.Contains(r.Ignore, at):
		case own == nil:
			valid := slices.DeleteFunc(s.Names(), func(key string) bool { return key == "$schema" || misplaced(key) })
			r.diags.Errorf(m.Pos, "unknown-key", "%sunknown key %q%s", strings.TrimPrefix(path+": ", ": "), m.Key, registry.Suggest(m.Key, valid))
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

var variable = regexp.MustCompile(`\$(\$?)\{([A-Za-z_]\w*)(:-[^}]*)?\}`)

func (r *configReader) scalar(n *load.Node, path string, s *schema.Schema) value.Value {
	v, faults := n.Data(s, &r.diags), len(r.faulty)
	written, _ := v.(string)
	if r.Variable != nil && variable.MatchString(written) {
		filled := r.fill(written, n.Pos, path)
		if parsed, err := value.Parse([]byte(filled)); err == nil && s.Type() != "string" {
			v = parsed
		} else {
			v = filled
		}
	}
	switch found := s.Faults(path, v); {
	case len(r.faulty) > faults:
	case found == nil:
		return v
	case s.Has("description"):
		r.fault(n.Pos, path, "bad-value", "this must be %s", s.Description())
	case variable.MatchString(written):
		r.fault(n.Pos, path, "bad-value", "the variable's value does not fit here; check it")
	default:
		r.fault(n.Pos, path, "bad-value", "%s", strings.TrimPrefix(strings.Join(found, "; "), path+": "))
	}
	return nil
}

func (r *configReader) fill(text string, at diag.Pos, path string) string {
	return variable.ReplaceAllStringFunc(text, func(use string) string {
		parts := variable.FindStringSubmatch(use)
		if parts[1] != "" {
			return use[1:]
		}
		given, set := r.Variable(parts[2], path)
		if given == "" && parts[3] != "" {
			return parts[3][len(":-"):]
		} else if !set {
			r.fault(at, path, "unset-variable", "the variable %s is not set; set it, or write $%s for the text itself", parts[2], use)
		}
		return given
	})
}
