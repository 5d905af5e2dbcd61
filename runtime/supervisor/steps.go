package supervisor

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

func (r *Run) stepOf(e ledger.Event) Step {
	s := Step{Row: e.Row, Time: e.Time, Agent: e.Agent, Kind: e.Kind, Subject: e.Name}
	switch e.Kind {
	case fileRead, fileChanged:
		s.Subject = cmp.Or(relative(r.Dir, e.Name), "files that the command does not name")
		for _, part := range dataOf[fileData](e).Spans {
			if s.Output += strings.TrimSuffix(part.Text, "\n") + "\n"; part.From > 0 && len(s.Outcome) < 40 {
				s.Outcome = strings.TrimPrefix(fmt.Sprintf("%s, L%d-L%d", s.Outcome, part.From, part.To), ", ")
			}
		}
	case scripted:
		d := dataOf[scriptData](e)
		s.Subject, s.Output, s.Failed, s.Outcome = d.Script, d.Output, d.Exit != 0 || d.Hidden, fmt.Sprint("exit ", d.Exit)
		if d.Launched {
			s.Outcome = "in the background"
		} else if d.Hidden {
			s.Outcome = "no exit code"
		}
	default:
		d := dataOf[textData](e)
		if s.Subject, s.Output, s.Failed = cmp.Or(d.Question, d.Type, e.Name), d.Text, d.Failed; d.Failed {
			s.Outcome = "failed"
		}
	}
	if len(s.Output) > longestProse {
		s.Output = text.Cut(s.Output, longestProse/2) + omission + strings.ToValidUTF8(s.Output[len(s.Output)-longestProse/2:], "")
	}
	return s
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

// Steps returns the last things that an agent did before a row, or before now for 0.
func (r *Run) Steps(ctx context.Context, store *ledger.Ledger, agent string, before int64, limit int) (all []Step, _ error) {
	// One kind at a time goes by the index, however much the agent has done.
	for _, kind := range []string{fileRead, fileChanged, scripted, fetched, calledMCP, usedTool} {
		steps, err := r.steps(ctx, store, ledger.EventFilter{Agents: []string{agent}, Kinds: []string{kind}, Before: before, Limit: limit})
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
	steps, err := r.steps(ctx, store, ledger.EventFilter{Kinds: []string{fileRead, fileChanged}, Name: path})
	for i := range steps {
		steps[i].Output = ""
	}
	return steps, err
}
