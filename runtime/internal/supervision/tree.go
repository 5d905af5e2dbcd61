package supervision

import (
	"cmp"
	"slices"

	"github.com/conductor/conductor/runtime/ledger"
)

// A hook reads only the agents that it needs, so that it costs no more late in a run than early.

// agent returns the agent of an id, as its committed events leave it.
func (h *hook) agent(id string) *Agent {
	if a := h.agents[id]; a != nil {
		return a
	}
	a := newAgent(id)
	if id != mainAgent {
		kinds := []string{kindLink, kindStart, kindParked, kindReport, kindEnded}
		for _, e := range h.events(ledger.EventFilter{Agents: []string{id}, Kinds: kinds}) {
			a.apply(e)
		}
	}
	if a.callID != "" {
		if dispatch := h.lastOfCall(a.callID, kindDispatch); dispatch.Row != 0 {
			a.applyDispatch(dispatch)
		}
	}
	if id == h.AgentID {
		a.setType(h.AgentType)
	}
	h.agents[id] = a
	return a
}

// update commits a step in an agent's life, and returns the agent after it.
func (h *hook) update(e ledger.Event, data any) *Agent {
	h.add(e, data)
	h.commit()
	delete(h.agents, e.Agent)
	return h.agent(e.Agent)
}

// self returns the agent of this event, linked to its dispatch if Claude Code's file tells which that is.
func (h *hook) self() *Agent {
	a := h.agent(h.AgentID)
	surelyLinked := a.link.Depth > 0 && !a.link.Guessed
	if a.ID == mainAgent || surelyLinked {
		return a
	}
	meta, found := h.metaOf(a.ID)
	if !found {
		return a
	}
	background := meta.RequestShape == "background"
	return h.link(a.ID, cmp.Or(meta.ParentAgentID, mainAgent), meta.ToolUseID, linkData{
		Type:       h.AgentType,
		Depth:      meta.SpawnDepth,
		Background: background,
		Parks:      background && !meta.RequestNonInteractive,
	})
}

// link records which agent started a child, and by which call.
func (h *hook) link(child, parent, callID string, link linkData) *Agent {
	if link.Depth == 0 {
		link.Depth = h.agent(parent).Depth + 1
	}
	return h.update(ledger.Event{Agent: child, Kind: kindLink, Name: parent, Ref: callID}, link)
}

// guessLink links an agent to the one dispatch that fits, and reports whether any does.
// Children start out of order, so the first in line is no guide.
func (h *hook) guessLink(a *Agent, task string) (_ *Agent, dispatched bool) {
	if a.link.Depth > 0 {
		return a, !a.Undispatched
	}
	fitting := h.unlinkedDispatches(a, task)
	if task != "" {
		if len(fitting) > 0 {
			fitting = fitting[len(fitting)-1:]
		} else {
			fitting = h.unlinkedDispatches(a, "")
		}
	}
	if len(fitting) == 1 {
		a = h.link(a.ID, fitting[0].Agent, fitting[0].Ref, linkData{Type: a.Type, Guessed: true})
	}
	return a, len(fitting) > 0
}

// unlinkedDispatches returns those that may have started an agent: of one task, or of any for "".
func (h *hook) unlinkedDispatches(a *Agent, task string) []ledger.Event {
	const recent = 200
	var open []ledger.Event
	earlier := ledger.EventFilter{Kinds: []string{kindDispatch}, Name: task, Before: a.firstRow, Limit: recent}
	for _, e := range h.events(earlier) {
		if dataOf[dispatchData](e).Type == a.Type && h.lastOfCall(e.Ref, kindLink, kindDispatchFailed).Row == 0 {
			open = append(open, e)
		}
	}
	return open
}

func (h *hook) children(a *Agent) []*Agent {
	var children []*Agent
	for _, e := range h.events(ledger.EventFilter{Kinds: []string{kindLink}, Name: a.ID}) {
		child := h.agent(e.Agent)
		if child.Parent == a.ID && child != a && !slices.Contains(children, child) {
			children = append(children, child)
		}
	}
	return children
}

// team returns the ids of an agent and of those below it, whose evidence is its own.
// An auditor's is not, since its word replaces no check.
func (h *hook) team(a *Agent) []string {
	ids := []string{a.ID}
	for i := 0; i < len(ids); i++ {
		for _, child := range h.children(h.agent(ids[i])) {
			if child.Role != roleAuditor && !slices.Contains(ids, child.ID) {
				ids = append(ids, child.ID)
			}
		}
	}
	return ids
}

// isRunning also believes a stop's list of tasks, since a child may end without any event.
func (h *hook) isRunning(child *Agent) bool {
	if child.State != Running {
		return child.State == Waiting // the list leaves these out
	}
	return h.Background == nil || slices.Contains(h.Background, backgroundTask{child.ID, "running"})
}

// holder returns the latest agent that was given a task by one of some parents, or by anyone for none. It may be nil.
func (h *hook) holder(task string, parents []string) *Agent {
	dispatches := h.events(ledger.EventFilter{Kinds: []string{kindDispatch}, Name: task, Agents: parents})
	for _, e := range slices.Backward(dispatches) {
		if dataOf[dispatchData](e).Task == nil {
			continue // a review
		}
		if link := h.lastOfCall(e.Ref, kindLink); link.Row != 0 && h.agent(link.Agent).callID == e.Ref {
			return h.agent(link.Agent)
		}
	}
	return nil
}
