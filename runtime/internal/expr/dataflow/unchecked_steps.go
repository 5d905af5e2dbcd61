package dataflow

import (
	"maps"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/expr/typecheck"
	"github.com/conductor/conductor/runtime/registry"
)

// traceSteps puts a pipeline's steps into the scope, and finds those that rest on something unchecked.
func (t *tracer) traceSteps(steps []registry.Step) {
	t.scope.Steps = steps
	t.scope.Commands = map[string]*registry.Command{}
	for _, s := range steps {
		t.scope.Commands[s.Command] = t.sources.Find(s.Command)
	}
	for _, s := range steps { // each comes after those that it needs
		byList := t.reason(s.Each)
		t.scope.Each = s.Each
		byCondition, byInput := t.reason(s.When), t.reason(s.Input)
		t.scope.Each = ""

		if byCondition == "" {
			byCondition = byList
		}
		if byCondition == "" && s.Optional { // its input decides whether it fails, and so whether it has an output
			byCondition = byInput
		}
		t.byCondition[s.As] = byCondition
		t.byInput[s.As] = byInput
	}
}

// reason returns why the value of an expression is unchecked, or "".
func (t *tracer) reason(source string) string {
	if source == "" {
		return ""
	}
	for _, read := range typecheck.StepReads(t.library, source, t.scope) {
		if reason := t.reasonOfRead(read); reason != "" {
			return reason
		}
	}
	return ""
}

func (t *tracer) reasonOfRead(read typecheck.Read) string {
	outline := read.Use == typecheck.Outline
	path := strings.Split(strings.ReplaceAll(read.Path, "[]", ""), ".")[1:] // after "steps"
	if len(path) > 0 {
		return t.reasonAt(path[0], path[1:], outline)
	}
	for _, s := range t.scope.Steps {
		if reason := t.reasonAt(s.As, nil, outline); reason != "" {
			return reason
		}
	}
	return ""
}

// reasonAt takes a path into a step's output. To look at a value's outline shows nothing of what is within it.
func (t *tracer) reasonAt(step string, path []string, outline bool) string {
	switch {
	case t.byCondition[step] != "":
		return t.byCondition[step]
	case outline && len(path) == 0:
		return ""
	case t.byInput[step] != "":
		return t.byInput[step]
	}
	unchecked := t.uncheckedOf(step)
	for _, name := range slices.Sorted(maps.Keys(unchecked)) {
		if registry.Covers(name, strings.Join(path, ".")) || !outline && name == UncheckedAt(unchecked, path...) {
			return unchecked[name]
		}
	}
	return ""
}

// uncheckedOf returns the unchecked fields of a step's output, or of a recompute's.
func (t *tracer) uncheckedOf(step string) map[string]string {
	command, isRecompute := strings.CutPrefix(step, typecheck.RecomputedStep)
	switch {
	case !isRecompute:
		return t.sources.OfStep(t.step(step))
	case command == t.command.Name: // its own body, which is traced as such
		return nil
	}
	return t.sources.OfCommand(command)
}

func (t *tracer) step(name string) registry.Step {
	for _, s := range t.scope.Steps {
		if s.As == name {
			return s
		}
	}
	return registry.Step{}
}
