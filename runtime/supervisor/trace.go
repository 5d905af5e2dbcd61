package supervisor

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/conductor/conductor/runtime/ledger"
)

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
