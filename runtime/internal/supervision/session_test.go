package supervision

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/conductor/conductor/gen"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// project is where the agents of a test work. It does not exist, so only their events say what is in it.
const project = "/home/user/project"

var testStart = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// fields is a JSON object of an event.
type fields map[string]any

// testSession plays Claude Code to the hook. Its clock goes on by a second at each event.
type testSession struct {
	t           testing.TB
	home        string
	store       *ledger.Ledger
	definitions *registry.Registry
	model       *scriptedModel
	now         time.Time
	agents      int
}

func builtIn(t testing.TB) *registry.Registry {
	definitions, err := registry.Decode(gen.Supervisor)
	if err != nil {
		t.Fatal(err)
	}
	return definitions
}

func newSession(t testing.TB) *testSession {
	s := &testSession{t: t, home: t.TempDir(), definitions: builtIn(t), model: &scriptedModel{}, now: testStart}
	s.store = ledger.Open(s.home, nil)
	t.Cleanup(func() { _ = s.store.Close() })
	return s
}

// scriptedModel gives its answers in turn, and is unavailable after the last.
type scriptedModel struct {
	answers []string
	asked   int
}

func (m *scriptedModel) Complete(context.Context, model.Request) (model.Reply, error) {
	m.asked++
	if m.asked > len(m.answers) {
		return model.Reply{}, &model.Error{Fault: model.Unavailable, Message: "the key is refused"}
	}
	return model.Reply{Answer: []byte(m.answers[m.asked-1])}, nil
}

// send gives an event to a new Supervisor, as each hook has one of its own, and returns the text of the answer.
func (s *testSession) send(event string) string {
	s.now = s.now.Add(time.Second)
	hook := &Supervisor{Ledger: s.store, Home: s.home, Definitions: s.definitions}
	hook.clock = func() time.Time { return s.now }
	hook.Runtime = func(context.Context, string) (*runtime.Runtime, error) {
		return runtime.New(runtime.Options{Registries: []*registry.Registry{s.definitions}, Model: s.model})
	}
	answer := hook.Hook(s.t.Context(), []byte(event))
	var parts []string
	if answer.Decision != "" {
		parts = append(parts, answer.Decision+": "+answer.Reason)
	}
	if own := answer.Specific; own != nil && own.Permission != "" {
		parts = append(parts, own.Permission+": "+own.Reason)
	} else if own != nil {
		parts = append(parts, own.Context)
	}
	if answer.SystemMessage != "" {
		parts = append(parts, "system: "+answer.SystemMessage)
	}
	return strings.Join(parts, "\n")
}

// load returns the latest run.
func (s *testSession) load() *Run {
	id := succeeds(FindRun(s.t.Context(), s.store, ""))
	return succeeds(Load(s.t.Context(), s.store, id))
}

func (s *testSession) traces(task string) []Trace {
	run := s.load()
	return succeeds(run.Traces(s.t.Context(), s.store, run.Holder(task)))
}

func succeeds[T any](v T, err error) T {
	must(err)
	return v
}

func writeFile(path, content string) {
	must(os.MkdirAll(filepath.Dir(path), 0o700))
	must(os.WriteFile(path, []byte(content), 0o600))
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %v\nwant %v", got, want)
	}
}

// startsWith is for an answer that goes on with a template, or with another program's words.
func startsWith(t testing.TB, got, want string) {
	t.Helper()
	if !strings.HasPrefix(got, want) {
		t.Errorf("\n got %s\nwant %s…", got, want)
	}
}

// actor is one agent of a session.
type actor struct {
	*testSession
	id, role, callID string
	parent           *actor
}

// begin starts the session, and returns its main agent.
func (s *testSession) begin(role string) *actor {
	main := &actor{testSession: s, role: role}
	main.event("SessionStart", nil)
	return main
}

func (a *actor) payload(name string, more fields) string {
	all := fields{
		"hook_event_name": name,
		"session_id":      "r",
		"cwd":             project,
		"transcript_path": filepath.Join(a.home, "r.jsonl"),
		"agent_type":      pluginPrefix + a.role,
	}
	if a.id != "" {
		all["agent_id"] = a.id
	}
	maps.Copy(all, more)
	return string(value.Encode(all))
}

func (a *actor) event(name string, more fields) string { return a.send(a.payload(name, more)) }

