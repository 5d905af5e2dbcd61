package gateway

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/internal/wire"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/value"
)

const (
	// One user may have this many approvals pending, so that they cannot bury the others'.
	mostPending = 100
	// A stateless client sends the answer back under this, with the approval's id, to any replica.
	approvalPrefix = "conductor-approval:"
	approvalForm   = `{"type":"object","properties":{"approve":{"type":"boolean","title":"Approve this call","default":false}},"required":["approve"]}`
)

// petition is a call that needs a person's approval.
type petition struct {
	tool         string
	arguments    json.RawMessage
	level        Level
	redactFields []string
	// sends has a command's calls of tools, and basis stands for all else that decides what is sent.
	sends []runtime.Send
	basis string
}

// digest is the same for arguments that differ only in spacing and the order of keys.
func (p petition) digest(user string) string {
	sum := sha256.New()
	_, _ = fmt.Fprintf(sum, "%q %q %d %s %q", user, p.tool, p.level, sortedKeys(p.arguments), p.basis)
	for _, s := range p.sends {
		_, _ = fmt.Fprintf(sum, " %q %s", s.Tool, sortedKeys(s.Arguments))
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

func sortedKeys(data json.RawMessage) json.RawMessage {
	parsed, err := value.Parse(data)
	if err != nil {
		return data
	}
	return wire.JSON(value.Plain(parsed))
}

// details takes the arguments as they are to be read, and the mask for what is sent.
func (p petition) details(args string, mask func(json.RawMessage) string) ledger.Details {
	d := ledger.Details{Args: args}
	maskText := func(text string) string { return wire.Unquote([]byte(mask(wire.Quote(text)))) }
	for _, s := range p.sends {
		send := ledger.Send{Tool: s.Tool, Expression: maskText(s.Expression)}
		for _, via := range s.Via {
			send.Via = append(send.Via, maskText(via))
		}
		if s.Arguments != nil {
			send.Args = mask(s.Arguments)
		}
		d.Sends = append(d.Sends, send)
	}
	return d
}

// shown returns what an approver reads. A command may pass a secret on under another name.
func (p petition) shown(s *state) ledger.Details {
	args, hidden := s.credentials.ForApprover(p.arguments, p.redactFields)
	secrets := s.credentials.With(hidden...)
	return p.details(args, func(arguments json.RawMessage) string {
		shown, _ := secrets.ForApprover(arguments, p.redactFields)
		return shown
	})
}

// kept returns what stays in the ledger after the decision.
func (p petition) kept(s *state) ledger.Details {
	_, hidden := s.secrets.JSON(p.arguments, p.redactFields)
	secrets := s.secrets.With(hidden...)
	return p.details(s.secrets.Whole(p.arguments, p.redactFields), func(arguments json.RawMessage) string {
		return secrets.Whole(arguments, p.redactFields)
	})
}

// approve spends an approval of exactly this call and returns its id, or the refusal that says how to get one.
func (h *host) approve(ctx context.Context, p petition) (string, error) {
	if p.arguments == nil {
		p.arguments = json.RawMessage("{}")
	}
	a, err := h.standing(ctx, p)
	if h.entry.Approval = a.ID; err == nil && a.State == ledger.Pending && p.level == Caller {
		a.State, err = h.consult(ctx, a, p)
	}
	refuse := func(code runtime.Code, format string, args ...any) (string, error) {
		return "", &runtime.Refusal{Code: code, ApprovalID: a.ID, Message: fmt.Sprintf(format, args...)}
	}
	switch {
	case errors.As(err, new(provider.Unsent)):
		return refuse(runtime.Denied, "%v", err)
	case err != nil:
		h.Logger().Error("an approval cannot be recorded", "error", err)
		return refuse(runtime.Backend, "the call was not sent, because its approval cannot be recorded; tell the gateway's operator")
	case a.State == ledger.Refused:
		return refuse(runtime.Denied, "a person has denied this call of %s, and nothing has run; do not make it again unless they ask", p.tool)
	case a.State == ledger.Used:
		return a.ID, nil
	}
	return refuse(runtime.Pending, "%s needs approval, and nothing has run. Ask %s to run `conductor approve %s`, and then make exactly the same call again",
		p.tool, map[Level]string{Caller: "your user", Admin: "an admin"}[p.level], a.ID)
}

// restore gives back an approval, if there is one, whose call is sure not to have been sent.
func (x *exchange) restore(ctx context.Context, approval string) {
	if approval == "" {
		return
	}
	if err := x.options.Ledger.Restore(context.WithoutCancel(ctx), approval, x.requestID); err != nil {
		x.Logger().Error("an approval stays spent, though its call was not sent", "error", err)
	}
}

// standing returns the call's approval: one that it has just used, a denied one, or a pending one, which may be new.
func (h *host) standing(ctx context.Context, p petition) (ledger.Approval, error) {
	store, digest := h.options.Ledger, p.digest(h.who.id)
	open, err := store.Approvals(ctx, ledger.ApprovalFilter{Digest: digest, Open: true})
	if err != nil {
		return ledger.Approval{}, err
	}
	for _, state := range []ledger.ApprovalState{ledger.Refused, ledger.Approved, ledger.Pending} {
		for _, a := range open {
			if a.State != state || state == ledger.Approved && !h.who.local && !h.honours(a.Decision) {
				continue
			} else if state != ledger.Approved {
				return a, nil
			}
			if won, err := store.Use(ctx, a.ID, h.requestID); won || err != nil {
				a.State = ledger.Used
				return a, err
			}
		}
	}
	if waiting, err := store.Approvals(ctx, ledger.ApprovalFilter{UserID: h.who.id, Pending: true, Limit: mostPending}); err != nil || len(waiting) == mostPending {
		return ledger.Approval{}, cmp.Or(err, error(provider.Unsent(fmt.Sprintf("%d calls of this user wait for approval already; have those decided first", mostPending))))
	}
	kept, lifetime := p.kept(h.state), milliseconds(1000*h.config.Approvals.TTLSeconds, time.Hour)
	a, err := store.AskShowing(ctx, ledger.Approval{
		Digest: digest, UserID: h.who.id, User: h.who.name, Tool: p.tool, Args: kept.Args, Sends: kept.Sends,
		Admin: p.level == Admin, RequestID: h.requestID,
	}, p.shown(h.state), lifetime)
	if err == nil {
		h.eraseDetailsAfter(lifetime)
	}
	return a, err
}

// eraseDetailsAfter sees to an approval that no one decides, and to those that expired while no gateway ran.
func (g *Gateway) eraseDetailsAfter(lifetime time.Duration) {
	erase := func() {
		if !g.calls.enter() {
			return
		}
		defer g.calls.leave()
		if err := g.options.Ledger.EraseDetails(g.working); err != nil {
			g.Logger().Warn("the details of expired approvals cannot be erased", "error", err)
		}
	}
	erase()
	time.AfterFunc(lifetime, erase)
}

// consult asks the caller's person, if their client can. Without a yes or a no, the approval stays pending.
func (h *host) consult(ctx context.Context, a ledger.Approval, p petition) (ledger.ApprovalState, error) {
	const method = string(mcp.MethodElicitationCreate)
	params := wire.Object{
		"message":         wire.Quote(fmt.Sprintf("Allow this call of %s?\n\n%s", p.tool, p.shown(h.state).Describe())),
		"requestedSchema": json.RawMessage(approvalForm),
	}.JSON()
	var answer wire.Object
	switch {
	case !h.client.can(method, params):
	case !h.info.Stateless:
		raw, _ := h.client.Ask(ctx, method, params)
		answer = wire.ObjectOf(raw)
	case h.params.Text("requestState") == approvalPrefix+a.ID:
		answer = h.params.Object("inputResponses").Object("approval")
	default:
		h.asking = wire.Object{"resultType": wire.Quote("input_required"), "requestState": wire.Quote(approvalPrefix + a.ID),
			"inputRequests": wire.Object{"approval": wire.Object{"method": wire.Quote(method), "params": params}.JSON()}.JSON()}
	}
	action, store := answer.Text("action"), h.options.Ledger
	if action != "accept" && action != "decline" {
		return ledger.Pending, nil
	}
	d := ledger.Decision{Granted: action == "accept" && answer.Object("content").True("approve"), By: h.who.name, Via: cmp.Or(h.via, "elicitation")}
	if err := store.Decide(ctx, a.ID, d); errors.Is(err, ledger.ErrNotPending) {
		return ledger.Refused, provider.Unsent("the approval has expired or was decided elsewhere meanwhile, and nothing has run; make the call again")
	} else if err != nil {
		return ledger.Refused, err
	}
	// The caller's own no is spent too, so that they can think again.
	won, err := store.Use(ctx, a.ID, h.requestID)
	if d.Granted && !won && err == nil {
		err = provider.Unsent("another call of the same has used the approval, so this one has not run")
	}
	return map[bool]ledger.ApprovalState{true: ledger.Used, false: ledger.Refused}[d.Granted], err
}
