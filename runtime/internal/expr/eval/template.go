package eval

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/expr/functions"
	"github.com/conductor/conductor/runtime/internal/expr/syntax"
)

// Template is text with {{ expressions }} in it, safe for concurrent use.
type Template struct {
	texts []string // one more than holes
	holes []*Program
	shown []string // for each hole that is just a variable or one of its fields, that path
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
	}
	return t, nil
}

// Holds reports whether the text shows a field of a variable whole, as {{ input.x }} and {{ input }} do.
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
