package runtime

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/conductor/conductor/runtime/ledger"
)

// attempt is one try of one body.
type attempt struct {
	via     string
	model   string
	number  int
	started time.Time
	cached  bool
	cost    *float64

	answer    []byte // as given, verified or not
	output    []byte // verified
	unchecked map[string]string
	omitted   omissions
	verdict   Verdict
	code      Code

	steps      []StepResult
	failedAt   string
	approvalID string
	// outage is why an earlier body or a step gave no answer.
	outage string
	// declined is set if an API said no to the request, which is an answer and no outage.
	declined bool
	// final is set if no other body is worth trying.
	final bool
}

func newAttempt(via string) attempt { return attempt{via: via, started: time.Now(), cost: new(0.0)} }

// unanswered reports whether a model or a tool could not be asked, or gave no answer.
func (a *attempt) unanswered() bool {
	return a.code == Backend && !a.declined || a.code == OverBudget || a.code == Denied || a.code == NotRecorded
}

// failures is what a call's earlier bodies have met.
type failures struct {
	// rejected is the latest answer that failed, and unanswered the first body that could give none.
	rejected, unanswered attempt
}

func (f *failures) note(a attempt) {
	first := f.unanswered.via == ""
	switch {
	case first && a.unanswered():
		f.unanswered = a
	case first && a.outage != "": // a step's fallback stood in, and its answer did not do
		f.unanswered = attempt{via: a.via, code: Backend, verdict: Verdict{Feedback: a.outage}}
	case a.code == Rejected:
		f.rejected = a
	}
}

// addTo tells of them in a call's last attempt. An outage is not hidden behind a fallback's miss, since the call
// may well succeed later.
func (f *failures) addTo(a *attempt) {
	outage := f.unanswered.verdict.Feedback
	afterOutage := f.unanswered.via != ""
	waitsForApproval := a.approvalID != ""
	switch {
	case a.verdict.OK:
		a.outage = cmp.Or(outage, a.outage)
	case a.unanswered() && f.rejected.via != "":
		a.verdict.Feedback += ". Before that, " + f.rejected.via + " failed: " + f.rejected.verdict.Feedback
	case !a.unanswered() && afterOutage && !waitsForApproval:
		a.code = f.unanswered.code
		a.declined = false
		a.verdict.Feedback = outage + ". After that, " + a.via + " failed: " + a.verdict.Feedback
	}
}

// noteCancellation puts the cause in place of whatever failure the end of ctx brought about.
func (a *attempt) noteCancellation(ctx context.Context) {
	if a.verdict.OK || ctx.Err() == nil {
		return
	}
	a.code, a.verdict = Cancelled, Verdict{Feedback: "the call was cancelled"}
	if spent, over := errors.AsType[*budgetError](context.Cause(ctx)); over {
		a.code, a.verdict = OverBudget, Verdict{Feedback: spent.Error()}
	}
}

// record adds an attempt to the call's cost and to the ledger. final is set for the call's last.
func (c *call) record(ctx context.Context, a *attempt, final bool) {
	a.noteCancellation(ctx)
	c.cost = AddCost(c.cost, a.cost)
	c.traceAttempt(a)
	if c.recorder == nil {
		return
	}
	c.recorder(ledger.Attempt{
		Call: c.id, Command: c.command.Name, Given: c.given, Depth: c.depth,
		Via: a.via, Number: a.number, Model: a.model, Cached: a.cached, Final: final,
		OK: a.verdict.OK, Code: string(a.code), Failed: a.verdict.Failed,
		Time: a.started, Latency: time.Since(a.started), CostUSD: a.cost,
	})
}

// conclude records the call's last attempt, and returns its result.
func (c *call) conclude(ctx context.Context, a attempt) Result {
	c.record(ctx, &a, true)
	result := Result{
		OK: a.verdict.OK, Code: a.code, Via: a.via, Attempts: a.number, Verdict: a.verdict,
		Steps: a.steps, FailedAt: a.failedAt, ApprovalID: a.approvalID, declined: a.declined,
		CostUSD: c.cost, ModelCalls: int(c.modelCalls.Load()), Ran: c.ran.Load(),
	}
	if result.OK {
		result.Output = a.output
		result.Outage = a.outage
		result.Unchecked, result.reasons = slices.Sorted(maps.Keys(a.unchecked)), a.unchecked
		if c.parent != nil {
			result.checker = &c.checker
		}
	} else if result.Ran {
		result.Verdict.Feedback += ranNote
	}
	if c.task != nil && c.task.evidence != nil {
		result.Evidence = c.task.evidence
		if !result.OK {
			result.Evidence = &Evidence{Rules: result.Evidence.Rules}
		}
		result.Evidence.explainUnchecked(a.unchecked)
	}
	if c.trace != nil && c.parent == nil {
		c.endTrace(&result)
	}
	if c.grant != nil {
		c.grant.End(result)
	}
	return result
}
