package rule

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"github.com/conductor/conductor/runtime/value"
)

// Program is a compiled expression, safe for concurrent use.
type Program struct {
	code         *vm.Program
	loops, slots int
}

// The longest expression, in syntax nodes.
const maxNodes = 10_000

func (l *Library) parse(source string) (*parser.Tree, *Problem) {
	if strings.TrimSpace(source) == "" {
		return nil, &Problem{Code: "expr-syntax", Message: "the expression is empty"}
	}
	tree, err := parser.ParseWithConfig(source, l.parsing)
	if syntax := (*file.Error)(nil); errors.As(err, &syntax) && !strings.Contains(syntax.Message, "maximum allowed nodes") {
		return nil, &Problem{Offset: syntax.From, Code: "expr-syntax", Message: syntaxMessage(syntax.Message)}
	}
	if err != nil || !smallEnough(tree.Node) {
		return nil, &Problem{Code: "limit", Message: fmt.Sprintf("the expression has more than %d parts; split it", maxNodes)}
	}
	return tree, nil
}

// smallEnough counts a shared node each time: `a < b < c` uses b twice.
func smallEnough(root ast.Node) bool {
	nodes := 0
	var count func(node ast.Node)
	count = func(node ast.Node) {
		if nodes++; nodes <= maxNodes {
			for _, child := range children(node) {
				count(child)
			}
		}
	}
	count(root)
	return nodes <= maxNodes
}

func syntaxMessage(message string) string {
	switch {
	case strings.Contains(message, "token EOF"):
		return "the expression ends too early"
	case strings.Contains(message, "escape"):
		return message + "; write a pattern between backticks, where a backslash stands for itself"
	case strings.Contains(message, `Operator("=")`):
		return `unexpected "="; compare with == and !=`
	case strings.Contains(message, `Operator("#")`):
		return `unexpected "#", which is the element within a predicate; write a comment as /* ... */`
	case strings.Contains(message, "invalid integer literal"):
		return "the integer does not fit 64 bits; write it with .0 at its end, which keeps it exact"
	}
	return regexp.MustCompile(`token \w+\((".*")\)`).ReplaceAllString(message, "$1")
}

// Compile prepares an expression to run. It does not check types; Check does.
func (l *Library) Compile(source string) (*Program, error) {
	tree, problem := l.parse(source)
	if problem != nil {
		return nil, errors.New(problem.Message)
	}
	w := &lowering{library: l, source: []rune(source), config: &conf.Config{ShortCircuit: true, Functions: conf.FunctionsTable{}}}
	root := w.deciding(tree.Node)
	if w.err != nil {
		return nil, w.err
	}
	code, err := compiler.Compile(&parser.Tree{Node: root, Source: tree.Source}, w.config)
	return &Program{code: code, loops: w.loops, slots: w.slots}, err
}

// Eval returns the value of the expression.
func (p *Program) Eval(ctx context.Context, env *Env) (value.Value, error) {
	result, _, err := p.run(ctx, env)
	return result, err
}

// Test runs the expression as a rule. When it is false, why says which part
// decided that. A rule that gives an error has not passed.
func (p *Program) Test(ctx context.Context, env *Env) (passed bool, why string, err error) {
	result, r, err := p.run(ctx, env)
	if err != nil {
		return false, "", err
	}
	passed, ok := result.(bool)
	switch {
	case !ok:
		return false, "", fmt.Errorf("it gave %s, not true or false", describe(result))
	case !passed:
		return false, r.explain(), nil
	}
	return true, "", nil
}

func (p *Program) run(ctx context.Context, env *Env) (value.Value, *run, error) {
	r := &run{
		ctx: ctx, env: env, deadline: time.Now().Add(env.timeLimit()), memory: env.memoryLimit(),
		cursors: make([]cursor, p.loops), kept: make([]value.Value, p.slots),
	}
	machine := vm.VM{MemoryBudget: uint(r.memory / slotBytes)}
	result, err := machine.Run(p.code, r)
	if wrapped := (*file.Error)(nil); errors.As(err, &wrapped) {
		switch {
		case wrapped.Prev != nil:
			err = wrapped.Prev
		case wrapped.Message == "memory budget exceeded":
			err = errMemory
		default:
			err = errors.New(wrapped.Message)
		}
	}
	return result, r, err
}
