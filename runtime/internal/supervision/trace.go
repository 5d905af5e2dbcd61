package supervision

import (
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
	Agents   []string         `json:"agents"`
	Verdicts []tracedVerdict  `json:"verdicts"`
	Evidence []tracedCitation `json:"evidence"`
}

// tracedVerdict is a verdict with its auditor, and with what that had looked at.
type tracedVerdict struct {
	Time    time.Time `json:"ts"`
	Auditor string    `json:"auditor"`
	Verdict Label     `json:"verdict"`
	Note    string    `json:"note"`
	// Wording is the claim's text at the time, if the claim has changed since.
	Wording string `json:"wording,omitempty"`
	Looked  []Step `json:"looked"`
}

// tracedCitation is a citation with what was gathered: a step, or a sub-agent's claim.
type tracedCitation struct {
	Citation
	Step  *Step  `json:"step,omitempty"`
	Below *Trace `json:"below,omitempty"`
}

// Traces returns the claims of an agent's report, and those that it had reviewed and left out.
func (r *Run) Traces(ctx context.Context, store *ledger.Ledger, a *Agent) ([]Trace, error) {
	traces := []Trace{}
	if a.Task == nil {
		return traces, nil
	}
	chain := r.chainTo(a)
	for _, c := range a.claims() {
		t := Trace{Task: a.Task.ID, Claim: c.Claim, Label: c.Label, Note: a.Note, Agents: chain}
		t.Verdicts = []tracedVerdict{}
		if t.Note == "" && c.Auditor == "" {
			t.Note = c.Note
		}
		for _, cited := range c.Citations {
			traced, err := r.traceCitation(ctx, store, a, cited)
			if err != nil {
				return nil, err
			}
			t.Evidence = append(t.Evidence, traced)
		}
		traces = append(traces, t)
	}

	ofTask := ledger.EventFilter{Run: r.ID, Kinds: []string{kindVerdict}, Name: a.Task.ID, After: a.firstRow}
	verdicts, err := store.Events(ctx, ofTask)
	if err != nil {
		return nil, err
	}
	for _, e := range verdicts {
		const recent = 10
		looked, err := r.Steps(ctx, store, e.Agent, e.Row, recent)
		if err != nil {
			return nil, err
		}
		v := dataOf[verdictData](e)
		i := slices.IndexFunc(traces, func(t Trace) bool { return t.Claim.ID == v.Claim.ID || t.Claim.same(v.Claim) })
		if i < 0 {
			i = len(traces)
			withdrawn := Trace{Task: a.Task.ID, Claim: v.Claim, Withdrawn: true, Agents: chain, Evidence: []tracedCitation{}}
			traces = append(traces, withdrawn)
		}
		traces[i].addVerdict(e, v, looked)
	}
	return traces, nil
}

// chainTo returns the ids from the main agent down to one.
func (r *Run) chainTo(a *Agent) []string {
	var chain []string
	for ; a != nil; a = r.Agent(a.Parent) {
		chain = append(chain, a.ID)
	}
	slices.Reverse(chain)
	return chain
}

func (t *Trace) addVerdict(e ledger.Event, v verdictData, looked []Step) {
	traced := tracedVerdict{Time: e.Time, Auditor: e.Agent, Verdict: v.Verdict, Note: v.Note, Looked: looked}
	if !t.Claim.same(v.Claim) {
		traced.Wording = v.Claim.Text
	}
	t.Verdicts = append(t.Verdicts, traced)
	if t.Withdrawn {
		t.Label = Unverified
		if v.Verdict == Refuted {
			t.Label = Refuted
		}
	}
}

func (r *Run) traceCitation(ctx context.Context, store *ledger.Ledger, by *Agent, c Citation) (tracedCitation, error) {
	traced := tracedCitation{Citation: c}
	if !c.Gathered {
		return traced, nil
	}
	if c.Kind != "claim" {
		steps, err := r.steps(ctx, store, atRow(c.Row))
		if len(steps) == 1 {
			traced.Step = &steps[0]
		}
		return traced, err
	}
	below := r.Agent(c.Agent)
	if below == nil || below.Depth <= by.Depth {
		return traced, nil
	}
	traces, err := r.Traces(ctx, store, below)
	if i := slices.IndexFunc(traces, func(t Trace) bool { return t.Task+"/"+t.Claim.ID == c.Target }); i >= 0 {
		traced.Below = &traces[i]
	}
	return traced, err
}
