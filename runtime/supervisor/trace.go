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

// Trace is a claim with all that it rests on.
type Trace struct {
	Task  string `json:"task"`
	Claim Claim  `json:"claim"`
	Label Label  `json:"label"`
	// Withdrawn is set if it was reviewed, and is not in a report that was let through.
	Withdrawn bool `json:"withdrawn,omitempty"`
	// Note is why its report is unverified, or what the gate's own auditor lacked.
	Note string `json:"note,omitempty"`
	// Agents goes from the main agent down to the one that made it.
	Agents   []string  `json:"agents"`
	Verdicts []Opinion `json:"verdicts"`
	Evidence []Ground  `json:"evidence"`
}

// Opinion is a verdict with its auditor.
type Opinion struct {
	Time    time.Time `json:"ts"`
	Auditor string    `json:"auditor"`
	Verdict Label     `json:"verdict"`
	Note    string    `json:"note"`
	// Wording is the claim's text at the time, if the claim has changed since.
	Wording string `json:"wording,omitempty"`
	Looked  []Step `json:"looked"`
}

// Ground is a citation with what was gathered: a step, or a sub-agent's claim.
type Ground struct {
	Citation
	Step  *Step  `json:"step,omitempty"`
	Below *Trace `json:"below,omitempty"`
}

// Problem says what is wrong with a citation, or "".
func (c Citation) Problem() string {
	return []string{"never gathered", "lines that were not read", "only started in the background", "its exit code was hidden", "stale", ""}[slices.Index(
		[]bool{!c.Gathered, c.Outside, c.Launched, c.Hidden, c.Stale, true}, true)]
}

// Holder returns the last agent that was given a task, or nil.
func (r *Run) Holder(task string) (last *Agent) {
	for a := range r.Agents() {
		if a.Task != nil && a.Task.ID == task && (last == nil || a.firstRow > last.firstRow) {
			last = a
		}
	}
	return last
}

// Traces returns the claims of an agent's report, and those that it had reviewed and left out.
func (r *Run) Traces(ctx context.Context, store *ledger.Ledger, a *Agent) ([]Trace, error) {
	traces := []Trace{}
	if a.Task == nil {
		return traces, nil
	}
	var chain []string
	for up := a; up != nil; up = r.Agent(up.Parent) {
		chain = slices.Insert(chain, 0, up.ID)
	}
	for _, c := range cmp.Or(a.Report, &Report{}).Claims {
		t := Trace{Task: a.Task.ID, Claim: c.Claim, Label: c.Label, Note: a.Note, Agents: chain, Verdicts: []Opinion{}}
		if c.Auditor == "" {
			t.Note = cmp.Or(t.Note, c.Note)
		}
		for _, cited := range c.Citations {
			g, err := r.ground(ctx, store, a, cited)
			if t.Evidence = append(t.Evidence, g); err != nil {
				return nil, err
			}
		}
		traces = append(traces, t)
	}
	verdicts, err := store.Events(ctx, ledger.EventFilter{Run: r.ID, Kinds: []string{judged}, Name: a.Task.ID, After: a.firstRow})
	for i := 0; i < len(verdicts) && err == nil; i++ {
		e, v := verdicts[i], dataOf[verdictData](verdicts[i])
		at := slices.IndexFunc(traces, func(t Trace) bool { return t.Claim.ID == v.Claim.ID || t.Claim.same(v.Claim) })
		if at < 0 {
			at, traces = len(traces), append(traces, Trace{Task: a.Task.ID, Claim: v.Claim, Withdrawn: true, Agents: chain, Evidence: []Ground{}})
		}
		t, o := &traces[at], Opinion{Time: e.Time, Auditor: e.Agent, Verdict: v.Verdict, Note: v.Note}
		if t.Withdrawn {
			t.Label = map[bool]Label{true: Refuted, false: Unverified}[v.Verdict == Refuted]
		}
		if !t.Claim.same(v.Claim) {
			o.Wording = v.Claim.Text
		}
		const recent = 10
		o.Looked, err = r.Steps(ctx, store, e.Agent, e.Row, recent)
		t.Verdicts = append(t.Verdicts, o)
	}
	return traces, err
}

func (r *Run) ground(ctx context.Context, store *ledger.Ledger, of *Agent, c Citation) (Ground, error) {
	g := Ground{Citation: c}
	if !c.Gathered {
		return g, nil
	} else if c.Kind != "claim" {
		steps, err := r.steps(ctx, store, ledger.EventFilter{After: c.Row - 1, Before: c.Row + 1})
		if len(steps) == 1 {
			g.Step = &steps[0]
		}
		return g, err
	}
	below := r.Agent(c.Agent)
	if below == nil || below.Depth <= of.Depth {
		return g, nil
	}
	traces, err := r.Traces(ctx, store, below)
	if i := slices.IndexFunc(traces, func(t Trace) bool { return t.Task+"/"+t.Claim.ID == c.Target }); i >= 0 {
		g.Below = &traces[i]
	}
	return g, err
}

// Item is something in the inbox.
type Item struct {
	Time  time.Time `json:"ts"`
	Run   string    `json:"run"`
	Agent string    `json:"agent"`
	Task  string    `json:"task"`
	Text  string    `json:"text"`
}

// Inbox returns, newest first, the latest questions that are open and the latest results that still stand as unverified.
func Inbox(ctx context.Context, store *ledger.Ledger) (questions, unverified []Item, _ error) {
	const recent = 30
	for kind, items := range map[string]*[]Item{asked: &questions, doubted: &unverified} {
		events, err := store.Events(ctx, ledger.EventFilter{Notable: true, Kinds: []string{kind}, Limit: recent})
		if err != nil {
			return nil, nil, err
		}
		for _, e := range slices.Backward(events) {
			later, err := store.Events(ctx, ledger.EventFilter{Run: e.Run, Agents: []string{e.Agent}, Kinds: []string{reported, ended}, After: e.Row, Limit: 1})
			open := len(later) == 0
			if kind == asked && err == nil {
				open, err = isOpen(ctx, store, e)
			}
			if err != nil {
				return nil, nil, err
			} else if d := dataOf[textData](e); open {
				*items = append(*items, Item{e.Time, e.Run, e.Agent, e.Name, d.Question + d.Text})
			}
		}
	}
	return questions, unverified, nil
}
