package supervision

import (
	"cmp"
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

// Inbox returns the latest questions that are open and results that still stand as unverified, the newest first.
func Inbox(ctx context.Context, store *ledger.Ledger) (questions, unverified []Item, err error) {
	questions, err = waitingItems(ctx, store, kindQuestion, isOpen)
	if err != nil {
		return nil, nil, err
	}
	unverified, err = waitingItems(ctx, store, kindUnverified, isLastResult)
	if err != nil {
		return nil, nil, err
	}
	return questions, unverified, nil
}

type waitTest func(context.Context, *ledger.Ledger, ledger.Event) (bool, error)

func waitingItems(ctx context.Context, store *ledger.Ledger, kind string, stillWaits waitTest) ([]Item, error) {
	const recent = 30
	events, err := store.Events(ctx, ledger.EventFilter{Notable: true, Kinds: []string{kind}, Limit: recent})
	if err != nil {
		return nil, err
	}
	var items []Item
	for _, e := range slices.Backward(events) {
		waits, err := stillWaits(ctx, store, e)
		if err != nil {
			return nil, err
		}
		if waits {
			data := dataOf[textData](e)
			items = append(items, Item{e.Time, e.Run, e.Agent, e.Name, cmp.Or(data.Question, data.Text)})
		}
	}
	return items, nil
}

// isLastResult reports whether an agent has said no more since a result.
func isLastResult(ctx context.Context, store *ledger.Ledger, result ledger.Event) (bool, error) {
	later, err := store.Events(ctx, ledger.EventFilter{
		Run:    result.Run,
		Agents: []string{result.Agent},
		Kinds:  []string{kindReport, kindEnded},
		After:  result.Row,
		Limit:  1,
	})
	return len(later) == 0, err
}
