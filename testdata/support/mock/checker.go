package mock

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Verdicts answers a checker's prompt as a very literal reader would. A sentence is supported if the source has each
// of its parts between " and ", and contradicted if the source has "It is false that" before one. A field is
// supported if the source has its name, a space and its value.
func Verdicts(prompt string) string {
	verdicts := []verdict{}
	_, jobs, _ := strings.Cut(prompt, "{")
	decoder := json.NewDecoder(strings.NewReader("{" + jobs))
	decoder.UseNumber()
	for {
		var job struct {
			Source     []struct{ Text string }
			Statements []statement
		}
		if decoder.Decode(&job) != nil {
			break
		}
		var source strings.Builder
		for _, passage := range job.Source {
			source.WriteString(passage.Text + "\x00")
		}
		for _, s := range job.Statements {
			verdicts = append(verdicts, s.read(source.String()))
		}
	}
	reply, _ := json.Marshal(map[string][]verdict{"verdicts": verdicts})
	return string(reply)
}

type statement struct {
	ID          int
	Text, Field string
	Value       any
}

type verdict struct {
	ID      int      `json:"id"`
	Quotes  []string `json:"quotes"`
	Reason  string   `json:"reason"`
	Verdict string   `json:"verdict"`
}

func (s statement) read(source string) verdict {
	v := verdict{ID: s.ID, Quotes: []string{}, Verdict: "supported"}
	parts := strings.Split(strings.TrimSuffix(s.Text, "."), " and ")
	switch {
	case s.Text != "":
	case s.Value != nil:
		parts = []string{fmt.Sprint(s.Field, " ", s.Value)}
	case strings.Contains(source, s.Field):
		return verdict{s.ID, []string{s.Field}, "the source has one", "contradicted"}
	default:
		return v
	}
	for _, part := range parts {
		denial := "It is false that " + part
		switch {
		case strings.Contains(source, denial):
			return verdict{s.ID, []string{denial}, "the source denies it", "contradicted"}
		case strings.Contains(source, part):
			v.Quotes = append(v.Quotes, part)
		default:
			v.Reason, v.Verdict = "the source does not say so", "not_in_source"
		}
	}
	return v
}
