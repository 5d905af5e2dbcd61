package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"math"
	"time"
)

// Event is something that happened in a run of Claude Code.
type Event struct {
	// Row is its place in the ledger, and so in time.
	Row   int64     `json:"id"`
	Time  time.Time `json:"ts"`
	Run   string    `json:"-"`
	Agent string    `json:"agent"`
	Kind  string    `json:"kind"`
	// Name is what it is about, such as a file, and Ref the tool call that it belongs to.
	Name string `json:"name,omitempty"`
	Ref  string `json:"-"`
	// Notable ones can be found without their run.
	Notable bool            `json:"-"`
	Data    json.RawMessage `json:"data"`
}

const eventColumns = "time_us, run, agent, kind, name, ref, notable, data"

// Append returns once the events are committed, all or none.
func (l *Ledger) Append(events ...Event) error {
	if len(events) == 0 {
		return nil
	}
	return l.insert("events", eventColumns, len(events), func(i int) []any {
		e := &events[i]
		return []any{e.Time.UnixMicro(), e.Run, e.Agent, e.Kind, e.Name, e.Ref, e.Notable, cmp.Or(string(e.Data), "{}")}
	})
}

// EventFilter selects events. With a run and kinds, or with Notable, it takes no longer in a larger ledger.
type EventFilter struct {
	Run, Name, Ref string
	Agents, Kinds  []string
	Notable        bool
	// After and Before keep the events between those rows, and Limit only the latest so many.
	After, Before int64
	Limit         int
}

// Events returns those that match, oldest first.
func (l *Ledger) Events(ctx context.Context, f EventFilter) ([]Event, error) {
	q := f.query()
	const format = "SELECT id, %s FROM events WHERE id IN " +
		"(SELECT id FROM events WHERE %s ORDER BY id DESC LIMIT %d) ORDER BY id"
	statement := fmt.Sprintf(format, eventColumns, q, cmp.Or(f.Limit, math.MaxInt32))
	var events []Event
	err := l.scan(ctx, statement, q.args, func(rows *sql.Rows) error {
		var e Event
		var at int64
		err := rows.Scan(&e.Row, &at, &e.Run, &e.Agent, &e.Kind, &e.Name, &e.Ref, &e.Notable, (*[]byte)(&e.Data))
		e.Time = timeOf(at)
		events = append(events, e)
		return err
	})
	return events, err
}

func (f EventFilter) query() query {
	var q query
	// A column in an expression is of no use to an index, which leaves the narrowest one to be chosen.
	const unindexed = " || ''"
	run, agent, kind := "run", "agent", "kind"
	if len(f.Kinds) == 0 && f.Before > 0 {
		run += unindexed
	}
	if f.Ref != "" {
		q.where("ref <> ''") // the index of refs has only these rows
		kind += unindexed
	}
	if f.Name != "" || f.Ref != "" {
		agent += unindexed
	}
	q.whereIn(run, f.Run)
	q.whereIn("name", f.Name)
	q.whereIn("ref", f.Ref)
	q.whereIn(agent, f.Agents...)
	q.whereIn(kind, f.Kinds...)
	if f.Notable {
		q.where("notable")
	}
	if f.After > 0 {
		q.where("id > ?", f.After)
	}
	if f.Before > 0 {
		q.where("id < ?", f.Before)
	}
	return q
}
