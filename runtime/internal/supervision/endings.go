package supervision

import (
	"cmp"

	"github.com/conductor/conductor/runtime/ledger"
)

func (h *hook) stopFailure() Answer {
	if h.AgentID == mainAgent {
		return h.stop()
	}
	a, _ := h.guessLink(h.self(), "")
	h.endIfLive(a, Died, h.excerpt(cmp.Or(h.LastMessage, h.Error), maxName))
	return Answer{}
}

// endIfLive records the end of an agent that has not reported, and returns the agent as it then is.
func (h *hook) endIfLive(a *Agent, state State, note string) *Agent {
	if !a.State.Live() {
		return a
	}
	if state == Finished {
		note = "it ended without a report that the gates had let through"
	}
	return h.end(a, state, note)
}

func (h *hook) end(a *Agent, state State, note string) *Agent {
	a = h.update(ledger.Event{Agent: a.ID, Kind: kindEnded}, endData{state, note})
	h.announce(a)
	return a
}

// announce puts an agent's end in the inbox, if a person should know of it.
// It also leaves a notice for a parent that no event of Claude Code's will tell.
func (h *hook) announce(a *Agent) {
	if !h.supervised {
		return
	}
	toInbox := func(kind string, data textData) {
		h.add(ledger.Event{Agent: a.ID, Kind: kind, Name: a.taskID(), Notable: true}, data)
	}
	if a.Label == Unverified && a.Role != roleAuditor {
		toInbox(kindUnverified, textData{Text: a.Outcome()})
	}
	if a.State == Blocked {
		toInbox(kindQuestion, textData{Question: a.Report.Question})
	}
	if a.Parent != mainAgent && (a.link.Background || a.starts > 1) {
		h.add(ledger.Event{Agent: a.Parent, Kind: kindNotice}, textData{Text: a.Outcome()})
	}
}

// takeNotices returns those that this event's agent has not been told, and records that it now has.
func (h *hook) takeNotices() []string {
	newest := h.lastBy(h.AgentID, kindNotice)
	if newest.Row == 0 {
		return nil
	}
	untold := h.events(ledger.EventFilter{
		Agents: []string{h.AgentID},
		Kinds:  []string{kindNotice},
		After:  dataOf[textData](h.lastBy(h.AgentID, kindTold)).Row,
		Before: newest.Row + 1,
	})
	var notices []string
	for _, e := range untold {
		notices = append(notices, dataOf[textData](e).Text)
	}
	if notices != nil {
		h.add(ledger.Event{Kind: kindTold}, textData{Row: newest.Row})
	}
	return notices
}
