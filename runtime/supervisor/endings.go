package supervisor

import (
	"cmp"

	"github.com/conductor/conductor/runtime/ledger"
)

func (h *hook) stopFailure() Answer {
	if h.AgentID == mainAgent {
		return h.stop()
	}
	a, _ := h.guess(h.self(), "")
	h.gone(a, Died, h.keep(cmp.Or(h.LastMessage, h.Error), longestName))
	return Answer{}
}

// gone notes the end of an agent that has not reported.
func (h *hook) gone(a *Agent, state State, note string) *Agent {
	if !a.State.Live() {
		return a
	} else if state == Finished {
		note = "it ended without a report that the gates had let through"
	}
	return h.end(a, state, note)
}

func (h *hook) end(a *Agent, state State, note string) *Agent {
	return h.announce(h.change(ledger.Event{Agent: a.ID, Kind: ended}, endData{state, note}))
}

// announce puts an agent's end in the inbox if a person should know, and leaves word for a parent that no event will tell.
func (h *hook) announce(a *Agent) *Agent {
	if !h.supervised {
		return a
	}
	if a.Label == Unverified && a.Role != auditor {
		h.add(ledger.Event{Agent: a.ID, Kind: doubted, Name: a.Subject(), Notable: true}, textData{Text: a.Outcome()})
	}
	if a.State == Blocked {
		h.add(ledger.Event{Agent: a.ID, Kind: asked, Name: a.Subject(), Notable: true}, textData{Question: a.Report.Question})
	}
	if a.Parent != mainAgent && (a.link.Background || a.starts > 1) {
		h.add(ledger.Event{Agent: a.Parent, Kind: noticed}, textData{Text: a.Outcome()})
	}
	return a
}

func (h *hook) notices() (texts []string) {
	own := []string{h.AgentID}
	newest := h.last(ledger.EventFilter{Agents: own, Kinds: []string{noticed}})
	if newest.Row == 0 {
		return nil
	}
	known := dataOf[textData](h.last(ledger.EventFilter{Agents: own, Kinds: []string{told}})).Row
	for _, e := range h.events(ledger.EventFilter{Agents: own, Kinds: []string{noticed}, After: known, Before: newest.Row + 1}) {
		texts = append(texts, dataOf[textData](e).Text)
	}
	if texts != nil {
		h.add(ledger.Event{Kind: told}, textData{Row: newest.Row})
	}
	return texts
}
