package supervision

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// shape writes an agent as its description, ? if it had no dispatch, any state but finished, and its children.
func shape(a *Agent) string {
	s := strings.TrimPrefix(a.Description, "task ")
	if a.Undispatched {
		s += "?"
	}
	if a.State != Finished {
		s += ":" + string(a.State)
	}
	var children []string
	for _, child := range a.Children {
		children = append(children, shape(child))
	}
	if children != nil {
		s += fmt.Sprint(children)
	}
	return s
}

func TestEachRecordedRunReplaysIntoItsTree(t *testing.T) {
	for name, want := range map[string]string{
		"abnormal-endings":           "[E:died T:died K:killed U:died W]",
		"background":                 "[W[C]]",
		"background-orphan":          "[W[C]]",
		"block-cap":                  "[W]",
		"full":                       "[W[A]]",
		"interactive-blocked-parent": "[W[C]]",
		"interactive-nested":         "[W[C]]",
		"main-agent":                 "[W]",
		"parallel":                   "[P2 P3 P1]",
		"skill-and-workflow":         "[? ?]",
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t)
			events := succeeds(os.ReadFile(filepath.Join("..", "..", "..", "testdata", "runs", name+".jsonl")))
			for event := range strings.Lines(string(events)) {
				equal(t, s.send(event), "")
			}
			equal(t, shape(s.load().Main), want)
			if faults := succeeds(Faults(s.home, testStart)); faults != nil {
				t.Errorf("the hook had faults: %v", faults)
			}
		})
	}
}
