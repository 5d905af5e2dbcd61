package supervisor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/conductor/conductor/gen"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/registry"
)

func builtIn(t testing.TB) *registry.Registry {
	definitions, err := registry.Decode(gen.Supervisor)
	if err != nil {
		t.Fatal(err)
	}
	return definitions
}

// BenchmarkHook times the hooks of one task, without the start of a process, early in a run and late in it.
func BenchmarkHook(b *testing.B) {
	definitions := builtIn(b)
	for _, events := range []int{100, 50_000} {
		home := b.TempDir()
		s, tasks, sent := &Supervisor{Ledger: ledger.Open(home, nil), Home: home, Definitions: definitions}, 0, 0
		send := func(event, format string, args ...any) Answer {
			sent++
			return s.Hook(b.Context(), fmt.Appendf(nil, `{"hook_event_name":%q,"session_id":"r","cwd":"/p",`+format+"}", append([]any{event}, args...)...))
		}
		task := func(tools int) {
			tasks++
			call := fmt.Sprintf(`"agent_type":"%s","tool_name":"Agent","tool_use_id":"c%d","tool_input":{"subagent_type":"%sworker","prompt":%q}`, Orchestrator, tasks, pluginPrefix,
				fmt.Sprintf(`<conductor-task>{"id":"T%d","criteria":["a"],"review":"skip"}</conductor-task>`, tasks))
			own := fmt.Sprintf(`"agent_id":"a%d","agent_type":"%sworker"`, tasks, pluginPrefix)
			send("PreToolUse", "%s", call)
			send("SubagentStart", "%s", own)
			for i := range tools {
				send([]string{"PreToolUse", "PostToolUse"}[i%2], `%s,"tool_name":"Bash","tool_input":{"command":"go test ./..."},"tool_response":{"stdout":"ok"}`, own)
			}
			send("SubagentStop", `%s,"last_assistant_message":%q`, own,
				fmt.Sprintf(`<conductor-report>{"task":"T%d","status":"done","claims":[{"id":"C1","text":"a","evidence":["cmd:go test ./..."]}]}</conductor-report>`, tasks))
			if told := send("PostToolUse", `%s,"tool_response":{"agentId":"a%d"}`, call, tasks); told.Specific == nil || !strings.Contains(told.Specific.Context, "C1 asserted") {
				b.Fatalf("the parent was told %+v", told.Specific)
			}
		}
		for sent < events {
			task(96)
		}
		b.Run(fmt.Sprint("after-", events), func(b *testing.B) {
			for b.Loop() {
				task(6)
			}
		})
		_ = s.Ledger.Close()
	}
}
