package rule

import (
	"slices"

	"github.com/expr-lang/expr/ast"
)

// reportUnusedLets finds each let that decides nothing. Its value is often a condition that was meant to count.
func (c *checker) reportUnusedLets(node ast.Node) {
	if let, ok := node.(*ast.VariableDeclaratorNode); ok && !mentions(let.Expr, let.Name) {
		c.report(let.Location().From, "never-runs",
			"nothing reads this let %s, so it decides nothing; use it before any other let of that name, or remove it",
			let.Name)
	}
	for _, child := range children(node) {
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
	return slices.ContainsFunc(children(node), func(child ast.Node) bool { return mentions(child, name) })
}
