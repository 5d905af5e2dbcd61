package gateway

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/internal/offer"
	"github.com/conductor/conductor/runtime/internal/wire"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/provider"
)

// target is what a permitted request reaches.
type target struct {
	provider               string
	readOnly, confidential bool
	redactFields, hidden   []string
	rateLimits             map[string]int
	timeout                time.Duration
	// level is the approval that a tool needs. A command is hosted instead, and asks for its own.
	level  Level
	hosted bool
	// destination is set with a level.
	destination string
	// listed is its name for a person, and structured is set if a result of the gateway's own may be.
	listed     string
	structured bool
	call       func(context.Context, *provider.Request) (json.RawMessage, error)
}

func (r *route) target() target {
	t := target{
		provider: r.Name, readOnly: r.readOnly, confidential: r.catalog.Confidential, listed: r.Name + separator + r.name, structured: r.definition["outputSchema"] == nil,
		redactFields: r.RedactFields, rateLimits: r.RateLimits, timeout: r.timeout(), call: r.call,
	}
	if p, isCommand := r.source.provider.(*offer.Provider); isCommand {
		t.hosted = r.Approve != nil || !p.Runtime.Pure(r.name)
	} else if r.Approve != nil && r.isTool {
		t.level = r.level(r.name)
	}
	if t.level > Nobody {
		t.destination = r.destination()
	}
	return t
}

// call holds a call that was approved to the destination that it was approved for.
func (r *route) call(ctx context.Context, request *provider.Request) (json.RawMessage, error) {
	if grantOf(ctx).level > Nobody {
		return r.source.call(ctx, request, r.destination())
	}
	return r.source.call(ctx, request, "")
}

func (r *route) destination() string { return r.source.destination(r.catalog, r.name) }

func failure(format string, args ...any) wire.Object {
	return wire.ObjectOf(provider.Text(fmt.Sprintf(format, args...), true))
}

func (x *exchange) callTool(ctx context.Context, name string, arguments json.RawMessage) (wire.Object, error) {
	if string(arguments) == "null" {
		arguments = nil
	} else if arguments != nil && arguments[0] != '{' {
		return x.refuse(name, nil, invalid("the arguments must be an object")), nil
	}
	var t target
	switch r := x.byName[tools][name]; {
	case r != nil:
		if x.header != nil && x.info.Stateless && r.mirrored != nil && name == x.subject() {
			lookup := func(key string) (string, bool) { return x.header.Get(key), len(x.header.Values(key)) > 0 }
			if err := mcp.ValidateParamHeadersWithBindings(lookup, r.mirrored, x.message.Params); err != nil {
				x.deny(name, arguments, "a header does not match the arguments")
				return nil, wire.Errorf(mcp.HEADER_MISMATCH, "%v", err)
			}
		}
		t, name = r.target(), r.name
	case name == callToolName:
		return x.callByName(ctx, wire.ObjectOf(arguments))
	default:
		i := slices.IndexFunc(x.own(), func(t *ownTool) bool { return t.name == name })
		if held := x.held[name]; i < 0 && held != nil {
			return x.refuse(name, arguments, errors.New(name+" is held back, because its definition is not the one in the lock file; the gateway's operator can review it with `conductor lock`")), nil
		} else if i < 0 {
			return x.refuse(name, arguments, wire.Errorf(mcp.INVALID_PARAMS, "Tool %.200s not found", name)), nil
		}
		t, name = x.own()[i].target, name[len(ownName+separator):]
	}
	result, err := x.invoke(ctx, t, x.request(name, arguments))
	if refusal := (*provider.Error)(nil); err != nil && !errors.As(err, &refusal) {
		return failure("%v", err), nil
	}
	return result, err
}

func invalid(reason string) error {
	return wire.Errorf(mcp.INVALID_PARAMS, "Input validation error: %s", reason)
}

func (x *exchange) refuse(name string, arguments json.RawMessage, reason error) wire.Object {
	x.deny(name, arguments, reason.Error())
	return failure("%v", reason)
}

