package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/conductor/conductor/runtime/internal/check/support"
	"github.com/conductor/conductor/runtime/internal/expr/eval"
	"github.com/conductor/conductor/runtime/internal/expr/functions"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

const (
	// maxEach is the longest list of an each, of which eachAtOnce elements run at a time.
	maxEach    = 1000
	eachAtOnce = 16
)

// StepResult is what one step of a pipeline did. It has no output, which the pipeline's own rules may yet refuse.
type StepResult struct {
	As      string `json:"as"`
	Command string `json:"command"`
	// Status is "ok", "skipped" by its when, "failed", or "stopped" by another's failure.
	Status string `json:"status"`
	// Runs counts the calls of its command, and Failures those of them that failed.
	Runs     int `json:"runs"`
	Failures int `json:"failures,omitempty"`
	// Code and Feedback are those of its first failure.
	Code     Code     `json:"code,omitempty"`
	Feedback string   `json:"feedback,omitempty"`
	CostUSD  *float64 `json:"costUsd"`
}

type step struct {
	registry.Step
	command           *command
	input, when, each *eval.Program
}

func (c *command) compileSteps(defs []registry.Step) ([]step, error) {
	var steps []step
	for _, def := range defs {
		s := step{Step: def, command: c.scope[def.Command]}
		var errInput, errWhen, errEach, errCommand error
		s.input, errInput = eval.Compile(c.library, def.Input)
		if def.When != "" {
			s.when, errWhen = eval.Compile(c.library, def.When)
		}
		if def.Each != "" {
			s.each, errEach = eval.Compile(c.library, def.Each)
		}
		if s.command == nil {
			errCommand = fmt.Errorf("its command %s is not loaded", def.Command)
		}
		if err := errors.Join(errInput, errWhen, errEach, errCommand); err != nil {
			return nil, fmt.Errorf("step %s: %w", def.As, err)
		}
		steps = append(steps, s)
	}
	return steps, nil
}

// stepRun is a step under way. Others may read it once done is closed.
type stepRun struct {
	step
	caller *call
	done   chan struct{}
	output value.Value
	// missing is set if it, or a step that it needs, lacks a recording.
	missing error

	mu     sync.Mutex
	result StepResult
	size   int
	// These are gathered from its answers.
	skipped   omissions
	checker   support.Checker
	unchecked map[string]string
	outage    string
}

// stepFailure ends a pipeline.
type stepFailure struct {
	step       string
	code       Code
	feedback   string
	approvalID string
	declined   bool
}

func (f *stepFailure) Error() string { return f.feedback }

// runSteps runs each step as soon as those that it needs have passed. If all
// goes well it gives t the variable steps, and otherwise notes the failure on a.
func (c *call) runSteps(ctx context.Context, b *body, t *task, a *attempt) bool {
	ctx, err := nested(ctx)
	if err != nil {
		a.verdict = refuse(fault{failedBody, err.Error()})
		return false
	}
	group, ctx := errgroup.WithContext(ctx)
	order := b.steps
	if c.inOrder {
		group.SetLimit(1)
		order = neededFirst(b.steps)
	}
	runs := map[string]*stepRun{}
	for _, s := range b.steps {
		result := StepResult{As: s.As, Command: s.Command, Status: "stopped", CostUSD: new(0.0)}
		runs[s.As] = &stepRun{step: s, caller: c, done: make(chan struct{}), result: result}
	}
	for _, s := range order {
		group.Go(func() error { return runs[s.As].start(ctx, t, runs) })
	}
	err = group.Wait()
	outputs := &value.Object{}
	for _, s := range b.steps {
		run := runs[s.As]
		err = cmp.Or(err, run.missing)
		a.steps = append(a.steps, run.result)
		a.cost = AddCost(a.cost, run.result.CostUSD)
		t.env.Size += run.size
		outputs.Set(s.As, run.output)
		t.inherited.noteStep(s.As, run.unchecked)
		a.outage = cmp.Or(a.outage, run.outage)
		a.omitted.addRules(run.skipped.rules...)
		c.checker.Learn(&run.checker)
	}
	if failure, failed := errors.AsType[*stepFailure](err); failed {
		a.code, a.verdict = failure.code, refuse(fault{"steps." + failure.step, failure.feedback})
		a.failedAt = failure.step
		a.declined = failure.declined
		a.approvalID = failure.approvalID
		a.final = failure.approvalID != "" || failure.code == NotRecorded
	}
	if err == nil {
		t.env.Vars["steps"] = outputs
	}
	return err == nil
}

