package supervision

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/ledger"
)

// Step is a thing that an agent did, for a person to read.
type Step struct {
	Row   int64     `json:"event"`
	Time  time.Time `json:"ts"`
	Agent string    `json:"agent"`
	// Kind is read, changed, script, fetched, mcp, tool or decision.
	Kind    string `json:"kind"`
	Subject string `json:"subject"`
	// Outcome is such as "exit 1" or "L1-L20".
	Outcome string `json:"outcome,omitempty"`
	Failed  bool   `json:"failed,omitempty"`
	Output  string `json:"output,omitempty"`
}

// Steps returns the last things that an agent did before a row, or before now for 0.
func (r *Run) Steps(ctx context.Context, store *ledger.Ledger, agent string, before int64, limit int) ([]Step, error) {
	var all []Step
	// One kind at a time goes by the index, however much the agent has done.
	for _, kind := range []string{kindRead, kindChanged, kindScript, kindFetched, kindMCP, kindTool} {
		filter := ledger.EventFilter{Agents: []string{agent}, Kinds: []string{kind}, Before: before, Limit: limit}
		steps, err := r.steps(ctx, store, filter)
		if err != nil {
			return nil, err
		}
		all = append(all, steps...)
	}
	slices.SortFunc(all, func(a, b Step) int { return cmp.Compare(a.Row, b.Row) })
	return all[max(0, len(all)-limit):], nil
}

// Touches returns who read or changed a file, whose path is absolute.
func (r *Run) Touches(ctx context.Context, store *ledger.Ledger, path string) ([]Step, error) {
	steps, err := r.steps(ctx, store, ledger.EventFilter{Kinds: []string{kindRead, kindChanged}, Name: path})
	for i := range steps {
		steps[i].Output = ""
	}
	return steps, err
}

func (r *Run) steps(ctx context.Context, store *ledger.Ledger, f ledger.EventFilter) ([]Step, error) {
	f.Run = r.ID
	events, err := store.Events(ctx, f)
	steps := make([]Step, len(events))
	for i, e := range events {
		steps[i] = r.stepOf(e)
	}
	return steps, err
}

func (r *Run) stepOf(e ledger.Event) Step {
	s := Step{Row: e.Row, Time: e.Time, Agent: e.Agent, Kind: e.Kind, Subject: e.Name}
	switch e.Kind {
	case kindRead, kindChanged:
		s.Subject = cmp.Or(relative(r.Dir, e.Name), "files that the command does not name")
		s.describeLines(dataOf[fileData](e).Spans)
	case kindScript:
		s.describeScript(dataOf[scriptData](e))
	default:
		s.describeText(dataOf[textData](e))
	}
	if len(s.Output) > maxProse {
		end := strings.ToValidUTF8(s.Output[len(s.Output)-maxProse/2:], "")
		s.Output = text.Cut(s.Output, maxProse/2) + omission + end
	}
	return s
}

func (s *Step) describeLines(spans []span) {
	const longOutcome = 40
	for _, part := range spans {
		s.Output += strings.TrimSuffix(part.Text, "\n") + "\n"
		if part.From <= 0 || len(s.Outcome) >= longOutcome {
			continue
		}
		if s.Outcome != "" {
			s.Outcome += ", "
		}
		s.Outcome += part.lines()
	}
}

func (s *Step) describeScript(script scriptData) {
	s.Subject = script.Script
	s.Output = script.Output
	s.Failed = script.Exit != 0 || script.Hidden
	switch {
	case script.Launched:
		s.Outcome = "in the background"
	case script.Hidden:
		s.Outcome = "no exit code"
	default:
		s.Outcome = fmt.Sprint("exit ", script.Exit)
	}
}

func (s *Step) describeText(data textData) {
	if data.Question != "" {
		s.Subject = data.Question
	} else if data.Type != "" {
		s.Subject = data.Type
	}
	s.Output = data.Text
	s.Failed = data.Failed
	if data.Failed {
		s.Outcome = "failed"
	}
}
