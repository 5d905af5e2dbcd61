package supervision

import (
	"cmp"
	"errors"

	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/value"
)

// dispatch gates an Agent call that is about to run, and records what it asks for.
func (h *hook) dispatch() Answer {
	parent := h.self()
	prompt := h.Input.Text("prompt")
	data := dispatchData{
		Type:        cmp.Or(h.Input.Text("subagent_type"), "general-purpose"),
		Description: h.excerpt(h.Input.Text("description"), maxName),
		Prompt:      h.excerpt(prompt, maxProse),
	}
	child := dispatchFacts{Type: data.Type, Role: roleOf(data.Type)}
	var moment, taskID string
	var known factValues
	if child.Role == roleAuditor {
		review, fault := readMessage[Review](h.Supervisor, "review", prompt)
		taskID = review.Task
		if taskID != "" {
			data.Review = &review
		}
		if parent.Task == nil && parent.ID != mainAgent {
			parent, _ = h.guessLink(parent, taskID)
		}
		moment = onReview
		known = factValues{"fault": fault, "review": review, "dispatch": child}
	} else {
		task, fault := readMessage[Task](h.Supervisor, "task", prompt)
		taskID = task.ID
		if taskID != "" {
			data.Task = &task
			holder := h.holder(taskID, nil)
			child.Taken = holder != nil && holder.State.Live()
		}
		moment = onDispatch
		known = factValues{"fault": fault, "task": task, "dispatch": child}
	}
	if h.supervised {
		if refusal := h.runGates(moment, parent, known); refusal.refuses() {
			return h.sendBack(refusal)
		}
	}
	h.add(ledger.Event{Kind: kindDispatch, Name: taskID, Ref: h.CallID}, data)
	return Answer{}
}

// dispatchReturned takes the result of an Agent call: the end of a child in the foreground, or the start of one in
// the background. It returns what the parent is to be told.
func (h *hook) dispatchReturned(response *value.Object) []string {
	id := response.Text("agentId")
	if id == "" {
		must(errors.New("the result of an Agent call names no agent"))
	}
	background := response.Text("status") == "async_launched"
	// Under -p a sub-agent's child is in the background only on request, and no one waits for it.
	detached := h.Input.True("run_in_background")
	if meta, found := h.metaOf(id); found {
		detached = meta.RequestNonInteractive
	}
	before := h.agent(id)
	child := h.link(id, h.self().ID, h.CallID, linkData{
		Type:       cmp.Or(h.Input.Text("subagent_type"), response.Text("agentType")),
		Background: background,
		Parks:      background && !detached,
	})
	switch {
	case background:
		return nil
	case before.link.Guessed && before.callID != h.CallID && before.Report != nil:
		child = h.end(child, Finished, "its report was for another agent's task")
	case response.Has("turnLimit"):
		child = h.endIfLive(child, Died, "it reached its limit of turns")
	default:
		child = h.endIfLive(child, Finished, "")
	}
	return []string{child.Outcome()}
}

// dispatchFailed takes an Agent call that failed, before or after its child had started.
func (h *hook) dispatchFailed(reason string) []string {
	reason = h.excerpt(reason, maxName)
	if link := h.lastOfCall(h.CallID, kindLink); link.Row != 0 {
		child := h.endIfLive(h.agent(link.Agent), Died, reason)
		return []string{child.Outcome()}
	}
	failure := ledger.Event{Kind: kindDispatchFailed, Ref: h.CallID, Name: h.Input.Text("subagent_type")}
	h.add(failure, textData{Text: reason})
	return nil
}

func (h *hook) permissionDenied() Answer {
	if h.isDispatch() {
		h.dispatchFailed("permission was denied")
	}
	return Answer{}
}

// howToReport is for an agent of another type, which has no prompt of the plugin's.
const howToReport = `if your prompt opens with a <conductor-task>, end your last message with ` +
	`<conductor-report>{"task": ID, "status": "done", "summary": "...", ` +
	`"claims": [{"id": "C1", "text": "...", "evidence": ["cmd:COMMAND", "file:PATH#L1-L9"]}]}</conductor-report>, ` +
	`citing only what you ran or read`

func (h *hook) subagentStart() Answer {
	h.add(ledger.Event{Kind: kindStart}, textData{Type: h.AgentType})
	notices := h.takeNotices()
	if notices == nil && roleOf(h.AgentType) == roleOther {
		return h.tellIfSupervised(howToReport)
	}
	return h.tellIfSupervised(notices...)
}
