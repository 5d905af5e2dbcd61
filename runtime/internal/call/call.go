package call

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/internal/catalog"
	"github.com/conductor/conductor/runtime/internal/goal"
	"github.com/conductor/conductor/runtime/internal/telemetry"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/value"
)

// Call is a request that has been permitted. The door may add to its exported fields before Run.
type Call struct {
	Route   *catalog.Route
	Request provider.Request
	// Client is how the caller is reached meanwhile. It may be nil on a path without a ledger.
	Client Client
	// Options are for a command's run.
	Options []runtime.Option

	caller *Caller
	record *record
	clock  clock
	// approved is set once a person has agreed to the call, or to the command that makes it. It then goes only to
	// the destination that they agreed to.
	approved bool
	// asksWithinCall is set where a provider's questions must be asked within the call, since they cannot go back
	// to the client as an input_required result.
	asksWithinCall bool
	// hidden has the secrets in the input of the command that makes the call.
	hidden []string
	// toolUnanswered is set for a command once one of its tools may have run without an answer.
	toolUnanswered atomic.Bool
}

// Result is what a call gave. It has either a Command or a Reply.
type Result struct {
	// Command is a command's result. A tool's call that lacks its approval gets one too.
	Command *goal.Result
	// Reply is a provider's result in MCP's form, with its members as they came.
	Reply *value.Object
	// HeldUp is set if nothing ran, for lack of an approval or a right.
	HeldUp bool
	// TextOnly is set if Command does not fit the output schema that the tool declares.
	TextOnly bool
}

// Run takes the call through the limits, the approval, its provider and the audit. A *provider.Error is the
// provider's own refusal. Any other error says why the call failed, in words for the caller.
func (c *Call) Run(ctx context.Context) (Result, error) {
	if !c.caller.path.calls.Enter() {
		c.openRecord()
		return Result{}, c.record.deny(ErrClosing)
	}
	defer c.caller.path.calls.Leave()
	return c.run(ctx)
}

// run is Run for a command's call of a tool too, which goes on during a shutdown.
func (c *Call) run(ctx context.Context) (Result, error) {
	c.openRecord()
	ctx, endSpan := c.startSpan(ctx)
	defer func() { endSpan(c.record.Status) }()

	if err := c.limit(ctx); err != nil {
		return Result{}, c.record.deny(err)
	}
	approvalID, refusal := c.approve(ctx)
	if refusal != nil {
		_ = c.record.deny(refusal)
		return c.unapproved(refusal), nil
	}
	if !c.Route.ReadOnly {
		if err := c.record.begin(); err != nil {
			c.caller.restore(ctx, approvalID)
			return Result{}, errUnrecordable
		}
	}
	result, err := c.execute(ctx)
	if errors.As(err, new(provider.Unsent)) {
		c.caller.restore(ctx, approvalID)
	}
	return c.audit(result, err)
}

const errUnrecordable provider.Unsent = "the call was not sent, because the gateway cannot record it; tell its operator"

// startSpan also passes the trace on to the provider.
func (c *Call) startSpan(ctx context.Context) (_ context.Context, end func(ledger.Status)) {
	ctx, end = c.caller.path.Tracer.Start(ctx, c.caller.Trace, c.record.Call)
	if c.Route.Command != nil {
		return ctx, end
	}
	for key, text := range telemetry.Carry(ctx) {
		c.Request.Meta = withMember(c.Request.Meta, key, value.Marshal(text))
	}
	return ctx, end
}

// approve spends the approval that a tool needs, and returns its id. A command asks for its own later, once its
// input has passed its check; see host.go.
func (c *Call) approve(ctx context.Context) (approvalID string, refusal *runtime.Refusal) {
	level := c.Route.Level()
	if level == catalog.NoApproval || c.approved || c.Route.Command != nil {
		return "", nil
	}
	approvalID, refusal = c.spendApproval(ctx, request{
		tool: c.Route.Qualified(), arguments: c.Request.Arguments, level: level,
		redactFields: c.Route.Provider.RedactFields, basis: c.caller.destination(c.Route),
	})
	// The approval is spent, so the tool's own questions must be answered within this call.
	c.approved = true
	c.asksWithinCall = true
	c.Request.Params = nil
	return approvalID, refusal
}

// unapproved gives a tool's refusal the shape of a command's.
func (c *Call) unapproved(refusal *runtime.Refusal) Result {
	failure := runtime.Failure(c.Route.Qualified(), refusal.Code, refusal.Message)
	failure.ApprovalID = refusal.ApprovalID
	return Result{Command: &goal.Result{Result: failure}, HeldUp: true, TextOnly: c.Route.Definition().Has("outputSchema")}
}

func (c *Caller) destination(r *catalog.Route) string {
	return c.State.Sources[r.Provider.Name].Destination(r.Provider.Listing, r.Name)
}
