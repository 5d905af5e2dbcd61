package eval

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/conf"

	"github.com/conductor/conductor/runtime/internal/expr/budget"
	"github.com/conductor/conductor/runtime/internal/expr/functions"
	"github.com/conductor/conductor/runtime/internal/expr/operators"
	"github.com/conductor/conductor/runtime/internal/expr/syntax"
	"github.com/conductor/conductor/runtime/value"
)

// lowering rewrites an expression so that expr's machine does only control flow. Each operator and access becomes a
// call that has JSON's meaning. The parsed tree stays as it is, for messages.
type lowering struct {
	library *functions.Library
	source  []rune
	config  *conf.Config

	lets     []binding // those in scope, the innermost last
	loop     *loop     // the innermost loop around the node being lowered
	hoisting bool      // whether that node is part of a value that is being hoisted

	loops, slots int   // how many have been handed out
	err          error // the first fault
}

type binding struct {
	name   string
	inLoop bool
}

// operation is the Go code behind a lowered node.
type operation func(r *run, args []value.Value) (value.Value, error)

// lowerFunc is one of the ways to lower a node: as a value, as a boolean, or as what decides a rule.
type lowerFunc func(ast.Node) ast.Node

// opaque gives a node a type that the machine will not dereference: it would copy an *Object.
func opaque(node ast.Node) ast.Node {
	node.SetType(reflect.TypeFor[struct{}]())
	return node
}

func constant(v value.Value) ast.Node { return opaque(&ast.ConstantNode{Value: v}) }

// emit returns a call of op. The machine's $env is the *run.
func (l *lowering) emit(op operation, args ...ast.Node) ast.Node {
	name := "$" + strconv.Itoa(len(l.config.Functions))
	l.config.Functions[name] = &builtin.Function{Name: name, Func: func(all ...any) (any, error) {
		return op(all[0].(*run), all[1:])
	}}
	return opaque(&ast.CallNode{
		Callee:    &ast.IdentifierNode{Value: name},
		Arguments: append([]ast.Node{&ast.IdentifierNode{Value: "$env"}}, args...),
	})
}

// fail notes a fault, and returns a node to go on with.
func (l *lowering) fail(format string, args ...any) ast.Node {
	if l.err == nil {
		l.err = fmt.Errorf(format, args...)
	}
	return constant(nil)
}

func (l *lowering) values(nodes []ast.Node) []ast.Node {
	out := make([]ast.Node, len(nodes))
	for i, node := range nodes {
		out[i] = l.value(node)
	}
	return out
}

func (l *lowering) value(node ast.Node) ast.Node {
	if l.invariant(node) {
		return l.hoist(node)
	}
	if lowered := l.control(node, l.value, l.boolean); lowered != nil {
		return lowered
	}
	switch n := node.(type) {
	case *ast.NilNode, *ast.BoolNode, *ast.StringNode, *ast.IntegerNode:
		return opaque(n)
	case *ast.FloatNode:
		return l.decimal(n)
	case *ast.PointerNode:
		return opaque(&ast.PointerNode{Name: n.Name})
	case *ast.IdentifierNode:
		return l.identifier(n)
	case *ast.UnaryNode:
		return l.emit(binary(n.Operator), constant(0), l.value(n.Node))
	case *ast.BinaryNode:
		if n.Operator == "??" {
			return opaque(&ast.BinaryNode{Operator: "??", Left: l.value(n.Left), Right: l.value(n.Right)})
		}
		return l.emit(binary(n.Operator), l.value(n.Left), l.value(n.Right))
	case *ast.ChainNode:
		return l.value(n.Node)
	case *ast.MemberNode:
		return l.emit(access(n, n.Node, member), l.value(n.Node), l.key(n))
	case *ast.SliceNode:
		return l.emit(access(n, n.Node, slice), l.value(n.Node), l.optional(n.From), l.optional(n.To))
	case *ast.ArrayNode:
		return opaque(&ast.ArrayNode{Nodes: l.values(n.Nodes)})
	case *ast.MapNode:
		var keysAndValues []ast.Node
		for _, pair := range n.Pairs {
			keysAndValues = append(keysAndValues, syntax.Children(pair)...)
		}
		return l.emit(object, l.values(keysAndValues)...)
	}
	return l.call(node)
}

// key lowers the key of a member. One that is computed is kept, to name the member in evidence and feedback.
func (l *lowering) key(n *ast.MemberNode) ast.Node {
	if syntax.IsLiteral(n.Property) {
		return l.value(n.Property)
	}
	return l.emit(func(r *run, args []value.Value) (value.Value, error) {
		if r.keys == nil {
			r.keys = map[ast.Node]value.Value{}
		}
		r.keys[n] = args[0]
		return args[0], nil
	}, l.value(n.Property))
}

