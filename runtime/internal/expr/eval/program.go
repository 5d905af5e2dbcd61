// Package eval compiles a parsed expression for expr's virtual machine, runs it within a budget, and explains why a
// rule was false. Start with Compile, and then lower.go.
package eval

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"github.com/conductor/conductor/runtime/internal/expr/budget"
	"github.com/conductor/conductor/runtime/internal/expr/functions"
	"github.com/conductor/conductor/runtime/internal/expr/operators"
	"github.com/conductor/conductor/runtime/value"
)

// Program is a compiled expression, safe for concurrent use.
type Program struct {
	code         *vm.Program
	loops, slots int
}

// Env is what expressions see. One Env serves all the rules on one answer, one at a time, so that they share indexes.
type Env struct {
	Vars map[string]value.Value
	// Size is the number of bytes in the variables, as JSON. The budget grows with it.
	Size int
	functions.Host
}

// run is the state of one evaluation.
type run struct {
	vars      map[string]value.Value
	call      functions.Call // it holds the budget too
	operators operators.State

	cursors []cursor      // one for each loop
	hoisted []value.Value // one for each slot: a value that is the same on every turn of a loop

	// args and loop are those of the function that is being called.
	args []ast.Node
	loop *loop

	// keys holds what each computed key, as in input.sources[.source], last came out as.
	keys map[ast.Node]value.Value

	last outcome
}

// Compile prepares an expression to run. It does not check types.
func Compile(library *functions.Library, source string) (*Program, error) {
	tree, problem := library.Parser.Parse(source)
	if problem != nil {
		return nil, errors.New(problem.Message)
	}
	return CompileTree(library, tree)
}

// CompileTree does so for one that is already parsed.
func CompileTree(library *functions.Library, tree *parser.Tree) (*Program, error) {
	l := &lowering{
		library: library,
		source:  []rune(tree.Source.String()),
		config:  &conf.Config{ShortCircuit: true, Functions: conf.FunctionsTable{}},
	}
	root := l.deciding(tree.Node)
	if l.err != nil {
		return nil, l.err
	}
	code, err := compiler.Compile(&parser.Tree{Node: root, Source: tree.Source}, l.config)
	if err != nil {
		return nil, err
	}
	return &Program{code: code, loops: l.loops, slots: l.slots}, nil
}

// Eval returns the value of the expression.
func (p *Program) Eval(ctx context.Context, env *Env) (value.Value, error) {
	return p.execute(p.newRun(ctx, env))
}

// text returns the value of the expression as text: a string as it is, and any other value as JSON.
func (p *Program) text(ctx context.Context, env *Env) (string, error) {
	r := p.newRun(ctx, env)
	result, err := p.execute(r)
	if err != nil {
		return "", err
	}
	return functions.AsText(&r.call, result)
}

// Test runs the expression as a rule. When it is false, why says which part decided that.
// A rule that gives an error has not passed.
func (p *Program) Test(ctx context.Context, env *Env) (passed bool, why string, err error) {
	r := p.newRun(ctx, env)
	result, err := p.execute(r)
	if err != nil {
		return false, "", err
	}
	passed, isBool := result.(bool)
	if !isBool {
		return false, "", fmt.Errorf("it gave %s, not true or false", operators.Describe(result))
	}
	if !passed {
		return false, r.explain(), nil
	}
	return true, "", nil
}

func (p *Program) newRun(ctx context.Context, env *Env) *run {
	r := &run{
		vars:    env.Vars,
		cursors: make([]cursor, p.loops),
		hoisted: make([]value.Value, p.slots),
	}
	r.call = functions.Call{Budget: budget.New(ctx, env.Size), Host: &env.Host, Site: r}
	r.operators.Budget = &r.call.Budget
	return r
}

// machines are kept for their stacks, which a small rule would spend much of its time on growing.
var machines = sync.Pool{New: func() any { return new(vm.VM) }}

func (p *Program) execute(r *run) (value.Value, error) {
	machine := machines.Get().(*vm.VM)
	defer machines.Put(machine)
	machine.MemoryBudget = uint(r.call.MemoryLeft() / budget.SlotBytes)
	result, err := machine.Run(p.code, r)
	// The machine wraps each error with a position in the lowered code, which means nothing to an author.
	wrapped, isWrapped := errors.AsType[*file.Error](err)
	switch {
	case !isWrapped:
		return result, err
	case wrapped.Prev != nil:
		return result, wrapped.Prev
	case wrapped.Message == "memory budget exceeded":
		return result, budget.ErrMemory
	}
	return result, errors.New(wrapped.Message)
}
