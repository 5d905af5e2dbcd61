package gateway

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/internal/offer"
	"github.com/conductor/conductor/runtime/internal/wire"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/registry"
)

// host implements runtime.Host for one request, with its user's rights.
type host struct {
	*exchange
	client *caller
	entry  *entry
	// via is how the client's person is reached, if not by elicitation.
	via string
	// asking is the result that puts an approval's question to a stateless client.
	asking wire.Object
	// turns keeps a plan's steps from asking at once.
	turns sync.Mutex
	// unanswered is set once a tool may have run without an answer.
	unanswered atomic.Bool
}

// grant is the approval that a context has passed, and what came of the calls of tools under it.
type grant struct {
	level        Level
	sent, unsent atomic.Bool
}

type grantKey struct{}

func grantOf(ctx context.Context) *grant {
	if g, given := ctx.Value(grantKey{}).(*grant); given {
		return g
	}
	return &grant{}
}

// unused reports whether what was approved is sure not to have happened. That is the effect, if there is one.
func (g *grant) unused(result runtime.Result, forEffect bool) bool {
	if forEffect {
		return !result.Ran && (!result.OK || g.unsent.Load())
	}
	return !result.OK && g.unsent.Load() && !g.sent.Load()
}

// hidden is the key of the secrets in a command's input, which it may pass on under other names.
type hidden struct{}

// owners returns the providers whose settings hold for a command. One from outside the gateway gets those of each.
func (s *state) owners(c *registry.Command) []*offering {
	var all []*offering
	for _, o := range s.offers {
		if p, serves := o.source.provider.(*offer.Provider); serves && p.Has(c) {
			return []*offering{o}
		} else if serves {
			all = append(all, o)
		}
	}
	return all
}

// toolFor returns the tool if the caller may use it, or one of the commands was granted it.
func (h *host) toolFor(name string, through []*registry.Command) *route {
	r := h.wrappable[name]
	if r == nil || h.byName[tools][r.listed] == r {
		return r
	}
	for _, c := range through {
		for _, o := range h.owners(c) {
			if slices.ContainsFunc(o.Grants[c.Name], func(pattern string) bool { return matches(pattern, name) }) {
				return r
			}
		}
	}
	return nil
}

// The reason is the same for a tool that is hidden and for one that does not exist.
var errNoTool = &runtime.Refusal{Code: runtime.Denied, Message: "this command's tool is not available to its caller, and nothing was sent. " +
	"The config must have its provider, running, and give the tool to the caller's group or to the command under grants"}

// Approve asks once for all that the action can reach, at the strictest level of any of it.
func (h *host) Approve(ctx context.Context, a runtime.Action) (context.Context, error) {
	p := petition{tool: a.Commands[0].Name, arguments: a.Input}
	if strings.HasPrefix(p.tool, ownName+separator) { // the router's and the planner's own question to a model
		return ctx, nil
	} else if a.Effectful {
		p.level = Caller
	}
	for _, c := range a.Commands {
		for _, o := range h.owners(c) {
			p.level, p.redactFields = max(p.level, o.level(c.Name)), append(p.redactFields, o.RedactFields...)
			if c == a.Commands[0] && o.prefixed() && h.via == "" && p.tool == c.Name {
				p.tool = o.Name + separator + c.Name
			}
		}
	}
	usable, forEffect := a.Tools() == nil, a.Effectful
	for _, name := range a.Tools() {
		if r := h.toolFor(name, a.Commands); r != nil {
			usable, p.level, p.redactFields = true, max(p.level, r.level(r.name)), append(p.redactFields, r.RedactFields...)
			forEffect = forEffect || r.level(r.name) > Nobody
		}
	}
	if a.Tools() != nil {
		_, secrets := h.secrets.JSON(a.Input, p.redactFields)
		ctx = context.WithValue(ctx, hidden{}, secrets)
	}
	if p.level == Nobody {
		return ctx, nil
	} else if first := a.Commands[0]; !usable && first.Run.Tool != "" && first.Fallbacks == nil { // no one need be troubled
		return nil, errNoTool
	}
	p.basis = h.basisOf(a)
	if a.Sends != nil {
		p.sends = a.Sends(ctx)
	}
	h.turns.Lock()
	defer h.turns.Unlock()
	approval, err := h.approve(ctx, p)
	if err != nil {
		return nil, err
	}
	granted := &grant{level: p.level}
	if a.AtEnd != nil {
		a.AtEnd(func(result runtime.Result) {
			if granted.unused(result, forEffect) {
				h.restore(ctx, approval)
			}
		})
	}
	return context.WithValue(ctx, grantKey{}, granted), nil
}

