package ledger

import (
	"context"
	"database/sql"
	"runtime"
	"strings"
	"time"
)

// Status is how a call through the gateway ended.
type Status string

// The statuses of a Call.
const (
	Success Status = "success"
	Failure Status = "error"
	// Denied is a call that the gateway refused, and did not send.
	Denied Status = "denied"
	// Unknown is a call that may have run. With an Error, no answer came; without, no end has been recorded.
	Unknown Status = "unknown"
)

// Call is a call through the gateway, or its refusal.
type Call struct {
	// Row is its place in the ledger.
	Row int64 `json:"id"`
	// Key is the same for a call's record before it is sent and the one after. It is "" if there is only one.
	Key       string    `json:"-"`
	Time      time.Time `json:"ts"`
	RequestID string    `json:"requestId"`
	User      string    `json:"user"`
	Provider  string    `json:"provider"`
	Method    string    `json:"method"`
	// Tool is the provider's own name for the tool, prompt or resource.
	Tool string `json:"tool"`
	// Args is JSON with its secrets masked, and may be cut short.
	Args     string        `json:"args"`
	Status   Status        `json:"status"`
	Duration time.Duration `json:"-"`
	Error    string        `json:"error,omitempty"`
	// Approval is the id of the one that it used, or waits for.
	Approval string `json:"approvalId,omitempty"`
}

const callColumns = "call_key, time_us, request_id, user_name, provider, method, tool, args, status, duration_us, " +
	"error, approval"

// callBatch is the calls that share a transaction.
type callBatch struct {
	calls []Call
	done  chan struct{}
	err   error
}

// Audit returns once the call is committed. Calls that arrive during a commit share the next.
func (l *Ledger) Audit(c Call) error {
	l.mu.Lock()
	if l.nextCalls == nil {
		l.nextCalls = &callBatch{done: make(chan struct{})}
		if !l.committing {
			l.committing = true
			go l.commitCalls()
		}
	}
	own := l.nextCalls
	own.calls = append(own.calls, c)
	l.mu.Unlock()
	<-own.done
	return own.err
}

func (l *Ledger) commitCalls() {
	for {
		runtime.Gosched() // calls that are ready to run can still join
		l.mu.Lock()
		batch := l.nextCalls
		l.nextCalls = nil
		l.committing = batch != nil
		l.mu.Unlock()
		if batch == nil {
			return
		}
		row := func(i int) []any {
			c := &batch.calls[i]
			return []any{c.Key, c.Time.UnixMicro(), c.RequestID, c.User, c.Provider, c.Method, c.Tool, c.Args,
				string(c.Status), c.Duration.Microseconds(), c.Error, c.Approval}
		}
		batch.err = l.insert("calls", callColumns, len(batch.calls), row)
		for l.waitsForPruning(batch.err) {
			batch.err = l.insert("calls", callColumns, len(batch.calls), row)
		}
		close(batch.done)
	}
}

// CallFilter selects calls. Its zero value selects all.
type CallFilter struct {
	User, Provider, Tool, RequestID string
	Status                          Status
	// Text is searched for in every field, whatever its case.
	Text       string
	Before     int64
	FailedOnly bool
	Since      time.Time
	// After keeps the calls past that row, and Limit only the latest so many.
	After int64
	Limit int
}

// Calls returns the calls that match, oldest first. One whose outcome is recorded appears once, with it.
func (l *Ledger) Calls(ctx context.Context, f CallFilter) ([]Call, error) {
	var q query
	q.where("id > ?", f.After)
	// The record from before a call was sent is left out once there is one from after.
	q.where("(status <> 'unknown' OR error <> '' OR NOT EXISTS (SELECT 1 FROM calls AS later " +
		"WHERE later.call_key = calls.call_key AND later.call_key <> '' " +
		"AND (later.status <> 'unknown' OR later.error <> '')))")
	q.whereEqual("user_name", f.User)
	q.whereEqual("provider", f.Provider)
	q.whereEqual("request_id", f.RequestID)
	q.whereEqual("status", string(f.Status))
	if f.Tool != "" {
		q.where("(tool = ? OR provider || '__' || tool = ?)", f.Tool, f.Tool)
	}
	if f.Before > 0 {
		q.where("id < ?", f.Before)
	}
	if f.Text != "" {
		const searched = `user_name || ' ' || provider || '__' || tool || ' ' || request_id || ' ' || args || ' ' || error`
		escaped := strings.NewReplacer("!", "!!", "%", "!%", "_", "!_").Replace(f.Text)
		q.where("lower("+searched+") LIKE lower(?) ESCAPE '!'", "%"+escaped+"%")
	}
	if f.FailedOnly {
		q.where("status <> 'success'")
	}
	if !f.Since.IsZero() {
		q.where("time_us >= ?", f.Since.UnixMicro())
	}
	var calls []Call
	err := l.latest(ctx, "calls", "id, "+callColumns, q, f.Limit, func(rows *sql.Rows) error {
		var c Call
		var at, took int64
		err := rows.Scan(&c.Row, &c.Key, &at, &c.RequestID, &c.User, &c.Provider, &c.Method, &c.Tool, &c.Args,
			&c.Status, &took, &c.Error, &c.Approval)
		c.Time = timeOf(at)
		c.Duration = durationOf(took)
		calls = append(calls, c)
		return err
	})
	return calls, err
}
