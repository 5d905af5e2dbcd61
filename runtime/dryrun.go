package runtime

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/conductor/conductor/runtime/model"
)

// FirstRequest returns what a call would first ask a model. It runs the expressions before that, but no model, no tool
// and no effect, and records nothing. The error says why there is no such request.
func (rt *Runtime) FirstRequest(ctx context.Context, name string, input []byte, o ...Option) (model.Request, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	d := &dryRun{stop: stop}
	dry := *rt
	dry.cache = newCache()
	dry.options.Model = d
	dry.options.Record, dry.options.KeepTrace = nil, nil
	result, err := dry.Solve(ctx, name, input, append(o, WithHost(d), func(c *call) { c.inOrder = true })...)
	switch {
	case err != nil:
		return model.Request{}, err
	case d.request != nil:
		return *d.request, nil
	case d.tool != "":
		return model.Request{}, fmt.Errorf("%s calls the tool %s before any model, and a dry run calls none", name, d.tool)
	case result.OK:
		return model.Request{}, fmt.Errorf("%s asks no model for this input; run it without --dry-run", name)
	}
	return model.Request{}, fmt.Errorf("%s fails before it asks a model: %s", name, result.Verdict.Feedback)
}

// dryRun stands in for the model and the host, and ends the call at the first thing that it wants of either.
type dryRun struct {
	stop    context.CancelFunc
	request *model.Request
	tool    string
}

var errDryRun = errors.New("this is a dry run")

func (d *dryRun) Complete(ctx context.Context, request model.Request) (model.Reply, error) {
	if ctx.Err() == nil {
		d.request = &request
	}
	d.stop()
	return model.Reply{}, errDryRun
}

func (d *dryRun) Approve(context.Context, Action) (Grant, error) { return d, nil }

func (d *dryRun) CallTool(_ context.Context, c ToolCall) (json.RawMessage, error) {
	d.tool = c.Tool
	d.stop()
	return nil, errDryRun
}

func (*dryRun) End(Result) {}

// neededFirst returns the steps in the order in which they are written, but each after those that it needs.
func neededFirst(steps []step) []step {
	var order []step
	seen := map[string]bool{}
	var add func(s step)
	add = func(s step) {
		if seen[s.As] {
			return
		}
		seen[s.As] = true
		for _, other := range steps {
			if slices.Contains(s.Needs, other.As) {
				add(other)
			}
		}
		order = append(order, s)
	}
	for _, s := range steps {
		add(s)
	}
	return order
}