// perform is the one way to a provider: limits, the record before, the call, and the record after.
func (x *exchange) perform(ctx context.Context, t target, r *provider.Request, client *caller) (wire.Object, error) {
	entry := x.entry(t, r)
	ctx, ended := x.trace(ctx, x, t.provider, r)
	defer func() { ended(entry.Call) }()
	if err := x.admit(ctx, t, r); err != nil {
		_ = entry.finish(ledger.Denied, err.Error())
		return nil, err
	}
	var h *host
	if t.hosted || t.level > Nobody {
		h = &host{exchange: x, client: client, entry: entry}
		ctx = runtime.WithHost(ctx, h)
	}
	var approval string
	if t.level > Nobody {
		var err error
		p := petition{
			tool: t.listed, arguments: r.Arguments, level: t.level, redactFields: t.redactFields, basis: t.destination,
		}
		if approval, err = h.approve(ctx, p); err != nil {
			_ = entry.finish(ledger.Denied, err.Error())
			return h.unapproved(err, t), nil
		}
		ctx = context.WithValue(ctx, grantKey{}, &grant{level: t.level})
		// The approval is spent, so the tool's own questions must be answered within this call.
		r.Params, client.answersRounds = nil, true
	}
	if !t.readOnly {
		if err := entry.begin(); err != nil {
			x.restore(ctx, approval)
			return nil, provider.Unsent("the call was not sent, because the gateway cannot record it; tell its operator")
		}
	}
	result, err := client.converse(ctx, t, r)
	var unrecorded error
	var open unanswered
	switch {
	case errors.As(err, new(provider.Unsent)):
		x.restore(ctx, approval)
		_ = entry.finish(ledger.Denied, err.Error())
		err = provider.Unsent(x.secrets.Known(err.Error()))
	case errors.As(err, &open):
		_ = entry.finish(ledger.Unknown, err.Error())
		err = unanswered{x.secrets.Text(open.cause)}
	case err != nil:
		unrecorded = entry.finish(ledger.Failure, entry.errorText(err))
		if refusal := (*provider.Error)(nil); !errors.As(err, &refusal) {
			err = errors.New(x.secrets.Text(err.Error()))
		}
	case h != nil && t.hosted && heldUp(result):
		unrecorded = entry.finish(ledger.Denied, entry.resultText(result))
		if h.asking != nil {
			result = h.asking
		}
	case h != nil && h.unanswered.Load() && result.True("isError") && result.Object("structuredContent").True("ran"):
		unrecorded = entry.finish(ledger.Unknown, entry.resultText(result))
	case result.True("isError"):
		unrecorded = entry.finish(ledger.Failure, entry.resultText(result))
	default:
		unrecorded = entry.finish(ledger.Success, "")
	}
	// A call that changed something is in the ledger already, and its caller must learn how it went.
	if unrecorded != nil && t.readOnly {
		return nil, errors.New("the result is withheld, because the gateway cannot record the call; tell its operator")
	}
	return result, err
}

// heldUp reports whether a command lacked an approval or a right, and did nothing.
func heldUp(result wire.Object) bool {
	if !result.True("isError") {
		return false
	}
	verdict := result.Object("structuredContent")
	return slices.Contains([]runtime.Code{runtime.Pending, runtime.Denied}, runtime.Code(verdict.Text("code"))) && !verdict.True("ran")
}

// unapproved gives a tool's refusal the shape of a command's.
func (h *host) unapproved(err error, t target) wire.Object {
	if h.asking != nil {
		return h.asking
	}
	refusal := &runtime.Refusal{}
	errors.As(err, &refusal)
	data := wire.JSON(runtime.Result{Code: refusal.Code, ApprovalID: refusal.ApprovalID, Via: t.listed, CostUSD: new(0.0), Verdict: runtime.Verdict{Feedback: refusal.Message}})
	result := failure("%s", data)
	if t.structured {
		result["structuredContent"] = data
	}
	return result
}

func (x *exchange) admit(ctx context.Context, t target, r *provider.Request) error {
	if r.Method != string(mcp.MethodToolsCall) || len(t.rateLimits) == 0 {
		return nil
	}
	for _, pattern := range slices.Sorted(maps.Keys(t.rateLimits)) {
		if !anyMatches([]string{pattern}, t.provider, r.Name) {
			continue
		}
		if wait := x.take(ctx, fmt.Sprintf("%q %q %q", x.who.id, t.provider, pattern), t.rateLimits[pattern]); wait > 0 {
			return provider.Unsent(fmt.Sprintf("rate_limited: %s allows %d calls a minute; retry after %d seconds", r.Name, t.rateLimits[pattern], wait))
		}
	}
	return nil
}
