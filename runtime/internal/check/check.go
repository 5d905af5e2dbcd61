// Package check is the one runner of checks: a command's require and verify rules, its judges, and the supervisor's
// gates. Start at Compile and Check.Run. A new kind of check is a file here, and a case in Compile.
package check

import (
	"context"
	"errors"
	"fmt"

	"github.com/conductor/conductor/runtime/internal/expr/eval"
	"github.com/conductor/conductor/runtime/internal/expr/functions"
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/registry"
)

// MaxFeedback is how many bytes of feedback a command's result gives for one check.
const MaxFeedback = 2000

// Check is a compiled rule, judge or gate.
type Check struct {
	Name string
	// ReadsSteps is set if it reads a pipeline's steps, which only a run has.
	ReadsSteps bool
	// NeedsModel is set if it asks a model. Such checks run once the others have passed.
	NeedsModel bool
	run        func(context.Context, Subject) Outcome
}

// Subject is what a check looks at.
type Subject struct {
	Env *eval.Env
	// Ask reaches a model, within the call's budget. Only a check with NeedsModel calls it.
	Ask func(context.Context, model.Request) (model.Reply, error)
}

// Outcome is what a check found.
type Outcome struct {
	OK bool
	// Feedback says what to mend. Authored is set if the words are the definition's own.
	Feedback string
	Authored bool
	// Err is set if the check, or its feedback, could not be worked out. The check has then not passed.
	Err error
}

// Compile returns the check that a rule defines.
func Compile(library *functions.Library, r registry.Rule) (c Check, err error) {
	c = Check{Name: r.Name, ReadsSteps: r.ReadsSteps, NeedsModel: r.Judge != ""}
	if r.Judge != "" {
		c.run, err = compileJudge(library, r)
	} else {
		c.run, err = compileExpression(library, r)
	}
	return c, err
}

// Run holds a subject to the check.
func (c Check) Run(ctx context.Context, s Subject) Outcome { return c.run(ctx, s) }

// Describe words an expression's error after a lead-in. It passes on the message of fail() as its author wrote it.
func Describe(leadIn string, err error) string {
	if failure, authored := errors.AsType[*functions.Failure](err); authored {
		return failure.Message
	}
	return fmt.Sprintf("%s: %v", leadIn, err)
}
