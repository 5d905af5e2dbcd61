package check

import (
	"context"
	"errors"

	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/rule"
)

// expression passes when its program gives true. Without a template, its feedback names the part that was false.
type expression struct {
	program  *rule.Program
	feedback *rule.Template
}

func compileExpression(library *rule.Library, r registry.Rule) (func(context.Context, Subject) Outcome, error) {
	var e expression
	var err error
	e.program, err = library.Compile(r.Expr)
	if err == nil && r.Feedback != "" {
		e.feedback, err = library.Template(r.Feedback)
	}
	return e.run, err
}

func (e expression) run(ctx context.Context, s Subject) Outcome {
	passed, why, err := e.program.Test(ctx, s.Env)
	if passed {
		return Outcome{OK: true}
	}
	if failure, authored := errors.AsType[*rule.Failure](err); authored {
		return Outcome{Feedback: failure.Message, Authored: true}
	}
	if err != nil {
		return Outcome{Feedback: Describe("the rule could not be checked", err), Err: err}
	}
	if e.feedback == nil {
		return Outcome{Feedback: why}
	}
	feedback, err := e.feedback.Render(ctx, s.Env)
	if err != nil {
		return Outcome{Feedback: why, Err: err}
	}
	return Outcome{Feedback: feedback, Authored: true}
}
