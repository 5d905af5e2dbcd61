package supervision

import (
	"slices"
	"strings"
	"testing"
	"time"
)

// workerWithTests returns the worker of T1, once it has run the tests.
func workerWithTests(t *testing.T) *actor {
	worker := newSession(t).begin("orchestrator").starts("worker", taskOf("T1"))
	worker.ran("go test ./auth", "ok")
	return worker
}

const (
	verifiedT1  = "conductor: T1: done, verified (C1 verified)"
	reviewAgain = ". Have it reviewed again as it stands, or withdraw it."
)

func TestOnlyAReviewOfTheSameClaimVerifies(t *testing.T) {
	worker := workerWithTests(t)
	demand, review, _ := strings.Cut(worker.stops(reportOf("T1", testsPass)), "\n")
	startsWith(t, demand, "block: Done needs an independent review of C1")
	startsWith(t, review, `<conductor-review>{"task":"T1","claims":[{"id":"C1"`)

	auditor := worker.starts("auditor", reviewOf("T1", testsPass))
	auditor.ran("echo fine", "fine")
	equal(t, auditor.stops(verdictOf("T1", "verified", "")), "block: You looked at nothing, so you can verify nothing. "+
		"Read the cited files or run the cited commands, and then give your verdict.")
	startsWith(t, auditor.stops("Fine."),
		"block: Your verdict is not usable: there is no <conductor-verdict> with a JSON object in it.")
	auditor.reads("auth_test.go", 1, "package auth")
	auditor.failed("go test ./auth", "Exit code 1")
	equal(t, auditor.stops(verdictOf("T1", "verified", "")),
		"block: A command that C1 cites failed when you last ran it, so you cannot call that verified.")
	auditor.ran("go test ./auth", "ok")
	equal(t, auditor.ends(verdictOf("T1", "verified", "They do.")),
		"conductor: the review of T1: done; its verdicts are recorded")

	broader := strings.Replace(testsPass, "The auth", "All", 1)
	equal(t, worker.stops(reportOf("T1", broader)), "block: C1 was reworded after its review"+reviewAgain)
	equal(t, worker.ends("As asked, in a "+tagged("report", "…")+":\n"+reportOf("T1", testsPass)), verifiedT1)

	trace := worker.traces("T1")[0]
	equal(t, trace.Label, Verified)
	equal(t, strings.Join(trace.Agents, " "), "main a1")
	equal(t, trace.Evidence[0].Step.Subject+": "+trace.Evidence[0].Step.Outcome, "go test ./auth: exit 0")
	equal(t, trace.Verdicts[0].Auditor+": "+trace.Verdicts[0].Note, "a2: They do.")
	equal(t, trace.Verdicts[0].Looked[1].Subject, "auth_test.go")
}

func TestOnlyAFixUndoesARefutation(t *testing.T) {
	const refuted = "block: C1 was refuted: One is skipped.. " +
		"Fix what is wrong and have it reviewed again, or withdraw the claim."
	worker := workerWithTests(t)
	worker.reviewed("T1", testsPass, "refuted", "One is skipped.")
	worker.ran("go test ./auth", "ok")
	withFullStop := strings.Replace(testsPass, "pass", "pass.", 1)
	worker.reviewed("T1", withFullStop, "verified", "")
	worker.reviewed("T1", testsPass, "verified", "")
	equal(t, worker.stops(reportOf("T1", withFullStop)), refuted)

	worker.edits("a.go", 1, "+fixed")
	worker.ran("go test ./auth", "ok")
	equal(t, worker.stops(reportOf("T1", testsPass)), refuted)
	worker.reviewed("T1", testsPass, "verified", "")
	equal(t, worker.ends(reportOf("T1", testsPass)), verifiedT1)
}

func TestAReportIsLetThroughUnverifiedAfterThreeRefusals(t *testing.T) {
	worker := workerWithTests(t)
	worker.reviewed("T1", testsPass, "verified", "")
	worker.edits("a.go", 1, "+more")
	worker.ran("go test ./auth", "ok")
	for range 3 {
		equal(t, worker.stops(reportOf("T1", testsPass)), "block: C1 was reviewed before your last edit"+reviewAgain)
	}
	const outcome = "T1: done, unverified (C1 unverified); " +
		"it was let through after 3 refusals, and still fails as_reviewed"
	equal(t, worker.ends(reportOf("T1", testsPass)), "conductor: "+outcome)

	_, unverified, err := Inbox(t.Context(), worker.store)
	must(err)
	want := Item{Time: worker.now.Add(-time.Second), Run: "r", Agent: "a1", Task: "T1", Text: outcome}
	if !slices.Equal(unverified, []Item{want}) {
		t.Errorf("the inbox has %v", unverified)
	}
}

