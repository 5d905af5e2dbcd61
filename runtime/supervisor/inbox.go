package supervisor

import (
	"context"
	"slices"
	"time"

	"github.com/conductor/conductor/runtime/ledger"
)

// Item is something in the inbox.
type Item struct {
	Time  time.Time `json:"ts"`
	Run   string    `json:"run"`
	Agent string    `json:"agent"`
	Task  string    `json:"task"`
	Text  string    `json:"text"`
}

// Inbox returns, newest first, the latest questions that are open and the latest results that still stand as unverified.
func Inbox(ctx context.Context, store *ledger.Ledger) (questions, unverified []Item, _ error) {
	const recent = 30
	for kind, items := range map[string]*[]Item{asked: &questions, doubted: &unverified} {
		events, err := store.Events(ctx, ledger.EventFilter{Notable: true, Kinds: []string{kind}, Limit: recent})
		if err != nil {
			return nil, nil, err
		}
		for _, e := range slices.Backward(events) {
			later, err := store.Events(ctx, ledger.EventFilter{Run: e.Run, Agents: []string{e.Agent}, Kinds: []string{reported, ended}, After: e.Row, Limit: 1})
			open := len(later) == 0
			if kind == asked && err == nil {
				open, err = isOpen(ctx, store, e)
			}
			if err != nil {
				return nil, nil, err
			} else if d := dataOf[textData](e); open {
				*items = append(*items, Item{e.Time, e.Run, e.Agent, e.Name, d.Question + d.Text})
			}
		}
	}
	return questions, unverified, nil
}
