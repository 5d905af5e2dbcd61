package runtime

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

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
	if c.command.ChecksWithModel() {
		var done func()
		ctx, done = rt.Budgeted(ctx)
		defer done()
	}
	c.leaveCore = sync.OnceFunc(rt.awaitCore(ctx, len(input)+len(output)))
	defer c.leaveCore()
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
		if !c.askChecker(ctx, a, t, from) || !c.askJudges(ctx, a, t) {
			return
		}
	}
	a.code = ""
	a.verdict.Skipped = a.omitted.rules
	a.unchecked = joined(c.unchecked(t, from), a.omitted.fields)
	if c.task.evidence != nil {
		c.task.explainFields(verified)
		c.placeSpans(c.task.evidence.Spans)
	}
	a.output = data
	if !value.Equal(verified, answer) {
		a.output = value.Marshal(verified)
	}
}

// askJudges reports whether each judge passes the answer that t's other rules have passed.
func (c *call) askJudges(ctx context.Context, a *attempt, t *task) bool {
	for i, judge := range t.contract.judges {
		subject := check.Subject{Env: &t.env}
		if !c.withoutJudges {
			subject.Ask = c.asker(a, judge.Name)
		}
		outcome := t.note(judge, judge.Run(ctx, subject))
		if outcome.Err != nil {
			a.endUnheard(outcome.Err, []string{judge.Name}, "judge")
			for _, later := range t.contract.judges[i+1:] {
				a.verdict.Skipped = append(a.verdict.Skipped, later.Name)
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

// asker returns a rule's way to a model. What it spends counts for the attempt.
func (c *call) asker(a *attempt, rule string) check.Ask {
	return func(ctx context.Context, request model.Request) (model.Reply, error) {
		if c.leaveCore != nil {
			c.leaveCore()
		}
		c.judge = rule
		reply, err := c.complete(ctx, request)
		c.judge = ""
		a.cost = AddCost(a.cost, reply.CostUSD)
		return reply, err
	}
}

// endUnheard fails the call, because the judge or the checker of some rules gave no verdict.
func (a *attempt) endUnheard(err error, rules []string, who string) {
	a.code = codeOf(err)
	a.final = true // another answer would be paid for, and meet the same silence
	feedback := fmt.Sprintf("%s: the %s gave no verdict: %v", strings.Join(rules, ", "), who, err)
	a.verdict = Verdict{Skipped: rules, Feedback: feedback}
}