func (a *actor) asks(tool string, input fields) string {
	return a.event("PreToolUse", fields{"tool_name": tool, "tool_input": input})
}

func (a *actor) used(tool string, input fields, response any) string {
	return a.event("PostToolUse", fields{"tool_name": tool, "tool_input": input, "tool_response": response})
}

func (a *actor) ran(command, output string) {
	a.used("Bash", fields{"command": command}, fields{"stdout": output})
}

func (a *actor) failed(command, message string) {
	a.event("PostToolUseFailure", fields{"tool_name": "Bash", "tool_input": fields{"command": command}, "error": message})
}

func (a *actor) reads(path string, from int, content string) {
	file := fields{"content": content, "startLine": from}
	a.used("Read", fields{"file_path": project + "/" + path}, fields{"file": file})
}

func (a *actor) edits(path string, from int, lines ...string) {
	patch := []fields{{"newStart": from, "lines": lines}}
	a.used("Edit", fields{"file_path": project + "/" + path}, fields{"structuredPatch": patch})
}

func (a *actor) says(prompt string) string {
	return a.event("UserPromptSubmit", fields{"prompt": prompt})
}

// starts dispatches an agent in the foreground, with the file that Claude Code keeps of it.
func (a *actor) starts(role, prompt string) *actor {
	a.t.Helper()
	a.agents++
	child := &actor{testSession: a.testSession, id: fmt.Sprint("a", a.agents), role: role, parent: a}
	child.callID = "toolu_" + child.id
	input := fields{"subagent_type": pluginPrefix + role, "prompt": prompt}
	equal(a.t, a.event("PreToolUse", fields{"tool_name": "Agent", "tool_use_id": child.callID, "tool_input": input}), "")
	child.event("SubagentStart", nil)
	meta := fields{"toolUseId": child.callID, "parentAgentId": a.id, "requestNonInteractive": true}
	writeFile(filepath.Join(a.home, "r", "subagents", "agent-"+child.id+".meta.json"), string(value.Encode(meta)))
	return child
}

func (a *actor) stops(message string) string {
	return a.event("SubagentStop", fields{"last_assistant_message": message})
}

// returns ends the Agent call that started the actor, and returns what its parent is told.
func (a *actor) returns(status string) string {
	return a.parent.event("PostToolUse", fields{
		"tool_name":     "Agent",
		"tool_use_id":   a.callID,
		"tool_input":    fields{"subagent_type": pluginPrefix + a.role},
		"tool_response": fields{"agentId": a.id, "status": status},
	})
}

// ends returns what the parent is told of a report that must pass.
func (a *actor) ends(message string) string {
	a.t.Helper()
	equal(a.t, a.stops(message), "")
	return a.returns("completed")
}

// reviewed has an auditor give a verdict on a claim.
func (a *actor) reviewed(task, claim, verdict, note string) {
	a.t.Helper()
	auditor := a.starts("auditor", reviewOf(task, claim))
	auditor.ran("go test ./auth", "ok")
	auditor.ends(verdictOf(task, verdict, note))
}

func tagged(name, body string) string {
	return "<conductor-" + name + ">" + body + "</conductor-" + name + ">"
}

func taskOf(id string) string {
	return tagged("task", `{"id":"`+id+`","criteria":["The tests pass"]}`)
}

func unreviewedTask(id string) string {
	return tagged("task", `{"id":"`+id+`","criteria":["The tests pass"],"review":"skip"}`)
}

// claim returns one with the id C1. More has further members, each after a comma.
func claim(text, evidence, more string) string {
	return fmt.Sprintf(`{"id":"C1","text":%q,"evidence":[%q]%s}`, text, evidence, more)
}

func quoting(quote string) string { return fmt.Sprintf(`,"quote":%q`, quote) }

var testsPass = claim("The auth tests pass", "cmd:go test ./auth", "")

func reportOf(task, claim string) string {
	return tagged("report", `{"task":"`+task+`","status":"done","claims":[`+claim+"]}")
}

func reviewOf(task, claim string) string {
	return tagged("review", `{"task":"`+task+`","claims":[`+claim+"]}")
}

func verdictOf(task, verdict, note string) string {
	const body = `{"task":%q,"verdicts":[{"claim":"C1","verdict":%q,"note":%q}]}`
	return tagged("verdict", fmt.Sprintf(body, task, verdict, note))
}
