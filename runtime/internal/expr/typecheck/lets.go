package typecheck

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/conductor/conductor/runtime/internal/expr/syntax"
)

// reportUnusedLets finds each let that decides nothing. Its value is often a condition that was meant to count.
func (c *checker) reportUnusedLets(node ast.Node) {
	if let, ok := node.(*ast.VariableDeclaratorNode); ok && !mentions(let.Expr, let.Name) {
		c.reportAt(let.Location().From, "never-runs",
			"nothing reads this let %s, so it decides nothing; use it before any other let of that name, or remove it",
			let.Name)
	}
	for _, child := range syntax.Children(node) {
		c.reportUnusedLets(child)
	}
}

// mentions reports whether node reads a name where no later let hides it.
func mentions(node ast.Node, name string) bool {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return n.Value == name
	case *ast.VariableDeclaratorNode:
		if n.Name == name {
			return mentions(n.Value, name)
		}
	}
	return slices.ContainsFunc(syntax.Children(node), func(child ast.Node) bool { return mentions(child, name) })
}

// afterLets returns the part of an expression that follows its leading lets.
func afterLets(node ast.Node) ast.Node {
	if let, ok := node.(*ast.VariableDeclaratorNode); ok {
		return afterLets(let.Expr)
	}
	return node
}