func (s *stepRun) start(ctx context.Context, t *task, runs map[string]*stepRun) error {
	needed, size := &value.Object{}, t.size
	for _, name := range s.Needs {
		select {
		case <-runs[name].done:
			if s.missing = runs[name].missing; lacksRecording(s.missing) {
				close(s.done)
				return nil
			}
			needed.Set(name, runs[name].output)
			size += runs[name].size
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	env := &eval.Env{Vars: map[string]value.Value{"input": t.input, "steps": needed}, Size: size}
	s.caller.rt.connect(t, env)
	err := s.run(s.caller.rt.within(ctx, "step", s.As), env)
	if failure, failed := errors.AsType[*stepFailure](err); failed && failure.code != Cancelled {
		s.result.Status = "failed"
	}
	if lacksRecording(err) {
		s.missing, err = err, nil
	}
	if err == nil {
		close(s.done)
	}
	return err
}

func (s *stepRun) run(ctx context.Context, env *eval.Env) (err error) {
	if wanted, err := s.wanted(ctx, env, false); !wanted {
		s.result.Status = "skipped"
		return err
	}
	if s.each == nil {
		s.output, err = s.call(ctx, env, s.As, "")
	} else {
		s.output, err = s.callEach(ctx, env)
	}
	if err != nil {
		return err
	}
	s.result.Status = "ok"
	if s.result.Failures > 0 { // it is optional
		s.result.Status = "failed"
	}
	return nil
}

func (s *stepRun) faulty(part string, err error) error {
	feedback := describe("its "+part+" could not be worked out", err)
	return &stepFailure{step: s.As, code: Rejected, feedback: feedback}
}

func (s *stepRun) wanted(ctx context.Context, env *eval.Env, ofItem bool) (bool, error) {
	if s.when == nil || s.PerItem != ofItem {
		return true, nil
	}
	wanted, _, err := s.when.Test(ctx, env)
	if err != nil {
		return false, s.faulty("when", err)
	}
	return wanted, nil
}

func (s *stepRun) callEach(ctx context.Context, env *eval.Env) (value.Value, error) {
	given, err := s.each.Eval(ctx, env)
	items, isList := given.([]value.Value)
	if err == nil && (!isList || len(items) > maxEach) {
		err = fmt.Errorf("it must be a list of at most %d elements", maxEach)
	}
	if err != nil {
		return nil, s.faulty("each", err)
	}
	outputs := make([]value.Value, len(items))
	missing := make([]error, len(items))
	group, ctx := errgroup.WithContext(ctx)
	if s.caller.inOrder {
		group.SetLimit(1)
	} else {
		group.SetLimit(eachAtOnce)
	}
	for i, item := range items {
		group.Go(func() (err error) {
			own := &eval.Env{Size: env.Size, Host: functions.Host{Recompute: env.Recompute, Satisfies: env.Satisfies}}
			own.Vars = maps.Clone(env.Vars)
			own.Vars["item"], own.Vars["index"] = item, i
			if wanted, err := s.wanted(ctx, own, true); !wanted || ctx.Err() != nil {
				return cmp.Or(err, ctx.Err())
			}
			ctx := s.caller.rt.within(ctx, "element", strconv.Itoa(i))
			outputs[i], err = s.call(ctx, own, value.Item(s.As, i), fmt.Sprintf("element %d: ", i))
			if lacksRecording(err) {
				missing[i], err = err, nil
			}
			return err
		})
	}
	err = group.Wait()
	return outputs, cmp.Or(err, cmp.Or(missing...))
}

// call runs the step's command once, through the whole loop. name is for a trace, and element starts any
// feedback.
func (s *stepRun) call(ctx context.Context, env *eval.Env, name, element string) (value.Value, error) {
	k, err := s.command.contract()
	if err != nil {
		return nil, s.faulty("command", err)
	}
	input, err := s.input.Eval(ctx, env)
	if err != nil {
		feedback := element + s.faulty("input", err).Error()
		return nil, s.fail(&stepFailure{step: s.As, code: Rejected, feedback: feedback})
	}
	data, _ := value.MarshalWithin(k.input.WithoutNils(input), MaxInput) // the input check refuses what is cut off
	result, err := s.caller.solveStep(ctx, name, s.command, data)
	if err != nil {
		return nil, s.faulty("command", err)
	}
	s.count(result)
	if result.OK {
		return value.Parse(result.Output)
	}
	failure := &stepFailure{
		step: s.As, code: result.Code, approvalID: result.ApprovalID, declined: result.declined,
		feedback: element + strings.TrimSuffix(result.Verdict.Feedback, ranNote),
	}
	if result.Code == InvalidInput { // the pipeline's own input was accepted
		failure.code = Rejected
	}
	return nil, s.fail(failure)
}

func (c *call) solveStep(ctx context.Context, name string, command *command, input []byte) (Result, error) {
	inner := &call{
		rt: c.rt, command: command, id: newID(), cost: new(0.0),
		parent: c, depth: c.depth + 1, recorder: c.recorder, host: c.host,
		step: strings.TrimPrefix(c.step+"."+name, "."), trace: c.trace, progress: c.progress, inOrder: c.inOrder,
	}
	if c.approveSteps {
		if refusal, err := inner.approve(ctx, input); refusal != nil || err != nil {
			return refused(refusal), err
		}
	}
	return inner.solve(ctx, input)
}

func (s *stepRun) count(result Result) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.result.Runs++
	s.result.CostUSD = AddCost(s.result.CostUSD, result.CostUSD)
	s.size += len(result.Output)
	s.unchecked = joined(s.unchecked, result.reasons)
	s.outage = cmp.Or(s.outage, result.Outage)
	if result.OK {
		s.skipped.addRules(result.Verdict.Skipped...)
		s.checker.Learn(result.checker)
	}
}

// fail notes a failure, and returns it unless the step may fail. Even an optional step must have been answered:
// its nil says that there is no such value, which an outage does not show.
func (s *stepRun) fail(failure *stepFailure) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if failure.code != Cancelled {
		s.result.Failures++
		s.result.Code = cmp.Or(s.result.Code, failure.code)
		s.result.Feedback = cmp.Or(s.result.Feedback, failure.feedback)
	}
	answered := failure.code == Rejected || failure.code == Backend && failure.declined
	if s.Optional && answered {
		return nil
	}
	return failure
}
