package typecheck

import (
	"github.com/expr-lang/expr/ast"

	"github.com/conductor/conductor/runtime/internal/expr/syntax"
	"github.com/conductor/conductor/runtime/internal/types"
	"github.com/conductor/conductor/runtime/registry"
)

var (
	boolType   = types.Of(types.Bool)
	numberType = types.Of(types.Number)
	stringType = types.Of(types.String)
	nullType   = types.Of(types.Null)
)

// typeOf checks a node and returns its type, narrowed by the conditions around it.
func (c *checker) typeOf(node ast.Node, known guards) *types.Type {
	t := c.declaredType(node, known)
	c.origins[node] = t.Origins
	if kinds, ok := known[c.key(node)]; ok && !t.Unknown() {
		return t.Only(kinds)
	}
	return t
}

func (c *checker) declaredType(node ast.Node, known guards) *types.Type {
	switch n := node.(type) {
	case *ast.NilNode:
		return nullType
	case *ast.BoolNode:
		return boolType
	case *ast.IntegerNode, *ast.FloatNode:
		return numberType
	case *ast.StringNode:
		return &types.Type{Kinds: types.String, Enum: []string{n.Value}}
	case *ast.IdentifierNode:
		return c.variable(n, n.Value)
	case *ast.PointerNode:
		return c.variable(n, "#"+n.Name)
	case *ast.UnaryNode:
		return c.unary(n, known)
	case *ast.BinaryNode:
		return c.binary(n, known)
	case *ast.ChainNode:
		return c.typeOf(n.Node, known)
	case *ast.MemberNode:
		return c.access(n, n.Node, known, func(base *types.Type) *types.Type { return c.member(n, base, known) })
	case *ast.SliceNode:
		return c.access(n, n.Node, known, func(base *types.Type) *types.Type { return c.slice(n, base, known) })
	case *ast.ConditionalNode:
		c.operand(n.Cond, known, types.Bool, "a condition")
		ifTrue := c.typeOf(n.Exp1, c.assuming(known, n.Cond, true))
		ifFalse := c.typeOf(n.Exp2, c.assuming(known, n.Cond, false))
		return types.Union(ifTrue, ifFalse)
	case *ast.VariableDeclaratorNode:
		unbind := c.bind(n.Name, c.typeOf(n.Value, known))
		defer unbind()
		return c.typeOf(n.Expr, known)
	case *ast.ArrayNode:
		var elem *types.Type
		for _, item := range n.Nodes {
			elem = types.Union(elem, c.typeOf(item, known))
		}
		return types.ListOf(elem)
	case *ast.MapNode:
		return c.object(n, known)
	case *ast.CallNode, *ast.BuiltinNode:
		return c.call(node, known)
	case *ast.SequenceNode:
		return c.report(n.Nodes[1], "expr-syntax", "a ';' may only end a let; join conditions with &&")
	}
	return c.report(node, "expr-syntax", "%s has no JSON value", node)
}

func (c *checker) variable(node ast.Node, name string) *types.Type {
	if v := c.lookup(name); v != nil {
		return v.typ
	}
	if syntax.IsNil(node) {
		return nullType
	}
	var valid []string
	for _, v := range c.variables {
		if v.typ.Field(name) != nil {
			return c.report(node, "unknown-name", "unknown name %s; did you mean %s.%s?", name, v.name, name)
		}
		valid = append(valid, v.name)
	}
	if name == "output" {
		return c.report(node, "unknown-name",
			"there is no output yet here; only verify rules and their feedback can read it")
	}
	return c.report(node, "unknown-name", "unknown name %s%s", name, registry.Suggest(name, valid))
}

// access types a read from base. After a `?.`, a nil base gives nil.
func (c *checker) access(node, base ast.Node, known guards, read func(*types.Type) *types.Type) *types.Type {
	t := c.typeOf(base, known)
	if syntax.InChain(node) && t.Nullable() {
		return read(t.Only(^types.Null)).OrNull()
	}
	return read(t)
}

func (c *checker) member(n *ast.MemberNode, base *types.Type, known guards) *types.Type {
	if key, ok := n.Property.(*ast.StringNode); ok {
		object := c.need(n.Node, base, types.Object, "reading ."+key.Value)
		if t := object.Member(key.Value); t != nil {
			return t
		}
		suggestion := registry.Suggest(key.Value, object.Names())
		return c.report(key, "unknown-field", "%s has no field %q%s", n.Node, key.Value, suggestion)
	}
	t := c.need(n.Node, base, types.List|types.String|types.Object, "indexing")
	switch t.Kinds {
	case types.Object:
		c.operand(n.Property, known, types.String, "a key")
		return t.AnyMember()
	case types.List:
		c.operand(n.Property, known, types.Number, "an index")
		return t.Item()
	case types.String:
		c.operand(n.Property, known, types.Number, "an index")
		return stringType
	}
	c.operand(n.Property, known, types.Number|types.String, "an index")
	return types.Any
}

func (c *checker) slice(n *ast.SliceNode, base *types.Type, known guards) *types.Type {
	for _, bound := range syntax.Children(n)[1:] {
		c.operand(bound, known, types.Number, "a slice's bound")
	}
	t := *c.need(n.Node, base, types.List|types.String, "slicing")
	t.Enum = nil
	return &t
}

func (c *checker) object(n *ast.MapNode, known guards) *types.Type {
	t := &types.Type{Kinds: types.Object}
	for _, part := range n.Pairs {
		pair := part.(*ast.PairNode)
		member := c.typeOf(pair.Value, known)
		key, fixed := pair.Key.(*ast.StringNode)
		switch {
		case !fixed:
			c.operand(pair.Key, known, types.String, "a key")
			t.Rest = types.Union(t.Rest, member)
		case t.Field(key.Value) != nil:
			c.report(key, "repeated-key", "the key %q is repeated; keep one", key.Value)
		default:
			t.Fields = append(t.Fields, types.Field{Name: key.Value, Type: member, Required: true})
		}
	}
	return t
}
