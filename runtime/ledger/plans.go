package ledger

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"
)

// Plan is a pipeline that a model composed and that ran to an answer.
type Plan struct {
	ID   string    `json:"id"`
	Time time.Time `json:"ts"`
	// Name is the one that the model proposed, and Goal what it was asked for.
	Name string `json:"name"`
	Goal string `json:"goal"`
	// Definition is the command's, as JSON.
	Definition []byte `json:"-"`
}

// KeepPlan stores a plan and returns its id.
func (l *Ledger) KeepPlan(ctx context.Context, p Plan) (string, error) {
	const insert = "INSERT INTO plans (id, time_us, name, goal, definition) VALUES (?, ?, ?, ?, ?)"
	id := newID()
	if _, err := l.exec(ctx, insert, id, time.Now().UnixMicro(), p.Name, p.Goal, string(p.Definition)); err != nil {
		return "", err
	}
	return id, nil
}

func newID() string { return strings.ToLower(rand.Text()[:10]) }

// Plan returns the plan of that id.
func (l *Ledger) Plan(ctx context.Context, id string) (Plan, error) {
	const statement = "SELECT time_us, name, goal, definition FROM plans WHERE id = ?"
	p := Plan{ID: id}
	var at int64
	found, err := l.scanOne(ctx, statement, []any{id}, &at, &p.Name, &p.Goal, &p.Definition)
	if err == nil && !found {
		return p, fmt.Errorf("no plan has the id %q; a successful `conductor plan` gives one as plan.id", id)
	}
	p.Time = timeOf(at)
	return p, err
}
