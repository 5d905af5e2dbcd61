package supervisor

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

func collapsed(text string) string { return strings.Join(strings.Fields(text), " ") }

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
	Review string `json:"review" doc:"verified, refuted or unverified by the auditor; none; reworded since its review; or outdated by a later edit"`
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

const longestMessage = 256 << 10

// readMessage fills in the message of a name from a text, and returns what is wrong with it, or "".
// A prompt opens with its message and a report ends with it, so the others in a text are only quoted.
func readMessage[T any](s *Supervisor, name, text string, into *T) (fault string) {
	opening, closing := "<conductor-"+name+">", "</conductor-"+name+">"
	found := regexp.MustCompile(opening+"\\s*(?:```\\w*\\s*)?\\{").FindAllStringIndex(text, -1)
	if name == "report" || name == "verdict" {
		slices.Reverse(found)
	}
	if found == nil {
		return "there is no " + opening + " with a JSON object in it"
	}
	var raw json.RawMessage
	body := text[found[0][1]-1:]
	if err := json.NewDecoder(io.LimitReader(strings.NewReader(body), longestMessage)).Decode(&raw); err != nil {
		return fmt.Sprintf("its JSON is malformed, or longer than %d KiB: %v", longestMessage>>10, err)
	} else if !strings.HasPrefix(strings.TrimLeft(body[len(raw):], " \t\r\n`"), closing) {
		return closing + " must follow its JSON object"
	}
	parsed, err := value.Parse(raw)
	if err != nil {
		return err.Error()
	}
	format := s.Definitions.Messages[name]
	parsed = format.WithDefaults(format.WithoutNils(parsed))
	if faults := format.Faults(name, parsed); len(faults) > 0 {
		return strings.Join(faults, "; ")
	} else if err := json.Unmarshal(value.Marshal(s.masked(parsed)), into); err != nil {
		return err.Error()
	}
	return ""
}

func (s *Supervisor) masked(v value.Value) value.Value {
	switch v := v.(type) {
	case string:
		return s.secrets().Output(v)
	case []value.Value:
		for i := range v {
			v[i] = s.masked(v[i])
		}
	case *value.Object:
		for _, key := range v.Keys() {
			v.Set(key, s.masked(v.Get(key)))
		}
	}
	return v
}
