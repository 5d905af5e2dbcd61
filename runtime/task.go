package runtime

import (
	"context"
	"fmt"
	"strings"

	"github.com/conductor/conductor/runtime/internal/check"
	"github.com/conductor/conductor/runtime/internal/check/support"
	"github.com/conductor/conductor/runtime/internal/expr/eval"
	"github.com/conductor/conductor/runtime/internal/expr/functions"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/value"
)

// task is a command with an input that has passed its check.
type task struct {
	*command
	contract *contract
	input    value.Value
	size     int
	env      eval.Env
	// ownAnswer is the value of the command's own expression, once known.
	ownAnswer value.Value
	// evidence is that of the last answer, if it was asked for.
	evidence  *Evidence
	inherited inherited
	// checker is the call's, or nil outside one.
	checker *support.Checker
}

// admit is the input check. It returns a task, or the verdict that refuses the input.
func (rt *Runtime) admit(ctx context.Context, c *command, input value.Value, size int) (*task, Verdict, error) {
	k, err := c.contract()
	if err != nil {
		return nil, Verdict{}, err
	}
	input = k.input.WithDefaults(input)
	if faults := k.input.Faults("input", input); len(faults) > 0 {
		return nil, Verdict{Feedback: "invalid input: " + strings.Join(faults, "; ")}, nil
	}
	t := rt.newTask(c, k, input, size)
	if faults := t.runChecks(ctx, k.require); len(faults) > 0 {
		verdict := refuse(faults...)
		verdict.Feedback = "invalid input: " + verdict.Feedback
		return nil, verdict, nil
	}
	return t, passed, nil
}

func (rt *Runtime) newTask(c *command, k *contract, input value.Value, size int) *task {
	t := &task{command: c, contract: k, input: input, size: size}
	t.env = eval.Env{Vars: map[string]value.Value{"input": input}, Size: size}
	rt.connect(t, &t.env)
	return t
}

// connect lets expressions call on the commands that t can refer to.
func (rt *Runtime) connect(t *task, env *eval.Env) {
	env.Recompute = func(ctx context.Context, name string, input value.Value) (value.Value, error) {
		return rt.recompute(ctx, t, name, input)
	}
	env.Satisfies = func(ctx context.Context, name string, input, output value.Value) (string, error) {
		return rt.satisfies(ctx, t, name, input, output, env.Size)
	}
}

// verify holds an answer to the output schema and the rules, but not to those that ask a model. It returns the
// answer as the rules saw it, with defaults filled in.
func (t *task) verify(ctx context.Context, answer value.Value, size int) (value.Value, Verdict) {
	if t.evidence != nil {
		*t.evidence = Evidence{Rules: []RuleOutcome{}}
		t.env.Grounded = func(s functions.Span) { t.evidence.Spans = append(t.evidence.Spans, s) }
	}
	answer, verdict := t.fit(answer)
	if !verdict.OK {
		return nil, verdict
	}
	t.env.Vars["output"] = answer
	t.env.Size = t.size + size
	checks, skipped := t.runnableChecks()
	if faults := t.runChecks(ctx, checks); len(faults) > 0 {
		return nil, refuse(faults...)
	}
	if skipped != nil {
		feedback := strings.Join(skipped, ", ") + ": this reads the pipeline's steps, so only a run can check it"
		return nil, Verdict{Skipped: skipped, Feedback: feedback}
	}
	return answer, passed
}

// fit fills in an answer's defaults, and holds it to the output schema.
func (t *task) fit(answer value.Value) (value.Value, Verdict) {
	answer = t.contract.output.WithDefaults(answer)
	if faults := t.contract.output.Faults("output", answer); len(faults) > 0 {
		return nil, refuse(fault{failedSchema, strings.Join(faults, "; ")})
	}
	return answer, passed
}

// runnableChecks leaves out those that read a pipeline's steps, if the answer did not come from these.
func (t *task) runnableChecks() (checks []check.Check, skipped []string) {
	if _, stepsRan := t.env.Vars["steps"]; stepsRan || len(t.Run.Steps) == 0 {
		return t.contract.verify, nil
	}
	for _, c := range t.contract.verify {
		if c.ReadsSteps {
			skipped = append(skipped, c.Name)
		} else {
			checks = append(checks, c)
		}
	}
	return checks, skipped
}

// runChecks runs them all, so that one round of feedback names every fault.
func (t *task) runChecks(ctx context.Context, checks []check.Check) []fault {
	var faults []fault
	for _, c := range checks {
		outcome := t.note(c, c.Run(ctx, check.Subject{Env: &t.env}))
		if !outcome.OK {
			faults = append(faults, fault{c.Name, outcome.Feedback})
		}
	}
	return faults
}

// note adds an outcome to the evidence, and returns it with feedback that fits a result.
func (t *task) note(c check.Check, outcome check.Outcome) check.Outcome {
	outcome.Feedback = text.Shorten(outcome.Feedback, check.MaxFeedback)
	if t.evidence != nil {
		t.evidence.Rules = append(t.evidence.Rules, RuleOutcome{c.Name, outcome.OK, outcome.Feedback})
		t.evidence.Spans = append(t.evidence.Spans, outcome.Spans...)
	}
	return outcome
}

// describe words an expression's error for a result's feedback.
func describe(leadIn string, err error) string {
	return text.Shorten(check.Describe(leadIn, err), check.MaxFeedback)
}

// parse reads an input or an answer.
func parse(data []byte, limit int) (value.Value, error) {
	if len(data) > limit {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB; split it", limit>>20)
	}
	return value.Parse(data)
}
