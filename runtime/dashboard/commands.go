package dashboard

import (
	"cmp"
	"slices"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/registry"
)

type contract struct {
	*registry.Command
	Kind  string
	Calls runtime.ModelCalls
}

// bar is a line of a chart, with its share of the longest.
type bar struct {
	ledger.Score
	Rule  ledger.RuleCount
	Share float64
	size  float64
}

type commandsView struct {
	Scores         []ledger.Score
	Costs, Failing []bar
	Contracts      []contract
}

// readCommands reads one command, or all for "".
func (v visit) readCommands(name string) (commandsView, error) {
	const mostRules = 10
	scores, err := v.Ledger.Scores(v.Context(), ledger.Filter{Command: name, Limit: ledger.RecentAttempts})
	// The least reliable come first, since they are what to look at.
	slices.SortStableFunc(scores, func(a, b ledger.Score) int {
		return cmp.Or(cmp.Compare(a.Final.Rate, b.Final.Rate), cmp.Compare(a.FirstTry.Rate, b.FirstTry.Rate))
	})
	var costs, failing []bar
	for _, s := range scores {
		if s.CostUSD != nil && *s.CostUSD > 0 {
			costs = append(costs, bar{Score: s, size: *s.CostUSD})
		}
		for _, rule := range s.Failing {
			failing = append(failing, bar{Score: s, Rule: rule, size: float64(rule.Count)})
		}
	}
	return commandsView{
		Scores:    scores,
		Costs:     chart(costs),
		Failing:   chart(failing)[:min(len(failing), mostRules)],
		Contracts: v.contracts(name),
	}, err
}

// chart puts the longest bar first, and gives each its share of that.
func chart(bars []bar) []bar {
	slices.SortStableFunc(bars, func(a, b bar) int { return cmp.Compare(b.size, a.size) })
	for i := range bars {
		bars[i].Share = bars[i].size / bars[0].size
	}
	return bars
}

// contracts has each name once, as the first runtime that serves it has it.
func (v visit) contracts(name string) []contract {
	var contracts []contract
	listed := map[string]bool{}
	for _, rt := range v.Runtimes() {
		for _, c := range rt.Commands() {
			if listed[c.Name] || name != "" && name != c.Name {
				continue
			}
			listed[c.Name] = true
			contracts = append(contracts, contract{c, rt.Determinism(c.Name), rt.ModelCalls(c.Name)})
		}
	}
	return contracts
}

func (v visit) commands() (string, any, error) {
	view, err := v.readCommands("")
	return "Commands", view, err
}

func (v visit) command() (string, any, error) {
	view, err := v.readCommands(v.PathValue("name"))
	if err == nil && len(view.Contracts)+len(view.Scores) == 0 {
		err = errNotFound
	}
	return v.PathValue("name"), view, err
}
