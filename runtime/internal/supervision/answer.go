package supervision

import "strings"

// Answer is what a hook prints. Its zero value is no objection, for which nothing is printed.
type Answer struct {
	Decision      string       `json:"decision,omitempty"`
	Reason        string       `json:"reason,omitempty"`
	SystemMessage string       `json:"systemMessage,omitempty"`
	Specific      *eventAnswer `json:"hookSpecificOutput,omitempty"`
}

// eventAnswer is the part of an answer that only some events take.
type eventAnswer struct {
	Event      string `json:"hookEventName"`
	Permission string `json:"permissionDecision,omitempty"`
	Reason     string `json:"permissionDecisionReason,omitempty"`
	Context    string `json:"additionalContext,omitempty"`
}

// refuse denies a tool call, or keeps an agent from stopping.
func (h *hook) refuse(reason string) Answer {
	if h.Event == "PreToolUse" {
		return Answer{Specific: &eventAnswer{Event: h.Event, Permission: "deny", Reason: reason}}
	}
	return Answer{Decision: "block", Reason: reason}
}

// tell adds to what the agent reads next. It is not for a stop, where it would run the agent again.
func (h *hook) tell(texts ...string) Answer {
	if len(texts) == 0 {
		return Answer{}
	}
	lines := "conductor: " + strings.Join(texts, "\nconductor: ")
	return Answer{Specific: &eventAnswer{Event: h.Event, Context: lines}}
}

func (h *hook) tellIfSupervised(texts ...string) Answer {
	if !h.supervised {
		return Answer{}
	}
	return h.tell(texts...)
}
