package rule

import (
	"fmt"
	"maps"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/conductor/conductor/runtime/internal/types"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// Scope is what an expression may refer to.
type Scope struct {
	// Vars holds each variable's JSON Schema. A nil one allows anything.
	Vars map[string]*value.Object
	// Command finds a command for recompute, or says why there is none.
	Command func(name string) (*registry.Command, error)
	// Contract does so for satisfies.
	Contract func(name string) (*registry.Command, error)
	// Steps, if there are any, make up the variable steps.
	Steps []Step
	// Each, if set, is the list whose elements are seen as item and index.
	Each string
	// Given, if set, is a condition that is known to hold, such as a step's when.
	Given string
	// traced gives the value of a recompute an origin, so that Inherited can follow it.
	traced bool
}

// Step is the shape of what a pipeline's step gives.
type Step struct {
	registry.Step
	// Output is the schema of its command's output.
	Output *value.Object
}

func stepsType(steps []Step) *types.Type {
	all := &types.Type{Kinds: types.Object}
	for _, s := range steps {
		t := types.FromSchema(s.Output)
		if s.Optional || s.PerItem {
			t = t.OrNull()
		}
		if s.Each != "" {
			t = types.ListOf(t)
		}
		all.Fields = append(all.Fields, types.Field{Name: s.As, Type: t, Optional: s.When != "" && !s.PerItem})
	}
	return all.From("steps")
}

// Problem is a fault in an expression.
type Problem struct {
	Offset  int // in code points
	Code    string
	Message string
}

// Findings is what checking an expression shows.
type Findings struct {
	Problems []Problem
	// Recomputes names the commands that it runs.
	Recomputes []string
	// Uses has the variables that it reads, and "steps.x" for each step; "steps" alone stands for all.
	Uses []string
	// Reads says which parts of the output a rule looks at, and how.
	Reads []Read
}

// CheckRule finds every fault in an expression that must be true or false.
func (l *Library) CheckRule(source string, scope Scope) Findings {
	return l.check(source, scope, func(c *checker, root ast.Node, t *types.Type) {
		if !t.Unknown() && t.Kinds&^types.Bool != 0 {
			c.report(start(root), "not-boolean", "a rule must be true or false, but this is %s; compare it with something", t)
		}
		c.watched = "output"
		c.reads(root, Whole, true)
	})
}

// CheckBody finds every fault in an expression whose value must fit the output schema.
func (l *Library) CheckBody(source string, scope Scope, output *value.Object) Findings {
	return l.checkFit(source, scope, output, "output", "body-type", "the body does not fit the output schema")
}

// CheckInput finds every fault in an expression whose value a step gives to a command.
func (l *Library) CheckInput(source string, scope Scope, c *registry.Command) Findings {
	return l.checkFit(source, scope, c.Input, "input", "step-input", c.Name+" cannot take this input")
}

// CheckList finds every fault in an expression that must give a list.
func (l *Library) CheckList(source string, scope Scope) Findings {
	return l.check(source, scope, func(c *checker, root ast.Node, t *types.Type) { c.need(root, t, types.List, "each") })
}

func (l *Library) checkFit(source string, scope Scope, wanted *value.Object, path, code, lead string) Findings {
	return l.check(source, scope, func(c *checker, root ast.Node, t *types.Type) {
		for let, ok := root.(*ast.VariableDeclaratorNode); ok; let, ok = root.(*ast.VariableDeclaratorNode) {
			root = let.Expr
		}
		for _, fault := range types.Misfits(path, t, types.FromSchema(wanted)) {
			c.report(start(root), code, "%s: %s", lead, fault)
		}
	})
}

// CheckTemplate finds every fault in the {{ expressions }} of a text.
func (l *Library) CheckTemplate(source string, scope Scope) Findings {
	_, holes, problem := splitTemplate(source)
	if problem != nil {
		return Findings{Problems: []Problem{*problem}}
	}
	var all Findings
	for _, h := range holes {
		found := l.check(h.source, scope, func(*checker, ast.Node, *types.Type) {})
		for _, p := range found.Problems {
			p.Offset += h.offset
			all.Problems = append(all.Problems, p)
		}
		all.Recomputes, all.Uses = append(all.Recomputes, found.Recomputes...), append(all.Uses, found.Uses...)
	}
	return all
}

func (l *Library) check(source string, scope Scope, finish func(*checker, ast.Node, *types.Type)) Findings {
	tree, problem := l.parse(source)
	if problem != nil {
		return Findings{Problems: []Problem{*problem}}
	}
	c := &checker{library: l, scope: scope, origins: map[ast.Node][]string{}, bound: map[string][]string{}}
	for _, name := range slices.Sorted(maps.Keys(scope.Vars)) {
		c.bind(name, types.FromSchema(scope.Vars[name]).From(name))
	}
	if len(scope.Steps) > 0 {
		c.bind("steps", stepsType(scope.Steps))
	}
	if scope.Each != "" {
		item := types.Any
		if list, problem := l.parse(scope.Each); problem == nil {
			item = c.typeOf(list.Node, nil).Item()
		}
		c.Findings = Findings{} // the list has its own check
		c.bind("item", item.From("item"))
		c.bind("index", numberType.From("index"))
	}
	known := guards{}
	if given, problem := l.parse(scope.Given); problem == nil {
		c.learn(known, given.Node, true)
	}
	finish(c, tree.Node, c.typeOf(tree.Node, known))
	c.noteUses(tree.Node)
	c.reportUnusedLets(tree.Node)
	if len(c.Problems) == 0 {
		if _, err := l.Compile(source); err != nil {
			c.report(0, "expr-syntax", "%v", err)
		}
	}
	return c.Findings
}

// checker gives each node a type. After a fault it goes on with types.Any, so
// that one run finds every fault and no fault causes another.
type checker struct {
	Findings
	library *Library
	scope   Scope
	names   []variable // "#" is the element of the innermost loop
	serial  int
	origins map[ast.Node][]string
	bound   map[string][]string // the paths that each let reads
	watched string              // the variable whose uses go into Reads
}

type variable struct {
	name string
	key  string // tells two variables of one name apart
	typ  *types.Type
}

func (c *checker) bind(name string, t *types.Type) (unbind func()) {
	c.serial++
	c.names = append(c.names, variable{name, fmt.Sprint(name, "@", c.serial), t})
	return func() { c.names = c.names[:len(c.names)-1] }
}

func (c *checker) lookup(name string) *variable {
	for i := range slices.Backward(c.names) {
		if c.names[i].name == name {
			return &c.names[i]
		}
	}
	return nil
}

func (c *checker) report(offset int, code, format string, args ...any) *types.Type {
	if p := (Problem{offset, code, fmt.Sprintf(format, args...)}); !slices.Contains(c.Problems, p) {
		c.Problems = append(c.Problems, p)
	}
	return types.Any
}

// need reports unless node, of type t, can be one of kinds, and returns t narrowed to them.
func (c *checker) need(node ast.Node, t *types.Type, kinds types.Kind, user string) *types.Type {
	switch {
	case t.Kinds == 0:
		return types.Any
	case !t.May(kinds):
		return c.report(start(node), "type-mismatch", "%s needs %s, but %s is %s", user, types.Of(kinds), node, t)
	case t.Nullable() && kinds&types.Null == 0:
		c.report(start(node), "unguarded-optional", "%[1]s may be nil; guard it (`%[1]s == nil || ...`) or give it a default (`%[1]s ?? ...`)", node)
	}
	return t.Only(kinds)
}
