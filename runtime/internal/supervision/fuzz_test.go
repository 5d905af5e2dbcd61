package supervision

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/value"
)

// A panic in a hook shows only as a fault, at which the gates are off.
func FuzzNothingThatAnAgentWritesIsAFault(f *testing.F) {
	const report = `{"task":"T1","status":"done","claims":[{"id":"C1","text":"a","quote":"two",` +
		`"evidence":["file:s/a.go#L1-L2","cmd:grep -rn two .","claim:T0/C1","url:a","mcp:b"]}]}`
	f.Add("cd s && grep -rn two . | head -3; sed -n 1,2p a.go", "./a.go:1:two\n./b-2-x\n",
		tagged("report", "```json\n"+report))
	home := f.TempDir()
	s := &Supervisor{Ledger: ledger.Open(home, nil), Home: home, Definitions: builtIn(f)}
	f.Cleanup(func() { _ = s.Ledger.Close() })
	runs := 0
	f.Fuzz(func(t *testing.T, script, output, report string) {
		if strings.ContainsAny(script, "*?") { // a wildcard would walk the real folders
			return
		}
		runs++
		began := time.Now()
		send := func(event string, members ...fields) {
			all := fields{"hook_event_name": event, "session_id": fmt.Sprint("r", runs), "cwd": "/nowhere"}
			for _, more := range members {
				maps.Copy(all, more)
			}
			s.Hook(t.Context(), value.Encode(all))
		}
		dispatch := fields{"subagent_type": pluginPrefix + "worker", "prompt": unreviewedTask("T1")}
		worker := fields{"agent_id": "a", "agent_type": pluginPrefix + "worker"}
		call := fields{"tool_name": "Bash", "tool_input": fields{"command": script}}
		send("PreToolUse", fields{"agent_type": Orchestrator, "tool_name": "Agent", "tool_input": dispatch})
		send("SubagentStart", worker)
		send("PreToolUse", worker, call)
		send("PostToolUse", worker, call, fields{"tool_response": fields{"stdout": output}})
		send("SubagentStop", worker, fields{"last_assistant_message": report})
		if faults, err := Faults(home, began); faults != nil || err != nil {
			t.Error(faults, err)
		}
	})
}
