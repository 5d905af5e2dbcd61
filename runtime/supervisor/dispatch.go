package supervisor

import (
	"cmp"
	"errors"

	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/value"
)

func (h *hook) dispatch() Answer {
	a, prompt := h.self(), h.Input.Text("prompt")
	d := dispatchData{Type: cmp.Or(h.Input.Text("subagent_type"), "general-purpose"), Description: h.keep(h.Input.Text("description"), longestName), Prompt: h.keep(prompt, longestProse)}
	on, name, known := "dispatch", "", given{}
	facts := dispatchFacts{Type: d.Type, Role: roleOf(d.Type)}
	if facts.Role == auditor {
		var review Review
		if on, known["fault"] = "review", readMessage(h.Supervisor, "review", prompt, &review); review.Task != "" {
			d.Review, name = &review, review.Task
		}
		if known["review"] = review; a.Task == nil && a.ID != mainAgent {
			a, _ = h.guess(a, name)
		}
	} else {
		var task Task
		if known["fault"] = readMessage(h.Supervisor, "task", prompt, &task); task.ID != "" {
			holder := h.holder(task.ID, nil)
			d.Task, name, facts.Taken = &task, task.ID, holder != nil && holder.State.Live()
		}
		known["task"] = task
	}
	if known["dispatch"] = facts; h.supervised {
		if r := h.ask(on, a, known); r.Gates != nil {
			return h.sendBack(r)
		}
	}
	h.add(ledger.Event{Kind: dispatched, Name: name, Ref: h.CallID}, d)
	return Answer{}
}

// sendBack names the refusal of a report for its agent, by which they are counted.
func (h *hook) sendBack(r refusal) Answer {
	e, feedback := ledger.Event{Kind: refused}, r.Feedback
	if r.On == "report" || r.On == "verdict" {
		e.Name = h.AgentID
	}
	r.Feedback = h.keep(feedback, longestProse)
	h.add(e, r)
	return h.refuse(feedback)
}

// launched takes the result of an Agent call: the end of a child in the foreground, or the start of one in the background.
func (h *hook) launched(response *value.Object) []string {
	id, background := response.Text("agentId"), response.Text("status") == "async_launched"
	if id == "" {
		h.must(errors.New("the result of an Agent call names no agent"))
	}
	// Under -p a sub-agent's child is in the background only on request, and no one waits for it.
	link := linkData{Type: cmp.Or(h.Input.Text("subagent_type"), response.Text("agentType")), Background: background, Parks: background && !h.Input.True("run_in_background")}
	if m, found := h.metaOf(id); found {
		link.Parks = background && !m.RequestNonInteractive
	}
	before := h.agent(id)
	child := h.link(id, h.self().ID, h.CallID, link)
	switch {
	case background:
		return nil
	case before.link.Guessed && before.ref != h.CallID && before.Report != nil:
		child = h.end(child, Finished, "its report was for another agent's task")
	case response.Raw("turnLimit") != nil:
		child = h.gone(child, Died, "it reached its limit of turns")
	default:
		child = h.gone(child, Finished, "")
	}
	return []string{child.Outcome()}
}

// notLaunched takes an Agent call that failed, before or after its child had started.
func (h *hook) notLaunched(reason string) []string {
	reason = h.keep(reason, longestName)
	if link := h.last(ledger.EventFilter{Ref: h.CallID, Kinds: []string{linked}}); link.Row != 0 {
		return []string{h.gone(h.agent(link.Agent), Died, reason).Outcome()}
	}
	h.add(ledger.Event{Kind: dispatchFailed, Ref: h.CallID, Name: h.Input.Text("subagent_type")}, textData{Text: reason})
	return nil
}

func (h *hook) permissionDenied() Answer {
	if h.isDispatch() {
		h.notLaunched("permission was denied")
	}
	return Answer{}
}

func (h *hook) subagentStart() Answer {
	h.add(ledger.Event{Kind: started}, textData{Type: h.AgentType})
	texts := h.notices()
	// An agent of another type has no prompt of ours.
	if roleOf(h.AgentType) == other && texts == nil {
		texts = []string{`if your prompt opens with a <conductor-task>, end your last message with <conductor-report>{"task": ID, "status": "done", "summary": "...", ` +
			`"claims": [{"id": "C1", "text": "...", "evidence": ["cmd:COMMAND", "file:PATH#L1-L9"]}]}</conductor-report>, citing only what you ran or read`}
	}
	return h.tellIfSupervised(texts...)
}
