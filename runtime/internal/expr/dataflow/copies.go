// Package dataflow follows values through the expressions of a definition, without running them. It answers four
// questions, each in a file of its own: which fields are plain copies (Copies), which rules only repeat the body
// (Repeats), which fields an expression looks into (FieldsIn), and which rest on something that no rule has checked
// (Unchecked). Start at any of those.
package dataflow

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/conductor/conductor/runtime/internal/expr/syntax"
	"github.com/conductor/conductor/runtime/internal/text"
)

// Copy is a field of an object that an expression builds.
type Copy struct {
	Field string
	// From is the path that the field is copied from unchanged, or nil if it is computed.
	From []string
	// Source is the field's expression.
	Source string
	// Rewrites is set if that expression may give text that is not in what it reads: words of its own, or parts and
	// changes of others.
	Rewrites bool
}

// Copies returns the fields of an expression that is an object with fixed keys, or false.
func Copies(parser syntax.Parser, source string) ([]Copy, bool) {
	members, complete := syntax.Members(parser.Inline(source))
	if !complete {
		return nil, false
	}
	var copies []Copy
	for _, m := range members {
		copies = append(copies, Copy{
			Field:    m.Key,
			From:     syntax.Path(m.Value),
			Source:   m.Value.String(),
			Rewrites: rewrites(m.Value),
		})
	}
	return copies, true
}

// These functions leave each text whole.
var rearranging = []string{
	"concat", "filter", "find", "findLast", "first", "flatten", "join", "last",
	"len", "map", "reverse", "sort", "sortBy", "take", "uniq", "values",
}

// rewrites reports whether node may give a word or a number that is not in the values that it reads.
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
		if !syntax.IsNot(n.Operator) {
			return true
		}
	case *ast.BinaryNode:
		if calculates(n) {
			return true
		}
	}
	if name, _, isCall := syntax.Call(node); isCall && !slices.Contains(rearranging, name) {
		return true
	}
	return slices.ContainsFunc(syntax.Children(node), rewrites)
}

// calculates reports whether an operator makes a new number, or may join two words into one.
func calculates(n *ast.BinaryNode) bool {
	switch n.Operator {
	case "-", "*", "/", "%", "**", "^", "..":
		return true
	case "+":
		return !endsInSeparator(n.Left) && !endsInSeparator(n.Right)
	}
	return false
}

// endsInSeparator reports whether node is a literal text, such as ", ", or a sum that ends in one.
func endsInSeparator(node ast.Node) bool {
	if n, ok := node.(*ast.BinaryNode); ok && n.Operator == "+" {
		node = n.Right
	}
	separator, isText := node.(*ast.StringNode)
	return isText && separator.Value != ""
}
