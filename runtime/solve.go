package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// Solve runs a command on a JSON input: the input gate, then each rung until
// one gives an answer that passes. A failure is a Result; the error is for a
// command that is unknown or unusable.
func (rt *Runtime) Solve(ctx context.Context, name string, input []byte, options ...Option) (Result, error) {
	c, err := rt.begin(name, options)
	if err != nil {
		return Result{}, err
	}
	ctx, refusal, err := c.approve(ctx, input)
	if ctx == nil {
		return refusal, err
	}
	if c.command.pure() && !c.stepwise { // whose steps may wait for a person
		defer rt.awaitCore(ctx, len(input))()
		return c.solve(ctx, input)
	}
	ctx, done := rt.Budgeted(ctx)
	defer done()
	return c.solve(ctx, input)
}

// awaitCore lets only a few calls run for each core. Budgets are in wall time,
// so a crowd would all run out of it. Small calls do not wait for large ones.
func (rt *Runtime) awaitCore(ctx context.Context, size int) (release func()) {
	const large = 32 << 10
	lane := rt.lanes[min(size/large, 1)]
	select {
	case lane <- struct{}{}:
		return func() { <-lane }
	case <-ctx.Done():
		return func() {}
	}
}

// Verify holds an answer that was made elsewhere to a command's contract.
func (rt *Runtime) Verify(ctx context.Context, name string, input, output []byte, options ...Option) (Result, error) {
	c, err := rt.begin(name, options)
	if err != nil {
		return Result{}, err
	}
	c.given = true
	if c.command.Judged() {
		var done func()
		ctx, done = rt.Budgeted(ctx)
		defer done()
	} else {
		defer rt.awaitCore(ctx, len(input)+len(output))()
	}
	if refusal, err := c.admit(ctx, input); c.trial == nil {
		return refusal, err
	}
	a := attempt{via: name, number: 1, started: time.Now(), cost: new(0.0)}
	// A pure pipeline's steps cost nothing, and its rules may read them.
	if rungs, err := c.command.ladder(); err == nil && c.command.pure() && slices.ContainsFunc(c.command.Verify, func(r registry.Rule) bool { return r.ReadsSteps }) {
		(&call{rt: rt, command: c.command}).runSteps(ctx, rungs[0], c.trial, &attempt{})
	}
	c.judgeJSON(ctx, &a, c.trial, &registry.Body{}, output)
	return c.conclude(ctx, a), nil
}

// call is the state of one Solve or Verify.
type call struct {
	rt                *Runtime
	command           *command
	id                string
	record            func(ledger.Attempt)
	given             bool // the answer comes from the caller
	explain, unjudged bool
	depth             int // within pipelines
	parent            *call
	stepwise          bool
	ran               atomic.Bool // an effect has taken place, or may have
	trial             *trial
	cost              *float64
	modelCalls        atomic.Int64
	// down holds the models that are not worth asking again; "" stands for all.
	down map[string]bool
	// atEnd, if set, tells the host how the call ended.
	atEnd func(Result)
}

// attempt is one try of one rung.
type attempt struct {
	via        string
	model      string
	number     int
	started    time.Time
	cached     bool
	answer     []byte // as given, verified or not
	output     []byte // verified
	unchecked  map[string]string
	verdict    Verdict
	code       Code
	cost       *float64
	steps      []StepResult
	failedAt   string
	approvalID string
	// outage is why an earlier rung or a step gave no answer, and declined is set if an API said no to the request.
	outage   string
	declined bool
	// final is set if no other rung is worth trying.
	final bool
}

func (rt *Runtime) begin(name string, options []Option) (*call, error) {
	command, err := rt.find(name)
	if err != nil {
		return nil, err
	}
	c := &call{rt: rt, command: command, cost: new(0.0), record: rt.record, id: newID()}
	for _, option := range options {
		option(c)
	}
	return c, nil
}

func newID() string { return strconv.FormatUint(rand.Uint64(), 36) }

// admit sets c.trial, or returns the result that refuses the input.
func (c *call) admit(ctx context.Context, input []byte) (Result, error) {
	if c.trial != nil {
		return Result{}, nil
	}
	a := attempt{via: c.command.Name, started: time.Now(), code: InvalidInput, cost: new(0.0)}
	parsed, err := parse(input, MaxInput)
	if err != nil {
		a.verdict.Feedback = "invalid input: " + err.Error()
	} else if c.trial, a.verdict, err = c.rt.admit(ctx, c.command, parsed, len(input)); c.trial != nil || err != nil {
		if c.trial != nil && c.explain {
			c.trial.evidence = &Evidence{Rules: []RuleOutcome{}}
		}
		return Result{}, err
	}
	return c.conclude(ctx, a), nil
}

