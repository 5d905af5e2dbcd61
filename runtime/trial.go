package runtime

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/rule"
	"github.com/conductor/conductor/runtime/value"
)

// trial is a command with an input that has passed its gate.
type trial struct {
	*command
	contract *contract
	input    value.Value
	size     int
	env      rule.Env
	// body is the value of the command's own expression, once known.
	body value.Value
	// evidence is that of the last answer, if it was asked for.
	evidence *Evidence
	doubts   doubts
}

const maxFeedback = 2000

// admit is the input gate. It returns a trial, or the verdict that refuses the input.
func (rt *Runtime) admit(ctx context.Context, c *command, input value.Value, size int) (*trial, Verdict, error) {
	k, err := c.contract()
	if err != nil {
		return nil, Verdict{}, err
	}
	input = k.input.WithDefaults(input)
	if faults := k.input.Faults("input", input); len(faults) > 0 {
		return nil, Verdict{Feedback: "invalid input: " + strings.Join(faults, "; ")}, nil
	}
	t := rt.newTrial(c, k, input, size)
	if faults := t.test(ctx, k.require); len(faults) > 0 {
		verdict := refuse(faults...)
		verdict.Feedback = "invalid input: " + verdict.Feedback
		return nil, verdict, nil
	}
	return t, passed, nil
}

func (rt *Runtime) newTrial(c *command, k *contract, input value.Value, size int) *trial {
	t := &trial{command: c, contract: k, input: input, size: size}
	t.env = rule.Env{Vars: map[string]value.Value{"input": input}, Size: size}
	rt.connect(t, &t.env)
	return t
}

// connect lets expressions call on the commands that t can refer to.
func (rt *Runtime) connect(t *trial, env *rule.Env) {
	env.Recompute = func(ctx context.Context, name string, input value.Value) (value.Value, error) {
		return rt.recompute(ctx, t, name, input)
	}
	env.Satisfies = func(ctx context.Context, name string, input, output value.Value) (string, error) {
		return rt.satisfies(ctx, t, name, input, output, env.Size)
	}
}

// judge holds an answer to the output schema and the rules. It returns the
// answer as the rules saw it, with defaults filled in.
func (t *trial) judge(ctx context.Context, answer value.Value, size int) (value.Value, Verdict) {
	if t.evidence != nil {
		*t.evidence = Evidence{Rules: []RuleOutcome{}}
		t.env.Grounded = func(s rule.Span) { t.evidence.Spans = append(t.evidence.Spans, s) }
	}
	answer = t.contract.output.WithDefaults(answer)
	if faults := t.contract.output.Faults("output", answer); len(faults) > 0 {
		return nil, refuse(fault{failedSchema, strings.Join(faults, "; ")})
	}
	t.env.Vars["output"], t.env.Size = answer, t.size+size
	checks, skipped := t.contract.verify, []string(nil)
	if _, ran := t.env.Vars["steps"]; !ran && len(t.Run.Steps) > 0 {
		checks = slices.DeleteFunc(slices.Clone(checks), func(c check) bool {
			if c.readsSteps {
				skipped = append(skipped, c.name)
			}
			return c.readsSteps
		})
	}
	if faults := t.test(ctx, checks); len(faults) > 0 {
		return nil, refuse(faults...)
	}
	if skipped != nil {
		return nil, Verdict{Skipped: skipped, Feedback: strings.Join(skipped, ", ") + ": this reads the pipeline's steps, so only a run can check it"}
	}
	if t.evidence != nil {
		t.explainFields(answer)
	}
	return answer, passed
}

// test runs every rule, so that one round of feedback names every fault.
func (t *trial) test(ctx context.Context, checks []check) []fault {
	var faults []fault
	for _, c := range checks {
		ok, why, err := c.program.Test(ctx, &t.env)
		switch {
		case ok:
		case err != nil:
			why = errorText("the rule could not be checked", err)
		case c.feedback != nil:
			if text, err := c.feedback.Render(ctx, &t.env); err == nil {
				why = text
			}
		}
		if why = text.Shorten(why, maxFeedback); !ok {
			faults = append(faults, fault{c.name, why})
		}
		if t.evidence != nil {
			t.evidence.Rules = append(t.evidence.Rules, RuleOutcome{c.name, ok, why})
		}
	}
	return faults
}

// errorText passes on the message of fail() as its author wrote it.
func errorText(context string, err error) string {
	if failure := (*rule.Failure)(nil); errors.As(err, &failure) {
		return failure.Message
	}
	return fmt.Sprintf("%s: %v", context, err)
}

// parse reads an input or an answer.
func parse(data []byte, limit int) (value.Value, error) {
	if len(data) > limit {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB; split it", limit>>20)
	}
	return value.Parse(data)
}
