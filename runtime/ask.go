package runtime

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/conductor/conductor/runtime/internal/check"
	"github.com/conductor/conductor/runtime/model"
)

// ask tries a model body until an answer passes or its attempts are spent. It returns the last attempt, not yet
// recorded.
func (c *call) ask(ctx context.Context, b *body, t *task) attempt {
	request, err := c.request(ctx, b, t)
	if err != nil {
		a := newAttempt(b.via)
		a.code = Rejected
		a.verdict = refuse(fault{failedBody, check.Describe("the prompt could not be filled in", err)})
		return a
	}
	firstPrompt := request.Prompt
	for number := 1; ; number++ {
		a, retry := c.askOnce(ctx, b, t, request)
		a.number = number
		if !retry || b.definition.Effect || number >= b.model.MaxAttempts || ctx.Err() != nil {
			return a
		}
		c.record(ctx, &a, false)
		if a.code == Rejected {
			request.Prompt = firstPrompt + correction(a)
		}
	}
}

// modelOf returns the name of the model that a body asks.
func (c *call) modelOf(b *body) string { return cmp.Or(c.rt.options.ModelName, b.model.Name) }

// askOnce also reports whether another try of the same body may do better.
func (c *call) askOnce(ctx context.Context, b *body, t *task, request model.Request) (a attempt, retry bool) {
	a = newAttempt(b.via)
	reply, err := c.complete(ctx, request)
	a.answer = reply.Answer
	a.cost = reply.CostUSD
	a.model = request.Model
	if reply.Model != "" {
		a.model = reply.Model
	}
	if err == nil {
		c.takeReply(ctx, b, t, &a)
		return a, !a.verdict.OK && !a.final
	}
	failure := faultOf(err)
	a.code, a.verdict = codeOf(err), Verdict{Feedback: failure.Message}
	switch failure.Fault {
	case model.BadAnswer:
		a.code, a.verdict = Rejected, refuse(fault{failedSchema, failure.Message})
	case model.NotRecorded:
		a.final = true
		return a, false
	case model.Transient, model.BadRequest, model.Unavailable:
		if c.downModels == nil {
			c.downModels = map[string]bool{}
		}
		c.downModels[request.Model] = true
		c.allDown = failure.Fault == model.Unavailable || a.code == OverBudget
		return a, false
	}
	return a, true
}

// takeReply verifies a model's answer, or what the body's result makes of it.
func (c *call) takeReply(ctx context.Context, b *body, t *task, a *attempt) {
	if b.expr == nil {
		c.verifyJSON(ctx, a, t, b.definition, a.answer)
		return
	}
	reply, err := parse(a.answer, MaxAnswer)
	if err != nil {
		a.code, a.verdict = Rejected, refuse(fault{failedSchema, "output: " + err.Error()})
		return
	}
	a.code = Rejected
	if reply, a.verdict = t.fit(reply); !a.verdict.OK {
		return
	}
	t.env.Vars["reply"] = reply
	defer delete(t.env.Vars, "reply")
	t.env.Size = t.size + len(a.answer)
	c.evaluate(ctx, b, t, a)
}

func faultOf(err error) *model.Error {
	if failure, known := errors.AsType[*model.Error](err); known {
		return failure
	}
	return &model.Error{Message: err.Error()}
}

func codeOf(err error) Code {
	if errors.As(err, new(*budgetError)) {
		return OverBudget
	}
	if faultOf(err).Fault == model.NotRecorded {
		return NotRecorded
	}
	return Backend
}

var errNoModel = &model.Error{
	Fault: model.Unavailable, Message: "this command needs a model, and none is in use here", Unsent: true,
}

// complete waits for a free slot, which the request's time-out does not count. A transient fault gets one more try.
func (c *call) complete(ctx context.Context, request model.Request) (model.Reply, error) {
	reply := model.Reply{CostUSD: new(0.0)}
	backend := c.rt.options.Model
	if backend == nil {
		return reply, errNoModel
	}
	select {
	case c.rt.slots.model <- struct{}{}:
		defer func() { <-c.rt.slots.model }()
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
		started := time.Now()
		c.reportProgress(request)
		reply, err = c.inTurn(ctx, backend, request)
		c.traceRequest(request, reply, err, started)
		if err == nil || !faultOf(err).Unsent {
			c.countModelCall()
		}
		err = spent.add(request, reply, err)
		reply.CostUSD = AddCost(costBefore, reply.CostUSD)
		transient := err != nil && codeOf(err) != OverBudget && faultOf(err).Fault == model.Transient
		if !transient || try == 2 || ctx.Err() != nil {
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
