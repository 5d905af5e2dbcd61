package supervision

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

// faultFile returns where the faults of a state folder are.
func faultFile(home string) string { return filepath.Join(home, ledger.FaultFile) }

// Faults returns those of a state folder since a time, oldest first.
func Faults(home string, since time.Time) ([]Fault, error) {
	file, err := os.Open(faultFile(home))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	var faults []Fault
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		var f Fault
		err := json.Unmarshal(lines.Bytes(), &f)
		if err == nil && !f.Time.Before(since) {
			faults = append(faults, f)
		}
	}
	return faults, lines.Err()
}

func appendFault(home string, f Fault) error {
	_ = os.MkdirAll(home, 0o700) // if this fails, so does the opening
	file, err := os.OpenFile(faultFile(home), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(append(value.Encode(f), '\n'))
	return errors.Join(err, file.Close())
}

func (h *hook) noteFault(agent string, cause error) {
	err := appendFault(h.Home, Fault{
		Time:  h.now().UTC(),
		Run:   cmp.Or(h.Session, os.Getenv("CLAUDE_CODE_SESSION_ID")),
		Agent: agent,
		Event: h.Event,
		Error: h.excerpt(cause.Error(), maxName),
	})
	if err != nil {
		h.Broken = cause
	}
}

// failOpen notes a fault, and returns an answer that objects to nothing.
func (h *hook) failOpen(err error) Answer {
	h.noteFault(h.AgentID, err)
	if h.AgentID == mainAgent && !h.supervised && h.AgentType != Orchestrator {
		return Answer{}
	}
	var answer Answer
	childReturned := h.Event == "PostToolUse" && h.isDispatch() ||
		h.Event == "UserPromptSubmit" && strings.HasPrefix(h.Prompt, notificationTag)
	if childReturned { // the parent must not take the silence for a pass
		answer = h.tell("the supervisor has failed, so this agent's result is unverified")
	}
	if childReturned || h.Event == "SessionStart" {
		cause := h.excerpt(err.Error(), maxName)
		answer.SystemMessage = "conductor: the gates are off, and results are unverified: " + cause
	}
	return answer
}

// faultNote returns why nothing of an agent's can be verified, or "". An event that was lost may have been an edit.
func (h *hook) faultNote(a *Agent) string {
	if h.Broken != nil {
		return "the supervisor had a fault: " + h.Broken.Error()
	}
	faults, err := Faults(h.Home, a.Started)
	must(err)
	for _, f := range faults {
		if f.Run == h.Session && (f.Agent == "" || slices.Contains(h.team(a), f.Agent)) {
			return "the supervisor had a fault while it ran: " + f.Error
		}
	}
	return ""
}
