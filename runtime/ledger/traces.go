package ledger

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"
)

// Trace is all that one call asked of models, and all that they answered. Unlike an Attempt it holds the caller's
// text, so it is kept only on request, and for a stated time.
type Trace struct {
	// Call is the same as in the call's attempts.
	Call    string    `json:"call"`
	Time    time.Time `json:"ts"`
	Expires time.Time `json:"expires"`
	Command string    `json:"command"`
	// Code is "" for a call that succeeded.
	Code     string          `json:"code,omitempty"`
	Attempts json.RawMessage `json:"trace,omitempty"`
}

// KeepTrace stores a trace until it expires.
func (l *Ledger) KeepTrace(ctx context.Context, t Trace) error {
	const insert = "INSERT INTO traces (call_id, time_us, expires_us, command, code, attempts) VALUES (?, ?, ?, ?, ?, ?)"
	_, err := l.exec(ctx, insert, t.Call, t.Time.UnixMicro(), t.Expires.UnixMicro(), t.Command, t.Code, string(t.Attempts))
	return err
}

// Traces returns the latest that have not expired, oldest first and without their attempts. With the id of a call it
// returns that one's, whole.
func (l *Ledger) Traces(ctx context.Context, call string, limit int) ([]Trace, error) {
	var q query
	q.where("expires_us > ?", time.Now().UnixMicro())
	q.whereEqual("call_id", call)
	columns := "id, call_id, time_us, expires_us, command, code, "
	if call == "" {
		columns += "'' AS attempts"
	} else {
		columns += "attempts"
	}
	traces := []Trace{}
	err := l.latest(ctx, "traces", columns, q, limit, func(rows *sql.Rows) error {
		var t Trace
		var row, at, expires int64
		var attempts []byte
		err := rows.Scan(&row, &t.Call, &at, &expires, &t.Command, &t.Code, &attempts)
		t.Time, t.Expires = timeOf(at), timeOf(expires)
		t.Attempts = attempts
		traces = append(traces, t)
		return err
	})
	return traces, err
}

// deleteExpiredTraces does so at most once an hour. It goes with the writing of attempts and not of traces, so that
// these end even after the config has stopped asking for them.
func (l *Ledger) deleteExpiredTraces() error {
	if time.Since(l.tracesDeleted) < time.Hour {
		return nil
	}
	l.tracesDeleted = time.Now()
	_, err := l.exec(context.Background(), "DELETE FROM traces WHERE expires_us <= ?", time.Now().UnixMicro())
	return err
}