func TestNeitherAnAuditorsWorkNorAnotherTaskCounts(t *testing.T) {
	worker := workerWithTests(t).parent.starts("worker", taskOf("T4"))
	worker.reviewed("T4", testsPass, "verified", "")
	equal(t, worker.stops(reportOf("T4", testsPass)), refusalOf(authTests, neverRan))
	startsWith(t, worker.stops(reportOf("T1", testsPass)),
		"block: Your report is not usable: it is of T1, and your task is T4.")
	review := fields{"subagent_type": pluginPrefix + "auditor", "prompt": reviewOf("T1", testsPass)}
	startsWith(t, worker.asks("Agent", review), "deny: This is no usable review: it must be of your own task")
}

func TestClaimsTravelUpThroughSubAgents(t *testing.T) {
	s := newSession(t)
	s.model.answers = []string{
		`{"verdicts":[{"claim":"C1","verdict":"verified","passage":"PASS","note":"Made up."}]}`,
		`{"verdicts":[{"claim":"C1","verdict":"verified","passage":"ok","note":"It says ok."}]}`,
	}
	top := s.begin("orchestrator").starts("worker", taskOf("T1"))
	middle := top.starts("worker", unreviewedTask("T2"))
	equal(t, middle.asks("Agent", fields{"subagent_type": pluginPrefix + "worker", "prompt": taskOf("T1")}),
		"deny: An agent is still working on T1. Give this task an id of its own, such as T1.1.")

	// At this depth no auditor can be dispatched, so a model is asked, but only about evidence that was gathered.
	deepest := middle.starts("worker", taskOf("T3"))
	equal(t, deepest.stops(reportOf("T3", testsPass)), refusalOf(authTests, neverRan))
	equal(t, s.model.asked, 0)
	deepest.ran("go test ./auth", "ok")
	equal(t, deepest.ends(reportOf("T3", testsPass)), "conductor: T3: done, verified (C1 verified)")
	equal(t, s.model.asked, 2)

	unheard := middle.starts("worker", taskOf("T4"))
	unheard.ran("go test ./auth", "ok")
	equal(t, unheard.ends(reportOf("T4", testsPass)), "conductor: T4: done, unverified (C1 unverified)")
	startsWith(t, middle.stops(reportOf("T2", claim("So it is", "claim:T4/C1", ""))),
		refusalOf("claim:T4/C1", "that is unverified"))
	middle.ends(reportOf("T2", claim("So it is", "claim:T3/C1", "")))

	passedUp := strings.Replace(testsPass, `"]`, `","claim:T2/C1"]`, 1)
	top.reviewed("T1", passedUp, "verified", "")
	equal(t, top.ends(reportOf("T1", passedUp)), verifiedT1)

	second := s.traces("T1")[0].Evidence[1].Below
	third := second.Evidence[0].Below
	equal(t, second.Task+" "+string(second.Label), "T2 asserted")
	equal(t, third.Task+" "+string(third.Label), "T3 verified")
	equal(t, s.load().NameOf(third.Verdicts[0].Auditor), "the gate's own auditor")
}

func TestAReportWaitsForAChildInTheBackground(t *testing.T) {
	worker := workerWithTests(t)
	worker.reviewed("T1", testsPass, "verified", "")
	child := worker.starts("analyst", unreviewedTask("T5"))
	equal(t, child.returns("async_launched"), "")
	handBack := func() string { return worker.asks("SubagentHandback", fields{"message": reportOf("T1", testsPass)}) }
	equal(t, handBack(), "deny: Your sub-agents still run: T5 (a3). "+
		"Wait for their results, or stop them with TaskStop, and then report.")

	child.event("StopFailure", fields{"last_assistant_message": "API Error: 500"})
	equal(t, worker.used("Glob", fields{}, fields{}), "conductor: T5: died, unverified; API Error: 500")
	equal(t, worker.used("Glob", fields{}, fields{}), "")
	equal(t, handBack(), "")
	equal(t, worker.ends("Handed back."), verifiedT1)
}
