package main

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/conductor/conductor/testdata/support/mock"
)

// actor is an agent of a run that is played to `conductor hook` as payloads.
type actor struct {
	*sandbox
	run, id, role string
	parent        *actor
	call          string
	serial        *atomic.Int64
}

type fields map[string]any

const ours = "conductor-supervisor:"

func (s *sandbox) supervised(run string) *actor {
	a := &actor{sandbox: s, run: run, role: "orchestrator", serial: &atomic.Int64{}}
	a.event("SessionStart", nil)
	return a
}

func (a *actor) payload(name string, more fields) string {
	all := fields{
		"hook_event_name": name,
		"session_id":      a.run,
		"cwd":             "/home/user/project",
		"transcript_path": filepath.Join(a.dir, a.run+".jsonl"),
		"agent_type":      ours + a.role,
	}
	if a.id != "" {
		all["agent_id"] = a.id
	}
	maps.Copy(all, more)
	return mock.Quote(all)
}

// hookOutput returns what the hook prints. It must exit with 0.
func (s *sandbox) hookOutput(payload string) string {
	cmd := s.command("conductor", "hook")
	cmd.Stdin = strings.NewReader(payload)
	out, err := cmd.Output()
	if err != nil {
		s.t.Errorf("the hook failed: %v", err)
	}
	return string(out)
}

func (a *actor) event(name string, more fields) string { return a.hookOutput(a.payload(name, more)) }

func (a *actor) used(tool string, input, response fields) {
	a.event("PostToolUse", fields{"tool_name": tool, "tool_input": input, "tool_response": response})
}

func (a *actor) ran(command, output string) {
	a.used("Bash", fields{"command": command}, fields{"stdout": output})
}

func (a *actor) reads(path string, from int, content string) {
	file := fields{"content": content, "startLine": from}
	a.used("Read", fields{"file_path": "/home/user/project/" + path}, fields{"file": file})
}

func (a *actor) edits(path string, from int, lines ...string) {
	patch := []fields{{"newStart": from, "lines": lines}}
	a.used("Edit", fields{"file_path": "/home/user/project/" + path}, fields{"structuredPatch": patch})
}

func tagged(name, body string) string {
	return "<conductor-" + name + ">" + body + "</conductor-" + name + ">"
}

func taskOf(id, more string) string {
	return tagged("task", `{"id":"`+id+`","criteria":["The tests pass"]`+more+"}")
}

const skip = `,"review":"skip"`

func claim(text, evidence, more string) string {
	return fmt.Sprintf(`{"id":"C1","text":%q,"evidence":[%q]%s}`, text, evidence, more)
}

func reportOf(task string, claims ...string) string {
	return tagged("report", `{"task":"`+task+`","status":"done","claims":[`+strings.Join(claims, ",")+"]}")
}

func reviewOf(task string, claims ...string) string {
	return tagged("review", `{"task":"`+task+`","claims":[`+strings.Join(claims, ",")+"]}")
}

func verdictOf(task, verdict, note string) string {
	const body = `{"task":%q,"verdicts":[{"claim":"C1","verdict":%q,"note":%q}]}`
	return tagged("verdict", fmt.Sprintf(body, task, verdict, note))
}

func questionOf(task, question string) string {
	return tagged("report", mock.Quote(fields{"task": task, "status": "blocked", "question": question}))
}

// starts dispatches an agent in the foreground, with the file that Claude Code keeps of it.
func (a *actor) starts(role, description, prompt string) *actor {
	a.t.Helper()
	child := *a
	child.id = fmt.Sprint("a", a.serial.Add(1))
	child.role = role
	child.parent = a
	child.call = "toolu_" + child.id
	input := fields{"subagent_type": ours + role, "description": description, "prompt": prompt}
	refusal := a.event("PreToolUse", fields{"tool_name": "Agent", "tool_use_id": child.call, "tool_input": input})
	if refusal != "" {
		a.t.Fatal(refusal)
	}
	child.event("SubagentStart", nil)
	meta := fields{"toolUseId": child.call, "parentAgentId": a.id, "requestNonInteractive": true}
	a.write(filepath.Join(a.run, "subagents", "agent-"+child.id+".meta.json"), mock.Quote(meta))
	return &child
}

func (a *actor) stops(message string) string {
	return a.event("SubagentStop", fields{"last_assistant_message": message})
}

// ends hands back a report that must pass.
func (a *actor) ends(message string) {
	a.t.Helper()
	if refusal := a.stops(message); refusal != "" {
		a.t.Errorf("%s was sent back: %s", message, refusal)
	}
	a.returns("completed")
}

// returns ends the Agent call that started the actor.
func (a *actor) returns(status string) {
	a.parent.event("PostToolUse", fields{
		"tool_name":     "Agent",
		"tool_use_id":   a.call,
		"tool_input":    fields{"subagent_type": ours + a.role},
		"tool_response": fields{"agentId": a.id, "status": status},
	})
}

func (a *actor) reviewed(task, claim, verdict, note string) {
	auditor := a.starts("auditor", "Review "+task, reviewOf(task, claim))
	auditor.ran("go test ./auth", "ok")
	auditor.ends(verdictOf(task, verdict, note))
}
