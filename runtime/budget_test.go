package runtime_test

import (
	"context"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/model"
)

// steady is a model that always gives the same reply.
type steady struct {
	reply model.Reply
	err   error
}

func (s steady) Complete(context.Context, model.Request) (model.Reply, error) { return s.reply, s.err }

func TestBudgetsHoldWhateverIsKnownOfTheCost(t *testing.T) {
	wrong, right := []byte(`{"word":"plum"}`), []byte(`{"word":"fig"}`)
	late := &model.Error{Fault: model.Late, Message: "timed out"}
	for name, c := range map[string]struct {
		budget runtime.Budget
		model  steady
		text   string
		calls  int
		says   string
	}{
		"no price, by default": {
			model: steady{reply: model.Reply{Answer: wrong, Tokens: 250_000}},
			calls: 2, says: "500000 tokens is spent; raise budget.tokens",
		},
		"no count either": {
			model: steady{reply: model.Reply{Answer: wrong}},
			text:  strings.Repeat("a ", 400_000),
			calls: 2, says: "500000 tokens",
		},
		"a price, by default": {
			model: steady{reply: model.Reply{Answer: wrong, Tokens: 600_000, CostUSD: new(0.7)}},
			calls: 3, says: "$2 is spent",
		},
		"tokens that the user set": {
			budget: runtime.Budget{Tokens: 10},
			model:  steady{reply: model.Reply{Answer: wrong, Tokens: 10, CostUSD: new(0.0)}},
			calls:  1, says: "10 tokens",
		},
		"dollars, and no cost": {
			budget: runtime.Budget{USD: 1},
			model:  steady{reply: model.Reply{Answer: right}},
			calls:  1, says: "budget.usd is set",
		},
		"dollars, and a time-out": {
			budget: runtime.Budget{USD: 1},
			model:  steady{err: late},
			calls:  1, says: "timed out. What that request cost is not known",
		},
		"dollars, and no price": {
			budget: runtime.Budget{USD: 1},
			model:  steady{err: &model.Error{Fault: model.Unpriced, Message: "add a price", Unsent: true}},
			calls:  0, says: "add a price",
		},
	} {
		rt := start(t, runtime.Options{Model: c.model, Budget: c.budget}, pickDefs)
		got := solve(t, rt, "pick_stubbornly", `{"text":"`+c.text+`a fig"}`)
		if got.Code != runtime.OverBudget || got.ModelCalls != c.calls || !strings.Contains(got.Verdict.Feedback, c.says) {
			t.Errorf("%s: %s after %d calls: %s", name, got.Code, got.ModelCalls, got.Verdict.Feedback)
		}
	}
}
