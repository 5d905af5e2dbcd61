package runtime

import (
	"context"
	"fmt"
	"slices"

	"github.com/conductor/conductor/runtime/internal/check"
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// Verify holds an answer that was made elsewhere to a command's contract.
func (rt *Runtime) Verify(ctx context.Context, name string, input, output []byte, options ...Option) (Result, error) {
	c, err := rt.begin(name, options)
	if err != nil {
		return Result{}, err
	}
	c.given = true
	var release func()
	if c.command.Judged() {
		ctx, release = rt.Budgeted(ctx)
	} else {
		release = rt.awaitCore(ctx, len(input)+len(output))
	}
	defer release()
	if refusal, err := c.admit(ctx, input); refusal != nil || err != nil {
		return refused(refusal), err
	}
	a := newAttempt(name)
	a.number = 1
	a.answer = output
	c.rerunPureSteps(ctx)
	c.verifyJSON(ctx, &a, c.task, &registry.Body{}, output)
	return c.conclude(ctx, a), nil
}

// rerunPureSteps gives the rules of a pure pipeline the steps that they read, which cost nothing.
func (c *call) rerunPureSteps(ctx context.Context) {
	readsSteps := slices.ContainsFunc(c.command.Verify, func(r registry.Rule) bool { return r.ReadsSteps })
	if !readsSteps || !c.command.pure() {
		return
	}
	if bodies, err := c.command.bodies(); err == nil {
		unrecorded := &call{rt: c.rt, command: c.command}
		unrecorded.runSteps(ctx, bodies[0], c.task, &attempt{})
	}
}

func (c *call) verifyJSON(ctx context.Context, a *attempt, t *task, from *registry.Body, data []byte) {
	answer, err := parse(data, MaxAnswer)
	if err != nil {
		a.code, a.verdict = Rejected, refuse(fault{failedSchema, "output: " + err.Error()})
		return
	}
	c.verify(ctx, a, t, from, answer, value.Marshal(answer))
}

// verify holds an answer to the task that it was made for, and notes the verdict on a. The answer of a named
// fallback is held to the called command too.
func (c *call) verify(ctx context.Context, a *attempt, t *task, from *registry.Body, answer value.Value, data []byte) {
	tasks := []*task{t}
	if t != c.task {
		tasks = append(tasks, c.task)
	}
	a.code = Rejected
	verified := answer
	for _, t := range tasks {
		verified, a.verdict = t.verify(ctx, verified, len(data))
		if a.verdict.Skipped != nil {
			a.code = Unverifiable
		}
		if !a.verdict.OK {
			return
		}
	}
	for _, t := range tasks {
		if !c.askJudges(ctx, a, t) {
			return
		}
	}
	a.code = ""
	a.unchecked = c.unchecked(t, from)
	a.output = data
	if !value.Equal(verified, answer) {
		a.output = value.Marshal(verified)
	}
}

// askJudges reports whether each judge passes the answer that t's other rules have passed.
func (c *call) askJudges(ctx context.Context, a *attempt, t *task) bool {
	if len(t.contract.judges) == 0 {
		return true
	}
	cost := a.cost
	defer func() {
		a.cost = cost
		c.judge = ""
	}()
	subject := check.Subject{Env: &t.env}
	if !c.withoutJudges {
		subject.Ask = func(ctx context.Context, request model.Request) (model.Reply, error) {
			reply, err := c.complete(ctx, request)
			cost = AddCost(cost, reply.CostUSD)
			return reply, err
		}
	}
	for i, judge := range t.contract.judges {
		c.judge = judge.Name
		outcome := t.runCheck(ctx, judge, subject)
		if outcome.Err != nil {
			a.code = codeOf(outcome.Err)
			a.final = true // another answer would be paid for, and meet the same silence
			a.verdict = Verdict{Feedback: fmt.Sprintf("%s: the judge gave no verdict: %v", judge.Name, outcome.Err)}
			for _, unheard := range t.contract.judges[i:] {
				a.verdict.Skipped = append(a.verdict.Skipped, unheard.Name)
			}
			return false
		}
		if !outcome.OK {
			a.verdict = refuse(fault{judge.Name, outcome.Feedback})
			return false
		}
	}
	return true
}
