package check

import (
	"context"
	"errors"

	"github.com/conductor/conductor/runtime/internal/expr/eval"
	"github.com/conductor/conductor/runtime/internal/expr/functions"
	"github.com/conductor/conductor/runtime/registry"
)

// expression passes when its program gives true. Without a template, its feedback names the part that was false.
type expression struct {
	program  *eval.Program
	feedback *eval.Template
}

func compileExpression(library *functions.Library, r registry.Rule) (func(context.Context, Subject) Outcome, error) {
	var e expression
	var err error
	e.program, err = eval.Compile(library, r.Expr)
	if err == nil && r.Feedback != "" {
		e.feedback, err = eval.CompileTemplate(library, r.Feedback)
	}
	return e.run, err
}

func (e expression) run(ctx context.Context, s Subject) Outcome {
	passed, why, err := e.program.Test(ctx, s.Env)
	if passed {
		return Outcome{OK: true}
	}
	if failure, authored := errors.AsType[*functions.Failure](err); authored {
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
