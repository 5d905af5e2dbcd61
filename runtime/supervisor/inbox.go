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
			waits := stands
			if kind == asked {
				waits = isOpen
			}
			if open, err := waits(ctx, store, e); err != nil {
				return nil, nil, err
			} else if d := dataOf[textData](e); open {
				*items = append(*items, Item{e.Time, e.Run, e.Agent, e.Name, d.Question + d.Text})
			}
		}
	}
	return questions, unverified, nil
}

// stands reports whether an agent has said no more since an unverified result.
func stands(ctx context.Context, store *ledger.Ledger, result ledger.Event) (bool, error) {
	later, err := store.Events(ctx, ledger.EventFilter{Run: result.Run, Agents: []string{result.Agent}, Kinds: []string{reported, ended}, After: result.Row, Limit: 1})
	return len(later) == 0, err
}