func (c *call) solve(ctx context.Context, input []byte) (Result, error) {
	if hit, ok := c.rt.cache.get(c.command, input); ok && !c.explain {
		return c.conclude(ctx, attempt{
			via: hit.via, number: 1, started: time.Now(), cached: true, verdict: passed, cost: new(0.0),
			output: hit.output, steps: hit.steps, unchecked: hit.unchecked,
		}), nil
	}
	rungs, err := c.command.ladder()
	if err != nil {
		return Result{}, err
	}
	if refusal, err := c.admit(ctx, input); c.trial == nil {
		return refusal, err
	}
	var last attempt
	var refused, unanswered attempt // the latest answer that failed, and the first rung that could give none
	for _, r := range rungs {
		if r.model != nil && (c.down[""] || c.down[r.model.Name]) {
			continue
		}
		if last.via != "" {
			c.result(ctx, last, false)
		}
		if last, err = c.climb(ctx, r); err != nil {
			return Result{}, err
		}
		if last.verdict.OK || last.final || c.ran.Load() || ctx.Err() != nil {
			break
		}
		switch {
		case last.unanswered() && unanswered.via == "":
			unanswered = last
		case last.outage != "" && unanswered.via == "": // a step's fallback stood in, and its answer did not do
			unanswered = attempt{via: last.via, code: Backend, verdict: Verdict{Feedback: last.outage}}
		case last.code == Rejected:
			refused = last
		}
	}
	if last.verdict.OK && c.command.pure() {
		c.rt.cache.put(c.command, input, cached{last.via, last.output, last.steps, last.unchecked})
	}
	last.recall(refused, unanswered)
	return c.conclude(ctx, last), nil
}

// unanswered reports whether a model or a tool could not be asked, or gave no answer.
func (a *attempt) unanswered() bool {
	return a.code == Backend && !a.declined || a.code == OverBudget || a.code == Denied
}

// recall adds to a call's last attempt what the earlier rungs met. An outage is not hidden behind a fallback's
// miss, since the call may well succeed later.
func (a *attempt) recall(refused, unanswered attempt) {
	switch {
	case a.verdict.OK:
		a.outage = cmp.Or(unanswered.verdict.Feedback, a.outage)
	case a.unanswered() && refused.via != "":
		a.verdict.Feedback += ". Before that, " + refused.via + " failed: " + refused.verdict.Feedback
	case !a.unanswered() && unanswered.via != "" && a.approvalID == "":
		a.code, a.declined = unanswered.code, false
		a.verdict.Feedback = unanswered.verdict.Feedback + ". After that, " + a.via + " failed: " + a.verdict.Feedback
	}
}

// climb tries one rung and returns its last attempt, not yet recorded.
func (c *call) climb(ctx context.Context, r *rung) (attempt, error) {
	a := attempt{via: r.via, started: time.Now(), code: Rejected, cost: new(0.0)}
	t := c.trial
	if r.owner != c.command {
		var err error
		if t, a.verdict, err = c.rt.admit(ctx, r.owner, t.input, t.size); t == nil {
			return a, err
		}
	}
	if r.effect && r.tool == "" {
		c.noteEffect()
	}
	if r.model != nil {
		return c.ask(ctx, r, t), nil
	}
	// The steps belong to this rung: a later one's answer is not theirs.
	defer delete(t.env.Vars, "steps")
	defer delete(t.env.Vars, "reply")
	t.doubts.ofStep = nil
	if a.number = 1; r.steps != nil && !c.runSteps(ctx, r, t, &a) || r.tool != "" && !c.callTool(ctx, r, t, &a) {
		return a, nil
	}
	answer, err := r.expr.Eval(ctx, &t.env)
	if err != nil {
		a.verdict = refuse(fault{failedBody, text.Shorten(errorText("the body failed", err), maxFeedback)})
		return a, nil
	}
	answer = t.contract.output.WithDefaults(t.contract.output.WithoutNils(answer))
	data, fits := value.MarshalWithin(answer, MaxAnswer)
	if !fits {
		a.verdict = refuse(fault{failedBody, fmt.Sprintf("the output is larger than the limit of %d MiB", MaxAnswer>>20)})
		return a, nil
	}
	if r.via == t.Name {
		t.body = answer
	}
	c.judge(ctx, &a, t, r.body, answer, data)
	return a, nil
}

func (c *call) conclude(ctx context.Context, a attempt) Result {
	result := c.result(ctx, a, true)
	if c.atEnd != nil {
		c.atEnd(result)
	}
	return result
}

// result records an attempt and returns the call's result as it stands.
func (c *call) result(ctx context.Context, a attempt, final bool) Result {
	if !a.verdict.OK && ctx.Err() != nil {
		a.code, a.verdict = Cancelled, Verdict{Feedback: "the call was cancelled"}
		if spent := (*budgetError)(nil); errors.As(context.Cause(ctx), &spent) {
			a.code, a.verdict.Feedback = OverBudget, spent.Error()
		}
	}
	c.cost = AddCost(c.cost, a.cost)
	if c.record != nil {
		c.record(ledger.Attempt{
			Time: a.started, Call: c.id, Command: c.command.Name, Via: a.via, Number: a.number, Model: a.model,
			OK: a.verdict.OK, Code: string(a.code), Failed: a.verdict.Failed, Final: final, Cached: a.cached, Given: c.given,
			Depth: c.depth, CostUSD: a.cost, Latency: time.Since(a.started),
		})
	}
	result := Result{OK: a.verdict.OK, Code: a.code, Via: a.via, Attempts: a.number, Verdict: a.verdict, CostUSD: c.cost, Steps: a.steps, FailedAt: a.failedAt,
		ApprovalID: a.approvalID, Ran: c.ran.Load(), ModelCalls: int(c.modelCalls.Load()), declined: a.declined}
	if result.Ran && !result.OK {
		result.Verdict.Feedback += ranNote
	}
	if result.OK {
		result.Output, result.Outage = a.output, a.outage
		result.Unchecked, result.reasons = slices.Sorted(maps.Keys(a.unchecked)), a.unchecked
	}
	if c.trial != nil && c.trial.evidence != nil {
		if result.Evidence = c.trial.evidence; !result.OK {
			result.Evidence = &Evidence{Rules: result.Evidence.Rules}
		}
		result.Evidence.explainUnchecked(a.unchecked)
	}
	return result
}
