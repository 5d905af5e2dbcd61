package load

import (
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/cuecontext"

	"github.com/conductor/conductor/compiler/internal/diag"
)

// Ignored is a CUE field that holds a value and yet is no part of its struct:
// it is optional, or it is hidden or a definition and nothing refers to it.
type Ignored struct {
	// Name is without its marks, and Label is as it was written.
	Name, Label string
	Optional    bool
	Pos         diag.Pos
}

// Ignored returns the fields that CUE leaves out of a struct. It is empty for YAML and JSON.
func (n *Node) Ignored() []Ignored {
	if n.Package == nil || n.Kind != Map {
		return nil
	}
	fields, err := n.CUE.Fields(cue.All())
	if err != nil {
		return nil
	}
	var all []Ignored
	for fields.Next() {
		selector, field := fields.Selector(), fields.Value()
		label := selector.String()
		hidden := !selector.IsString()
		optional := selector.ConstraintType() == cue.OptionalConstraint
		if !hidden && !optional || hidden && n.Package.isReferredTo(label, field) || !holdsValue(field, 0) {
			continue
		}
		all = append(all, Ignored{
			Name: strings.Trim(label, `_#?!"`), Label: label, Optional: !hidden, Pos: n.Package.Pos(field.Pos(), n.Pos),
		})
	}
	return all
}

// IdlePatterns returns the places of a struct's patterns, such as ["positive"]: "...", that hold a whole rule and
// select no field. A pattern adds to fields, and makes none.
func (n *Node) IdlePatterns() []diag.Pos {
	if n.Package == nil || n.Kind != Map {
		return nil
	}
	var places []diag.Pos
	fields, err := n.CUE.Fields(cue.Optional(true), cue.Patterns(true))
	for err == nil && fields.Next() {
		selector, field := fields.Selector(), fields.Value()
		if selector.ConstraintType() != cue.PatternConstraint || !isRule(field) {
			continue
		}
		ctx := cuecontext.New()
		selects := func(m Member) bool { return selector.Pattern().Unify(ctx.Encode(m.Key)).Err() == nil }
		if !slices.ContainsFunc(n.Members, selects) {
			places = append(places, n.Package.Pos(field.Pos(), n.Pos))
		}
	}
	return places
}

func isRule(v cue.Value) bool {
	isText := func(v cue.Value) bool { return v.Kind() == cue.StringKind }
	hasText := func(key string) bool { return isText(v.LookupPath(cue.ParsePath(key))) }
	return isText(v) || hasText("rule") || hasText("judge") || hasText("supported")
}

// holdsValue tells what was written to take effect from a mere type, such as `feedback?: string`.
func holdsValue(v cue.Value, depth int) bool {
	const deepest = 6
	if depth > deepest {
		return false
	}
	v, isDefault := v.Default()
	switch v.Kind() {
	case cue.StringKind, cue.BytesKind, cue.IntKind, cue.FloatKind:
		return true
	case cue.BoolKind:
		flag, _ := v.Bool()
		return flag || !isDefault // `fails?: bool | *false` loses nothing
	case cue.ListKind:
		items, _ := v.List()
		return items.Next()
	}
	fields, err := v.Fields(cue.All())
	for err == nil && fields.Next() {
		if holdsValue(fields.Value(), depth+1) {
			return true
		}
	}
	return false
}

// isReferredTo reports whether a hidden field or a definition is used. Within a struct the parser
// knows which field a name means. Across files, and after a dot, the name alone has to do.
func (p *Package) isReferredTo(label string, field cue.Value) bool {
	name := strings.TrimRight(label, "?!")
	if p.selected[name] || p.ReferenceTo(field) != nil {
		return true
	}
	return len(field.Path().Selectors()) == 1 && p.mentioned[name]
}

// noteNames records the names that a file uses, apart from the labels of its fields.
func (p *Package) noteNames(file *ast.File) {
	labels := map[ast.Node]bool{}
	ast.Walk(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Field:
			labels[n.Label] = true
		case *ast.SelectorExpr:
			name, _, _ := ast.LabelName(n.Sel)
			p.selected[name] = true
		case *ast.Ident:
			if !labels[n] {
				p.mentioned[n.Name] = true
			}
		}
		return true
	}, nil)
}
