package rule

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/conductor/conductor/runtime/internal/text"
)

// noteUses fills in Uses.
func (c *checker) noteUses(node ast.Node) {
	name, member := node, ""
	if n, ok := node.(*ast.MemberNode); ok {
		if key, ok := n.Property.(*ast.StringNode); ok && slices.Equal(c.origins[n.Node], []string{"steps"}) {
			name, member = n.Node, "."+key.Value
		}
	}
	if n, ok := name.(*ast.IdentifierNode); ok {
		if slices.Equal(c.origins[n], []string{n.Value}) && !slices.Contains(c.Uses, n.Value+member) {
			c.Uses = append(c.Uses, n.Value+member)
		}
		return
	}
	for _, child := range children(node) {
		c.noteUses(child)
	}
}

// Copy is a field of an object that an expression builds.
type Copy struct {
	Field string
	// From is the path that it is copied from unchanged, or nil if it is computed. Source is that path as it was written.
	From   []string
	Source string
	// Rewrites is set if the expression may give text that what it reads does not have: words of its own, or parts and changes of others.
	Rewrites bool
}

// Copies returns the fields of an expression that is an object with fixed keys, or false.
func (l *Library) Copies(source string) ([]Copy, bool) {
	object, ok := l.inlined(source).(*ast.MapNode)
	if !ok {
		return nil, false
	}
	var copies []Copy
	for _, pair := range object.Pairs {
		key, fixed := pair.(*ast.PairNode).Key.(*ast.StringNode)
		if !fixed {
			return nil, false
		}
		node := pair.(*ast.PairNode).Value
		copies = append(copies, Copy{key.Value, pathOf(node), node.String(), rewrites(node)})
	}
	return copies, true
}

// These leave each text whole.
var rearranging = strings.Fields("concat filter find findLast first flatten join last len map reverse sort sortBy take uniq values")

func rewrites(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.StringNode:
		return strings.ContainsFunc(n.Value, text.IsWordRune)
	case *ast.MemberNode:
		_, byName := n.Property.(*ast.StringNode) // an index may be into a text
		return !byName || rewrites(n.Node)
	case *ast.PairNode:
		return rewrites(n.Value)
	case *ast.SliceNode, *ast.IntegerNode, *ast.FloatNode:
		return true
	case *ast.UnaryNode:
		if !isNot(n.Operator) {
			return true
		}
	case *ast.BinaryNode:
		if slices.Contains([]string{"-", "*", "/", "%", "**", "^", ".."}, n.Operator) || n.Operator == "+" && !endsInSign(n.Left) && !endsInSign(n.Right) {
			return true
		}
	}
	if name, _, isCall := callOf(node); isCall && !slices.Contains(rearranging, name) {
		return true
	}
	return slices.ContainsFunc(children(node), rewrites)
}

// endsInSign reports whether a + after or before node has a text of the expression's own between its operands.
func endsInSign(node ast.Node) bool {
	if n, joins := node.(*ast.BinaryNode); joins && n.Operator == "+" {
		node = n.Right
	}
	sign, isText := node.(*ast.StringNode)
	return isText && sign.Value != ""
}

func pathOf(node ast.Node) []string {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return []string{n.Value}
	case *ast.ChainNode:
		return pathOf(n.Node)
	case *ast.MemberNode:
		base := pathOf(n.Node)
		if key, fixed := n.Property.(*ast.StringNode); fixed && base != nil {
			return append(base, key.Value)
		}
	}
	return nil
}
