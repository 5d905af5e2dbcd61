package runtime

import (
	"context"
	"errors"
	"strconv"

	"github.com/conductor/conductor/runtime/model"
)

// Repeatable reports whether a call's requests must depend on nothing but its input and the definitions.
func (rt *Runtime) Repeatable() bool { return rt.options.Repeatable }

// within names the occasion of the requests under ctx, if anything reads it.
func (rt *Runtime) within(ctx context.Context, kind, name string) context.Context {
	if !rt.options.Repeatable {
		return ctx
	}
	return model.Within(ctx, kind+" "+name)
}

type question struct{ model, system, prompt string }

// inTurn asks the back end, and numbers a request that this call has had answered before. A request that met an
// outage leaves no recording, so it does not count.
func (c *call) inTurn(ctx context.Context, backend model.Backend, request model.Request) (model.Reply, error) {
	if !c.rt.options.Repeatable {
		return backend.Complete(ctx, request)
	}
	if c.answered == nil {
		c.answered = map[question]int{}
	}
	q := question{request.Model, request.System, request.Prompt}
	if before := c.answered[q]; before > 0 {
		ctx = c.rt.within(ctx, "turn", strconv.Itoa(before+1))
	}
	reply, err := backend.Complete(ctx, request)
	if err == nil || faultOf(err).Fault == model.BadAnswer {
		c.answered[q]++
	}
	return reply, err
}

// lacksRecording reports whether a step failed for that. Such a step stops only those that need it, so that one run
// finds every request that can be made already.
func lacksRecording(err error) bool {
	failure, failed := errors.AsType[*stepFailure](err)
	return failed && failure.code == NotRecorded
}
