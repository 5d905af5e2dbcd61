package eval

import (
	"fmt"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/conductor/conductor/runtime/internal/expr/operators"
	"github.com/conductor/conductor/runtime/internal/expr/syntax"
	"github.com/conductor/conductor/runtime/value"
)

// outcome is the last condition that a rule evaluated. As &&, || and all stop early, that is the one which decided
// the rule.
type outcome struct {
	node  ast.Node
	loop  *loop
	holds bool
	// operands are set if node is a binary operator.
	hasOperands bool
	operands    [2]value.Value
	// reason is set if node is a call of a function that said why it was false.
	reason func() string
}

// deciding lowers a node whose value may become that of the whole expression, so that it records its outcome.
func (l *lowering) deciding(node ast.Node) ast.Node {
	if lowered := l.control(node, l.deciding, l.decidingCondition); lowered != nil {
		return lowered
	}
	if _, ok := node.(*ast.BoolNode); ok {
		return l.value(node) // as in `a ? false : true`, where a is the cause
	}
	if n, ok := node.(*ast.BinaryNode); ok && n.Operator != "??" {
		return l.decidingOperator(n)
	}
	name, args, _ := syntax.Call(node)
	f := l.library.Find(name)
	if f != nil && f.IsLoop() && (name == "all" || name == "none") && len(args) == 2 {
		return l.decidingLoop(node, name, args)
	}
	around := l.loop
	// A hoisted call runs only once, so on later turns the last reason is another call's.
	hasReason := f != nil && !f.IsLoop() && !l.invariant(node)
	return l.emit(func(r *run, args []value.Value) (value.Value, error) {
		r.last = outcome{node: node, loop: around, holds: args[0] == true}
		if hasReason {
			r.last.reason = r.call.Reason
		}
		return args[0], nil
	}, l.value(node))
}

func (l *lowering) decidingCondition(node ast.Node) ast.Node {
	return l.mustBeBool(node, l.deciding(node))
}

func (l *lowering) decidingOperator(n *ast.BinaryNode) ast.Node {
	op := operators.For(n.Operator)
	around := l.loop
	return l.emit(func(r *run, args []value.Value) (value.Value, error) {
		result, err := op(&r.operators, args[0], args[1])
		r.last = outcome{node: n, loop: around, holds: result == true, hasOperands: true, operands: [2]value.Value(args)}
		return result, err
	}, l.value(n.Left), l.value(n.Right))
}

// decidingLoop lowers all or none. When it is false, the outcome stays that of the element at which it stopped.
func (l *lowering) decidingLoop(node ast.Node, name string, args []ast.Node) ast.Node {
	around := l.loop
	return l.emit(func(r *run, args []value.Value) (value.Value, error) {
		if args[0] == true {
			r.last = outcome{node: node, loop: around, holds: true}
		}
		return args[0], nil
	}, l.iterate(name, args, l.decidingCondition))
}

// explain says why the rule that has just run is false.
func (r *run) explain() string {
	last := r.last
	if last.node == nil {
		return "the rule is false"
	}
	if last.reason != nil && !last.holds {
		return last.reason()
	}
	var facts []string
	if last.loop != nil {
		item := r.cursors[last.loop.id].item
		facts = append(facts, fmt.Sprintf("# is %s, %s", r.itemPath(last.loop), value.Brief(item)))
	}
	if last.hasOperands {
		for i, operand := range syntax.Children(last.node) {
			if _, isElement := operand.(*ast.PointerNode); !isElement && !syntax.IsLiteral(operand) {
				facts = append(facts, operand.String()+" is "+value.Brief(last.operands[i]))
			}
		}
	}
	why := fmt.Sprintf("%s is %t", last.node, last.holds)
	if len(facts) == 0 {
		return why
	}
	return why + " (" + strings.Join(facts, ", and ") + ")"
}

// Argument makes a run the functions.Site of its calls.
func (r *run) Argument(i int) func() string {
	node, around := r.args[i], r.loop
	return func() string { return r.label(node, around) }
}

// Elements names each element of an argument that is written as a list.
func (r *run) Elements(i int) []func() string {
	list, isList := r.args[i].(*ast.ArrayNode)
	if !isList {
		return nil
	}
	names, around := make([]func() string, len(list.Nodes)), r.loop
	for j, node := range list.Nodes {
		names[j] = func() string { return r.label(node, around) }
	}
	return names
}

// label spells a node, with the path of the loop's element in place of a leading #, and each computed key as it last
// came out.
func (r *run) label(node ast.Node, around *loop) string {
	switch n := node.(type) {
	case *ast.PointerNode:
		if around != nil && n.Name == "" {
			return r.itemPath(around)
		}
	case *ast.ChainNode:
		return r.label(n.Node, around)
	case *ast.MemberNode:
		key := r.keys[n]
		switch property := n.Property.(type) {
		case *ast.StringNode:
			key = property.Value
		case *ast.IntegerNode:
			key = property.Value
		}
		if name, isText := key.(string); isText {
			return value.Member(r.label(n.Node, around), name)
		}
		if index, isInt := value.Int(key); isInt {
			return value.Item(r.label(n.Node, around), index)
		}
	}
	return node.String()
}

// itemPath names the element at which a loop stands, such as output.items[2].
func (r *run) itemPath(l *loop) string {
	return value.Item(r.label(l.list, l.outer), r.cursors[l.id].index)
}
