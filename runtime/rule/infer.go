package rule

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/conductor/conductor/runtime/internal/text/pattern"
	"github.com/conductor/conductor/runtime/internal/types"
	"github.com/conductor/conductor/runtime/registry"
)

var (
	boolType   = types.Of(types.Bool)
	numberType = types.Of(types.Number)
	stringType = types.Of(types.String)
	nullType   = types.Of(types.Null)
)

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
		if isNot(n.Operator) {
			c.operand(n.Node, known, types.Bool, n.Operator)
			return boolType
		}
		c.operand(n.Node, known, types.Number, n.Operator)
		return numberType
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
		return types.Union(c.typeOf(n.Exp1, c.assuming(known, n.Cond, true)), c.typeOf(n.Exp2, c.assuming(known, n.Cond, false)))
	case *ast.VariableDeclaratorNode:
		defer c.bind(n.Name, c.typeOf(n.Value, known))()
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
		return c.report(start(n.Nodes[1]), "expr-syntax", "a ';' may only end a let; join conditions with &&")
	}
	return c.report(start(node), "expr-syntax", "%s has no JSON value", node)
}

func (c *checker) operand(node ast.Node, known guards, kinds types.Kind, user string) *types.Type {
	return c.need(node, c.typeOf(node, known), kinds, user)
}

func (c *checker) variable(node ast.Node, name string) *types.Type {
	if v := c.lookup(name); v != nil {
		return v.typ
	}
	if isNil(node) {
		return nullType
	}
	var valid []string
	for _, v := range c.names {
		if v.typ.Field(name) != nil {
			return c.report(start(node), "unknown-name", "unknown name %s; did you mean %s.%s?", name, v.name, name)
		}
		valid = append(valid, v.name)
	}
	if name == "output" {
		return c.report(start(node), "unknown-name", "there is no output yet here; only verify rules and their feedback can read it")
	}
	return c.report(start(node), "unknown-name", "unknown name %s%s", name, registry.Suggest(name, valid))
}

// access types a read from base. After a `?.`, a nil base gives nil.
func (c *checker) access(node, base ast.Node, known guards, read func(*types.Type) *types.Type) *types.Type {
	t := c.typeOf(base, known)
	if inChain(node) && t.Nullable() {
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
		return c.report(start(key), "unknown-field", "%s has no field %q%s", n.Node, key.Value, registry.Suggest(key.Value, object.Names()))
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
	for _, bound := range children(n)[1:] {
		c.operand(bound, known, types.Number, "a slice's bound")
	}
	t := *c.need(n.Node, base, types.List|types.String, "slicing")
	t.Enum = nil
	return &t
}

func (c *checker) object(n *ast.MapNode, known guards) *types.Type {
	t := &types.Type{Kinds: types.Object}
	for _, pair := range n.Pairs {
		pair := pair.(*ast.PairNode)
		member := c.typeOf(pair.Value, known)
		switch key, literal := pair.Key.(*ast.StringNode); {
		case !literal:
			c.operand(pair.Key, known, types.String, "a key")
			t.Rest = types.Union(t.Rest, member)
		case t.Field(key.Value) != nil:
			c.report(start(key), "repeated-key", "the key %q is repeated; keep one", key.Value)
		default:
			t.Fields = append(t.Fields, types.Field{Name: key.Value, Type: member, Required: true})
		}
	}
	return t
}

func (c *checker) binary(n *ast.BinaryNode, known guards) *types.Type {
	both := func(kinds types.Kind) (*types.Type, *types.Type) {
		return c.operand(n.Left, known, kinds, n.Operator), c.operand(n.Right, known, kinds, n.Operator)
	}
	switch n.Operator {
	case "&&", "and", "||", "or":
		c.operand(n.Left, known, types.Bool, n.Operator)
		c.operand(n.Right, c.assuming(known, n.Left, isAnd(n.Operator)), types.Bool, n.Operator)
	case "??":
		return types.Union(c.typeOf(n.Left, known).Only(^types.Null), c.typeOf(n.Right, known))
	case "==", "!=":
		c.comparable(n, c.typeOf(n.Left, known), c.typeOf(n.Right, known))
	case "in":
		c.membership(n, known)
	case "contains", "startsWith", "endsWith", "matches":
		both(types.String)
		if n.Operator == "matches" {
			c.pattern(n.Right)
		}
	case "<", "<=", ">", ">=", "+":
		left, right := both(types.Number | types.String)
		shared := left.Kinds & right.Kinds & (types.Number | types.String)
		if shared == 0 {
			return c.report(n.Location().From, "type-mismatch", "%s cannot take %s and %s; convert one with string() or float()", n.Operator, left, right)
		}
		if n.Operator == "+" {
			return types.Of(shared)
		}
	case "..":
		both(types.Number)
		return types.ListOf(numberType)
	default:
		both(types.Number)
		return numberType
	}
	return boolType
}

func (c *checker) membership(n *ast.BinaryNode, known guards) {
	needle, haystack := c.typeOf(n.Left, known), c.typeOf(n.Right, known)
	if haystack.Kinds&^types.Null == types.String {
		c.report(n.Location().From, "type-mismatch", "in needs a list or an object; for text write `%s contains %s`", n.Right, n.Left)
		return
	}
	switch haystack = c.need(n.Right, haystack, types.List|types.Object, "in"); haystack.Kinds {
	case types.Object:
		c.need(n.Left, needle, types.String, "in, with an object,")
	case types.List:
		c.comparable(n, needle, haystack.Item())
	}
}

// comparable reports a comparison whose result the types decide alone.
func (c *checker) comparable(n *ast.BinaryNode, left, right *types.Type) {
	a, b := left.Kinds&^types.Null, right.Kinds&^types.Null
	if a != 0 && b != 0 && a&b == 0 {
		c.report(n.Location().From, "type-mismatch", "%s never equals %s, so %s has one result only", left, right, n)
		return
	}
	literal, field, texts, allowed := n.Right, n.Left, right.Enum, left
	if isLiteral(n.Left) {
		literal, field, texts, allowed = n.Left, n.Right, left.Enum, right
	}
	if !isLiteral(literal) || allowed.Enum == nil || len(allowed.Origins) == 0 {
		return
	}
	for _, text := range texts {
		if !slices.Contains(allowed.Enum, text) {
			c.report(start(literal), "type-mismatch", "%s is never %q%s", field, text, registry.Suggest(text, allowed.Enum))
		}
	}
}

func (c *checker) pattern(node ast.Node) {
	literal, ok := node.(*ast.StringNode)
	if !ok {
		return
	}
	if strings.Contains(literal.Value, "\b") {
		c.report(start(node), "changed-by-quoting", `the quotes turned \b into a backspace; write the pattern between backticks`)
	} else if _, err := pattern.For(literal.Value, ""); err != nil {
		c.report(start(node), "bad-pattern", "%v", err)
	}
}
