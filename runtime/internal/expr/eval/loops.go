package eval

import (
	"fmt"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/conductor/conductor/runtime/internal/expr/functions"
	"github.com/conductor/conductor/runtime/internal/expr/operators"
	"github.com/conductor/conductor/runtime/internal/expr/syntax"
	"github.com/conductor/conductor/runtime/value"
)

// loop is a call with a predicate, such as all(list, ...).
type loop struct {
	id    int
	list  ast.Node
	outer *loop
}

// cursor is where a loop stands, or where it stopped.
type cursor struct {
	index int
	item  value.Value
}

// iterate lowers a call with a predicate to one of the machine's own loops.
// test lowers a predicate that must be true or false.
func (l *lowering) iterate(name string, args []ast.Node, test lowerFunc) ast.Node {
	list := l.mustBeList(name, args[0])
	var extra []ast.Node // the start of reduce, or the order of sortBy
	if len(args) > 2 {
		extra = l.values(args[2:])
	}
	machineLoop := func(name string, lowerBody lowerFunc, extra ...ast.Node) ast.Node {
		predicate := l.predicate(args[0], syntax.LoopBody(args), lowerBody)
		return opaque(&ast.BuiltinNode{Name: name, Arguments: append([]ast.Node{list, predicate}, extra...)})
	}
	keyAndElement := func(key ast.Node) ast.Node {
		return opaque(&ast.ArrayNode{Nodes: []ast.Node{l.value(key), opaque(&ast.PointerNode{})}})
	}
	// The machine's own sum, sortBy and groupBy do not know exact numbers, so each is a map and then Go code.
	switch name {
	case "map", "reduce":
		return machineLoop(name, l.value, extra...)
	case "sum":
		return l.emit(sum, machineLoop("map", l.value))
	case "sortBy":
		pairs := machineLoop("map", keyAndElement)
		return l.emit(sortPairs, append([]ast.Node{pairs}, extra...)...)
	case "groupBy":
		return l.emit(groupPairs, machineLoop("map", keyAndElement))
	}
	return machineLoop(name, test)
}

func (l *lowering) mustBeList(function string, node ast.Node) ast.Node {
	return l.emit(func(_ *run, args []value.Value) (value.Value, error) {
		if _, ok := args[0].([]value.Value); !ok {
			return nil, fmt.Errorf("%s needs a list, but %s is %s", function, node, operators.Describe(args[0]))
		}
		return args[0], nil
	}, l.value(node))
}

// predicate lowers the body of a loop. Each turn first moves the loop's cursor and checks the time.
func (l *lowering) predicate(list, body ast.Node, lowerBody lowerFunc) ast.Node {
	this := &loop{id: l.loops, list: list, outer: l.loop}
	l.loops++
	advance := l.emit(func(r *run, args []value.Value) (value.Value, error) {
		r.cursors[this.id] = cursor{index: args[0].(int), item: args[1]}
		return nil, r.call.Tick()
	}, &ast.PointerNode{Name: "index"}, &ast.PointerNode{})

	wasHoisting := l.hoisting
	l.loop = this
	l.hoisting = false
	lowered := lowerBody(body)
	l.loop = this.outer
	l.hoisting = wasHoisting
	return &ast.PredicateNode{Node: &ast.SequenceNode{Nodes: []ast.Node{advance, lowered}}}
}

// invariant reports whether node is a call inside a loop that gives the same value on every turn.
// Doing it once keeps `all(a, # in words(text))` linear.
func (l *lowering) invariant(node ast.Node) bool {
	_, _, isCall := syntax.Call(node)
	return isCall && l.loop != nil && !l.hoisting && !l.varies(node, false)
}

// varies reports whether node depends on the turn of the loop around it. Within a loop of its own, a # does not.
func (l *lowering) varies(node ast.Node, inOwnLoop bool) bool {
	switch n := node.(type) {
	case *ast.PointerNode:
		return !inOwnLoop
	case *ast.PredicateNode:
		inOwnLoop = true
	case *ast.IdentifierNode:
		bound := l.findLet(n.Value)
		return bound != nil && bound.inLoop
	}
	return slices.ContainsFunc(syntax.Children(node), func(child ast.Node) bool { return l.varies(child, inOwnLoop) })
}

// hoist evaluates node when it is first needed, and no sooner: it may sit behind a guard.
func (l *lowering) hoist(node ast.Node) ast.Node {
	slot := l.slots
	l.slots++
	l.hoisting = true
	lowered := l.value(node)
	l.hoisting = false

	load := l.emit(func(r *run, _ []value.Value) (value.Value, error) { return r.hoisted[slot], nil })
	store := l.emit(func(r *run, args []value.Value) (value.Value, error) {
		r.hoisted[slot] = args[0]
		return args[0], nil
	}, lowered)
	return opaque(&ast.BinaryNode{Operator: "??", Left: load, Right: store})
}

func sum(r *run, args []value.Value) (value.Value, error) {
	return operators.Sum(&r.call.Budget, args[0].([]value.Value))
}

// keyOf and elementOf take apart the [key, element] pairs that sortBy and groupBy work on.
func keyOf(pair value.Value) value.Value     { return pair.([]value.Value)[0] }
func elementOf(pair value.Value) value.Value { return pair.([]value.Value)[1] }

func sortPairs(_ *run, args []value.Value) (value.Value, error) {
	pairs := args[0].([]value.Value)
	var order value.Value = "asc"
	if len(args) > 1 {
		order = args[1]
	}
	err := operators.Sort(pairs, order, keyOf)
	for i, pair := range pairs {
		pairs[i] = elementOf(pair)
	}
	return pairs, err
}

func groupPairs(r *run, args []value.Value) (value.Value, error) {
	groups := &value.Object{}
	for _, pair := range args[0].([]value.Value) {
		key, err := functions.AsText(&r.call, keyOf(pair))
		if err != nil {
			return nil, err
		}
		groups.Set(key, append(groups.List(key), elementOf(pair)))
	}
	return groups, nil
}
