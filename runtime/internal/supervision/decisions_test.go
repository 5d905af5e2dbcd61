package supervision

import (
	"strings"
	"testing"
)

func TestAQuestionReachesAPersonAndTheAnswerIsEvidence(t *testing.T) {
	main := newSession(t).begin("orchestrator")
	openQuestions := func() string {
		questions, _, err := Inbox(t.Context(), main.store)
		must(err)
		var texts []string
		for _, question := range questions {
			texts = append(texts, question.Text)
		}
		return strings.Join(texts, "\n")
	}
	const recorded = `conductor: the user's reply to "Which database?" is recorded; ` +
		"if it answers an agent, pass it on, to be cited as decision:"
	blocked := tagged("report", `{"task":"T1","status":"blocked","question":"Which database?"}`)

	worker := main.starts("worker", unreviewedTask("T1"))
	equal(t, worker.ends(blocked), "conductor: T1: blocked")
	equal(t, openQuestions(), "Which database?")
	answers := fields{"answers": fields{"Which database?": "Postgres"}}
	equal(t, main.used("AskUserQuestion", fields{}, answers), recorded+"D1")
	equal(t, openQuestions(), "")

	// A prompt may be about something else, so it leaves the question open until the worker goes on.
	worker.event("SubagentStart", nil)
	worker.ends(blocked)
	main.event("Stop", nil)
	equal(t, main.says("How is it going?"), recorded+"D2")
	equal(t, main.says("Use version 17."), recorded+"D3")
	worker.event("SubagentStart", nil)
	equal(t, main.says("Thanks."), "")

	madeUp := claim("They chose SQLite", "decision:D1", quoting("SQLite"))
	equal(t, worker.stops(reportOf("T1", madeUp)), misquoted("SQLite"))
	equal(t, worker.ends(reportOf("T1", claim("They chose 17", "decision:D3", quoting("version 17")))),
		"conductor: T1: done, asserted (C1 asserted)")
}
