package rule

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
)

// Read is a rule's use of a part of the output, such as output.items[].name.
type Read struct {
	Path string
	Use  Use
}

// Use is how a rule uses a value.
type Use int

const (
	passedOn Use = iota
	// Outline looks at a value's length, keys or presence, and not into it.
	Outline
	// Whole looks at a value and all that it holds.
	Whole
	// Grounded looks for its strings and numbers in a source.
	Grounded
	// Recomputed requires it to equal something that is computed without it.
	Recomputed
)

// reads notes the uses in node, whose own value has the given use. A node is
// decisive if the rule cannot hold without it.
func (c *checker) reads(node ast.Node, use Use, decisive bool) {
	for _, origin := range c.origins[node] {
		if r := (Read{origin, use}); use != passedOn && strings.HasPrefix(origin, c.watched) && !slices.Contains(c.Reads, r) {
			c.Reads = append(c.Reads, r)
		}
	}
	parts := children(node)
	uses := slices.Repeat([]Use{Whole}, len(parts))
	decides := make([]bool, len(parts))
	switch n := node.(type) {
	case *ast.MemberNode:
		uses[0] = passedOn
	case *ast.ChainNode, *ast.PredicateNode:
		uses[0], decides[0] = use, decisive
	case *ast.VariableDeclaratorNode:
		uses, decides[1] = []Use{passedOn, use}, decisive
		c.bound[n.Name] = c.sourcesOf(n.Value)
	case *ast.ConditionalNode:
		uses = []Use{Whole, use, use}
	case *ast.ArrayNode, *ast.MapNode, *ast.PairNode:
		uses = slices.Repeat([]Use{max(use, Whole)}, len(parts))
	case *ast.BinaryNode:
		uses, decides = c.operandUses(n, use, decisive), []bool{decisive && isAnd(n.Operator), decisive && (isAnd(n.Operator) || isOr(n.Operator) && isNilTest(n.Left))}
	}
	if name, args, isCall := callOf(node); isCall && len(args) > 0 {
		switch f := c.library.functions[name]; {
		case f != standard()[name]:
		case name == "grounded":
			uses[0] = Grounded
		case c.watched == "steps" && slices.Contains([]string{"filter", "find", "findLast", "sortBy", "groupBy"}, name):
			uses[0] = max(use, Outline) // the elements are passed on
		case name == "len", name == "keys", name == "type", f != nil && f.call == nil && len(args) > 1:
			if uses[0], decides[len(args)-1] = Outline, decisive && name == "all"; name == "map" && use == Grounded {
				uses[1] = Grounded
			}
		}
	}
	for i, part := range parts {
		c.reads(part, uses[i], decides[i])
	}
}

func isNilTest(node ast.Node) bool {
	n, ok := node.(*ast.BinaryNode)
	return ok && n.Operator == "==" && (isNil(n.Left) || isNil(n.Right))
}

func (c *checker) operandUses(n *ast.BinaryNode, use Use, decisive bool) []Use {
	side := func(own, other ast.Node) Use {
		_, direct := own.(*ast.MemberNode)
		_, named := own.(*ast.IdentifierNode)
		switch {
		case n.Operator == "??":
			return use
		case n.Operator != "==" && n.Operator != "!=":
		case isNil(other):
			return Outline
		case n.Operator == "==" && decisive && (direct || named) && !isLiteral(other) && c.independent(other, c.origins[own]):
			return Recomputed
		}
		return Whole
	}
	return []Use{side(n.Left, n.Right), side(n.Right, n.Left)}
}

// independent reports whether node is computed, and not from the paths.
func (c *checker) independent(node ast.Node, paths []string) bool {
	copied := slices.ContainsFunc(c.origins[node], func(origin string) bool { return strings.HasPrefix(origin, "output") })
	return !copied && !slices.ContainsFunc(c.sourcesOf(node), func(source string) bool { return slices.Contains(paths, source) })
}

// sourcesOf returns the paths that a node reads, through its lets too.
func (c *checker) sourcesOf(node ast.Node) []string {
	sources := slices.Clone(c.origins[node])
	if name, ok := node.(*ast.IdentifierNode); ok {
		sources = append(sources, c.bound[name.Value]...)
	}
	for _, child := range children(node) {
		sources = append(sources, c.sourcesOf(child)...)
	}
	slices.Sort(sources)
	return slices.Compact(sources)
}

// Covers reports whether the read reaches a path.
func (r Read) Covers(path string) bool {
	rest, below := strings.CutPrefix(path, r.Path)
	return below && (rest == "" || r.Use != Outline && strings.ContainsAny(rest[:1], ".["))
}
