package supervisor

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/value"
)

// A panic in a hook shows only as a fault, at which the gates are off.
func FuzzNothingThatAnAgentWritesIsAFault(f *testing.F) {
	f.Add("cd s && grep -rn two . | head -3; sed -n 1,2p a.go", "./a.go:1:two\n./b-2-x\n",
		"<conductor-report>```json\n"+`{"task":"T1","status":"done","claims":[{"id":"C1","text":"a","quote":"two","evidence":["file:s/a.go#L1-L2","cmd:grep -rn two .","claim:T0/C1","url:a","mcp:b"]}]}</conductor-report>`)
	home, runs := f.TempDir(), 0
	s := &Supervisor{Ledger: ledger.Open(home, nil), Home: home, Definitions: builtIn(f)}
	f.Cleanup(func() { _ = s.Ledger.Close() })
	f.Fuzz(func(t *testing.T, script, output, report string) {
		if strings.ContainsAny(script, "*?") { // a wildcard would walk this machine's folders
			return
		}
		runs++
		began := time.Now()
		send := func(event, members string) {
			s.Hook(t.Context(), fmt.Appendf(nil, `{"hook_event_name":%q,"session_id":"r%d","cwd":"/nowhere",%s}`, event, runs, members))
		}
		own := `"agent_id":"a","agent_type":"` + pluginPrefix + `worker"`
		call := fmt.Sprintf(`%s,"tool_name":"Bash","tool_input":{"command":%s}`, own, value.Marshal(script))
		send("PreToolUse", `"agent_type":"`+Orchestrator+`","tool_name":"Agent","tool_use_id":"c","tool_input":{"subagent_type":"`+pluginPrefix+`worker","prompt":`+
			string(value.Marshal(`<conductor-task>{"id":"T1","criteria":["a"],"review":"skip"}</conductor-task>`))+"}")
		send("SubagentStart", own)
		send("PreToolUse", call)
		send("PostToolUse", fmt.Sprintf(`%s,"tool_response":{"stdout":%s}`, call, value.Marshal(output)))
		send("SubagentStop", own+`,"last_assistant_message":`+string(value.Marshal(report)))
		if faults, err := Faults(home, began); faults != nil || err != nil {
			t.Error(faults, err)
		}
	})
}
