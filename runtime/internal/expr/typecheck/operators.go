package typecheck

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/conductor/conductor/runtime/internal/expr/syntax"
	"github.com/conductor/conductor/runtime/internal/text/pattern"
	"github.com/conductor/conductor/runtime/internal/types"
	"github.com/conductor/conductor/runtime/registry"
)

func (c *checker) unary(n *ast.UnaryNode, known guards) *types.Type {
	if syntax.IsNot(n.Operator) {
		c.operand(n.Node, known, types.Bool, n.Operator)
		return boolType
	}
	c.operand(n.Node, known, types.Number, n.Operator)
	return numberType
}

func (c *checker) binary(n *ast.BinaryNode, known guards) *types.Type {
	switch n.Operator {
	case "&&", "and", "||", "or":
		c.operand(n.Left, known, types.Bool, n.Operator)
		// The right side runs only if the left was true for &&, or false for ||.
		c.operand(n.Right, c.assuming(known, n.Left, syntax.IsAnd(n.Operator)), types.Bool, n.Operator)
		return boolType
	case "??":
		return types.Union(c.typeOf(n.Left, known).Only(^types.Null), c.typeOf(n.Right, known))
	case "==", "!=":
		c.checkEquality(n, c.typeOf(n.Left, known), c.typeOf(n.Right, known))
		return boolType
	case "in":
		c.checkMembership(n, known)
		return boolType
	case "contains", "startsWith", "endsWith":
		c.operands(n, known, types.String)
		return boolType
	case "matches":
		c.operands(n, known, types.String)
		c.checkPattern(n.Right)
		return boolType
	case "<", "<=", ">", ">=", "+":
		return c.numbersOrStrings(n, known)
	case "..":
		c.operands(n, known, types.Number)
		return types.ListOf(numberType)
	}
	c.operands(n, known, types.Number)
	return numberType
}

func (c *checker) operands(n *ast.BinaryNode, known guards, kinds types.Kind) (left, right *types.Type) {
	return c.operand(n.Left, known, kinds, n.Operator), c.operand(n.Right, known, kinds, n.Operator)
}

// numbersOrStrings types an operator that takes two numbers or two strings.
func (c *checker) numbersOrStrings(n *ast.BinaryNode, known guards) *types.Type {
	const either = types.Number | types.String
	left, right := c.operands(n, known, either)
	shared := left.Kinds & right.Kinds & either
	if shared == 0 {
		return c.reportAt(n.Location().From, "type-mismatch",
			"%s cannot take %s and %s; convert one with string() or float()", n.Operator, left, right)
	}
	if n.Operator == "+" {
		return types.Of(shared)
	}
	return boolType
}

func (c *checker) checkMembership(n *ast.BinaryNode, known guards) {
	needle, haystack := c.typeOf(n.Left, known), c.typeOf(n.Right, known)
	if haystack.Kinds&^types.Null == types.String {
		c.reportAt(n.Location().From, "type-mismatch",
			"in needs a list or an object; for text write `%s contains %s`", n.Right, n.Left)
		return
	}
	haystack = c.need(n.Right, haystack, types.List|types.Object, "in")
	switch haystack.Kinds {
	case types.Object:
		c.need(n.Left, needle, types.String, "in, with an object,")
	case types.List:
		c.checkEquality(n, needle, haystack.Item())
	}
}

// checkEquality reports a comparison whose result the types decide alone.
func (c *checker) checkEquality(n *ast.BinaryNode, left, right *types.Type) {
	leftKinds, rightKinds := left.Kinds&^types.Null, right.Kinds&^types.Null
	switch {
	case leftKinds != 0 && rightKinds != 0 && leftKinds&rightKinds == 0:
		c.reportAt(n.Location().From, "type-mismatch", "%s never equals %s, so %s has one result only", left, right, n)
	case syntax.IsLiteral(n.Left):
		c.checkEnum(n.Right, right, n.Left, left.Enum)
	case syntax.IsLiteral(n.Right):
		c.checkEnum(n.Left, left, n.Right, right.Enum)
	}
}

// checkEnum reports each of a literal's texts that the schema of field does not allow.
func (c *checker) checkEnum(field ast.Node, fieldType *types.Type, literal ast.Node, texts []string) {
	if fieldType.Enum == nil || len(fieldType.Origins) == 0 {
		return
	}
	for _, text := range texts {
		if !slices.Contains(fieldType.Enum, text) {
			c.report(literal, "type-mismatch", "%s is never %q%s", field, text, registry.Suggest(text, fieldType.Enum))
		}
	}
}

// checkPattern compiles a pattern that is written out.
func (c *checker) checkPattern(node ast.Node) {
	literal, ok := node.(*ast.StringNode)
	if !ok {
		return
	}
	if strings.Contains(literal.Value, "\b") {
		c.report(node, "changed-by-quoting", `the quotes turned \b into a backspace; write the pattern between backticks`)
		return
	}
	if _, err := pattern.For(literal.Value, ""); err != nil {
		c.report(node, "bad-pattern", "%v", err)
	}
}
