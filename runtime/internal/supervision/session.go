package supervision

import (
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/ledger"
)

// enterSession settles whether the gates apply, and records a session that is new or has changed its main agent.
func (h *hook) enterSession() {
	last := h.lastBy(mainAgent, kindSession)
	session := dataOf[sessionData](last)
	isNew := last.Row == 0
	// Only the main thread's events say what the main agent is.
	namesType := h.AgentID == mainAgent && (h.AgentType != "" || h.Event == "SessionStart" || h.Event == "PreToolUse")
	if isNew || namesType && session.Type != h.AgentType {
		if session.Dir == "" {
			session.Dir = h.Dir
		}
		if namesType {
			session.Type = h.AgentType
		}
		if isNew {
			h.add(ledger.Event{Agent: mainAgent, Kind: kindBegan, Notable: true}, session)
		}
		h.add(ledger.Event{Agent: mainAgent, Kind: kindSession}, session)
	}
	h.project = session.Dir
	h.supervised = session.Type == Orchestrator
	if h.AgentID == mainAgent {
		h.AgentType = session.Type
	}
}

func (h *hook) sessionStart() Answer {
	h.add(ledger.Event{Kind: kindStart}, textData{Type: h.AgentType})
	if h.Broken != nil && h.supervised {
		return Answer{SystemMessage: "conductor: nothing will be verified: " + h.Broken.Error()}
	}
	return Answer{}
}

func (h *hook) sessionEnd() Answer {
	h.add(ledger.Event{Kind: kindSessionEnd}, textData{})
	return Answer{}
}

func (h *hook) stop() Answer {
	h.add(ledger.Event{Kind: kindIdle}, textData{Text: h.excerpt(h.LastMessage, maxProse)})
	return Answer{}
}

const notificationTag = "<task-notification>"

var notification = text.Pattern(notificationTag + `\s*<task-id>([\w-]+)</task-id>(?s:.*?)<status>(\w+)</status>`)

// prompt tells a person's from the notification of a background agent's end, which comes in the same way.
func (h *hook) prompt() Answer {
	if !strings.HasPrefix(strings.TrimSpace(h.Prompt), notificationTag) {
		return h.userPrompt()
	}
	var outcomes []string
	for _, match := range notification().FindAllStringSubmatch(h.Prompt, -1) {
		id, status := match[1], match[2]
		a := h.agent(id)
		if a.firstRow == 0 {
			continue // a shell or a workflow
		}
		// A second notification may be a child's own text, which must not end another agent.
		if len(outcomes) == 0 {
			a = h.endIfLive(a, stateAfter(status), "")
		}
		outcomes = append(outcomes, a.Outcome())
	}
	return h.tellIfSupervised(outcomes...)
}

// stateAfter reads the status in a notification.
func stateAfter(status string) State {
	switch status {
	case "killed", "stopped":
		return Killed
	case "completed":
		return Finished
	}
	return Died
}
