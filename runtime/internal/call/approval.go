package call

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/internal/auth"
	"github.com/conductor/conductor/runtime/internal/catalog"
	"github.com/conductor/conductor/runtime/ledger"
)

// One user may have this many approvals pending, so that they cannot bury the others'.
const mostPending = 100

// denial is a reason not to run a call that is no fault of the ledger's.
type denial string

func (d denial) Error() string { return string(d) }

// spendApproval uses up an approval of exactly this call and returns its id, or the refusal that says how to get one.
func (c *Call) spendApproval(ctx context.Context, r request) (string, *runtime.Refusal) {
	if r.arguments == nil {
		r.arguments = json.RawMessage("{}")
	}
	a, err := c.caller.findApproval(ctx, r)
	c.record.Approval = a.ID
	if err == nil && a.State == ledger.Pending && r.level == catalog.Caller {
		a.State, err = c.askCaller(ctx, a.ID, r)
	}
	if err == nil && a.State == ledger.Used {
		return a.ID, nil
	}
	refusal := &runtime.Refusal{Code: runtime.Denied, ApprovalID: a.ID}
	switch {
	case errors.As(err, new(denial)):
		refusal.Message = err.Error()
	case err != nil:
		c.caller.path.Log.Error("an approval cannot be recorded", "error", err)
		refusal.Code = runtime.Backend
		refusal.Message = "the call was not sent, because its approval cannot be recorded; tell the gateway's operator"
	case a.State == ledger.Refused:
		refusal.Message = "a person has denied this call of " + r.tool + ", and nothing has run; " +
			"do not make it again unless they ask"
	default:
		approver := "your user"
		if r.level == catalog.Admin {
			approver = "an admin"
		}
		refusal.Code = runtime.Pending
		refusal.Message = fmt.Sprintf("%s needs approval, and nothing has run. Ask %s to run `conductor approve %s`, "+
			"and then make exactly the same call again", r.tool, approver, a.ID)
	}
	return "", refusal
}

// findApproval returns the call's approval: a denied one, one that it has just used, or a pending one, which may be
// new.
func (c *Caller) findApproval(ctx context.Context, r request) (ledger.Approval, error) {
	store, digest := c.path.Ledger, r.digest(c.User.ID)
	open, err := store.Approvals(ctx, ledger.ApprovalFilter{Digest: digest, Open: true})
	if err != nil {
		return ledger.Approval{}, err
	}
	byState := map[ledger.ApprovalState][]ledger.Approval{}
	for _, a := range open {
		byState[a.State] = append(byState[a.State], a)
	}
	if denied := byState[ledger.Refused]; denied != nil {
		return denied[0], nil
	}
	for _, a := range byState[ledger.Approved] {
		if c.User != auth.Local && !c.State.Users.Honours(a.Decision) {
			continue
		}
		won, err := store.Use(ctx, a.ID, c.RequestID)
		if won || err != nil {
			a.State = ledger.Used
			return a, err
		}
	}
	if pending := byState[ledger.Pending]; pending != nil {
		return pending[0], nil
	}
	return c.requestApproval(ctx, r, digest)
}

func (c *Caller) requestApproval(ctx context.Context, r request, digest string) (ledger.Approval, error) {
	store := c.path.Ledger
	waiting, err := store.Approvals(ctx, ledger.ApprovalFilter{UserID: c.User.ID, Pending: true, Limit: mostPending})
	if err != nil {
		return ledger.Approval{}, err
	}
	if len(waiting) == mostPending {
		const format = "%d calls of this user wait for approval already; have those decided first"
		return ledger.Approval{}, denial(fmt.Sprintf(format, mostPending))
	}
	kept := r.kept(c.State.Secrets)
	a := ledger.Approval{
		Digest: digest, UserID: c.User.ID, User: c.User.Name, RequestID: c.RequestID,
		Tool: r.tool, Args: kept.Args, Sends: kept.Sends, Admin: r.level == catalog.Admin,
	}
	a, err = store.AskShowing(ctx, a, r.shown(c.State.Credentials), c.State.ApprovalLifetime)
	if err == nil {
		// Erase now the details of approvals that expired while no gateway ran, and this one's when it expires.
		c.path.eraseExpiredDetails()
		time.AfterFunc(c.State.ApprovalLifetime, c.path.eraseExpiredDetails)
	}
	return a, err
}

func (p *Path) eraseExpiredDetails() {
	if !p.calls.Enter() {
		return
	}
	defer p.calls.Leave()
	if err := p.Ledger.EraseDetails(p.Working); err != nil {
		p.Log.Warn("the details of expired approvals cannot be erased", "error", err)
	}
}

// askCaller asks the caller's person, if their client can. Without a yes or a no, the approval stays pending.
func (c *Call) askCaller(ctx context.Context, id string, r request) (ledger.ApprovalState, error) {
	question := fmt.Sprintf("Allow this call of %s?\n\n%s", r.tool, r.shown(c.caller.State.Credentials).Describe())
	answer := c.timedClient().Confirm(ctx, id, question)
	if !answer.Given {
		return ledger.Pending, nil
	}
	store := c.caller.path.Ledger
	err := store.Decide(ctx, id, ledger.Decision{Granted: answer.Yes, By: c.caller.User.Name, Via: answer.Via})
	if errors.Is(err, ledger.ErrNotPending) {
		err = denial("the approval has expired or was decided elsewhere meanwhile, and nothing has run; " +
			"make the call again")
	}
	if err != nil {
		return ledger.Refused, err
	}
	// The caller's own no is spent too, so that they can think again.
	won, err := store.Use(ctx, id, c.caller.RequestID)
	switch {
	case err != nil || !answer.Yes:
		return ledger.Refused, err
	case !won:
		return ledger.Refused, denial("another call of the same has used the approval, so this one has not run")
	}
	return ledger.Used, nil
}

// restore gives back an approval, if there is one, whose call is sure not to have been sent.
func (c *Caller) restore(ctx context.Context, approvalID string) {
	if approvalID == "" {
		return
	}
	if err := c.path.Ledger.Restore(context.WithoutCancel(ctx), approvalID, c.RequestID); err != nil {
		c.path.Log.Error("an approval stays spent, though its call was not sent", "error", err)
	}
}
