package main

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
)

// What the hook answers is tested in runtime/supervisor. These tests are of its process, and of the subcommands that
// show a run.

var testsPass = claim("The auth tests pass", "cmd:go test ./auth", "")

func TestTheHookAnswersOnStandardOutput(t *testing.T) {
	t.Parallel()
	main := newSandbox(t).supervised("r")
	event := main.payload("PreToolUse", fields{"tool_name": "Write", "tool_input": fields{"file_path": "a.go"}})
	const denial = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny",` +
		`"permissionDecisionReason":"An orchestrator only reads, and this may change something: a.go; Write. ` +
		`Dispatch a conductor-supervisor:worker to do it."}}` + "\n"
	if got := main.hookOutput(event); got != denial {
		t.Errorf("a refusal is %s", got)
	}
	if got := main.hookOutput(main.payload("Stop", nil)); got != "" {
		t.Errorf("no objection is %s", got)
	}
}

func TestTheHookExitsWithZeroWhateverGoesWrong(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	main := s.supervised("r")
	for _, event := range []string{"", "["} {
		if got := s.hookOutput(event); got != "" {
			t.Errorf("%q gave %s", event, got)
		}
	}
	expect.Has(t, s.attempt("doctor"), "2 faults in the last week")
	s.run("hook", "--no-such-flag")

	s.write("home/ledger.db", strings.Repeat("damaged ", 1000))
	expect.Has(t, main.event("SessionStart", nil), "the gates are off")
}

func TestHooksAtOnceLoseNoEvent(t *testing.T) {
	t.Parallel()
	const hooks = 32
	s := newSandbox(t)
	var group sync.WaitGroup
	for i := range hooks {
		worker := &actor{sandbox: s, run: "r", id: fmt.Sprint("a", i), role: "worker"}
		group.Go(func() { worker.reads("a.go", 1, "x") })
	}
	group.Wait()
	steps := s.run("why", "--file", "a.go", "--json")
	if got := strings.Count(steps, `"kind":"read"`); got != hooks {
		t.Errorf("%d of %d are recorded", got, hooks)
	}
}

func TestWhyAndStatusShowARun(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	main := s.supervised("r")
	worker := main.starts("worker", "", taskOf("T1", ""))
	worker.ran("go test ./auth", "ok")
	auditor := worker.starts("auditor", "", reviewOf("T1", testsPass))
	auditor.reads("auth_test.go", 1, "package auth")
	auditor.ends(verdictOf("T1", "verified", "They do."))
	worker.ends(reportOf("T1", testsPass))
	main.starts("worker", "", taskOf("T2", skip)).ends(questionOf("T2", "Which database?"))

	expect.Has(t, s.run("why", "T1/C1"),
		"T1/C1 verified: The auth tests pass",
		"orchestrator → T1 worker",
		"go test ./auth  exit 0",
		"verified by auditor of T1 (a2)  They do.",
		"looked at: auth_test.go")
	expect.Has(t, s.run("why", "--file", "auth_test.go"), "auditor of T1  a2  read")
	expect.Has(t, s.attempt("why", "T1/C9"), "has no claim")
	expect.Has(t, s.attempt("why", "t1"), `did you mean "T1"`)
	expect.Has(t, s.run("status"), "asks: Which database?")

	type agent struct{ ID, State string }
	run := expect.Decode[struct{ Main struct{ Children []agent } }](t, s.run("status", "--json"))
	if want := []agent{{"a1", "done"}, {"a3", "blocked"}}; !slices.Equal(run.Main.Children, want) {
		t.Errorf("the agents are %v", run.Main.Children)
	}
}

func TestTheHookAsksTheConfiguredModelWhereNoAuditorCanBeDispatched(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.setenv("CLAUDE_CODE_MAX_SUBAGENT_SPAWN_DEPTH=2")
	s.write("answers", `{"verdicts":[{"claim":"C1","verdict":"verified","passage":"ok","note":"It says ok."}]}`)
	parent := s.supervised("r").starts("worker", "", taskOf("T1", skip))
	deepest := parent.starts("worker", "", taskOf("T2", ""))
	deepest.ran("go test ./auth", "ok")
	deepest.ends(reportOf("T2", testsPass))
	parent.ends(reportOf("T1", claim("So it is", "claim:T2/C1", "")))
	expect.Has(t, s.run("why", "T1"), "T1/C1 asserted", "T2/C1 verified", "the gate's own auditor")
}
