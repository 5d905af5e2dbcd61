package rule

import (
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/rule/internal/syntax"
	"github.com/conductor/conductor/runtime/rule/internal/typecheck"
	"github.com/conductor/conductor/runtime/schema"
)

// Scope is what an expression may refer to.
type Scope struct {
	// Vars holds each variable's JSON Schema. A nil one allows anything.
	Vars map[string]*schema.Schema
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
}

// Step is the shape of what a pipeline's step gives.
type Step struct {
	registry.Step
	// Output is the schema of its command's output.
	Output *schema.Schema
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

// Problem is a fault in an expression.
type Problem struct {
	Offset  int // in code points
	Code    string
	Message string
}

// Read is a rule's use of a part of the output, such as output.items[].name.
type Read struct {
	Path string
	Use  Use
}

// Covers reports whether the read reaches a path: its own, or one within it.
func (r Read) Covers(path string) bool {
	return typecheck.Read{Path: r.Path, Use: typecheck.Use(r.Use)}.Covers(path)
}

// Use is how a rule uses a value.
type Use int

const (
	// Outline looks at a value's length, keys or presence, and not into it.
	Outline = Use(typecheck.Outline)
	// Whole looks at a value and all that it holds.
	Whole = Use(typecheck.Whole)
	// Grounded looks for its strings and numbers in a source.
	Grounded = Use(typecheck.Grounded)
	// Recomputed requires it to equal something that is computed without it.
	Recomputed = Use(typecheck.Recomputed)
)

// CheckRule finds every fault in an expression that must be true or false.
func (l *Library) CheckRule(source string, scope Scope) Findings {
	return findings(typecheck.Rule(l.functions, source, scope.forChecker()))
}

// CheckBody finds every fault in an expression whose value must fit the output schema.
func (l *Library) CheckBody(source string, scope Scope, output *schema.Schema) Findings {
	target := typecheck.Target{
		Schema: output, Path: "output", Code: "body-type", Lead: "the body does not fit the output schema",
	}
	return findings(typecheck.Fit(l.functions, source, scope.forChecker(), target))
}

// CheckInput finds every fault in an expression whose value a step gives to a command.
func (l *Library) CheckInput(source string, scope Scope, c *registry.Command) Findings {
	target := typecheck.Target{
		Schema: c.Input, Path: "input", Code: "step-input", Lead: c.Name + " cannot take this input",
	}
	return findings(typecheck.Fit(l.functions, source, scope.forChecker(), target))
}

// CheckList finds every fault in an expression that must give a list.
func (l *Library) CheckList(source string, scope Scope) Findings {
	return findings(typecheck.List(l.functions, source, scope.forChecker()))
}

// CheckTemplate finds every fault in the {{ expressions }} of a text.
func (l *Library) CheckTemplate(source string, scope Scope) Findings {
	return findings(typecheck.Template(l.functions, source, scope.forChecker()))
}

func (s Scope) forChecker() typecheck.Scope {
	return typecheck.Scope{
		Vars:     s.Vars,
		Command:  s.Command,
		Contract: s.Contract,
		Steps:    convertEach(s.Steps, func(s Step) typecheck.Step { return typecheck.Step(s) }),
		Each:     s.Each,
		Given:    s.Given,
	}
}

func findings(found typecheck.Findings) Findings {
	return Findings{
		Problems:   convertEach(found.Problems, func(p syntax.Problem) Problem { return Problem(p) }),
		Recomputes: found.Recomputes,
		Uses:       found.Uses,
		Reads:      convertEach(found.Reads, func(r typecheck.Read) Read { return Read{r.Path, Use(r.Use)} }),
	}
}
