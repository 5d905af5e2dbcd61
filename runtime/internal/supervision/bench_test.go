package supervision

import (
	"fmt"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/ledger"
)

// BenchmarkHook times the hooks of one task, without the start of a process, early in a run and late in it.
func BenchmarkHook(b *testing.B) {
	for _, events := range []int{100, 50_000} {
		home := b.TempDir()
		run := &benchedRun{Supervisor: &Supervisor{Ledger: ledger.Open(home, nil), Home: home, Definitions: builtIn(b)}}
		for run.sent < events {
			run.playTask(b, 48)
		}
		b.Run(fmt.Sprint("after-", events), func(b *testing.B) {
			for b.Loop() {
				run.playTask(b, 3)
			}
		})
		_ = run.Ledger.Close()
	}
}

// benchedRun writes its events by hand, so that little but the hook is timed.
type benchedRun struct {
	*Supervisor
	tasks, sent int
}

func (r *benchedRun) playTask(b *testing.B, toolCalls int) {
	send := func(event string, members ...string) Answer {
		r.sent++
		const format = `{"hook_event_name":%q,"session_id":"r","cwd":"/p",%s}`
		return r.Hook(b.Context(), fmt.Appendf(nil, format, event, strings.Join(members, ",")))
	}
	r.tasks++
	const workerType = pluginPrefix + "worker"
	const bash = `"tool_name":"Bash","tool_input":{"command":"go test ./..."},"tool_response":{"stdout":"ok"}`
	task, id := fmt.Sprint("T", r.tasks), fmt.Sprint("a", r.tasks)
	call := fmt.Sprintf(`"agent_type":%q,"tool_name":"Agent","tool_use_id":"c%d"`, Orchestrator, r.tasks)
	input := fmt.Sprintf(`"tool_input":{"subagent_type":%q,"prompt":%q}`, workerType, unreviewedTask(task))
	worker := fmt.Sprintf(`"agent_id":%q,"agent_type":%q`, id, workerType)

	send("PreToolUse", call, input)
	send("SubagentStart", worker)
	for range toolCalls {
		send("PreToolUse", worker, bash)
		send("PostToolUse", worker, bash)
	}
	report := reportOf(task, claim("a", "cmd:go test ./...", ""))
	send("SubagentStop", worker, fmt.Sprintf(`"last_assistant_message":%q`, report))
	told := send("PostToolUse", call, input, fmt.Sprintf(`"tool_response":{"agentId":%q}`, id)).Specific
	if told == nil || !strings.Contains(told.Context, "C1 asserted") {
		b.Fatalf("the parent was told %+v", told)
	}
}
