package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/value"
)

// ApprovalState is how far an approval has come.
type ApprovalState string

// The states of an Approval.
const (
	Pending  ApprovalState = "pending"
	Approved ApprovalState = "approved"
	Refused  ApprovalState = "denied"
	Used     ApprovalState = "used"
	Expired  ApprovalState = "expired"
)

// Approval is the question whether one call may run.
type Approval struct {
	ID    string        `json:"id"`
	State ApprovalState `json:"state"`
	Time  time.Time     `json:"ts"`
	// Expires is when the question ends. A decision lasts as long again as the question could.
	Expires time.Time `json:"expires"`
	// Digest stands for the user, the tool, the exact arguments and all else that decides what is sent.
	Digest string `json:"-"`
	UserID string `json:"-"`
	User   string `json:"user"`
	Tool   string `json:"tool"`
	// Args is JSON. It and Sends are as an approver needs them while it is pending, and as the audit has them after.
	Args string `json:"args"`
	// Sends has the calls of tools that a command may make.
	Sends []Send `json:"sends,omitempty"`
	// Admin is set if the caller may not give it.
	Admin     bool      `json:"admin"`
	RequestID string    `json:"requestId"`
	Decision  *Decision `json:"decision,omitempty"`
}

// Send is a command's call of a tool.
type Send struct {
	Tool string `json:"tool"`
	// Args is JSON. If it depends on a step that has yet to run, Expression stands in its place.
	Args       string `json:"args,omitempty"`
	Expression string `json:"expression,omitempty"`
	// Via has the steps and fallbacks that lead to it, in words.
	Via []string `json:"via,omitempty"`
}

// Details is what an approver reads in place of an approval's Args and Sends. It is erased with the decision.
type Details struct {
	Args  string
	Sends []Send
}

// Describe words what the approval is for, with nothing that can act on a terminal.
func (d Details) Describe() string {
	words := text.Legible([]byte(d.Args))
	for _, s := range d.Sends {
		words += "\n\nIt sends to " + value.Visible(s.Tool)
		for _, via := range s.Via {
			words += "\n  " + value.Visible(strings.ReplaceAll(via, "\n", " "))
		}
		if s.Expression != "" {
			words += "\narguments that are not known yet: " + value.Visible(s.Expression)
		} else {
			words += "\n" + text.Legible([]byte(s.Args))
		}
	}
	return words
}

// Details returns the approval's Args and Sends.
func (a Approval) Details() Details { return Details{a.Args, a.Sends} }

// Decision is the answer to an Approval.
type Decision struct {
	Time    time.Time `json:"ts"`
	Granted bool      `json:"granted"`
	By      string    `json:"by"`
	// Via is how it was given: elicitation, terminal, dashboard, key or token.
	Via string `json:"via"`
	// Proof stands for the key that gave it, if one did.
	Proof string `json:"-"`
}

// AskShowing stores an approval as pending, and returns it with its id. What is shown is kept only while it is pending.
func (l *Ledger) AskShowing(ctx context.Context, a Approval, shown Details, lifetime time.Duration) (Approval, error) {
	a.ID = newID()
	a.State = Pending
	a.Time = time.Now()
	a.Expires = a.Time.Add(lifetime)
	keptSends, _ := json.Marshal(a.Sends) // strings always encode
	shownSends, _ := json.Marshal(shown.Sends)
	err := l.durably(ctx, func(exec execute) error {
		_, err := exec("INSERT INTO approvals "+
			"(id, time_us, expires_us, digest, user_id, user_name, tool, args, sends, admin, request_id) "+
			"VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", a.ID, a.Time.UnixMicro(), a.Expires.UnixMicro(),
			a.Digest, a.UserID, a.User, a.Tool, a.Args, string(keptSends), a.Admin, a.RequestID)
		if err != nil || shown.Args == a.Args && string(shownSends) == string(keptSends) {
			return err
		}
		_, err = exec("INSERT INTO pending_details VALUES (?, ?, ?)", a.ID, shown.Args, string(shownSends))
		return err
	})
	a.Args, a.Sends = shown.Args, shown.Sends
	return a, err
}

// EraseDetails deletes the details of the approvals that have been decided or have expired.
func (l *Ledger) EraseDetails(ctx context.Context) error {
	erased, err := l.deleteDetails(ctx)
	if err != nil || erased == 0 || l.Shared() {
		return err
	}
	return l.emptyLog(ctx, time.Second)
}

func (l *Ledger) deleteDetails(ctx context.Context) (int64, error) {
	return l.exec(ctx, "DELETE FROM pending_details WHERE NOT EXISTS (SELECT 1 FROM approvals AS a "+
		"WHERE a.id = pending_details.approval AND a.expires_us > ? "+
		"AND NOT EXISTS (SELECT 1 FROM decisions AS d WHERE d.approval = a.id))", time.Now().UnixMicro())
}

// ErrNotPending is the error for a decision that comes too late, or on nothing.
var ErrNotPending = errors.New("no such approval is pending")

