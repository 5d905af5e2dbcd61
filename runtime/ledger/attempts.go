package ledger

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"
)

// Attempt is one try at an answer. It holds none of the caller's text.
type Attempt struct {
	// Row is its place in the ledger, once stored.
	Row  int64     `json:"-"`
	Time time.Time `json:"ts"`
	// Call is shared by the attempts of one call.
	Call string `json:"call"`
	// Command is what was called, and Via the command or the fallback that was tried.
	Command string `json:"command"`
	Via     string `json:"via"`
	// Number counts the attempts of one Via. It is 0 when the input was refused.
	Number int      `json:"attempt"`
	Model  string   `json:"model,omitempty"`
	OK     bool     `json:"ok"`
	Code   string   `json:"code,omitempty"`
	Failed []string `json:"failed,omitempty"`
	// Final marks the attempt that ended its call.
	Final  bool `json:"final"`
	Cached bool `json:"cached,omitempty"`
	// Given marks an answer that was made elsewhere and only verified here.
	Given   bool          `json:"given,omitempty"`
	Depth   int           `json:"depth"`
	CostUSD *float64      `json:"costUsd"`
	Latency time.Duration `json:"-"`
}

// LatencyMs returns the latency in milliseconds, to the microsecond.
func (a Attempt) LatencyMs() float64 { return milliseconds(a.Latency) }

func milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

const attemptColumns = "time_us, call_id, command, via, number, model, ok, code, failed, final, cached, given, " +
	"depth, cost_usd, latency_us"

func (l *Ledger) insertAttempts(attempts []Attempt) error {
	return l.insert("attempts", attemptColumns, len(attempts), func(i int) []any {
		a := &attempts[i]
		failed, _ := json.Marshal(a.Failed) // strings always encode
		return []any{a.Time.UnixMicro(), a.Call, a.Command, a.Via, a.Number, a.Model, a.OK, a.Code,
			string(failed), a.Final, a.Cached, a.Given, a.Depth, a.CostUSD, a.Latency.Microseconds()}
	})
}

// Filter selects attempts. Its zero value selects all.
type Filter struct {
	Command    string
	FailedOnly bool
	Since      time.Time
	// After keeps the attempts past that row, and Limit only the latest so many.
	After int64
	Limit int
}

// Attempts returns the stored attempts that match, oldest first.
func (l *Ledger) Attempts(ctx context.Context, f Filter) ([]Attempt, error) {
	var attempts []Attempt
	err := l.eachAttempt(ctx, f, func(a Attempt) { attempts = append(attempts, a) })
	return attempts, err
}

func (l *Ledger) eachAttempt(ctx context.Context, f Filter, visit func(Attempt)) error {
	var q query
	q.where("id > ?", f.After)
	q.whereEqual("command", f.Command)
	if !f.Since.IsZero() {
		q.where("time_us >= ?", f.Since.UnixMicro())
	}
	if f.FailedOnly {
		q.where("NOT ok")
	}
	return l.latest(ctx, "attempts", "id, "+attemptColumns, q, f.Limit, func(rows *sql.Rows) error {
		var a Attempt
		var at, latency int64
		var failed []byte
		if err := rows.Scan(&a.Row, &at, &a.Call, &a.Command, &a.Via, &a.Number, &a.Model, &a.OK, &a.Code,
			&failed, &a.Final, &a.Cached, &a.Given, &a.Depth, &a.CostUSD, &latency); err != nil {
			return err
		}
		err := json.Unmarshal(failed, &a.Failed)
		a.Time = timeOf(at)
		a.Latency = durationOf(latency)
		visit(a)
		return err
	})
}

// eachByCommand is eachAttempt with a limit that is for each command.
func (l *Ledger) eachByCommand(ctx context.Context, f Filter, visit func(Attempt)) error {
	if f.Command != "" || f.Limit == 0 {
		return l.eachAttempt(ctx, f, visit)
	}
	// Each step goes by the index to the next name, past all the rows of this one.
	const nextCommand = "SELECT command FROM attempts WHERE command > ? ORDER BY command LIMIT 1"
	for {
		found, err := l.scanOne(ctx, nextCommand, []any{f.Command}, &f.Command)
		if err != nil || !found {
			return err
		}
		if err := l.eachAttempt(ctx, f, visit); err != nil {
			return err
		}
	}
}
