package supervision

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestWhoMayRunWhat(t *testing.T) {
	main := newSession(t).begin("orchestrator")
	agents := []*actor{
		main,
		main.starts("worker", taskOf("T1")),
		main.starts("analyst", taskOf("T2")),
		main.starts("auditor", reviewOf("T1", testsPass)),
	}
	const all, none = "orchestrator worker analyst auditor", ""
	home := main.home
	for _, c := range []struct{ script, allowed string }{
		{"git log | head; conductor status", all},
		{"cat " + home + "/ledger.db", all},
		{"go test ./... > /tmp/out", "worker auditor"},
		{"echo a > a.go", "worker"},
		{"git commit -am 'conductor hook'", "worker"},
		{"conductor approve x", none},
		{"echo {} | env A=1 /usr/bin/conductor --config c hook", none},
		{"bash -c 'go run ./cmd/conductor approve x'", none},
		{"echo conductor approve x | sh", none},
		{"echo > $CONDUCTOR_HOME/config.yaml", none},
		{"cd " + home + " && rm ledger.db", none},
		{"sqlite3 " + home + "/ledger.db 'drop table events'", none},
		{"d=" + home + "; echo > $d/x", none},
		{"rm -r " + filepath.Dir(home), none},
	} {
		var allowed []string
		for _, a := range agents {
			if a.asks("Bash", fields{"command": c.script}) == "" {
				allowed = append(allowed, a.role)
			}
		}
		if got := strings.Join(allowed, " "); got != c.allowed {
			t.Errorf("%s is allowed to %q, want %q", c.script, got, c.allowed)
		}
	}
}

func TestARefusalSaysWhatToDoInstead(t *testing.T) {
	main := newSession(t).begin("orchestrator")
	equal(t, main.asks("Write", fields{"file_path": "a.go"}), "deny: An orchestrator only reads, "+
		"and this may change something: a.go; Write. Dispatch a conductor-supervisor:worker to do it.")
	equal(t, main.starts("worker", taskOf("T1")).asks("Write", fields{"file_path": main.home + "/x"}),
		"deny: No agent may run conductor approve, hook or dashboard, or write to Conductor's state folder. "+
			"Report blocked, so that a person decides.")
	equal(t, main.asks("Agent", fields{"prompt": "Do it."}), "deny: This dispatch has no usable task: "+
		"there is no <conductor-task> with a JSON object in it. Open its prompt with one, and dispatch it again:\n"+
		tagged("task", `{"id": "T1", "criteria": ["what must be true when it is done"]}`))
}

func TestNoGateAppliesWithoutTheOrchestrator(t *testing.T) {
	main := newSession(t).begin("another")
	equal(t, main.asks("Agent", fields{"prompt": "Do it."}), "")
	equal(t, main.asks("Bash", fields{"command": "conductor hook"}), "")
}