// Decide answers a pending approval. Of several answers at once, one counts.
func (l *Ledger) Decide(ctx context.Context, id string, d Decision) error {
	now := time.Now().UnixMicro()
	var added int64
	err := l.durably(ctx, func(exec execute) (err error) {
		added, err = exec("INSERT INTO decisions (approval, time_us, granted, decided_by, via, proof) "+
			"SELECT id, CAST(? AS BIGINT), CAST(? AS BOOLEAN), CAST(? AS TEXT), CAST(? AS TEXT), CAST(? AS TEXT) "+
			"FROM approvals WHERE id = ? AND expires_us > ? ON CONFLICT DO NOTHING",
			now, d.Granted, d.By, d.Via, d.Proof, id, now)
		return err
	})
	if err != nil {
		return err
	}
	_ = l.EraseDetails(ctx) // the decision stands, and no one is shown them any more
	if added == 0 {
		return ErrNotPending
	}
	return nil
}

// Use spends a decision, and reports whether this request was the one to do so. A power cut does not undo it.
func (l *Ledger) Use(ctx context.Context, id, requestID string) (bool, error) {
	var added int64
	err := l.durably(ctx, func(exec execute) (err error) {
		added, err = exec("INSERT INTO uses (approval, time_us, request_id) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
			id, time.Now().UnixMicro(), requestID)
		return err
	})
	return added == 1 && err == nil, err
}

// Restore undoes a request's Use, for a call that is sure not to have been sent.
func (l *Ledger) Restore(ctx context.Context, id, requestID string) error {
	_, err := l.exec(ctx, "DELETE FROM uses WHERE approval = ? AND request_id = ?", id, requestID)
	return err
}

// ApprovalFilter selects approvals. Its zero value selects all.
type ApprovalFilter struct {
	ID, Digest, UserID string
	// Open keeps those that are neither used nor expired, and Pending those of them that are undecided.
	Open, Pending bool
	// Limit keeps only the latest so many.
	Limit int
}

// A decision lasts as long again as its question could.
const approvalExpiry = "a.expires_us + coalesce(d.time_us - a.time_us, 0)"

const selectApprovals = "SELECT a.id, a.time_us, " + approvalExpiry + ", a.digest, a.user_id, a.user_name, a.tool, " +
	"a.args, a.sends, a.admin, a.request_id, coalesce(d.time_us, 0), coalesce(d.granted, false), " +
	"coalesce(d.decided_by, ''), coalesce(d.via, ''), coalesce(d.proof, ''), u.approval IS NOT NULL, p.args, p.sends " +
	"FROM approvals AS a LEFT JOIN decisions AS d ON d.approval = a.id LEFT JOIN uses AS u ON u.approval = a.id " +
	"LEFT JOIN pending_details AS p ON p.approval = a.id"

// Approvals returns those that match, oldest first.
func (l *Ledger) Approvals(ctx context.Context, f ApprovalFilter) ([]Approval, error) {
	now := time.Now()
	var q query
	q.whereEqual("a.id", f.ID)
	q.whereEqual("a.digest", f.Digest)
	q.whereEqual("a.user_id", f.UserID)
	if f.Pending {
		q.where("d.approval IS NULL AND a.expires_us > ?", now.UnixMicro())
	} else if f.Open {
		q.where("u.approval IS NULL AND "+approvalExpiry+" > ?", now.UnixMicro())
	}
	statement := selectApprovals + " WHERE " + q.String() + " ORDER BY a.time_us DESC, a.id LIMIT ?"
	q.args = append(q.args, cmp.Or(f.Limit, math.MaxInt32))
	all := []Approval{}
	err := l.scan(ctx, statement, q.args, func(rows *sql.Rows) error {
		a, err := scanApproval(rows, now)
		if err == nil {
			all = append(all, a)
		}
		return err
	})
	slices.Reverse(all)
	return all, err
}

func scanApproval(rows *sql.Rows, now time.Time) (Approval, error) {
	var a Approval
	var d Decision
	var at, expires, decided int64
	var used bool
	var sends []byte
	var shownArgs, shownSends sql.NullString
	err := rows.Scan(&a.ID, &at, &expires, &a.Digest, &a.UserID, &a.User, &a.Tool, &a.Args, &sends, &a.Admin,
		&a.RequestID, &decided, &d.Granted, &d.By, &d.Via, &d.Proof, &used, &shownArgs, &shownSends)
	if err != nil {
		return a, err
	}
	a.Time, a.Expires = timeOf(at), timeOf(expires)
	if decided > 0 {
		d.Time = timeOf(decided)
		a.Decision = &d
	}
	a.State = a.stateAt(now, used)
	if a.State == Pending && shownArgs.Valid {
		a.Args, sends = shownArgs.String, []byte(shownSends.String)
	}
	err = json.Unmarshal(sends, &a.Sends)
	return a, err
}

func (a Approval) stateAt(now time.Time, used bool) ApprovalState {
	switch {
	case a.Decision != nil && !a.Decision.Granted:
		return Refused
	case used:
		return Used
	case !now.Before(a.Expires):
		return Expired
	case a.Decision != nil:
		return Approved
	}
	return Pending
}
