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

// trial is one side's try at one case.
type trial struct {
	answer []byte
	// code is "" if the answer was let through.
	code     runtime.Code
	feedback string
	cost     *float64
	latency  time.Duration
}

// Evaluator runs cases on both sides.
type Evaluator struct {
	Runtime *runtime.Runtime
	Model   model.Backend
	AtOnce  int
	// Progress is told of each case that has ended, from any goroutine.
	Progress func()
}

// Run measures each suite in turn. It stops at a fault that would end every call, and returns the reports so far.
func (e Evaluator) Run(ctx context.Context, suites []Suite) ([]Report, error) {
	var reports []Report
	for _, s := range suites {
		report, err := e.measure(ctx, s.command, s.cases)
		if err != nil {
			return reports, err
		}
		reports = append(reports, report)
	}
	return reports, nil
}

func (e Evaluator) measure(ctx context.Context, c *registry.Command, cases []testCase) (Report, error) {
	naive, loop := make([]trial, len(cases)), make([]trial, len(cases))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(e.AtOnce)
	for i, one := range cases {
		group.Go(func() (err error) {
			naive[i], err = e.naive(ctx, c, one)
			if err != nil {
				return err
			}
			loop[i], err = e.loop(ctx, c, one)
			e.Progress()
			return cmp.Or(err, ctx.Err())
		})
	}
	if err := group.Wait(); err != nil {
		return Report{}, err
	}
	if all(loop, func(t trial) bool { return t.code == runtime.Backend }) {
		return Report{}, fmt.Errorf("no call of %s got an answer: %s", c.Name, loop[0].feedback)
	}
	return Report{Command: c.Name, Cases: len(cases), Naive: tally(naive, cases), Loop: tally(loop, cases)}, nil
}

func (e Evaluator) loop(ctx context.Context, c *registry.Command, one testCase) (trial, error) {
	started := time.Now()
	result, err := e.Runtime.Solve(ctx, c.Name, value.Marshal(one.input))
	return trial{
		answer:   result.Output,
		code:     result.Code,
		feedback: result.Verdict.Feedback,
		cost:     result.CostUSD,
		latency:  time.Since(started),
	}, err
}

// naive is what a program does without a contract: it sends the description and the schema, and takes the answer.
func (e Evaluator) naive(ctx context.Context, c *registry.Command, one testCase) (trial, error) {
	if ctx.Err() != nil {
		return trial{}, ctx.Err()
	}
	request := naiveRequest(c, one)
	started := time.Now()
	reply, err := e.Model.Complete(ctx, request)
	t := trial{answer: reply.Answer, cost: reply.CostUSD, latency: time.Since(started)}

	var failure *model.Error
	isModelError := errors.As(err, &failure)
	_, errJSON := value.Parse(reply.Answer)
	switch {
	case isModelError && failure.Fault == model.Unavailable:
		return t, err
	case isModelError && failure.Fault == model.BadAnswer:
		t.code = runtime.Rejected
	case err != nil:
		t.code = runtime.Backend
	case errJSON != nil: // any program notices that it has no JSON
		t.code = runtime.Rejected
	}
	return t, nil
}

func naiveRequest(c *registry.Command, one testCase) model.Request {
	in := value.Marshal(c.Input.WithDefaults(one.input))
	request := model.Request{
		Model:   registry.DefaultModel,
		System:  "Answer with one JSON object.",
		Prompt:  fmt.Sprintf("%s\n\nInput, as JSON:\n%s", c.Description, in),
		Schema:  c.Output,
		Timeout: registry.DefaultTimeoutMs * time.Millisecond,
	}
	if own := c.Run.Model; own != nil {
		request.Model = own.Name
		request.Timeout = time.Duration(own.TimeoutMs) * time.Millisecond
	}
	return request
}

func tally(trials []trial, cases []testCase) Side {
	s := Side{WrongLines: []int{}, CostUSD: new(0.0)}
	right := 0
	var latencies []time.Duration
	for i, t := range trials {
		s.CostUSD = runtime.AddCost(s.CostUSD, t.cost)
		latencies = append(latencies, t.latency)
		answer, _ := value.Parse(t.answer)
		switch {
		case t.code == runtime.Rejected:
			s.Refused++
		case t.code != "":
			s.Errors++
		case cases[i].right(answer):
			right++
		default:
			s.Wrong++
			s.WrongLines = append(s.WrongLines, cases[i].line)
		}
	}
	s.Right = ledger.NewRate(right, len(cases))
	slices.Sort(latencies)
	s.MedianMs = float64(latencies[len(latencies)/2].Microseconds()) / 1000
	return s
}
