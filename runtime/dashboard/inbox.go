package dashboard

import (
	"net/http"
	"net/url"
	"slices"

	"github.com/conductor/conductor/runtime/internal/supervision"
	"github.com/conductor/conductor/runtime/ledger"
)

type inboxView struct {
	Approvals, Decided    []ledger.Approval
	Questions, Unverified []supervision.Item
}

func (v visit) readInbox() (in inboxView, err error) {
	const most = 100
	in.Approvals, err = v.Ledger.Approvals(v.Context(), ledger.ApprovalFilter{Pending: true, Limit: most})
	if err != nil {
		return in, err
	}
	in.Questions, in.Unverified, err = supervision.Inbox(v.Context(), v.Ledger)
	return in, err
}

func (v visit) waiting() int {
	in, _ := v.readInbox() // the inbox itself shows a fault
	return len(in.Approvals) + len(in.Questions)
}

func (v visit) inbox() (string, any, error) {
	const recent = 20
	in, err := v.readInbox()
	if err != nil {
		return "", nil, err
	}
	in.Decided, err = v.Ledger.Approvals(v.Context(), ledger.ApprovalFilter{Limit: recent})
	in.Decided = slices.DeleteFunc(in.Decided, func(a ledger.Approval) bool { return a.Decision == nil })
	slices.Reverse(in.Decided)
	return "Inbox", in, err
}

func (v visit) approval() (string, any, error) {
	found, err := v.Ledger.Approvals(v.Context(), ledger.ApprovalFilter{ID: v.PathValue("id")})
	if err != nil {
		return "", nil, err
	}
	if len(found) == 0 {
		return "", nil, errNotFound
	}
	return "Approval", found[0], nil
}

func (v visit) decide(w http.ResponseWriter) {
	id, verb := v.PathValue("id"), v.PathValue("verb")
	if verb != "approve" && verb != "deny" {
		v.fail(w, errNotFound)
		return
	}
	if err := v.viewer.Decide(v.Context(), id, verb == "approve"); err != nil {
		refusal := page{Title: "Not decided", Section: "inbox", Viewer: v.viewer.Name, Data: err.Error()}
		v.render(w, http.StatusConflict, "error", refusal)
		return
	}
	// Not to the inbox, where the next call's button would now be under the pointer.
	http.Redirect(w, v.Request, v.Base+"/approvals/"+url.PathEscape(id), http.StatusSeeOther)
}
