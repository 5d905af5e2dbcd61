package supervisor

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/value"
)

// Fault is a failure of the hook. They are kept in a file of their own, since the ledger may be what failed.
type Fault struct {
	Time  time.Time `json:"ts"`
	Run   string    `json:"run"`
	Agent string    `json:"agent"`
	Event string    `json:"event"`
	Error string    `json:"error"`
}

// noAgent marks a fault at which nothing of any agent's was lost. An empty agent stands for any.
const noAgent = "-"

// FaultFile returns where the faults of a state folder are.
func FaultFile(home string) string { return filepath.Join(home, ledger.FaultFile) }

func (h *hook) noteFault(agent string, err error) {
	line := value.Encode(Fault{time.Now().UTC(), cmp.Or(h.Session, os.Getenv("CLAUDE_CODE_SESSION_ID")), agent, h.Event, h.keep(err.Error(), longestName)})
	_ = os.MkdirAll(h.Home, 0o700) // opening tells
	file, failed := os.OpenFile(FaultFile(h.Home), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if failed == nil {
		_, failed = file.Write(append(line, '\n'))
		failed = errors.Join(failed, file.Close())
	}
	if failed != nil {
		h.Broken = err
	}
}

func (h *hook) failOpen(err error) Answer {
	h.noteFault(h.AgentID, err)
	var answer Answer
	// The parent must not take the silence for a pass.
	if h.AgentID == mainAgent && !h.supervised && h.AgentType != Orchestrator {
		return answer
	} else if h.Event == "PostToolUse" && h.isDispatch() || h.Event == "UserPromptSubmit" && strings.HasPrefix(h.Prompt, notificationTag) {
		answer = h.tell("the supervisor has failed, so this agent's result is unverified")
	}
	if h.Event == "SessionStart" || answer.Specific != nil {
		answer.SystemMessage = "conductor: the gates are off, and results are unverified: " + h.keep(err.Error(), longestName)
	}
	return answer
}

// Faults returns those of a state folder since a time, oldest first.
func Faults(home string, since time.Time) ([]Fault, error) {
	file, err := os.Open(FaultFile(home))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	var faults []Fault
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		var f Fault
		if json.Unmarshal(lines.Bytes(), &f) == nil && !f.Time.Before(since) {
			faults = append(faults, f)
		}
	}
	return faults, lines.Err()
}

// doubt returns why nothing of an agent's can be verified, or "". An event that was lost may have been an edit.
func (h *hook) doubt(a *Agent) string {
	if h.Broken != nil {
		return "the supervisor had a fault: " + h.Broken.Error()
	}
	faults, err := Faults(h.Home, a.Started)
	h.must(err)
	for _, f := range faults {
		if f.Run == h.Session && (f.Agent == "" || slices.Contains(h.lineage(a), f.Agent)) {
			return "the supervisor had a fault while it ran: " + f.Error
		}
	}
	return ""
}
