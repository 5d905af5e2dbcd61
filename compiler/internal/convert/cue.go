package convert

import (
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"

	"github.com/conductor/conductor/compiler/internal/diag"
	"github.com/conductor/conductor/compiler/internal/load"
	"github.com/conductor/conductor/runtime/value"
)

// Bounds on one schema, with every reference written out.
const (
	maxDepth = 100
	maxParts = 20_000
)

// walker follows how a CUE type was written. CUE's own JSON Schema generator
// drops defaults, bounds and some validators without a word.
type walker struct {
	*Converter
	pkg       *load.Package
	near      diag.Pos
	depth     int
	within    []string        // the references being expanded
	recursive map[string]bool // those of them that came up again
}

func (c *Converter) fromCUE(n *load.Node) *value.Object {
	w := &walker{Converter: c, pkg: n.Package, near: n.Pos, recursive: map[string]bool{}}
	s := w.annotated(n.CUE)
	if n.CUE.IncompleteKind() == cue.StructKind {
		return s.Without("default")
	}
	return s
}

func (w *walker) pos(v cue.Value) diag.Pos {
	if field, ok := v.Source().(*ast.Field); ok {
		return w.pkg.Pos(field.Value.Pos(), w.near)
	}
	return w.pkg.Pos(v.Pos(), w.near)
}

func (w *walker) refuse(v cue.Value, format string, args ...any) *value.Object {
	w.diags.Errorf(w.pos(v), "unpublishable", format+"; check it with a rule under require or verify", args...)
	return &value.Object{}
}

// annotated converts a field's type with its default and its description.
func (w *walker) annotated(v cue.Value) *value.Object {
	s := w.convert(v).Without()
	// Every open list has [] as a default, without anyone having asked for it.
	fallback, has := v.Default()
	implied := has && !v.IsConcrete() && v.IncompleteKind() != cue.ListKind
	if (implied || marksDefault(v)) && fallback.Validate(cue.Concrete(true)) == nil {
		s.Set("default", w.data(fallback))
	}
	if text := w.pkg.Comment(v); text != "" {
		s.Set("description", text)
	}
	return s
}

// marksDefault reports whether a * was written in v or in what it refers to.
func marksDefault(v cue.Value) bool {
	v = cue.Dereference(v)
	source := v.Source()
	if field, ok := source.(*ast.Field); ok {
		source = field.Value
	}
	if or, ok := source.(*ast.BinaryExpr); ok && or.Op.String() == "|" {
		return hasStar(or)
	}
	op, parts := v.Expr()
	return op == cue.AndOp && slices.ContainsFunc(parts, marksDefault)
}

func hasStar(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.BinaryExpr:
		return hasStar(e.X) || hasStar(e.Y)
	case *ast.UnaryExpr:
		return e.Op.String() == "*"
	}
	return false
}

func (w *walker) data(v cue.Value) value.Value {
	text, err := v.MarshalJSON()
	var parsed value.Value
	if err == nil {
		parsed, err = value.Parse(text)
	}
	if err != nil {
		w.diags.Errorf(w.pos(v), "bad-schema", "%v is not a JSON value", v)
	}
	return parsed
}

func (w *walker) convert(v cue.Value) *value.Object {
	w.parts++
	if w.depth >= maxDepth || w.parts > maxParts {
		if !w.broken {
			w.diags.Errorf(w.pos(v), "limit",
				"the schema is nested more than %d deep, or has more than %d parts; simplify it", maxDepth, maxParts)
		}
		w.broken = true
		return &value.Object{}
	}
	near := w.near
	w.near = w.pos(v)
	w.depth++
	defer func() {
		w.depth--
		w.near = near
	}()
	op, parts := v.Expr()
	switch {
	case op == cue.SelectorOp || op == cue.IndexOp:
		return w.reference(v)
	case op == cue.AndOp:
		return w.conjunction(v)
	case op == cue.OrOp:
		return w.disjunction(parts)
	case op == cue.NoOp && isTypeWithDefault(v, parts):
		return w.convert(parts[0])
	case isScalar(v):
		w.fixed(v)
		return w.constant(v)
	case op == cue.CallOp && !isStructure(v):
		return w.validator(v, builtinName(parts[0]), parts[1:])
	case op != cue.NoOp && !isStructure(v):
		return w.bound(v, op, parts)
	}
	return w.basic(v)
}

// isTypeWithDefault reports whether v is such as `int | *1`, of which CUE gives the type alone as the one part.
func isTypeWithDefault(v cue.Value, parts []cue.Value) bool {
	_, hasDefault := v.Default()
	if !hasDefault || len(parts) != 1 || parts[0].Source() == v.Source() {
		return false
	}
	return !v.IsConcrete() || marksDefault(v)
}

func isScalar(v cue.Value) bool {
	return v.Kind()&(cue.NullKind|cue.BoolKind|cue.NumberKind|cue.StringKind) != 0
}

func isStructure(v cue.Value) bool { return v.Kind() == cue.StructKind || v.Kind() == cue.ListKind }

func (w *walker) constant(v cue.Value) *value.Object {
	if v.Kind() == cue.NullKind {
		return value.NewObject("type", "null")
	}
	return value.NewObject("type", jsonTypes[v.Kind()], "const", w.data(v))
}

var jsonTypes = map[cue.Kind]string{
	cue.BoolKind:   "boolean",
	cue.IntKind:    "integer",
	cue.FloatKind:  "number",
	cue.NumberKind: "number",
	cue.StringKind: "string",
}

