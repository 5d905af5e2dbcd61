package supervisor

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/value"
)

// payload is what Claude Code gives a hook.
type payload struct {
	Event      string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Dir        string `json:"cwd"`
	AgentID    string `json:"agent_id"`
	AgentType  string `json:"agent_type"`

	Tool     string          `json:"tool_name"`
	CallID   string          `json:"tool_use_id"`
	RawInput json.RawMessage `json:"tool_input"`
	Input    *value.Object   `json:"-"`
	Response json.RawMessage `json:"tool_response"`
	Error    string          `json:"error"`

	Prompt      string `json:"prompt"`
	LastMessage string `json:"last_assistant_message"`
	// Background is nil where the event does not list the tasks.
	Background []struct{ ID, Status string } `json:"background_tasks"`
}

func (p *payload) read(data []byte) error {
	if err := json.Unmarshal(data, p); err != nil {
		return err
	}
	if p.RawInput == nil || string(p.RawInput) == "null" {
		return nil
	}
	p.Input = value.Shallow(p.RawInput)
	if p.Input == nil {
		return fmt.Errorf("tool_input: %w", value.ErrNotObject)
	}
	return nil
}

// sortedInput returns the tool's arguments in the order of their names, so that equal calls read the same.
func (p *payload) sortedInput() json.RawMessage {
	sorted := &value.Object{}
	for _, key := range slices.Sorted(slices.Values(p.Input.Keys())) {
		sorted.Set(key, p.Input.Raw(key))
	}
	return sorted.JSON()
}

// Answer is what a hook prints. Its zero value is no objection, for which nothing is printed.
type Answer struct {
	Decision      string    `json:"decision,omitempty"`
	Reason        string    `json:"reason,omitempty"`
	SystemMessage string    `json:"systemMessage,omitempty"`
	Specific      *specific `json:"hookSpecificOutput,omitempty"`
}

type specific struct {
	Event      string `json:"hookEventName"`
	Permission string `json:"permissionDecision,omitempty"`
	Reason     string `json:"permissionDecisionReason,omitempty"`
	Context    string `json:"additionalContext,omitempty"`
}

func (p payload) refuse(reason string) Answer {
	if p.Event == "PreToolUse" {
		return Answer{Specific: &specific{Event: p.Event, Permission: "deny", Reason: reason}}
	}
	return Answer{Decision: "block", Reason: reason}
}

// tell is not for a stop, where it would run the agent again.
func (p payload) tell(texts ...string) Answer {
	if len(texts) == 0 {
		return Answer{}
	}
	return Answer{Specific: &specific{Event: p.Event, Context: "conductor: " + strings.Join(texts, "\nconductor: ")}}
}

func (p payload) isDispatch() bool { return p.Tool == "Agent" || p.Tool == "Task" }

// meta is a file that Claude Code keeps of each sub-agent. It is not documented, so nothing needs it.
type meta struct {
	ToolUseID, ParentAgentID, RequestShape string
	SpawnDepth                             int
	RequestNonInteractive                  bool
}

func (p payload) metaOf(agent string) (m meta, found bool) {
	data, err := os.ReadFile(filepath.Join(strings.TrimSuffix(p.Transcript, ".jsonl"), "subagents", "agent-"+filepath.Base(agent)+".meta.json"))
	found = p.Transcript != "" && err == nil && json.Unmarshal(data, &m) == nil
	return m, found
}
