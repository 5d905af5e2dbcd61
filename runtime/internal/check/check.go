// Package check is the one runner of checks: a command's require and verify rules, its judges and supported rules,
// and the supervisor's gates. Start at Compile and Check.Run. A new kind of check is a file here, and a case in
// Compile.
package check

import (
	"context"
	"errors"
	"fmt"

	"github.com/conductor/conductor/runtime/internal/check/support"
	"github.com/conductor/conductor/runtime/internal/expr/eval"
	"github.com/conductor/conductor/runtime/internal/expr/functions"
	"github.com/conductor/conductor/runtime/registry"
)

// MaxFeedback is how many bytes of feedback a command's result gives for one check.
const MaxFeedback = 2000

// Check is a compiled rule of any kind, or a gate.
type Check struct {
	Name string
	// ReadsSteps is set if it reads a pipeline's steps, which only a run has.
	ReadsSteps bool
	// Fields are those of the output that a supported rule checks. Alone are those of them that no other rule
	// always reads.
	Fields, Alone []string

	// One of these is set.
	run       func(context.Context, Subject) Outcome
	supported *supported
}

// Ask reaches a model, within the call's budget.
type Ask = support.Ask

// Subject is what a check looks at.
type Subject struct {
	Env *eval.Env
	// Ask is for judges and supported rules, and Checker for the latter.
	Ask     Ask
	Checker *support.Checker
}

// Outcome is what a check found.
type Outcome struct {
	OK bool
	// Feedback says what to mend. Authored is set if the words are the definition's own.
	Feedback string
	Authored bool
	// Err is set if the check, or its feedback, could not be worked out. The check has then not passed.
	Err error
	// Skipped is set if a supported rule did not run, and Idle if it had nothing to check.
	Skipped, Idle bool
	// Unwanted is set beside Idle if that is because its condition does not hold.
	Unwanted bool
	// Spans has the quotes of one that passed.
	Spans []functions.Span
}

// Compile returns the check that a rule defines.
func Compile(library *functions.Library, r registry.Rule) (c Check, err error) {
	c = Check{Name: r.Name, ReadsSteps: r.ReadsSteps, Fields: r.Fields, Alone: r.Alone}
	switch {
	case r.Supported != "":
		c.supported, err = compileSupported(library, r)
	case r.Judge != "":
		c.run, err = compileJudge(library, r)
	default:
		c.run, err = compileExpression(library, r)
	}
	return c, err
}

// Run holds a subject to the check. Supported rules go through RunSupported.
func (c Check) Run(ctx context.Context, s Subject) Outcome { return c.run(ctx, s) }

// Describe words an expression's error after a lead-in. It passes on the message of fail() as its author wrote it.
func Describe(leadIn string, err error) string {
	if failure, authored := errors.AsType[*functions.Failure](err); authored {
		return failure.Message
	}
	return fmt.Sprintf("%s: %v", leadIn, err)
}
