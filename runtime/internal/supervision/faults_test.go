package supervision

import (
	"os"
	"strings"
	"testing"
)

func TestTheLedgerGetsNoSecretAndNoLongOutput(t *testing.T) {
	t.Setenv("SERVICE_TOKEN", "plain-looking-words")
	worker := newSession(t).begin("orchestrator").starts("worker", taskOf("T1"))
	worker.ran("go test ./auth", "ok plain-looking-words\nDB_PASSWORD=hunter22\n"+strings.Repeat("x", 1<<20))

	path := worker.store.Path()
	stored := string(succeeds(os.ReadFile(path))) + string(succeeds(os.ReadFile(path+"-wal")))
	if len(stored) > 1<<20 {
		t.Errorf("the ledger has %d bytes", len(stored))
	}
	for _, secret := range []string{"hunter22", "plain-looking"} {
		if strings.Contains(stored, secret) {
			t.Errorf("the ledger has %s", secret)
		}
	}
}

func TestAFaultNeitherJamsNorVerifies(t *testing.T) {
	worker := workerWithTests(t)
	worker.reviewed("T1", testsPass, "verified", "")
	faulty := []string{
		"",
		"[",
		"null",
		`{"hook_event_name":"Future","session_id":"r"}`,
		worker.payload("PostToolUse", fields{"tool_name": "Edit", "tool_input": 7}),
	}
	for _, event := range faulty {
		equal(t, worker.send(event), "")
	}
	equal(t, len(succeeds(Faults(worker.home, testStart))), len(faulty))
	startsWith(t, worker.ends(reportOf("T1", testsPass)), "conductor: T1: done, unverified (C1 unverified); "+
		"the supervisor had a fault while it ran: the input is not an event of Claude Code's")
}

func TestAFaultBeforeAnAgentStartedDoesNotBearOnIt(t *testing.T) {
	main := newSession(t).begin("orchestrator")
	equal(t, main.send(`{"session_id":"r"}`), "")
	worker := main.starts("worker", unreviewedTask("T1"))
	worker.ran("go test ./auth", "ok")
	equal(t, worker.ends(reportOf("T1", testsPass)), "conductor: T1: done, asserted (C1 asserted)")
}

func TestAnAgentThatReturnsWithoutAStopIsUnverified(t *testing.T) {
	equal(t, workerWithTests(t).returns("completed"),
		"conductor: T1: finished, unverified; it ended without a report that the gates had let through")
}

func TestADamagedLedgerTurnsTheGatesOffAndSaysSo(t *testing.T) {
	worker := workerWithTests(t)
	must(worker.store.Close())
	writeFile(worker.store.Path(), strings.Repeat("damaged ", 1000))

	const gatesOff = "system: conductor: the gates are off, and results are unverified: cannot use the ledger"
	startsWith(t, worker.ends("No report."),
		"conductor: the supervisor has failed, so this agent's result is unverified\n"+gatesOff)
	startsWith(t, worker.parent.event("SessionStart", nil), gatesOff)
}
