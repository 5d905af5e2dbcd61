package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/conductor/conductor/runtime/internal/check/support"
	"github.com/conductor/conductor/runtime/internal/expr/eval"
	"github.com/conductor/conductor/runtime/internal/expr/functions"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/registry"
)

// supported passes when the checker finds words of the source for each statement.
type supported struct {
	registry.Rule
	statements, source, when *eval.Program
	feedback                 *eval.Template
}

func compileSupported(library *functions.Library, r registry.Rule) (*supported, error) {
	s := &supported{Rule: r}
	var errs [4]error
	s.statements, errs[0] = eval.Compile(library, r.Supported)
	s.source, errs[1] = eval.Compile(library, r.By)
	s.when, errs[2] = eval.Compile(library, cmp.Or(r.When, "true"))
	s.feedback, errs[3] = eval.CompileTemplate(library, r.Feedback)
	return s, errors.Join(errs[:]...)
}

// RunSupported runs supported rules together, so that they share a request. Without Ask, a rule is skipped unless it
// has nothing to check, or the checker has passed the same statements before. The error says why the checker gave no
// verdict, and the rules that needed one are then skipped.
func RunSupported(ctx context.Context, checks []Check, s Subject) ([]Outcome, error) {
	outcomes := make([]Outcome, len(checks))
	jobs := make([]support.Job, len(checks))
	for i, c := range checks {
		job, wanted, err := c.supported.job(ctx, s.Env)
		_, stepsRan := s.Env.Vars["steps"]
		switch {
		case c.ReadsSteps && !stepsRan:
			outcomes[i].Skipped = true
		case err != nil:
			outcomes[i].Feedback = Describe("the rule could not be checked", err)
		case job.Statements == nil:
			outcomes[i] = Outcome{OK: true, Idle: true, Unwanted: !wanted}
		case s.Ask == nil && !s.Checker.Passed(job):
			outcomes[i].Skipped = true
		default:
			jobs[i] = job
		}
	}
	findings, err := s.Checker.Check(ctx, s.Ask, jobs)
	for i, c := range checks {
		switch {
		case jobs[i].Statements == nil:
		case err != nil:
			outcomes[i] = Outcome{Skipped: true}
		default:
			outcomes[i] = c.supported.outcome(ctx, s.Env, jobs[i], findings[i])
		}
	}
	return outcomes, err
}

func (s *supported) job(ctx context.Context, env *eval.Env) (_ support.Job, wanted bool, _ error) {
	if wanted, _, err := s.when.Test(ctx, env); !wanted {
		return support.Job{}, false, err
	}
	said, err := s.statements.Eval(ctx, env)
	if err != nil {
		return support.Job{}, true, err
	}
	source, err := s.source.Eval(ctx, env)
	return support.Job{Statements: support.Statements(said), Source: support.Source(source)}, true, err
}

func (s *supported) outcome(ctx context.Context, env *eval.Env, j support.Job, findings []support.Finding) Outcome {
	var faults []string
	for i, f := range findings {
		if f.Refuses() {
			faults = append(faults, describeFinding(j.Statements[i], f))
		}
	}
	if faults == nil {
		return Outcome{OK: true, Spans: s.spans(env, j, findings)}
	}
	if own, err := s.feedback.Render(ctx, env); err == nil && own != "" {
		return Outcome{Feedback: own, Authored: true}
	}
	return Outcome{Feedback: fmt.Sprintf("%s does not support %s", oneLine(s.By), strings.Join(faults, ", nor "))}
}

func describeFinding(s support.Statement, f support.Finding) string {
	const longest = 300
	described := `"` + text.Shorten(oneLine(s.String()), longest) + `"`
	if f.Reason == "" {
		return described
	}
	return described + " (" + text.Shorten(oneLine(f.Reason), longest) + ")"
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// spans returns the quotes as evidence, if that is wanted.
func (s *supported) spans(env *eval.Env, j support.Job, findings []support.Finding) []functions.Span {
	if env.Grounded == nil {
		return nil
	}
	var spans []functions.Span
	quoted := functions.Quoted{}
	for i, f := range findings {
		statement := j.Statements[i]
		for _, q := range f.Quotes {
			span := quoted.Span(oneLine(s.By)+q.Path, q.Whole, q.Span)
			span.Path = oneLine(s.Supported) + statement.Path
			span.Statement, span.Ambiguous = statement.String(), q.Repeated
			spans = append(spans, span)
		}
	}
	return spans
}
