package supervision

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/value"
)

// userPrompt records a prompt, and also as a decision while an agent is blocked and the orchestrator has stopped
// since. It may be about something else, so it goes with what the orchestrator really said, and leaves the question
// open.
func (h *hook) userPrompt() Answer {
	const recent = 20
	prompt := h.excerpt(h.Prompt, maxProse)
	h.add(ledger.Event{Kind: kindPrompt}, textData{Text: prompt})
	stop := h.lastBy(mainAgent, kindIdle)
	if stop.Row == 0 {
		return Answer{}
	}
	for _, e := range h.events(ledger.EventFilter{Kinds: []string{kindQuestion}, Before: stop.Row, Limit: recent}) {
		if open, err := isOpen(h.ctx, h.Ledger, e); open && err == nil {
			asked := cmp.Or(dataOf[textData](stop).Text, dataOf[textData](e).Question)
			return h.tellIfSupervised(h.decide(asked, prompt, kindPrompt))
		}
	}
	return Answer{}
}

// userAnswered records the result of AskUserQuestion.
func (h *hook) userAnswered(response *value.Object) []string {
	var texts []string
	answers := response.Object("answers")
	for _, question := range slices.Sorted(slices.Values(answers.Keys())) {
		answer := cmp.Or(answers.Text(question), string(answers.Raw(question)))
		texts = append(texts, h.decide(question, answer, ""))
	}
	return texts
}

// decide records a person's answer, and returns how to cite it.
func (h *hook) decide(question, answer, via string) string {
	previous, _ := strconv.Atoi(strings.TrimPrefix(h.lastBy(mainAgent, kindDecision).Name, "D"))
	id := fmt.Sprint("D", previous+1)
	data := textData{Type: via, Question: h.excerpt(question, maxProse), Text: h.excerpt(answer, maxProse)}
	h.add(ledger.Event{Agent: mainAgent, Kind: kindDecision, Name: id}, data)
	h.commit()
	const message = "the user's reply to %q is recorded; if it answers an agent, pass it on, to be cited as decision:%s"
	return fmt.Sprintf(message, text.Cut(question, 200), id)
}

// isOpen reports whether a question still waits. It no longer does once its agent has gone on, once AskUserQuestion
// was answered, or once any answer was followed by a dispatch.
func isOpen(ctx context.Context, store *ledger.Ledger, question ledger.Event) (bool, error) {
	const recent = 20
	since := func(row int64, agent, kind string, limit int) ([]ledger.Event, error) {
		return store.Events(ctx, ledger.EventFilter{
			Run: question.Run, Agents: []string{agent}, Kinds: []string{kind}, After: row, Limit: limit,
		})
	}
	restarts, err := since(question.Row, question.Agent, kindStart, 1)
	if err != nil || len(restarts) > 0 {
		return false, err
	}
	decisions, err := since(question.Row, mainAgent, kindDecision, recent)
	if err != nil {
		return false, err
	}
	if len(decisions) == 0 {
		return true, nil
	}
	for _, decision := range decisions {
		if dataOf[textData](decision).Type != kindPrompt {
			return false, nil
		}
	}
	dispatches, err := since(decisions[0].Row, mainAgent, kindDispatch, 1)
	return len(dispatches) == 0, err
}
