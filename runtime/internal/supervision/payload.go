package supervision

import (
	"crypto/rand"
	"encoding/json"
	"errors"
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
	Background []backgroundTask `json:"background_tasks"`
}

type backgroundTask struct{ ID, Status string }

// read fills the payload in. With an error it keeps what it could read, which says whom the fault bears on.
func (p *payload) read(data []byte) error {
	if err := json.Unmarshal(data, p); err != nil {
		return err
	}
	p.Input = value.Shallow(p.RawInput)
	if p.Input == nil && p.RawInput != nil && string(p.RawInput) != "null" {
		return fmt.Errorf("tool_input: %w", value.ErrNotObject)
	}
	if p.Event == "" || p.Session == "" {
		return errors.New("it lacks hook_event_name or session_id")
	}
	if p.AgentID == "" {
		p.AgentID = mainAgent
	}
	if p.CallID == "" && p.Tool != "" {
		p.CallID = rand.Text()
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

func (p *payload) isDispatch() bool { return p.Tool == "Agent" || p.Tool == "Task" }

// agentMeta is a file that Claude Code keeps of each sub-agent. It is not documented, so nothing needs it.
type agentMeta struct {
	ToolUseID, ParentAgentID, RequestShape string
	SpawnDepth                             int
	RequestNonInteractive                  bool
}

func (p *payload) metaOf(agent string) (meta agentMeta, found bool) {
	if p.Transcript == "" {
		return meta, false
	}
	folder := filepath.Join(strings.TrimSuffix(p.Transcript, ".jsonl"), "subagents")
	data, err := os.ReadFile(filepath.Join(folder, "agent-"+filepath.Base(agent)+".meta.json"))
	if err != nil {
		return meta, false
	}
	err = json.Unmarshal(data, &meta)
	return meta, err == nil
}
