package typecheck

import (
	"fmt"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/conductor/conductor/runtime/internal/expr/functions"
	"github.com/conductor/conductor/runtime/internal/expr/syntax"
	"github.com/conductor/conductor/runtime/internal/types"
)

// checker gives each node of one expression a type. After a fault it goes on with types.Any, so that one run finds
// every fault and no fault causes another.
type checker struct {
	Findings
	library *functions.Library
	scope   Scope

	variables []variable // those in scope, the innermost last; "#" is the element of a loop
	bindings  int        // how many variables have been bound so far

	origins    map[ast.Node][]string // the paths, such as input.items[], that each node's value is copied from
	letSources map[string][]string   // the paths that each let reads
	watched    string                // the variable whose uses go into Reads
}

type variable struct {
	name string
	key  string // tells two variables of one name apart
	typ  *types.Type
}

// bind brings a variable into scope, until unbind is called.
func (c *checker) bind(name string, t *types.Type) (unbind func()) {
	c.bindings++
	c.variables = append(c.variables, variable{name: name, key: fmt.Sprint(name, "@", c.bindings), typ: t})
	return func() { c.variables = c.variables[:len(c.variables)-1] }
}

func (c *checker) lookup(name string) *variable {
	for i := range slices.Backward(c.variables) {
		if c.variables[i].name == name {
			return &c.variables[i]
		}
	}
	return nil
}

// report notes a problem at the start of node, and returns the type to go on with.
func (c *checker) report(node ast.Node, code, format string, args ...any) *types.Type {
	return c.reportAt(syntax.Start(node), code, format, args...)
}

func (c *checker) reportAt(offset int, code, format string, args ...any) *types.Type {
	problem := syntax.Problem{Offset: offset, Code: code, Message: fmt.Sprintf(format, args...)}
	if !slices.Contains(c.Problems, problem) {
		c.Problems = append(c.Problems, problem)
	}
	return types.Any
}

// need reports a problem unless node, of type t, can be one of kinds. It returns t narrowed to them.
// user names the operator or function that needs them.
func (c *checker) need(node ast.Node, t *types.Type, kinds types.Kind, user string) *types.Type {
	switch {
	case t.Kinds == 0:
		return types.Any
	case !t.May(kinds):
		return c.report(node, "type-mismatch", "%s needs %s, but %s is %s", user, types.Of(kinds), node, t)
	case t.Nullable() && kinds&types.Null == 0:
		c.report(node, "unguarded-optional",
			"%[1]s may be nil; guard it (`%[1]s == nil || ...`) or give it a default (`%[1]s ?? ...`)", node)
	}
	return t.Only(kinds)
}

// operand returns the type of a node that must be one of kinds.
func (c *checker) operand(node ast.Node, known guards, kinds types.Kind, user string) *types.Type {
	return c.need(node, c.typeOf(node, known), kinds, user)
}
