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
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// trial is one side's try at one case.
type trial struct {
	answer []byte
	// code is "" if the answer was let through.
	code       runtime.Code
	feedback   string
	cost       *float64
	modelCalls int
	latency    time.Duration
	refusals   []Refusal
}

// Evaluator runs cases in each column.
type Evaluator struct {
	Columns []*Column
	// Repeat is how often each case is run.
	Repeat int
	// Progress is told of each run of a case that has ended, from any goroutine.
	Progress func()
}

// withNaive reports whether the plain call is made too. With several columns it is not what is asked about.
func (e Evaluator) withNaive() bool { return len(e.Columns) == 1 }

// Estimate counts the cases of some suites, and the model calls that running them takes.
func (e Evaluator) Estimate(suites []Suite) (cases int, calls runtime.ModelCalls) {
	naive := 0
	if e.withNaive() {
		naive = 1
	}
	for _, s := range suites {
		cases += len(s.cases)
		for _, col := range e.Columns {
			loop := col.runtime.ModelCalls(s.name)
			calls.Usual += len(s.cases) * e.Repeat * (naive + loop.Usual)
			calls.Most += len(s.cases) * e.Repeat * (naive + loop.Most)
		}
	}
	return cases, calls
}

// Run measures each suite in each column. It stops at a fault that would end every call, and returns the reports so
// far.
func (e Evaluator) Run(ctx context.Context, suites []Suite) ([]Report, error) {
	var reports []Report
	var unrecorded error
	for _, s := range suites {
		first := len(reports)
		for _, col := range e.Columns {
			report, err := e.measure(ctx, col, s)
			if unrecorded == nil && errors.Is(err, errNotRecorded) {
				unrecorded = col.named(err)
			}
			if unrecorded != nil && (err == nil || errors.Is(err, errNotRecorded)) {
				continue // so that an export gets the requests of every column
			}
			if err != nil {
				return reports, col.named(err)
			}
			if other := counterpart(report, reports[first:]); other != nil {
				report.Comparison = compare(other, report.Loop)
			}
			reports = append(reports, report)
		}
	}
	if unrecorded != nil {
		return nil, unrecorded
	}
	return reports, nil
}

// errNotRecorded leaves no report, since a missing answer is neither right nor wrong.
var errNotRecorded = errors.New("an answer is missing (not_recorded)")

func (e Evaluator) measure(ctx context.Context, col *Column, s Suite) (Report, error) {
	c, err := col.runtime.Command(s.name)
	if err != nil {
		return Report{}, err
	}
	runs := len(s.cases) * e.Repeat
	naive, loop := make([]trial, runs), make([]trial, runs)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(col.runtime.MaxModelCalls())
	for i := range runs {
		one := s.cases[i/e.Repeat]
		ctx := ctx
		if repeat := i%e.Repeat + 1; repeat > 1 { // each repeat has recordings of its own
			ctx = model.Within(ctx, fmt.Sprint("repeat ", repeat))
		}
		group.Go(func() (err error) {
			if e.withNaive() {
				if naive[i], err = col.naive(ctx, c, one); err != nil {
					return err
				}
			}
			loop[i], err = col.loop(ctx, c, one)
			e.Progress()
			return cmp.Or(err, ctx.Err())
		})
	}
	if err := group.Wait(); err != nil {
		return Report{}, err
	}
	for _, t := range slices.Concat(loop, naive) {
		if t.code == runtime.NotRecorded {
			return Report{}, fmt.Errorf("%s: %w: %s", c.Name, errNotRecorded, t.feedback)
		}
	}
	if all(loop, func(t trial) bool { return t.code == runtime.Backend }) {
		return Report{}, fmt.Errorf("no call of %s got an answer: %s", c.Name, loop[0].feedback)
	}
	report := Report{
		Command: c.Name, Version: col.version, Model: col.model, Cases: len(s.cases), Repeat: e.Repeat,
		Loop: tally(col.name, loop, s.cases),
	}
	if e.withNaive() {
		report.Naive = tally("naive", naive, s.cases)
	}
	return report, nil
}

func (col *Column) loop(ctx context.Context, c *registry.Command, one testCase) (trial, error) {
	started := time.Now()
	result, err := col.runtime.Solve(ctx, c.Name, value.Marshal(one.input), runtime.Trace())
	if result.Outage != "" { // a fallback's answer says nothing of the model that could not be asked
		result.Output = nil
		result.Code, result.Verdict.Feedback = runtime.Backend, result.Outage
	}
	return trial{
		refusals:   refusalsIn(result.Trace),
		answer:     result.Output,
		code:       result.Code,
		feedback:   result.Verdict.Feedback,
		cost:       result.CostUSD,
		modelCalls: result.ModelCalls,
		latency:    time.Since(started),
	}, err
}

// naive is what a program does without a contract: it sends the description and the schema, and takes the answer.
func (col *Column) naive(ctx context.Context, c *registry.Command, one testCase) (trial, error) {
	if ctx.Err() != nil {
		return trial{}, ctx.Err()
	}
	request := naiveRequest(c, one)
	request.Model = cmp.Or(col.model, request.Model)
	started := time.Now()
	reply, err := col.backend.Complete(ctx, request)
	t := trial{answer: reply.Answer, cost: reply.CostUSD, modelCalls: 1, latency: time.Since(started)}

	var failure *model.Error
	isModelError := errors.As(err, &failure)
	_, errJSON := value.Parse(reply.Answer)
	switch {
	case isModelError && failure.Fault == model.Unavailable:
		return t, err
	case isModelError && failure.Fault == model.NotRecorded:
		t.code = runtime.NotRecorded
	case isModelError && failure.Fault == model.BadAnswer:
		t.code = runtime.Rejected
	case err != nil:
		t.code = runtime.Backend
	case errJSON != nil: // any program notices that it has no JSON
		t.code = runtime.Rejected
	}
	if err != nil {
		t.feedback = err.Error()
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
