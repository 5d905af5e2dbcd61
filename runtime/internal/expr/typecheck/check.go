// Package typecheck finds the faults of an expression before it runs, and what it reads. Start with Rule, and then
// infer.go, which gives each node its type.
package typecheck

import (
	"maps"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/conductor/conductor/runtime/internal/expr/eval"
	"github.com/conductor/conductor/runtime/internal/expr/functions"
	"github.com/conductor/conductor/runtime/internal/expr/syntax"
	"github.com/conductor/conductor/runtime/internal/types"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/schema"
)

// Scope is what an expression may refer to.
type Scope struct {
	// Vars holds each variable's JSON Schema. A nil one allows anything.
	Vars map[string]*schema.Schema
	// Command finds a command for recompute, and Contract one for satisfies.
	Command, Contract FindCommand
	// Steps, if there are any, make up the variable steps. Commands has the commands that they run, by name.
	Steps    []registry.Step
	Commands map[string]*registry.Command
	// Each, if set, is the list whose elements are seen as item and index.
	Each string
	// Given, if set, is a condition that is known to hold, such as a step's when.
	Given string
	// TraceRecompute makes the value of recompute("x", ...) count as the output of the step RecomputedStep + "x".
	TraceRecompute bool
}

// RecomputedStep starts a name that no real step can have.
const RecomputedStep = "#"

// FindCommand returns a command by its name, or says why there is none.
type FindCommand func(name string) (*registry.Command, error)

// Findings is what checking an expression shows.
type Findings struct {
	Problems []syntax.Problem
	Comments []syntax.Comment
	// Recomputes names the commands that it runs.
	Recomputes []string
	// Uses has the variables that it reads, and "steps.x" for each step; "steps" alone stands for all.
	Uses []string
	// Reads says which parts of the output a rule looks at, and how.
	Reads []Read
}

// Rule checks an expression that must be true or false, and notes what it reads of the output.
func Rule(library *functions.Library, source string, scope Scope) Findings {
	return check(library, source, scope, func(c *checker, root ast.Node, t *types.Type) {
		if !t.Unknown() && t.Kinds&^types.Bool != 0 {
			c.report(root, "not-boolean", "a rule must be true or false, but this is %s; compare it with something", t)
		}
		c.watched = "output"
		c.noteReads(root, role{use: Whole, decisive: true})
	})
}

// Value checks an expression of any type, and notes what it reads of the output.
func Value(library *functions.Library, source string, scope Scope) Findings {
	return check(library, source, scope, func(c *checker, root ast.Node, _ *types.Type) {
		c.watched = "output"
		c.noteReads(root, role{use: Whole})
	})
}

// StepReads returns what an expression reads of the variable steps.
func StepReads(library *functions.Library, source string, scope Scope) []Read {
	return check(library, source, scope, func(c *checker, root ast.Node, _ *types.Type) {
		c.watched = "steps"
		c.noteReads(root, role{use: Whole})
	}).Reads
}

// List checks an expression that must give a list.
func List(library *functions.Library, source string, scope Scope) Findings {
	return check(library, source, scope, func(c *checker, root ast.Node, t *types.Type) {
		c.need(root, t, types.List, "each")
	})
}

// Target is a schema that a value must fit.
type Target struct {
	Schema *schema.Schema
	// Path names the value in a message, Code is the problem's code, and Lead starts its message.
	Path, Code, Lead string
}

// Fit checks an expression whose value must fit a schema.
func Fit(library *functions.Library, source string, scope Scope, target Target) Findings {
	return check(library, source, scope, func(c *checker, root ast.Node, t *types.Type) {
		for _, fault := range types.Misfits(target.Path, t, types.FromSchema(target.Schema)) {
			c.report(afterLets(root), target.Code, "%s: %s", target.Lead, fault)
		}
	})
}

// Template checks the {{ expressions }} of a text.
func Template(library *functions.Library, source string, scope Scope) Findings {
	_, holes, problem := syntax.SplitTemplate(source)
	if problem != nil {
		return Findings{Problems: []syntax.Problem{*problem}}
	}
	var all Findings
	for _, hole := range holes {
		found := check(library, hole.Source, scope, func(*checker, ast.Node, *types.Type) {})
		for _, p := range found.Problems {
			p.Offset += hole.Offset
			all.Problems = append(all.Problems, p)
		}
		for _, comment := range found.Comments {
			comment.Offset += hole.Offset
			all.Comments = append(all.Comments, comment)
		}
		all.Recomputes = append(all.Recomputes, found.Recomputes...)
		all.Uses = append(all.Uses, found.Uses...)
	}
	return all
}

// check does what all kinds of expression need. It calls checkResult with the type of the whole.
func check(
	library *functions.Library, source string, scope Scope, checkResult func(*checker, ast.Node, *types.Type),
) Findings {
	tree, problem := library.Parser.Parse(source)
	if problem != nil {
		return Findings{Problems: []syntax.Problem{*problem}, Comments: syntax.Comments(source)}
	}
	c := &checker{library: library, scope: scope, origins: map[ast.Node][]string{}, letSources: map[string][]string{}}
	c.bindScope()
	known := guards{}
	if given, problem := library.Parser.Parse(scope.Given); problem == nil {
		c.learn(known, given.Node, true)
	}
	checkResult(c, tree.Node, c.typeOf(tree.Node, known))
	c.noteUses(tree.Node)
	c.reportUnusedLets(tree.Node)
	if len(c.Problems) == 0 {
		if _, err := eval.CompileTree(library, tree); err != nil {
			c.reportAt(0, "expr-syntax", "%v", err)
		}
	}
	c.Comments = syntax.Comments(source)
	return c.Findings
}

func (c *checker) bindScope() {
	for _, name := range slices.Sorted(maps.Keys(c.scope.Vars)) {
		c.bind(name, types.FromSchema(c.scope.Vars[name]).From(name))
	}
	if len(c.scope.Steps) > 0 {
		c.bind("steps", c.scope.stepsType())
	}
	if c.scope.Each == "" {
		return
	}
	item := types.Any
	if list, problem := c.library.Parser.Parse(c.scope.Each); problem == nil {
		item = c.typeOf(list.Node, nil).Item()
	}
	c.Findings = Findings{} // the list has its own check
	c.bind("item", item.From("item"))
	c.bind("index", numberType.From("index"))
}

func (scope Scope) stepsType() *types.Type {
	all := &types.Type{Kinds: types.Object}
	for _, s := range scope.Steps {
		var output *schema.Schema // anything, if the command is unknown
		if c := scope.Commands[s.Command]; c != nil {
			output = c.Output
		}
		t := types.FromSchema(output)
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