// basisOf stands for the definitions that make an action's calls of tools, and for where those go.
func (h *host) basisOf(a runtime.Action) string {
	sum := sha256.New()
	for _, c := range a.Commands {
		_, _ = sum.Write(wire.JSON(registry.Command{Name: c.Name, Run: c.Run, Fallbacks: c.Fallbacks}))
		if len(a.Commands) > 1 { // their defaults fill what passes between steps
			_, _ = sum.Write(wire.JSON(registry.Command{Input: c.Input, Output: c.Output}))
		}
	}
	for _, name := range a.Tools() {
		if r := h.toolFor(name, a.Commands); r != nil {
			_, _ = fmt.Fprintf(sum, "%q %q", name, r.destination())
		}
	}
	return string(sum.Sum(nil))
}

// CallTool goes the way of any call, under the same request id.
func (h *host) CallTool(ctx context.Context, c runtime.ToolCall) (json.RawMessage, error) {
	r, granted := h.toolFor(c.Tool, c.Through), grantOf(ctx)
	if r == nil {
		granted.unsent.Store(true)
		h.deny(c.Tool, c.Arguments, "the command "+c.Through[0].Name+" has no such tool")
		return nil, errNoTool
	}
	t, inner := r.target(), &caller{info: h.info, ask: h.client.Ask, answersRounds: true}
	gated := t.level > Nobody
	if granted.level < t.level {
		return nil, &runtime.Refusal{Code: runtime.Denied, Message: "this command's tool needs an approval that the command did not get; make the call again"}
	}
	t.level = Nobody
	t.hidden, _ = ctx.Value(hidden{}).([]string)
	result, err := h.perform(ctx, t, &provider.Request{Method: string(mcp.MethodToolsCall), Name: r.name, Arguments: c.Arguments}, inner)
	if errors.As(err, new(provider.Unsent)) {
		granted.unsent.Store(true)
		return nil, &runtime.Refusal{Code: runtime.Backend, Message: err.Error()}
	}
	granted.sent.Store(true)
	if gated {
		c.Effect()
	}
	if errors.As(err, new(unanswered)) {
		h.unanswered.Store(true)
	}
	return result.JSON(), err
}

// Host returns the host of one call of a command outside the gateway, with all rights. confirm,
// if set, asks the person at the terminal. Without it, a call that needs approval is pending.
func (g *Gateway) Host(confirm func(ctx context.Context, question string) (bool, error)) runtime.Host {
	x := &exchange{view: g.state.Load().viewOf(owner), who: owner, requestID: uuid.NewString(), message: wire.Message{Method: string(mcp.MethodToolsCall)}}
	h := &host{exchange: x, client: &caller{}, entry: &entry{}, via: "terminal"}
	if x.info.User = owner.id; confirm != nil {
		h.client.info.Capabilities = json.RawMessage(`{"elicitation":{}}`)
		h.client.ask = func(ctx context.Context, _ string, params json.RawMessage) (json.RawMessage, error) {
			yes, err := confirm(ctx, wire.ObjectOf(params).Text("message"))
			if err != nil {
				return nil, err
			}
			return fmt.Appendf(nil, `{"action":"accept","content":{"approve":%t}}`, yes), nil
		}
	}
	return h
}
