package runtime

import (
	"context"
	"errors"
	"time"

	"github.com/conductor/conductor/runtime/model"
)

// ask tries a model rung until an answer passes or its attempts are spent. It
// returns the last attempt, not yet recorded.
func (c *call) ask(ctx context.Context, r *rung, t *trial) attempt {
	request, err := c.request(ctx, r, t)
	if err != nil {
		return attempt{via: r.via, started: time.Now(), code: Rejected, cost: new(0.0),
			verdict: refuse(fault{failedBody, errorText("the prompt could not be filled in", err)})}
	}
	task := request.Prompt
	for number := 1; ; number++ {
		a := attempt{via: r.via, model: r.model.Name, number: number, started: time.Now()}
		reply, err := c.complete(ctx, request)
		a.answer, a.cost = reply.Answer, reply.CostUSD
		retry := true
		if err == nil {
			c.judgeJSON(ctx, &a, t, r.body, reply.Answer)
		} else {
			retry = c.failed(&a, err)
		}
		if reply.Model != "" {
			a.model = reply.Model
		}
		if a.verdict.OK || a.final || !retry || r.effect || number >= r.model.MaxAttempts || ctx.Err() != nil {
			return a
		}
		c.result(ctx, a, false)
		if a.code == Rejected {
			request.Prompt = task + correction(a)
		}
	}
}

func faultOf(err error) *model.Error {
	failure := &model.Error{Message: err.Error()}
	errors.As(err, &failure)
	return failure
}

func codeOf(err error) Code {
	if errors.As(err, new(*budgetError)) {
		return OverBudget
	}
	return Backend
}

// failed notes a back end's error on the attempt, and reports whether to try the rung again.
func (c *call) failed(a *attempt, err error) bool {
	failure := faultOf(err)
	a.code, a.verdict = codeOf(err), Verdict{Feedback: failure.Message}
	switch failure.Fault {
	case model.BadAnswer:
		a.code, a.verdict = Rejected, refuse(fault{failedSchema, failure.Message})
	case model.Late:
	case model.Transient, model.BadRequest, model.Unavailable:
		if c.down == nil {
			c.down = map[string]bool{}
		}
		c.down[a.model], c.down[""] = true, failure.Fault == model.Unavailable || a.code == OverBudget
		return false
	}
	return true
}

// complete waits for a free slot, which the request's time-out does not count. A transient fault gets one more try.
func (c *call) complete(ctx context.Context, request model.Request) (model.Reply, error) {
	reply := model.Reply{CostUSD: new(0.0)}
	if c.rt.model == nil {
		return reply, &model.Error{Fault: model.Unavailable, Message: "this command needs a model, and none is in use here"}
	}
	select {
	case c.rt.slots <- struct{}{}:
		defer func() { <-c.rt.slots }()
	case <-ctx.Done():
		return reply, context.Cause(ctx)
	}
	spent, _ := ctx.Value(spendingKey{}).(*spending)
	request.NeedsCost = spent.needsCost()
	for try := 1; ; try++ {
		err := spent.check()
		if err != nil {
			return reply, err
		}
		costBefore := reply.CostUSD
		reply, err = c.rt.model.Complete(ctx, request)
		if err == nil || !faultOf(err).Unsent {
			c.countModelCall()
		}
		err = spent.add(request, reply, err)
		reply.CostUSD = AddCost(costBefore, reply.CostUSD)
		if err == nil || try == 2 || ctx.Err() != nil || codeOf(err) == OverBudget || faultOf(err).Fault != model.Transient {
			return reply, err
		}
	}
}

// countModelCall counts for this call, and for those that it is a step of.
func (c *call) countModelCall() {
	for ; c != nil; c = c.parent {
		c.modelCalls.Add(1)
	}
}
