package dataflow

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/conductor/conductor/runtime/internal/expr/functions"
	"github.com/conductor/conductor/runtime/internal/expr/syntax"
	"github.com/conductor/conductor/runtime/internal/expr/typecheck"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/schema"
)

// Sources says what the commands that a definition draws on leave unchecked, as fields with their reasons.
type Sources struct {
	Find   func(name string) *registry.Command
	OfStep func(s registry.Step) map[string]string
	// OfCommand is for a name that recompute or satisfies is given.
	OfCommand func(name string) map[string]string
}

// tracer follows unchecked values through one definition. A reason is the sentence that says why a value is
// unchecked, and "" stands for a value that is checked.
type tracer struct {
	library *functions.Library
	command *registry.Command
	sources Sources
	scope   typecheck.Scope

	// marks is the result: a reason for each unchecked field of the output.
	marks map[string]string
	// byInput has a reason for each step that ran on something unchecked, so that all of its output rests on that.
	byInput map[string]string
	// byCondition has one for each step of which even whether and how often it ran rests on something unchecked.
	byCondition map[string]string
}

// Unchecked returns the fields of c's output that rest on what another command leaves unchecked, with their reasons,
// when body gives the answer. Those that a judge of c covers are left out.
func Unchecked(library *functions.Library, c *registry.Command, body *registry.Body, from Sources) map[string]string {
	t := &tracer{
		library:     library,
		command:     c,
		sources:     from,
		marks:       map[string]string{},
		byInput:     map[string]string{},
		byCondition: map[string]string{},
	}
	t.scope = typecheck.Scope{
		Vars:           map[string]*schema.Schema{"input": c.Input, "output": c.Output, "reply": nil},
		Command:        t.findCommand,
		TraceRecompute: true,
	}
	t.traceSteps(body.Steps)
	if reason := t.reason(body.Input); reason != "" { // a tool's whole reply rests on its arguments
		t.markAll("", reason)
	}
	if source := body.Expr + body.Result; source != "" {
		t.markValue("", library.Parser.Inline(source), source)
	}
	for _, r := range c.Verify {
		if strings.Contains(r.Expr, "recompute") || strings.Contains(r.Expr, "satisfies") {
			t.traceRule(r.Expr)
		}
	}
	return c.Unjudged(t.marks)
}

func (t *tracer) findCommand(name string) (*registry.Command, error) {
	if c := t.sources.Find(name); c != nil {
		return c, nil
	}
	return nil, errors.New("unknown command")
}

// markValue marks what is unchecked in the value of an expression that stands at a field, or at "" for the whole
// output. Its node is nil if the expression is too large to be taken apart.
func (t *tracer) markValue(field string, node ast.Node, source string) {
	reason := t.reason(source)
	if reason == "" {
		return
	}
	if members, complete := syntax.Members(node); complete && field == "" {
		for _, m := range members {
			t.markValue(m.Key, m.Value, m.Value.String())
		}
		return
	}
	if step, path := t.copiedFrom(node); step != "" {
		t.markCopy(field, t.uncheckedOf(step), strings.Join(path, "."))
		return
	}
	t.markAll(field, reason)
}

// markAll marks a whole field, or every field for "".
func (t *tracer) markAll(field, reason string) {
	if field != "" {
		t.marks[field] = reason
		return
	}
	for _, name := range allFields(t.command.Output) {
		t.marks[name] = reason
	}
}

// markCopy marks the unchecked parts of a field that is a copy of what stands at path in another command's output.
func (t *tracer) markCopy(field string, unchecked map[string]string, path string) {
	for name, reason := range unchecked {
		rest, below := strings.CutPrefix(name, path)
		switch {
		case registry.Covers(name, path):
			t.markAll(field, reason)
		case path == "":
			t.marks[strings.TrimPrefix(field+"."+name, ".")] = reason
		case below && strings.ContainsAny(rest[:1], ".["):
			t.marks[strings.TrimPrefix(field+rest, ".")] = reason
		}
	}
}

// copiedFrom returns the step or recompute whose output node is a part of, and the path to that part.
// The step is "" if node is no such part, or if the step ran on something unchecked.
func (t *tracer) copiedFrom(node ast.Node) (step string, path []string) {
	if from := syntax.Path(node); len(from) > 1 && from[0] == "steps" {
		step = from[1]
		if t.byInput[step] != "" || t.byCondition[step] != "" || t.step(step).Each != "" {
			return "", nil
		}
		return step, from[2:]
	}
	if base, name, ok := syntax.Field(node); ok {
		step, path = t.copiedFrom(base)
		return step, append(path, name)
	}
	if command, args := commandCall(node, "recompute"); command != "" && t.reason(args[0].String()) == "" {
		return typecheck.RecomputedStep + command, nil
	}
	return "", nil
}

// commandCall returns the command that node, a call of function, names, and the call's other arguments.
func commandCall(node ast.Node, function string) (command string, rest []ast.Node) {
	called, args, _ := syntax.Call(node)
	if called != function || len(args) < 2 {
		return "", nil
	}
	name, fixed := args[0].(*ast.StringNode)
	if !fixed {
		return "", nil
	}
	return name.Value, args[1:]
}

// UncheckedAt returns the unchecked field that overlaps a path into the output, or "".
func UncheckedAt(unchecked map[string]string, path ...string) string {
	field := strings.Join(path, ".")
	for _, name := range slices.Sorted(maps.Keys(unchecked)) {
		isWithin := strings.HasPrefix(strings.ReplaceAll(name, "[]", ""), field+".")
		if field == "" || registry.Covers(name, field) || isWithin {
			return name
		}
	}
	return ""
}
