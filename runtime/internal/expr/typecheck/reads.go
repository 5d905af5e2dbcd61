package typecheck

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/conductor/conductor/runtime/internal/expr/syntax"
)

// Read is an expression's use of a path, such as output.items[].name.
type Read struct {
	Path string
	Use  Use
}

// Covers reports whether the read reaches a path: its own, or one within it.
func (r Read) Covers(path string) bool {
	rest, found := strings.CutPrefix(path, r.Path)
	if !found {
		return false
	}
	if rest == "" {
		return true
	}
	return r.Use != Outline && (rest[0] == '.' || rest[0] == '[')
}

// Use is how an expression uses a value. Each use shows more than the one before.
type Use int

const (
	// passedOn is no use yet: in output.a, the use is of output.a and not of output.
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

// role is what an expression does with the value of one of its nodes.
type role struct {
	use Use
	// decisive is set if the rule cannot hold unless the node does.
	decisive bool
}

// noteReads adds to Reads the uses that node and its operands make of the watched variable.
func (c *checker) noteReads(node ast.Node, own role) {
	for _, origin := range c.origins[node] {
		read := Read{Path: origin, Use: own.use}
		if own.use != passedOn && strings.HasPrefix(origin, c.watched) && !slices.Contains(c.Reads, read) {
			c.Reads = append(c.Reads, read)
		}
	}
	if let, ok := node.(*ast.VariableDeclaratorNode); ok {
		c.letSources[let.Name] = c.sourcesOf(let.Value)
	}
	operands := syntax.Children(node)
	for i, r := range c.operandRoles(node, own, len(operands)) {
		c.noteReads(operands[i], r)
	}
}

// operandRoles returns the role of each of a node's operands, given the node's own.
func (c *checker) operandRoles(node ast.Node, own role, count int) []role {
	whole := role{use: Whole}
	switch n := node.(type) {
	case *ast.MemberNode:
		return []role{{use: passedOn}, whole}
	case *ast.ChainNode, *ast.PredicateNode:
		return []role{own}
	case *ast.VariableDeclaratorNode:
		return []role{{use: passedOn}, own}
	case *ast.ConditionalNode:
		return []role{whole, {use: own.use}, {use: own.use}}
	case *ast.ArrayNode, *ast.MapNode, *ast.PairNode:
		return slices.Repeat([]role{{use: max(own.use, Whole)}}, count)
	case *ast.BinaryNode:
		return c.binaryRoles(n, own)
	}
	if name, args, isCall := syntax.Call(node); isCall && len(args) > 0 {
		return c.argumentRoles(name, own, count)
	}
	return slices.Repeat([]role{whole}, count)
}

func (c *checker) argumentRoles(name string, own role, count int) []role {
	roles := slices.Repeat([]role{{use: Whole}}, count)
	f := c.library.Find(name)
	if f == nil || !f.IsStandard(name) {
		return roles
	}
	keepsElements := slices.Contains([]string{"filter", "find", "findLast", "sortBy", "groupBy"}, name)
	switch {
	case slices.Contains([]string{"grounded", "under", "together", "quoted", "inRows", "inCurrency"}, name):
		roles[0].use = Grounded
	case name == "len", name == "keys", name == "type":
		roles[0].use = Outline
	case keepsElements && c.watched == "steps":
		roles[0].use = max(own.use, Outline)
	case f.IsLoop() && count > 1:
		roles[0].use = Outline // the predicate shows what is read of the elements
		roles[count-1].decisive = own.decisive && name == "all"
		if name == "map" && own.use == Grounded {
			roles[1].use = Grounded
		}
	}
	return roles
}

func (c *checker) binaryRoles(n *ast.BinaryNode, own role) []role {
	var left, right role
	left.use = c.operandUse(n.Operator, n.Left, n.Right, own)
	right.use = c.operandUse(n.Operator, n.Right, n.Left, own)
	switch {
	case syntax.IsAnd(n.Operator):
		left.decisive = own.decisive
		right.decisive = own.decisive
	case syntax.IsOr(n.Operator) && isNilTest(n.Left): // `x == nil || ...` only guards its right side
		right.decisive = own.decisive
	}
	return []role{left, right}
}

func isNilTest(node ast.Node) bool {
	n, ok := node.(*ast.BinaryNode)
	return ok && n.Operator == "==" && (syntax.IsNil(n.Left) || syntax.IsNil(n.Right))
}

// operandUse returns how an operator uses one of its operands. own is the role of the operator's result.
func (c *checker) operandUse(operator string, operand, other ast.Node, own role) Use {
	switch {
	case operator == "??":
		return own.use
	case (operator == "==" || operator == "!=") && syntax.IsNil(other):
		return Outline
	case operator == "==" && own.decisive && c.recomputes(other, operand):
		return Recomputed
	}
	return Whole
}

// recomputes reports whether node computes a value for field, without reading the field or copying the output.
func (c *checker) recomputes(node, field ast.Node) bool {
	_, isMember := field.(*ast.MemberNode)
	_, isVariable := field.(*ast.IdentifierNode)
	if !isMember && !isVariable || syntax.IsLiteral(node) {
		return false
	}
	inOutput := func(path string) bool { return strings.HasPrefix(path, "output") }
	isField := func(path string) bool { return slices.Contains(c.origins[field], path) }
	return !slices.ContainsFunc(c.origins[node], inOutput) && !slices.ContainsFunc(c.sourcesOf(node), isField)
}

// sourcesOf returns the paths that a node reads, through its lets too.
func (c *checker) sourcesOf(node ast.Node) []string {
	sources := slices.Clone(c.origins[node])
	if name, ok := node.(*ast.IdentifierNode); ok {
		sources = append(sources, c.letSources[name.Value]...)
	}
	for _, child := range syntax.Children(node) {
		sources = append(sources, c.sourcesOf(child)...)
	}
	slices.Sort(sources)
	return slices.Compact(sources)
}

// noteUses adds to Uses the variables of the scope that node reads, and "steps.x" for a single step.
func (c *checker) noteUses(node ast.Node) {
	suffix := ""
	base, step, isField := syntax.Field(node)
	variable, isVariable := node.(*ast.IdentifierNode)
	if isField && slices.Equal(c.origins[base], []string{"steps"}) {
		variable, isVariable = base.(*ast.IdentifierNode)
		suffix = "." + step
	}
	if !isVariable {
		for _, child := range syntax.Children(node) {
			c.noteUses(child)
		}
		return
	}
	ofScope := slices.Equal(c.origins[variable], []string{variable.Value}) // a let has another origin, or none
	if ofScope && !slices.Contains(c.Uses, variable.Value+suffix) {
		c.Uses = append(c.Uses, variable.Value+suffix)
	}
}
