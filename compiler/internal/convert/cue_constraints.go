package convert

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"

	"github.com/conductor/conductor/compiler/internal/load"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// builtinName returns "strings.MinRunes" for a reference to that, and "" for a user's own.
func builtinName(v cue.Value) string {
	root, path := v.ReferencePath()
	if len(path.Selectors()) != 1 {
		return ""
	}
	if instance := root.BuildInstance(); instance != nil && instance.PkgName == "defs" {
		return ""
	}
	source := v.Source()
	if field, ok := source.(*ast.Field); ok {
		source = field.Value
	}
	selector, ok := source.(*ast.SelectorExpr)
	if !ok {
		return ""
	}
	pkg, ok := selector.X.(*ast.Ident)
	if !ok {
		return ""
	}
	if spec, imported := pkg.Node.(*ast.ImportSpec); imported {
		return strings.Trim(spec.Path.Value, `"`) + "." + path.String()
	}
	return pkg.Name + "." + path.String()
}

// fixed reports an operand that is computed from a field of a schema, and so
// would stand for that field's default.
func (w *walker) fixed(v cue.Value) bool {
	_, path := v.ReferencePath()
	selectors := path.Selectors()
	isSchema := func(s cue.Selector) bool { return s.String() == "input" || s.String() == "output" }
	withinSchema := len(selectors) > 1 && slices.ContainsFunc(selectors[:len(selectors)-1], isSchema)
	if withinSchema && !v.IsConcrete() {
		if !w.broken {
			w.refuse(v, "JSON Schema cannot make a constraint depend on the field %s", selectors[len(selectors)-1])
		}
		return false
	}
	op, parts := v.Expr()
	if op == cue.NoOp || op == cue.SelectorOp {
		return true
	}
	return !slices.ContainsFunc(parts, func(part cue.Value) bool { return !w.fixed(part) })
}

// operand returns the JSON value of a bound or of a validator's argument.
func (w *walker) operand(v cue.Value) (value.Value, bool) {
	if !w.fixed(v) {
		return nil, false
	}
	v, _ = v.Default()
	if v.Err() != nil {
		w.faulty(v, v.Err())
		return nil, false
	}
	if !v.IsConcrete() {
		if !w.broken {
			w.refuse(v, "JSON Schema needs a fixed value here, but %v is a type", v)
		}
		return nil, false
	}
	return w.data(v), true
}

var boundKeywords = map[cue.Op]string{
	cue.GreaterThanEqualOp: "minimum",
	cue.GreaterThanOp:      "exclusiveMinimum",
	cue.LessThanEqualOp:    "maximum",
	cue.LessThanOp:         "exclusiveMaximum",
}

func (w *walker) bound(v cue.Value, op cue.Op, parts []cue.Value) *value.Object {
	if len(parts) != 1 {
		if v.Err() != nil {
			return w.faulty(v, v.Err())
		}
		return w.refuse(v, "JSON Schema cannot carry %v", v)
	}
	limit, ok := w.operand(parts[0])
	pattern, isText := limit.(string)
	switch {
	case !ok:
		return &value.Object{}
	case boundKeywords[op] != "" && value.TypeName(limit) == "number":
		return value.NewObject("type", "number", boundKeywords[op], limit)
	case op == cue.RegexMatchOp && pattern == load.DocumentPattern:
		return value.NewObject("type", "string", "format", schema.DocumentFormat)
	case op == cue.RegexMatchOp && isText:
		w.checkPattern(pattern, w.pos(parts[0]))
		return value.NewObject("type", "string", "pattern", pattern)
	case op == cue.NotRegexMatchOp && isText:
		w.checkPattern(pattern, w.pos(parts[0]))
		return value.NewObject("type", "string", "not", value.NewObject("pattern", pattern))
	case op == cue.NotEqualOp && limit == "":
		return value.NewObject("type", "string", "minLength", 1)
	case op == cue.NotEqualOp && limit == nil:
		return value.NewObject("not", value.NewObject("type", "null"))
	case op == cue.NotEqualOp:
		return value.NewObject("type", value.TypeName(limit), "not", value.NewObject("const", limit))
	}
	return w.refuse(v, "JSON Schema cannot carry %v", v)
}

// counterpart is how JSON Schema says what one of CUE's validators does.
type counterpart struct {
	kind, keyword string
	// fixed is the keyword's value, for a validator that takes no argument.
	fixed value.Value
}

var validators = map[string]counterpart{
	"strings.MinRunes": {"string", "minLength", nil},
	"strings.MaxRunes": {"string", "maxLength", nil},
	"list.MinItems":    {"array", "minItems", nil},
	"list.MaxItems":    {"array", "maxItems", nil},
	"list.UniqueItems": {"array", "uniqueItems", true},
	"struct.MinFields": {"object", "minProperties", nil},
	"struct.MaxFields": {"object", "maxProperties", nil},
	"math.MultipleOf":  {"number", "multipleOf", nil},
	"time.Time":        {"string", "format", "date-time"},
	"net.AbsURL":       {"string", "format", "uri"},
	"net.IPv4":         {"string", "format", "ipv4"},
	"net.IPv6":         {"string", "format", "ipv6"},
	"uuid.Valid":       {"string", "format", "uuid"},
}

func (w *walker) validator(v cue.Value, name string, args []cue.Value) *value.Object {
	if name == "" && v.Err() != nil {
		return w.faulty(v, v.Err())
	}
	if known := validators[name]; known.fixed != nil && len(args) == 0 {
		return value.NewObject("type", known.kind, known.keyword, known.fixed)
	}
	if len(args) == 1 && name != "" {
		arg, ok := w.operand(args[0])
		if !ok {
			return &value.Object{}
		}
		if s := withArgument(name, arg); s != nil {
			return s
		}
	}
	if name != "" && mentions(v.Err(), "undefined field", "non-function") {
		hint := registry.Suggest(strings.Replace(name, "Length", "Runes", 1), slices.Sorted(maps.Keys(validators)))
		w.diags.Errorf(w.pos(v), "unknown-name", "unknown name %s%s", name, hint)
		return &value.Object{}
	}
	return w.refuse(v, "JSON Schema cannot carry %v", v)
}

// withArgument returns the schema of a validator that takes one argument, or nil if it has none.
func withArgument(name string, arg value.Value) *value.Object {
	if known, ok := validators[name]; ok && known.fixed == nil {
		return value.NewObject("type", known.kind, known.keyword, arg)
	}
	text, isText := arg.(string)
	switch {
	case name == "strings.HasPrefix" && isText:
		return value.NewObject("type", "string", "pattern", "^"+regexp.QuoteMeta(text))
	case name == "strings.HasSuffix" && isText:
		return value.NewObject("type", "string", "pattern", regexp.QuoteMeta(text)+"$")
	case name == "strings.Contains" && isText:
		return value.NewObject("type", "string", "pattern", regexp.QuoteMeta(text))
	case name == "list.Contains":
		return value.NewObject("type", "array", "contains", value.NewObject("const", arg))
	case name == "time.Format" && text == "2006-01-02":
		return value.NewObject("type", "string", "format", "date")
	}
	return nil
}
