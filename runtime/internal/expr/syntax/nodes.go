package syntax

import (
	"slices"

	"github.com/expr-lang/expr/ast"
)

// Children returns the operands of a node.
func Children(node ast.Node) []ast.Node {
	switch n := node.(type) {
	case *ast.UnaryNode:
		return []ast.Node{n.Node}
	case *ast.BinaryNode:
		return []ast.Node{n.Left, n.Right}
	case *ast.ChainNode:
		return []ast.Node{n.Node}
	case *ast.MemberNode:
		return []ast.Node{n.Node, n.Property}
	case *ast.SliceNode:
		return slices.DeleteFunc([]ast.Node{n.Node, n.From, n.To}, func(part ast.Node) bool { return part == nil })
	case *ast.CallNode:
		return n.Arguments
	case *ast.BuiltinNode:
		return n.Arguments
	case *ast.PredicateNode:
		return []ast.Node{n.Node}
	case *ast.ConditionalNode:
		return []ast.Node{n.Cond, n.Exp1, n.Exp2}
	case *ast.VariableDeclaratorNode:
		return []ast.Node{n.Value, n.Expr}
	case *ast.SequenceNode:
		return n.Nodes
	case *ast.ArrayNode:
		return n.Nodes
	case *ast.MapNode:
		return n.Pairs
	case *ast.PairNode:
		return []ast.Node{n.Key, n.Value}
	}
	return nil
}

// Start returns the offset of a node's first token. An operator's own location is that of its sign.
func Start(node ast.Node) int {
	parts := Children(node)
	if len(parts) == 0 {
		return node.Location().From
	}
	if _, conditional := node.(*ast.ConditionalNode); conditional {
		return Start(parts[0])
	}
	return min(node.Location().From, Start(parts[0]))
}

// Call returns the name and arguments of a call by name. The parser has a node of its own for the names that plain
// expr knows.
func Call(node ast.Node) (name string, args []ast.Node, ok bool) {
	switch n := node.(type) {
	case *ast.BuiltinNode:
		return n.Name, n.Arguments, true
	case *ast.CallNode:
		if callee, ok := n.Callee.(*ast.IdentifierNode); ok {
			return callee.Value, n.Arguments, true
		}
	}
	return "", nil, false
}

// LoopBody returns what a call such as all(list, ...) evaluates for each element. In sum(list) that is # itself.
func LoopBody(args []ast.Node) ast.Node {
	if len(args) < 2 {
		element := &ast.PointerNode{}
		element.SetLocation(args[0].Location())
		return element
	}
	if predicate, ok := args[1].(*ast.PredicateNode); ok {
		return predicate.Node
	}
	return args[1]
}

// Field takes apart a read by a fixed name, such as base.name or base["name"].
func Field(node ast.Node) (base ast.Node, name string, ok bool) {
	member, ok := node.(*ast.MemberNode)
	if !ok {
		return nil, "", false
	}
	key, ok := member.Property.(*ast.StringNode)
	if !ok {
		return nil, "", false
	}
	return member.Node, key.Value, true
}

// Path returns the names in a node such as input.order?.id, and nil for a node that is no such path.
func Path(node ast.Node) []string {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return []string{n.Value}
	case *ast.ChainNode:
		return Path(n.Node)
	}
	base, name, ok := Field(node)
	if !ok {
		return nil
	}
	path := Path(base)
	if path == nil {
		return nil
	}
	return append(path, name)
}

// ShortPath returns "input" or "input.x" for a node that is just a variable or one of its fields, and otherwise "".
func ShortPath(node ast.Node) string {
	if variable, ok := node.(*ast.IdentifierNode); ok {
		return variable.Value
	}
	base, name, _ := Field(node)
	if variable, ok := base.(*ast.IdentifierNode); ok {
		return variable.Value + "." + name
	}
	return ""
}

// Member is a key of an object literal, with its value.
type Member struct {
	Key   string
	Value ast.Node
}

// Members returns the members of an object literal that have a fixed key. complete is false if some key is
// computed, or if node is no object literal.
func Members(node ast.Node) (members []Member, complete bool) {
	object, ok := node.(*ast.MapNode)
	if !ok {
		return nil, false
	}
	for _, part := range object.Pairs {
		pair := part.(*ast.PairNode)
		if key, fixed := pair.Key.(*ast.StringNode); fixed {
			members = append(members, Member{key.Value, pair.Value})
		}
	}
	return members, len(members) == len(object.Pairs)
}

// IsNil reports whether node is nil, or null as JSON spells it.
func IsNil(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.NilNode:
		return true
	case *ast.IdentifierNode:
		return n.Value == "null"
	}
	return false
}

// IsLiteral reports whether node is a scalar that is written out, or a list of such.
func IsLiteral(node ast.Node) bool {
	switch node.(type) {
	case *ast.StringNode, *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode:
		return true
	case *ast.ArrayNode, *ast.UnaryNode:
		return !slices.ContainsFunc(Children(node), func(child ast.Node) bool { return !IsLiteral(child) })
	}
	return IsNil(node)
}

// InChain reports whether an access follows a `?.`, and so passes nil on.
func InChain(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.MemberNode:
		return n.Optional || InChain(n.Node)
	case *ast.SliceNode:
		return n.Optional || InChain(n.Node)
	case *ast.ChainNode:
		return true
	}
	return false
}

// IsAnd reports whether operator is && in either spelling.
func IsAnd(operator string) bool { return operator == "&&" || operator == "and" }

// IsOr reports whether operator is || in either spelling.
func IsOr(operator string) bool { return operator == "||" || operator == "or" }

// IsNot reports whether operator is ! in either spelling.
func IsNot(operator string) bool { return operator == "!" || operator == "not" }
