package graphql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/formatter"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/conductor/conductor/runtime/internal/providers/toolset"
	"github.com/conductor/conductor/runtime/registry"
)

// usual returns the selection for a caller who gives none: as many levels as stay small, of the fields that take no
// argument.
func (s *typeSystem) usual(operation string, t *namedType) (selection string) {
	if !s.offers(operation, t) {
		return "__typename"
	}
	const deepest, mostFields = 3, 60
	for depth := 1; depth <= deepest; depth++ {
		room := mostFields
		deeper := s.fieldsOf(operation, []*namedType{t}, depth, &room)
		if room < 0 && depth > 1 {
			break
		}
		selection = deeper
	}
	return cmp.Or(selection, "__typename")
}

// fieldsOf selects the fields of the last type in path, and takes one from room for each.
func (s *typeSystem) fieldsOf(operation string, path []*namedType, depth int, room *int) string {
	var chosen []string
	for _, f := range path[len(path)-1].Fields {
		if f.IsDeprecated || slices.ContainsFunc(f.Args, input.required) {
			continue
		}
		inner := s.of(f.Type)
		if inner.isLeaf() {
			chosen = append(chosen, f.Name)
			*room--
			continue
		}
		fits := len(path) < depth && *room >= 0
		if !fits || len(f.Args) > 0 || !s.offers(operation, inner) || slices.Contains(path, inner) {
			continue
		}
		if below := s.fieldsOf(operation, append(path, inner), depth, room); below != "" {
			chosen = append(chosen, f.Name+" { "+below+" }")
		}
	}
	return strings.Join(chosen, " ")
}

// chosen returns a caller's selection, written anew from its parsed form, so that it cannot end the field that it
// is put in.
func (s *typeSystem) chosen(operation string, t *namedType, given string) (string, error) {
	const mostTokens = 2000
	given = strings.TrimSpace(given)
	if !strings.HasPrefix(given, "{") {
		given = "{" + given + "\n}"
	}
	doc, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: given}, mostTokens)
	if err != nil && strings.Contains(err.Error(), "token limit") {
		return "", toolset.Invalidf("select has more than %d names and signs; ask for fewer fields", mostTokens)
	}
	if err != nil || len(doc.Operations) != 1 || len(doc.Fragments) > 0 {
		return "", toolset.Invalidf("select must be one list of fields, such as: id owner { name }")
	}
	if err := s.check(operation, t, doc.Operations[0].SelectionSet); err != nil {
		return "", err
	}
	var out strings.Builder
	formatter.NewFormatter(&out).FormatQueryDocument(doc)
	return out.String()[strings.IndexByte(out.String(), '{'):], nil
}

// check also keeps a selection from the root types, whose fields are other tools with access rules of their own.
func (s *typeSystem) check(operation string, t *namedType, set ast.SelectionSet) error {
	if s.isRoot(t) && len(set) > 0 {
		return toolset.Invalidf("select cannot reach into %s; call the tool for that field", t.Name)
	}
	for _, selection := range set {
		var err error
		switch selection := selection.(type) {
		case *ast.InlineFragment:
			err = s.check(operation, s.named(cmp.Or(selection.TypeCondition, t.Name)), selection.SelectionSet)
		case *ast.Field:
			err = s.checkField(operation, t, selection)
		default:
			err = toolset.Invalidf("select cannot use a named fragment; write ... on Type { fields }")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkField gives an object that is named without its fields the usual ones.
func (s *typeSystem) checkField(operation string, parent *namedType, f *ast.Field) error {
	i := slices.Index(parent.fieldNames(), f.Name)
	if i < 0 && f.Name == "__typename" {
		return nil
	}
	if i < 0 {
		hint := cmp.Or(registry.Suggest(f.Name, parent.fieldNames()), "; it has "+s.outline(parent))
		return toolset.Invalidf("select: %s has no field %q%s", parent.Name, f.Name, hint)
	}
	t := s.of(parent.Fields[i].Type)
	if t.isLeaf() || len(f.SelectionSet) > 0 {
		return s.check(operation, t, f.SelectionSet)
	}
	doc, err := parser.ParseQuery(&ast.Source{Input: "{" + s.usual(operation, t) + "}"})
	if err != nil {
		return toolset.Invalidf("select must name the fields of %s, as in: %[1]s { id }", f.Name)
	}
	f.SelectionSet = doc.Operations[0].SelectionSet
	return nil
}

// choices tells a model what it can select of a mutation's type that offers no field unasked, and of the like types
// below it.
func (s *typeSystem) choices(t *namedType) string {
	const mostTypes = 10
	text := "It returns only __typename, unless select names the fields that you want. " +
		"A field that is itself a mutation runs when you name it."
	types := []*namedType{t}
	note := func(inner *namedType) {
		if !inner.isLeaf() && !s.offers("mutation", inner) && !s.isRoot(inner) && !slices.Contains(types, inner) {
			types = append(types, inner)
		}
	}
	for i := 0; i < min(len(types), mostTypes); i++ {
		var parts []string
		for _, f := range types[i].Fields[:min(len(types[i].Fields), mostOutlined)] {
			parts = append(parts, f.signature())
			note(s.of(f.Type))
		}
		for _, possible := range types[i].PossibleTypes[:min(len(types[i].PossibleTypes), mostOutlined)] {
			parts = append(parts, "... on "+possible.Name)
			note(s.named(possible.Name))
		}
		text += " " + types[i].Name + " has " + strings.Join(parts, ", ") + "."
	}
	return text
}

func (f field) signature() string {
	var arguments []string
	for _, arg := range f.Args {
		arguments = append(arguments, arg.Name+": "+arg.Type.String())
	}
	return f.Name + parenthesized(arguments) + ": " + f.Type.String()
}

// A type's description names this many fields at most.
const mostOutlined = 80

// outline lists a type's fields for a model, with the types of those that have fields in turn.
func (s *typeSystem) outline(t *namedType) string {
	names := []string{"__typename"}
	for _, f := range t.Fields[:min(len(t.Fields), mostOutlined)] {
		if s.of(f.Type).isLeaf() {
			names = append(names, f.Name)
		} else {
			names = append(names, f.Name+" {"+s.of(f.Type).Name+"}")
		}
	}
	return strings.Join(names, ", ")
}
