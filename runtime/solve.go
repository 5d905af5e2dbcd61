package runtime

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"sync/atomic"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/internal/check/support"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/value"
)

// Solve runs a command on a JSON input: the input check, and then its body and each fallback, until one gives an
// answer that passes. A failure is a Result; the error is for a command that is unknown or unusable.
func (rt *Runtime) Solve(ctx context.Context, name string, input []byte, options ...Option) (Result, error) {
	c, err := rt.begin(name, options)
	if err != nil {
		return Result{}, err
	}
	if refusal, err := c.approve(ctx, input); refusal != nil || err != nil {
		return refused(refusal), err
	}
	var release func()
	if c.command.pure() && !c.approveSteps { // such steps may wait for a person
		release = rt.awaitCore(ctx, len(input))
	} else {
		ctx, release = rt.Budgeted(ctx)
	}
	defer release()
	return c.solve(ctx, input)
}

// call is the state of one Solve or Verify, or of one step within it.
type call struct {
	rt       *Runtime
	command  *command
	id       string
	recorder func(ledger.Attempt)
	// parent is the pipeline that it is a step of, depth counts such, and step is the path through them.
	parent *call
	depth  int
	step   string

	// documents are the files that the input's texts were read from.
	documents []*document.Document
	// readAFile is set if the input gave a file, which may have changed by the next call.
	readAFile bool

	trace    *trace
	progress func(string)
	// inOrder runs steps one after another, so that the same one always asks first.
	inOrder bool

	host                                 Host
	explain, withoutJudges, approveSteps bool
	// given is set if the answer comes from the caller.
	given bool

	// task is set once the input has passed its check, and grant once the host has approved this very call.
	task  *task
	grant Grant
	// ran is set once an effect has taken place, or may have.
	ran        atomic.Bool
	cost       *float64
	modelCalls atomic.Int64
	// checker remembers what the supported rules have found.
	checker support.Checker
	// leaveCore, if set, lets other calls compute while this one waits for a model.
	leaveCore func()
	// judge is the rule that is asking a model, and requests has the present attempt's for the trace.
	judge    string
	requests []TracedRequest
	// downModels are not worth asking again. With allDown, none is.
	downModels map[string]bool
	allDown    bool
	// answered counts the replies to each request, if the runtime is repeatable.
	answered map[question]int
}

func (rt *Runtime) begin(name string, options []Option) (*call, error) {
	command, err := rt.find(name)
	if err != nil {
		return nil, err
	}
	c := &call{rt: rt, command: command, cost: new(0.0), recorder: rt.options.Record, id: newID()}
	for _, option := range options {
		option(c)
	}
	if c.trace == nil && rt.options.KeepTrace != nil && !command.pure() {
		c.trace = &trace{}
	}
	return c, nil
}

func newID() string { return strconv.FormatUint(rand.Uint64(), 36) }

// refused returns the result of a refusal, which is nil where an error took its place.
func refused(refusal *Result) Result {
	if refusal == nil {
		return Result{}
	}
	return *refusal
}

// awaitCore lets only a few calls run for each core. Budgets are in wall time, so a crowd would all run out of it.
// Small calls do not wait for large ones.
func (rt *Runtime) awaitCore(ctx context.Context, size int) (release func()) {
	const large = 32 << 10
	slots := rt.slots.small
	if size >= large {
		slots = rt.slots.large
	}
	select {
	case slots <- struct{}{}:
		return func() { <-slots }
	case <-ctx.Done():
		return func() {}
	}
}

// admit sets c.task. It returns the result that refuses the input, or nil.
func (c *call) admit(ctx context.Context, input []byte) (*Result, error) {
	if c.task != nil {
		return nil, nil
	}
	a := newAttempt(c.command.Name)
	a.code = InvalidInput
	parsed, err := parse(input, MaxInput)
	added := 0
	if err == nil {
		parsed, added, err = c.readFiles(ctx, parsed)
	}
	if err != nil {
		a.verdict.Feedback = "invalid input: " + err.Error()
	} else {
		c.task, a.verdict, err = c.rt.admit(ctx, c.command, parsed, len(input)+added)
		if err != nil {
			return nil, err
		}
	}
	if c.task == nil {
		return new(c.conclude(ctx, a)), nil
	}
	c.task.checker = &c.checker
	if c.explain {
		c.task.evidence = &Evidence{Rules: []RuleOutcome{}}
	}
	return nil, nil
}

// solve is the loop.
func (c *call) solve(ctx context.Context, input []byte) (Result, error) {
	if hit, found := c.rt.cache.get(c.command, input); found && !c.explain {
		return c.conclude(ctx, hit), nil
	}
	bodies, err := c.command.bodies()
	if err != nil {
		return Result{}, err
	}
	if refusal, err := c.admit(ctx, input); refusal != nil || err != nil {
		return refused(refusal), err
	}
	var last attempt
	var earlier failures
	for i, b := range bodies {
		if b.model != nil && (c.allDown || c.downModels[c.modelOf(b)]) {
			continue
		}
		if i > 0 {
			c.record(ctx, &last, false)
		}
		last, err = c.try(ctx, b)
		if err != nil {
			return Result{}, err
		}
		if last.verdict.OK || last.final || c.ran.Load() || ctx.Err() != nil {
			break
		}
		earlier.note(last)
	}
	if last.verdict.OK && c.command.pure() && !c.readAFile {
		c.rt.cache.put(c.command, input, last)
	}
	earlier.addTo(&last)
	return c.conclude(ctx, last), nil
}

// try runs one body, and returns its last attempt, not yet recorded.
func (c *call) try(ctx context.Context, b *body) (attempt, error) {
	a := newAttempt(b.via)
	a.code = Rejected
	t := c.task
	if b.owner != c.command {
		var err error
		t, a.verdict, err = c.rt.admit(ctx, b.owner, t.input, t.size)
		if t == nil {
			return a, err
		}
		t.checker = &c.checker
	}
	if b.definition.Effect && b.definition.Tool == "" {
		c.noteEffect()
	}
	if b.model != nil {
		return c.ask(ctx, b, t), nil
	}
	a.number = 1
	c.compute(ctx, b, t, &a)
	return a, nil
}

// compute runs a body's steps or its tool, if it has any, and then its expression.
func (c *call) compute(ctx context.Context, b *body, t *task, a *attempt) {
	// These belong to this body: a later one's answer is not theirs.
	defer delete(t.env.Vars, "steps")
	defer delete(t.env.Vars, "reply")
	t.inherited.ofStep = nil
	if b.steps != nil {
		if ok := c.runSteps(ctx, b, t, a); !ok {
			return
		}
	}
	if b.definition.Tool != "" {
		if ok := c.callTool(ctx, b, t, a); !ok {
			return
		}
	}
	c.evaluate(ctx, b, t, a)
}

// evaluate runs a body's expression, and verifies what it gives.
func (c *call) evaluate(ctx context.Context, b *body, t *task, a *attempt) {
	answer, err := b.expr.Eval(ctx, &t.env)
	if err != nil {
		a.verdict = refuse(fault{failedBody, describe("the body failed", err)})
		return
	}
	answer = t.contract.output.WithDefaults(t.contract.output.WithoutNils(answer))
	data, fits := value.MarshalWithin(answer, MaxAnswer)
	if !fits {
		reason := fmt.Sprintf("the output is larger than the limit of %d MiB", MaxAnswer>>20)
		a.verdict = refuse(fault{failedBody, reason})
		return
	}
	a.answer = data
	if b.via == t.Name && b.model == nil {
		t.ownAnswer = answer
	}
	c.verify(ctx, a, t, b.definition, answer, data)
}
