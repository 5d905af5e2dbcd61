package eval

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/conductor/conductor/runtime/internal/expr/functions"
	"github.com/conductor/conductor/runtime/internal/expr/syntax"
)

// Template is text with {{ expressions }} in it, safe for concurrent use.
type Template struct {
	texts []string // one more than holes
	holes []*Program
	shown []string // the variables and fields that a hole shows whole, or by their passages
}

// CompileTemplate prepares a prompt or a feedback text.
func CompileTemplate(library *functions.Library, source string) (*Template, error) {
	texts, holes, problem := syntax.SplitTemplate(source)
	if problem != nil {
		return nil, errors.New(problem.Message)
	}
	t := &Template{texts: texts}
	for _, hole := range holes {
		tree, problem := library.Parser.Parse(hole.Source)
		if problem != nil {
			return nil, errors.New(problem.Message)
		}
		program, err := CompileTree(library, tree)
		if err != nil {
			return nil, err
		}
		t.holes = append(t.holes, program)
		t.shown = append(t.shown, syntax.ShortPath(tree.Node))
		t.notePassages(library, tree.Node)
	}
	return t, nil
}

// notePassages counts a text as shown if its best passages are, since those are meant to stand in its place.
func (t *Template) notePassages(library *functions.Library, node ast.Node) {
	const passages = "passages"
	if name, args, _ := syntax.Call(node); name == passages && len(args) > 0 && library.Find(name).IsStandard(passages) {
		t.shown = append(t.shown, syntax.ShortPath(args[0]))
	}
	for _, child := range syntax.Children(node) {
		t.notePassages(library, child)
	}
}

// Holds reports whether the text shows a field of a variable, as {{ input.x }} and {{ input }} do.
func (t *Template) Holds(variable, field string) bool {
	return slices.Contains(t.shown, variable) || slices.Contains(t.shown, variable+"."+field)
}

// Render fills the text in: strings as they are, other values as JSON.
func (t *Template) Render(ctx context.Context, env *Env) (string, error) {
	var out strings.Builder
	for i, hole := range t.holes {
		text, err := hole.text(ctx, env)
		if err != nil {
			return "", err
		}
		out.WriteString(t.texts[i])
		out.WriteString(text)
	}
	return out.String() + t.texts[len(t.holes)], nil
}
