package examples

import (
	"context"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/registry"
)

const notRecorded = "not-recorded"

// Trial is what came of an example in the whole loop. With neither Passed nor a Fault, it showed nothing new.
type Trial struct {
	Passed bool
	// Code is that of the diagnostic for Fault.
	Code, Fault string
}

// WithModel runs an example on a runtime that has a model. A model may word a right answer in many ways, so the rules
// decide, and not the example's output.
func WithModel(ctx context.Context, rt *runtime.Runtime, name string, e registry.Example) (Trial, error) {
	host := &stubHost{reply: e.Reply}
	result, err := rt.Solve(ctx, name, e.Input, runtime.WithHost(host), runtime.Trace())
	lacksReply := host.called.Load() && e.Reply == nil
	switch {
	case err != nil:
		return Trial{}, err
	case result.Code == runtime.NotRecorded:
		return Trial{Code: notRecorded, Fault: result.Verdict.Feedback}, nil
	case result.Code == runtime.InvalidInput, lacksReply:
		return Trial{}, nil
	case result.Outage != "":
		return Trial{Code: notRecorded, Fault: result.Outage}, nil
	case result.OK && e.Fails:
		return Trial{Code: "example-failed", Fault: "the example should fail, but gives " + brief(result.Output)}, nil
	case result.OK && overruled(result.Trace) != "":
		fault := "no recorded answer passes, and a fallback without a model stood in: " + overruled(result.Trace)
		return Trial{Code: "example-failed", Fault: fault}, nil
	case result.OK, e.Fails && (result.Code == runtime.Rejected || host.called.Load()):
		return Trial{Passed: result.ModelCalls > 0}, nil
	case result.Code == runtime.Rejected:
		return Trial{Code: "example-failed", Fault: "no recorded answer passes: " + result.Verdict.Feedback}, nil
	}
	return Trial{Code: notRecorded, Fault: result.Verdict.Feedback}, nil
}

// overruled returns the feedback on a model's refused answer, if code answered in its place. A broken prompt would
// otherwise pass for as long as its fallback does.
func overruled(trace []runtime.TracedAttempt) string {
	byModel := func(a runtime.TracedAttempt) bool { return len(a.Requests) > 0 && a.Requests[0].Judge == "" }
	for i, refused := range trace {
		if refused.OK || !byModel(refused) {
			continue
		}
		answered, mended := false, false
		for _, later := range trace[i+1:] {
			own := later.Step == refused.Step
			within := own || refused.Step == "" || strings.HasPrefix(later.Step, refused.Step+".")
			answered = answered || later.OK && own
			mended = mended || later.OK && within && byModel(later)
		}
		if answered && !mended {
			return refused.Feedback
		}
	}
	return ""
}