// control lowers the nodes that choose among their operands, and returns nil for any other.
func (l *lowering) control(node ast.Node, result, condition lowerFunc) ast.Node {
	switch n := node.(type) {
	case *ast.UnaryNode:
		if syntax.IsNot(n.Operator) {
			return opaque(&ast.UnaryNode{Operator: "!", Node: condition(n.Node)})
		}
	case *ast.BinaryNode:
		if syntax.IsAnd(n.Operator) || syntax.IsOr(n.Operator) {
			return opaque(&ast.BinaryNode{Operator: n.Operator, Left: condition(n.Left), Right: condition(n.Right)})
		}
	case *ast.ConditionalNode:
		return opaque(&ast.ConditionalNode{Cond: condition(n.Cond), Exp1: result(n.Exp1), Exp2: result(n.Exp2)})
	case *ast.VariableDeclaratorNode:
		bound := l.value(n.Value)
		l.lets = append(l.lets, binding{name: n.Name, inLoop: l.loop != nil})
		rest := result(n.Expr)
		l.lets = l.lets[:len(l.lets)-1]
		return opaque(&ast.VariableDeclaratorNode{Name: n.Name, Value: bound, Expr: rest})
	case *ast.SequenceNode:
		return l.fail("a ';' may only end a let; join conditions with &&")
	}
	return nil
}

func (l *lowering) boolean(node ast.Node) ast.Node { return l.mustBeBool(node, l.value(node)) }

func (l *lowering) mustBeBool(node, lowered ast.Node) ast.Node {
	return l.emit(func(_ *run, args []value.Value) (value.Value, error) {
		if _, ok := args[0].(bool); !ok {
			return nil, fmt.Errorf("%s is %s, not true or false", node, operators.Describe(args[0]))
		}
		return args[0], nil
	}, lowered)
}

func (l *lowering) optional(node ast.Node) ast.Node {
	if node == nil {
		return constant(nil)
	}
	return l.value(node)
}

// decimal reads the literal again, since the parser rounded it to binary.
func (l *lowering) decimal(n *ast.FloatNode) ast.Node {
	at := n.Location()
	literal := strings.ReplaceAll(string(l.source[at.From:at.To]), "_", "")
	d, _, err := apd.NewFromString(literal)
	if err != nil {
		return l.fail("%w", err)
	}
	if _, err := value.ParseNumber(literal); err != nil {
		return l.fail("%w", err)
	}
	return constant(value.FromDecimal(d))
}

func (l *lowering) findLet(name string) *binding {
	for i := range slices.Backward(l.lets) {
		if l.lets[i].name == name {
			return &l.lets[i]
		}
	}
	return nil
}

func (l *lowering) identifier(n *ast.IdentifierNode) ast.Node {
	switch {
	case strings.HasPrefix(n.Value, "$"):
		return l.fail("unknown name %s", n.Value)
	case l.findLet(n.Value) != nil:
		return opaque(&ast.IdentifierNode{Value: n.Value})
	case syntax.IsNil(n):
		return constant(nil)
	}
	return l.emit(func(r *run, _ []value.Value) (value.Value, error) {
		v, ok := r.vars[n.Value]
		if !ok {
			return nil, fmt.Errorf("unknown name %s", n.Value)
		}
		return v, nil
	})
}

func (l *lowering) call(node ast.Node) ast.Node {
	name, args, _ := syntax.Call(node)
	f := l.library.Find(name)
	switch {
	case f == nil:
		return l.fail("unknown function in %s", node)
	case !f.Accepts(len(args)):
		return l.fail("wrong number of arguments for %s", f.Signature())
	case f.IsLoop():
		return l.iterate(name, args, l.boolean)
	}
	around := l.loop
	return l.emit(func(r *run, values []value.Value) (value.Value, error) {
		if err := r.call.CheckTime(); err != nil {
			return nil, err
		}
		r.args = args
		r.loop = around
		r.call.Reason = nil
		return f.Run(&r.call, values)
	}, l.values(args)...)
}

func binary(sign string) operation {
	op := operators.For(sign)
	return func(r *run, args []value.Value) (value.Value, error) { return op(&r.operators, args[0], args[1]) }
}

func member(args []value.Value) (value.Value, error) { return operators.Member(args[0], args[1]) }

func slice(args []value.Value) (value.Value, error) {
	return operators.Slice(args[0], args[1], args[2])
}

// access wraps a read from base. To read from nil is an error, except after a `?.`.
func access(node, base ast.Node, read func(args []value.Value) (value.Value, error)) operation {
	passesNil := syntax.InChain(node)
	return func(r *run, args []value.Value) (value.Value, error) {
		if args[0] == nil && passesNil {
			return nil, nil
		}
		if args[0] == nil {
			return nil, fmt.Errorf("%s is nil, so %s has no value", base, node)
		}
		text, isText := args[0].(string)
		_, byName := args[1].(string)
		if isText && !byName {
			args[0] = r.operators.Indexed(text)
		}
		result, err := read(args)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", node, err)
		}
		return result, nil
	}
}

func object(r *run, keysAndValues []value.Value) (value.Value, error) {
	out := &value.Object{}
	for i := 0; i < len(keysAndValues); i += 2 {
		key, ok := keysAndValues[i].(string)
		if !ok {
			return nil, fmt.Errorf("a key is %s, want a string", operators.Describe(keysAndValues[i]))
		}
		out.Set(key, keysAndValues[i+1])
	}
	return out, r.call.Charge(budget.SlotBytes * (len(keysAndValues) + 4))
}
