package convert

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"

	"github.com/conductor/conductor/runtime/registry"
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
	if len(selectors) > 1 && slices.ContainsFunc(selectors[:len(selectors)-1], func(s cue.Selector) bool { return s.String() == "input" || s.String() == "output" }) && !v.IsConcrete() {
		if !w.broken {
			w.refuse(v, "JSON Schema cannot make a constraint depend on the field %s", selectors[len(selectors)-1])
		}
		return false
	}
	op, parts := v.Expr()
	return op == cue.NoOp || op == cue.SelectorOp || !slices.ContainsFunc(parts, func(part cue.Value) bool { return !w.fixed(part) })
}

// operand returns the JSON value of a bound or of a validator's argument.
func (w *walker) operand(v cue.Value) (value.Value, bool) {
	if !w.fixed(v) {
		return nil, false
	}
	if v, _ = v.Default(); v.Err() != nil {
		w.faulty(v, v.Err())
		return nil, false
	} else if !v.IsConcrete() {
		if !w.broken {
			w.refuse(v, "JSON Schema needs a fixed value here, but %v is a type", v)
		}
		return nil, false
	}
	return w.data(v), true
}

var boundKeywords = map[cue.Op]string{
	cue.GreaterThanEqualOp: "minimum", cue.GreaterThanOp: "exclusiveMinimum", cue.LessThanEqualOp: "maximum", cue.LessThanOp: "exclusiveMaximum",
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

// validators maps each of CUE's validators that has a counterpart to a type,
// a keyword and, where it takes no argument, the keyword's value.
var validators = map[string][]value.Value{
	"strings.MinRunes": {"string", "minLength"}, "strings.MaxRunes": {"string", "maxLength"},
	"list.MinItems": {"array", "minItems"}, "list.MaxItems": {"array", "maxItems"}, "list.UniqueItems": {"array", "uniqueItems", true},
	"struct.MinFields": {"object", "minProperties"}, "struct.MaxFields": {"object", "maxProperties"},
	"math.MultipleOf": {"number", "multipleOf"},
	"time.Time":       {"string", "format", "date-time"}, "net.AbsURL": {"string", "format", "uri"}, "uuid.Valid": {"string", "format", "uuid"},
	"net.IPv4": {"string", "format", "ipv4"}, "net.IPv6": {"string", "format", "ipv6"},
}

func (w *walker) validator(v cue.Value, name string, args []cue.Value) *value.Object {
	if name == "" && v.Err() != nil {
		return w.faulty(v, v.Err())
	}
	known := validators[name]
	if len(known) == 3 && len(args) == 0 {
		return value.NewObject("type", known[0], known[1], known[2])
	}
	if len(args) == 1 && name != "" {
		arg, ok := w.operand(args[0])
		text, isText := arg.(string)
		affix := map[string][2]string{"strings.HasPrefix": {"^", ""}, "strings.HasSuffix": {"", "$"}, "strings.Contains": {"", ""}}
		switch ends, isAffix := affix[name]; {
		case !ok:
			return &value.Object{}
		case len(known) == 2:
			return value.NewObject("type", known[0], known[1], arg)
		case isAffix && isText:
			return value.NewObject("type", "string", "pattern", ends[0]+regexp.QuoteMeta(text)+ends[1])
		case name == "list.Contains":
			return value.NewObject("type", "array", "contains", value.NewObject("const", arg))
		case name == "time.Format" && text == "2006-01-02":
			return value.NewObject("type", "string", "format", "date")
		}
	}
	if err := v.Err(); name != "" && err != nil && (strings.Contains(err.Error(), "undefined field") || strings.Contains(err.Error(), "non-function")) {
		w.diags.Errorf(w.pos(v), "unknown-name", "unknown name %s%s", name, registry.Suggest(strings.Replace(name, "Length", "Runes", 1), slices.Sorted(maps.Keys(validators))))
		return &value.Object{}
	}
	return w.refuse(v, "JSON Schema cannot carry %v", v)
}
