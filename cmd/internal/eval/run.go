package eval

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// Report compares the two sides on one command.
type Report struct {
	Command string `json:"command"`
	Cases   int    `json:"cases"`
	Naive   Side   `json:"naive"`
	Loop    Side   `json:"loop"`
}

// Side is how one way of answering did.
type Side struct {
	Right ledger.Rate `json:"right"`
	// Wrong counts the wrong answers that were let through, and WrongLines names their cases.
	Wrong      int   `json:"wrong"`
	WrongLines []int `json:"wrongLines"`
	// Refused counts the cases that gave no answer but a verdict, and Errors those that a back end or a budget ended.
	Refused  int      `json:"refused"`
	Errors   int      `json:"errors"`
	CostUSD  *float64 `json:"costUsd"`
	MedianMs float64  `json:"medianMs"`
}

type trial struct {
	answer  []byte
	code    runtime.Code
	cost    *float64
	latency time.Duration
	fault   string
}

// Evaluator runs cases on both sides.
type Evaluator struct {
	Runtime *runtime.Runtime
	Model   model.Backend
	AtOnce  int
	// Progress is told of each case that has ended, from any goroutine.
	Progress func()
}

// Run measures a command. It stops at a fault that would end every call.
func (e Evaluator) Run(ctx context.Context, c *registry.Command, cases []Case) (Report, error) {
	naive, loop := make([]trial, len(cases)), make([]trial, len(cases))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(e.AtOnce)
	for i, one := range cases {
		group.Go(func() (err error) {
			if naive[i], err = e.naive(ctx, c, one); err != nil {
				return err
			}
			started := time.Now()
			result, err := e.Runtime.Solve(ctx, c.Name, value.Marshal(one.Input))
			loop[i] = trial{result.Output, result.Code, result.CostUSD, time.Since(started), result.Verdict.Feedback}
			e.Progress()
			return cmp.Or(err, ctx.Err())
		})
	}
	if err := group.Wait(); err != nil {
		return Report{}, err
	}
	if !slices.ContainsFunc(loop, func(t trial) bool { return t.code != runtime.Backend }) {
		return Report{}, fmt.Errorf("no call of %s got an answer: %s", c.Name, loop[0].fault)
	}
	return Report{c.Name, len(cases), side(naive, cases), side(loop, cases)}, nil
}

// naive is what a program does without a contract: one request with the description and the schema, whose answer it takes.
func (e Evaluator) naive(ctx context.Context, c *registry.Command, one Case) (trial, error) {
	request := model.Request{
		Model: registry.DefaultModel, System: "Answer with one JSON object.", Schema: c.Output, Timeout: registry.DefaultTimeoutMs * time.Millisecond,
		Prompt: fmt.Sprintf("%s\n\nInput, as JSON:\n%s", c.Description, value.Marshal(c.Input.WithDefaults(one.Input))),
	}
	if own := c.Run.Model; own != nil {
		request.Model, request.Timeout = own.Name, time.Duration(own.TimeoutMs)*time.Millisecond
	}
	if ctx.Err() != nil {
		return trial{}, ctx.Err()
	}
	started := time.Now()
	reply, err := e.Model.Complete(ctx, request)
	t := trial{answer: reply.Answer, cost: reply.CostUSD, latency: time.Since(started)}
	failure := &model.Error{}
	switch _, unreadable := value.Parse(reply.Answer); {
	case errors.As(err, &failure) && failure.Fault == model.Unavailable:
		return t, err
	case err != nil && failure.Fault != model.BadAnswer:
		t.code = runtime.Backend
	case err != nil, unreadable != nil: // any program notices that it has no JSON
		t.code = runtime.Rejected
	}
	return t, nil
}

func side(trials []trial, cases []Case) Side {
	s, right := Side{WrongLines: []int{}, CostUSD: new(0.0)}, 0
	var latencies []time.Duration
	for i, t := range trials {
		s.CostUSD, latencies = runtime.AddCost(s.CostUSD, t.cost), append(latencies, t.latency)
		switch answer, _ := value.Parse(t.answer); {
		case t.code == runtime.Rejected:
			s.Refused++
		case t.code != "":
			s.Errors++
		case cases[i].Right(answer):
			right++
		default:
			s.Wrong, s.WrongLines = s.Wrong+1, append(s.WrongLines, cases[i].Line)
		}
	}
	slices.Sort(latencies)
	s.Right, s.MedianMs = ledger.NewRate(right, len(cases)), float64(latencies[len(latencies)/2].Microseconds())/1000
	return s
}
