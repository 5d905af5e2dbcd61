package call

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/internal/catalog"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// host is the runtime.Host of one call of a command. It gives the command its caller's rights.
type host struct {
	call *Call
	// unprefixed is set for a command that another path serves, and whose caller knows it by its own name.
	unprefixed bool
	// asking keeps a plan's steps from asking at once.
	asking sync.Mutex
}

// HostForOutsideCommand returns the host for one call of a command that another path serves, such as the command
// line's. Only the command's calls of tools take this path.
func (c *Caller) HostForOutsideCommand(client Client) runtime.Host {
	return &host{call: &Call{caller: c, Client: client, record: &record{}}, unprefixed: true}
}

// The reason is the same for a tool that is hidden and for one that does not exist.
var errNoTool = &runtime.Refusal{Code: runtime.Denied, Message: "this command's tool is not available to its caller, " +
	"and nothing was sent. The config must have its provider, running, and give the tool to the caller's group or " +
	"to the command under grants"}

var errNotApproved = &runtime.Refusal{
	Code:    runtime.Denied,
	Message: "this command's tool needs an approval that the command did not get; make the call again",
}

// Approve asks once for all that the action can reach, at the strictest level of any of it.
func (h *host) Approve(ctx context.Context, a runtime.Action) (runtime.Grant, error) {
	caller, command := h.call.caller, a.Commands[0]
	tools := h.toolsOf(a)
	r := h.requestFor(a, tools)
	g := &grant{call: h.call, level: r.level}
	if a.Tools() != nil {
		_, g.hidden = caller.State.Secrets.JSON(a.Input, r.redactFields)
	}
	if r.level == catalog.NoApproval {
		return g, nil
	}
	// No person is asked about a call that is sure to fail.
	if tools == nil && command.Run.Tool != "" && command.Fallbacks == nil {
		return nil, errNoTool
	}
	r.basis = h.basisOf(a, tools)
	r.sends = a.Sends(ctx)

	h.asking.Lock()
	defer h.asking.Unlock()
	approvalID, refusal := h.call.spendApproval(ctx, r)
	if refusal != nil {
		return nil, refusal
	}
	g.restore = func() { caller.restore(ctx, approvalID) }
	g.forEffect = a.Effectful
	for _, tool := range tools {
		g.forEffect = g.forEffect || tool.Level() > catalog.NoApproval
	}
	return g, nil
}

// toolsOf returns those of the action's tools that it may use.
func (h *host) toolsOf(a runtime.Action) (tools []*catalog.Route) {
	for _, name := range a.Tools() {
		if route := h.call.caller.View.ToolFor(name, a.Commands); route != nil {
			tools = append(tools, route)
		}
	}
	return tools
}

// requestFor gathers what the config says of each command and each tool that the action can reach.
func (h *host) requestFor(a runtime.Action, tools []*catalog.Route) request {
	all, name := h.call.caller.State.Catalog, a.Commands[0].Name
	r := request{tool: name, arguments: a.Input}
	if a.Effectful {
		r.level = catalog.Caller
	}
	add := func(o *catalog.Offering, name string) {
		r.level = max(r.level, o.Level(name))
		r.redactFields = append(r.redactFields, o.RedactFields...)
	}
	for _, c := range a.Commands {
		for _, o := range all.Owners(c) {
			add(o, c.Name)
		}
	}
	for _, tool := range tools {
		add(tool.Provider, tool.Name)
	}
	for _, o := range all.Owners(a.Commands[0]) {
		if o.Prefixed && !h.unprefixed {
			r.tool = o.Name + catalog.Separator + name
			break
		}
	}
	return r
}

// basisOf stands for the definitions that make an action's calls of tools, and for where those go.
func (h *host) basisOf(a runtime.Action, tools []*catalog.Route) string {
	sum := sha256.New()
	for _, c := range a.Commands {
		_, _ = sum.Write(value.Encode(registry.Command{Name: c.Name, Run: c.Run, Fallbacks: c.Fallbacks}))
		if len(a.Commands) > 1 { // their defaults fill what passes between steps
			_, _ = sum.Write(value.Encode(registry.Command{Input: c.Input, Output: c.Output}))
		}
	}
	for _, tool := range tools {
		_, _ = fmt.Fprintf(sum, "%q %q", tool.Qualified(), h.call.caller.destination(tool))
	}
	return string(sum.Sum(nil))
}

// grant is the runtime.Grant of one action: the approval that it has passed, and what came of its calls of tools.
type grant struct {
	call  *Call
	level catalog.Level
	// hidden has the secrets in the command's input, which it may pass on under other names.
	hidden []string
	// restore gives the approval back. It is nil if none was needed.
	restore func()
	// forEffect is set if what was approved is an effect, and not the command as such.
	forEffect    bool
	sent, unsent atomic.Bool
}

// CallTool goes the way of any call, under the command's request id.
func (g *grant) CallTool(ctx context.Context, t runtime.ToolCall) (json.RawMessage, error) {
	caller := g.call.caller
	route := caller.View.ToolFor(t.Tool, t.Through)
	if route == nil {
		g.unsent.Store(true)
		caller.Deny(t.Tool, t.Arguments, "the command "+t.Through[0].Name+" has no such tool")
		return nil, errNoTool
	}
	if g.level < route.Level() {
		return nil, errNotApproved
	}
	inner := caller.Call(route, string(mcp.MethodToolsCall), t.Arguments)
	inner.Client = withoutNotifications{g.call.timedClient()}
	inner.approved = g.level > catalog.NoApproval
	inner.asksWithinCall = true
	inner.hidden = g.hidden

	result, err := inner.run(ctx)
	if errors.As(err, new(provider.Unsent)) {
		g.unsent.Store(true)
		return nil, &runtime.Refusal{Code: runtime.Backend, Message: err.Error()}
	}
	g.sent.Store(true)
	if route.Level() > catalog.NoApproval {
		t.Effect()
	}
	if errors.As(err, new(unanswered)) {
		g.call.toolUnanswered.Store(true)
	}
	return result.Reply.JSON(), err
}

// End gives the approval back if what was approved is sure not to have happened.
func (g *grant) End(result runtime.Result) {
	if g.restore != nil && g.unused(result) {
		g.restore()
	}
}

func (g *grant) unused(result runtime.Result) bool {
	if !g.forEffect {
		onlyUnsentCalls := g.unsent.Load() && !g.sent.Load()
		return !result.OK && onlyUnsentCalls
	}
	if result.Ran {
		return false
	}
	// If a fallback answered because the effect could not be sent, the approval is still good for the effect.
	return !result.OK || g.unsent.Load()
}