func (w *walker) basic(v cue.Value) *value.Object {
	switch kind := v.IncompleteKind(); {
	case kind == cue.TopKind:
		return &value.Object{}
	case jsonTypes[kind] != "":
		return value.NewObject("type", jsonTypes[kind])
	case kind == cue.ListKind:
		return w.list(v)
	case kind == cue.StructKind, kind == cue.BottomKind:
		return w.object(v)
	}
	return w.refuse(v, "JSON has no type %v", v)
}

// definitionName makes of a CUE path a name that needs no escapes in a $ref.
var definitionName = strings.NewReplacer("#", "", "/", "_", "~", "_", `"`, "", " ", "_", "?", "", "!", "")

// reference writes out what v refers to, unless that recurses: then it goes under $defs.
func (w *walker) reference(v cue.Value) *value.Object {
	if name := builtinName(v); name != "" {
		return w.validator(v, name, nil)
	}
	root, path := v.ReferencePath()
	if len(path.Selectors()) == 0 {
		return w.convert(v.Eval())
	}
	name := definitionName.Replace(path.String())
	ref := value.NewObject("$ref", "#/$defs/"+name)
	if slices.Contains(w.within, name) {
		w.recursive[name] = true
		return ref
	}
	w.within = append(w.within, name)
	target := root.LookupPath(path)
	if !target.Exists() {
		target = cue.Dereference(v)
	}
	s := w.convert(target)
	w.within = w.within[:len(w.within)-1]
	if !w.recursive[name] {
		return s
	}
	w.defs.Set(name, s)
	return ref
}

func (w *walker) object(v cue.Value) *value.Object {
	fields, err := v.Fields(cue.Optional(true), cue.Patterns(true))
	if err != nil {
		return w.faulty(v, err)
	}
	s := value.NewObject("type", "object")
	properties, patterns := &value.Object{}, &value.Object{}
	required := []value.Value{}
	var rest value.Value = v.LookupPath(cue.MakePath(cue.AnyString)).Exists()
	for fields.Next() {
		selector, field := fields.Selector(), fields.Value()
		if selector.ConstraintType() == cue.PatternConstraint {
			switch key := w.convert(selector.Pattern()).Without("type"); {
			case key.Len() == 0:
				rest = w.convert(field)
			case key.Len() == 1 && key.Has("pattern"):
				patterns.Set(key.Text("pattern"), w.convert(field))
			default:
				w.refuse(field, "JSON Schema can select keys only by one pattern")
			}
			continue
		}
		if w.referredTo(selector.Unquoted(), field) {
			continue
		}
		member := w.annotated(field)
		properties.Set(selector.Unquoted(), member)
		if selector.ConstraintType() != cue.OptionalConstraint && !member.Has("default") {
			required = append(required, selector.Unquoted())
		}
	}
	// In CUE, [string] governs the keys that a pattern selects too.
	if every, ok := rest.(*value.Object); ok {
		for pattern := range patterns.All() {
			patterns.Set(pattern, intersect(every, patterns.Object(pattern)))
		}
	}
	if patterns.Len() > 0 {
		s.Set("patternProperties", patterns)
	}
	if own := load.OwnError(v); own != nil && !w.broken {
		return w.faulty(v, own)
	}
	if v.Err() != nil && properties.Len() == 0 && rest == false && !w.broken {
		return w.faulty(v, v.Err())
	}
	finishObject(s, properties, required, rest)
	return s
}

// referredTo reports a field that another part of its struct depends on. CUE
// would quietly use the field's type or default in its place.
func (w *walker) referredTo(name string, field cue.Value) bool {
	ident := w.pkg.ReferenceTo(field)
	if ident == nil {
		return false
	}
	at := w.pkg.Pos(ident.Pos(), w.near)
	if load.IsPredeclared(name) {
		w.diags.Errorf(at, "shadowed-type",
			"here %s means the field of that name, not CUE's own %[1]s; put the field's name in quotes: %[1]q", name)
	} else {
		w.diags.Errorf(at, "unpublishable", "JSON Schema cannot make one field depend on another, as this does on %s; "+
			"check it with a rule, or share a type as a #Definition", name)
	}
	w.broken = true
	return true
}

func (w *walker) faulty(v cue.Value, err error) *value.Object {
	w.broken = true
	switch {
	case load.Reported(err):
	case mentions(err, "required field missing", "non-concrete", "incomplete", "optional field"):
		w.refuse(v, "JSON Schema cannot make a type depend on the value of a field")
	default:
		w.pkg.Report(err, "bad-schema", w.pos(v))
	}
	return &value.Object{}
}

// mentions reports whether one of CUE's errors, which have no types, holds any of the phrases.
func mentions(err error, phrases ...string) bool {
	return err != nil && slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(err.Error(), p) })
}

func (w *walker) list(v cue.Value) *value.Object {
	s := value.NewObject("type", "array")
	var prefix []value.Value
	for i := 0; v.LookupPath(cue.MakePath(cue.Index(i))).Exists(); i++ {
		prefix = append(prefix, w.convert(v.LookupPath(cue.MakePath(cue.Index(i)))))
	}
	var items *value.Object
	if rest := v.LookupPath(cue.MakePath(cue.AnyIndex)); rest.Exists() {
		items = w.convert(rest)
	} else {
		s.Set("maxItems", len(prefix))
		if len(prefix) > 0 {
			items = prefix[0].(*value.Object)
		}
	}
	if len(prefix) > 0 {
		s.Set("minItems", len(prefix))
	}
	// [string, ...string] is a plain list with a least length, which more clients can read.
	if slices.ContainsFunc(prefix, func(item value.Value) bool { return !value.Equal(item, items) }) {
		s.Set("prefixItems", prefix)
		if s.Has("maxItems") {
			return s
		}
	}
	if items.Len() > 0 {
		s.Set("items", items)
	}
	return s
}
