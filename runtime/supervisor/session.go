package supervisor

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/value"
)

func (h *hook) sessionStart() Answer {
	h.add(ledger.Event{Kind: started}, textData{Type: h.AgentType})
	if h.Broken != nil && h.supervised {
		return Answer{SystemMessage: "conductor: nothing will be verified: " + h.Broken.Error()}
	}
	return Answer{}
}

func (h *hook) sessionEnd() Answer {
	h.add(ledger.Event{Kind: sessionEnded}, textData{})
	return Answer{}
}

func (h *hook) stop() Answer {
	h.add(ledger.Event{Kind: idle}, textData{Text: h.keep(h.LastMessage, longestProse)})
	return Answer{}
}

const notificationTag = "<task-notification>"

// prompt tells a person's from the notification of a background agent's end, which comes in the same way.
func (h *hook) prompt() Answer {
	if !strings.HasPrefix(strings.TrimSpace(h.Prompt), notificationTag) {
		return h.personSays()
	}
	var outcomes []string
	for _, m := range regexp.MustCompile(notificationTag+`\s*<task-id>([\w-]+)</task-id>(?s:.*?)<status>(\w+)</status>`).FindAllStringSubmatch(h.Prompt, -1) {
		// It may be of a shell or a workflow. A second one may be a child's own text, which cannot end another agent.
		if a := h.agent(m[1]); a.firstRow != 0 {
			if len(outcomes) == 0 {
				a = h.gone(a, cmp.Or(map[string]State{"killed": Killed, "stopped": Killed, "completed": Finished}[m[2]], Died), "")
			}
			outcomes = append(outcomes, a.Outcome())
		}
	}
	return h.tellIfSupervised(outcomes...)
}

func (h *hook) tellIfSupervised(texts ...string) Answer {
	if !h.supervised {
		return Answer{}
	}
	return h.tell(texts...)
}

// personSays records a prompt as an answer while an agent is blocked and the orchestrator has stopped since.
// It may be about something else, so it goes with what the orchestrator really said, and leaves the question open.
func (h *hook) personSays() Answer {
	const recent = 20
	said := h.keep(h.Prompt, longestProse)
	h.add(ledger.Event{Kind: prompted}, textData{Text: said})
	stopped := h.last(ledger.EventFilter{Agents: []string{mainAgent}, Kinds: []string{idle}})
	for _, e := range h.events(ledger.EventFilter{Kinds: []string{asked}, Before: max(stopped.Row, 1), Limit: recent}) {
		if open, err := isOpen(h.ctx, h.Ledger, e); open && err == nil {
			return h.tellIfSupervised(h.decide(cmp.Or(dataOf[textData](stopped).Text, dataOf[textData](e).Question), said, prompted))
		}
	}
	return Answer{}
}

// isOpen reports whether a question still waits. Its agent going on ends that, as does an answer to AskUserQuestion, or any answer and then a dispatch.
func isOpen(ctx context.Context, store *ledger.Ledger, question ledger.Event) (bool, error) {
	const recent = 20
	resumed, errResumed := store.Events(ctx, ledger.EventFilter{Run: question.Run, Agents: []string{question.Agent}, Kinds: []string{started}, After: question.Row, Limit: 1})
	later, err := store.Events(ctx, ledger.EventFilter{Run: question.Run, Agents: []string{mainAgent}, Kinds: []string{decided}, After: question.Row, Limit: recent})
	if err = cmp.Or(err, errResumed); err != nil || len(resumed) > 0 || len(later) == 0 {
		return len(resumed) == 0, err
	}
	next, err := store.Events(ctx, ledger.EventFilter{Run: question.Run, Agents: []string{mainAgent}, Kinds: []string{dispatched}, After: later[0].Row, Limit: 1})
	return len(next) == 0 && !slices.ContainsFunc(later, func(e ledger.Event) bool { return dataOf[textData](e).Type != prompted }), err
}

func (h *hook) lastDecision() ledger.Event {
	return h.last(ledger.EventFilter{Agents: []string{mainAgent}, Kinds: []string{decided}})
}

// decide records a person's answer, and returns how to cite it.
func (h *hook) decide(question, answer, via string) string {
	number, _ := strconv.Atoi(strings.TrimPrefix(h.lastDecision().Name, "D"))
	id := fmt.Sprint("D", number+1)
	h.add(ledger.Event{Agent: mainAgent, Kind: decided, Name: id}, textData{Type: via, Question: h.keep(question, longestProse), Text: h.keep(answer, longestProse)})
	h.commit()
	return fmt.Sprintf("the user's reply to %q is recorded; if it answers an agent, pass it on, to be cited as decision:%s", text.Cut(question, 200), id)
}

func (h *hook) answered(response *value.Object) (texts []string) {
	answers := response.Object("answers")
	for _, question := range slices.Sorted(slices.Values(answers.Keys())) {
		texts = append(texts, h.decide(question, cmp.Or(answers.Text(question), string(answers.Raw(question))), ""))
	}
	return texts
}
