package typecheck

import (
	"maps"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/conductor/conductor/runtime/internal/expr/syntax"
	"github.com/conductor/conductor/runtime/internal/types"
)

// guards holds what the conditions around an expression have shown: for each guarded expression, by its key, the
// kinds that it can still have. After `input.note != nil &&`, input.note can have any kind but null.
type guards map[string]types.Kind

// key identifies a variable or a path from one. It is "" for anything else.
func (c *checker) key(node ast.Node) string {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return c.variableKey(n.Value)
	case *ast.PointerNode:
		return c.variableKey("#" + n.Name)
	case *ast.ChainNode:
		return c.key(n.Node)
	case *ast.MemberNode:
		base := c.key(n.Node)
		if base == "" {
			return ""
		}
		if field, ok := n.Property.(*ast.StringNode); ok {
			return base + "." + field.Value
		}
		return base + "[" + n.Property.String() + "]"
	}
	return ""
}

func (c *checker) variableKey(name string) string {
	if v := c.lookup(name); v != nil {
		return v.key
	}
	return ""
}

// assuming returns known plus what follows when condition has the given result.
func (c *checker) assuming(known guards, condition ast.Node, holds bool) guards {
	all := guards{}
	maps.Copy(all, known)
	c.learn(all, condition, holds)
	return all
}

// learn adds to known what follows when condition has the given result.
func (c *checker) learn(known guards, condition ast.Node, holds bool) {
	if n, ok := condition.(*ast.UnaryNode); ok && syntax.IsNot(n.Operator) {
		c.learn(known, n.Node, !holds)
	}
	n, ok := condition.(*ast.BinaryNode)
	if !ok {
		return
	}
	switch {
	case syntax.IsAnd(n.Operator) && holds, syntax.IsOr(n.Operator) && !holds:
		c.learn(known, n.Left, holds)
		c.learn(known, n.Right, holds)
	case n.Operator == "in" && holds:
		c.learnMembership(known, n.Left, n.Right)
	case n.Operator == "==", n.Operator == "!=":
		equal := holds == (n.Operator == "==")
		c.learnEquality(known, n.Left, n.Right, equal)
		c.learnEquality(known, n.Right, n.Left, equal)
	}
}

// learnMembership knows `"field" in object` and `x in [1, 2]`.
func (c *checker) learnMembership(known guards, needle, haystack ast.Node) {
	if field, ok := needle.(*ast.StringNode); ok {
		c.limit(known, &ast.MemberNode{Node: haystack, Property: field}, ^types.Null)
		return
	}
	if syntax.IsLiteral(haystack) && !slices.ContainsFunc(syntax.Children(haystack), syntax.IsNil) {
		c.limit(known, needle, ^types.Null)
	}
}

// learnEquality knows `type(x) == "string"`, `x != nil` and `x == 1`.
func (c *checker) learnEquality(known guards, subject, other ast.Node, equal bool) {
	name, args, _ := syntax.Call(subject)
	typeName, isString := other.(*ast.StringNode)
	switch {
	case name == "type" && len(args) == 1 && isString:
		kind := kindNamed(typeName.Value)
		if equal {
			c.limit(known, args[0], kind)
		} else if kind != types.Number { // what is no int may still be a float
			c.limit(known, args[0], ^kind)
		}
	case syntax.IsNil(other):
		if !equal {
			c.limit(known, subject, ^types.Null)
		}
	case syntax.IsLiteral(other) && equal:
		c.limit(known, subject, ^types.Null)
	}
}

// kindNamed returns the kind for a result of the function type.
func kindNamed(name string) types.Kind {
	switch name {
	case "nil":
		return types.Null
	case "bool":
		return types.Bool
	case "int", "float":
		return types.Number
	case "string":
		return types.String
	case "array":
		return types.List
	case "map":
		return types.Object
	}
	return 0
}

// limit records that node has one of kinds. If a.b is not nil, neither is a.
func (c *checker) limit(known guards, node ast.Node, kinds types.Kind) {
	key := c.key(node)
	if key == "" {
		return
	}
	if before, ok := known[key]; ok {
		kinds &= before
	}
	known[key] = kinds
	if parts := syntax.Children(node); len(parts) > 0 && kinds&types.Null == 0 {
		c.limit(known, parts[0], ^types.Null)
	}
}

// narrowed applies the guards on key and its fields to the type itself, for the elements that a filter keeps.
func narrowed(t *types.Type, key string, known guards) *types.Type {
	kinds, ok := known[key]
	if !ok || t.Unknown() {
		return t
	}
	out := *t.Only(kinds)
	out.Fields = slices.Clone(out.Fields)
	for i, f := range out.Fields {
		fieldKey := key + "." + f.Name
		if kinds, ok := known[fieldKey]; ok && kinds&types.Null == 0 {
			out.Fields[i].Optional = false
			out.Fields[i].Type = narrowed(f.Type, fieldKey, known)
		}
	}
	return &out
}
