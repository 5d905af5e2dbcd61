package supervision

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/value"
)

// Task opens the prompt of a dispatch.
type Task struct {
	ID       string   `json:"id"`
	Criteria []string `json:"criteria"`
	Review   string   `json:"review" doc:"required or skip"`
}

func (t *Task) skipsReview() bool { return t != nil && t.Review == "skip" }

// Claim is a statement with its evidence.
type Claim struct {
	ID       string   `json:"id"`
	Text     string   `json:"text"`
	Evidence []string `json:"evidence"`
	Quote    string   `json:"quote" doc:"Empty if there is none"`
	Exit     int      `json:"exit" doc:"The exit code that it gives for its commands"`
}

// same reports whether two claims say the same on the same grounds.
func (c Claim) same(other Claim) bool {
	return collapsed(c.Text) == collapsed(other.Text) && c.Quote == other.Quote && c.Exit == other.Exit &&
		slices.Equal(slices.Sorted(slices.Values(c.Evidence)), slices.Sorted(slices.Values(other.Evidence)))
}

// alike is same, apart from case and punctuation.
func (c Claim) alike(other Claim) bool {
	words := func(t string) string { return strings.Join(text.Words(strings.ToLower(t)), " ") }
	c.Text, other.Text = words(c.Text), words(other.Text)
	return c.same(other)
}

// Report ends a task.
type Report struct {
	Task     string         `json:"task"`
	Status   string         `json:"status" doc:"done, failed or blocked"`
	Summary  string         `json:"summary"`
	Question string         `json:"question"`
	Claims   []CheckedClaim `json:"claims"`
}

// CheckedClaim is a claim with what was found of it.
type CheckedClaim struct {
	Claim
	Quoted bool   `json:"quoted" doc:"Its quote, if it has one, is in what its evidence returned"`
	Review string `json:"review" doc:"@review"`
	Note   string `json:"note" doc:"The auditor's"`
	// These are set once its report has been let through.
	Label     Label      `json:"label,omitempty" doc:"-"`
	Auditor   string     `json:"auditor,omitempty" doc:"-"`
	Citations []Citation `json:"citations,omitempty" doc:"-"`
}

// Label says how far a claim, or a whole report, can be trusted.
type Label string

// The labels.
const (
	Verified   Label = "verified"
	Refuted    Label = "refuted"
	Unverified Label = "unverified"
	// Asserted has its evidence, and no review, as its task asked.
	Asserted Label = "asserted"
)

// Review opens the prompt of an auditor.
type Review struct {
	Task   string  `json:"task"`
	Claims []Claim `json:"claims"`
}

// Verdicts ends the report of an auditor.
type Verdicts struct {
	Task     string    `json:"task"`
	Verdicts []Verdict `json:"verdicts"`
}

// Verdict is an auditor's word on one claim.
type Verdict struct {
	Claim   string `json:"claim"`
	Verdict Label  `json:"verdict" doc:"verified, refuted or unverified"`
	Note    string `json:"note"`
}

// readMessage returns the message of a name in what an agent wrote, or says what is wrong with it.
func readMessage[T any](s *Supervisor, name, written string) (message T, fault string) {
	raw, fault := findMessage(name, written)
	if fault != "" {
		return message, fault
	}
	parsed, err := value.Parse(raw)
	if err != nil {
		return message, err.Error()
	}
	format := s.Definitions.Messages[name]
	parsed = format.WithDefaults(format.WithoutNils(parsed))
	if faults := format.Faults(name, parsed); len(faults) > 0 {
		return message, strings.Join(faults, "; ")
	}
	if err := json.Unmarshal(value.Marshal(s.maskStrings(parsed)), &message); err != nil {
		return message, err.Error()
	}
	return message, ""
}

// findMessage returns the JSON between a message's tags, which may be in a code fence.
func findMessage(name, written string) (raw json.RawMessage, fault string) {
	const longest = 256 << 10
	opening, closing := "<conductor-"+name+">", "</conductor-"+name+">"
	found := regexp.MustCompile(opening+"\\s*(?:```\\w*\\s*)?\\{").FindAllStringIndex(written, -1)
	if found == nil {
		return nil, "there is no " + opening + " with a JSON object in it"
	}
	// A prompt opens with its message and a report ends with it, so the others are only quoted.
	meant := found[0]
	if name == "report" || name == "verdict" {
		meant = found[len(found)-1]
	}
	body := written[meant[1]-len("{"):]
	if err := json.NewDecoder(io.LimitReader(strings.NewReader(body), longest)).Decode(&raw); err != nil {
		return nil, fmt.Sprintf("its JSON is malformed, or longer than %d KiB: %v", longest>>10, err)
	}
	if !strings.HasPrefix(strings.TrimLeft(body[len(raw):], " \t\r\n`"), closing) {
		return nil, closing + " must follow its JSON object"
	}
	return raw, ""
}
