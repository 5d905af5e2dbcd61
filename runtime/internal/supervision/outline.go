package supervision

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// outline is indented text for a terminal, on which nothing that was recorded can act.
type outline struct{ strings.Builder }

// line adds a line of the parts that are not empty.
func (o *outline) line(indent string, parts ...string) {
	const longest = 300
	for i, part := range parts {
		parts[i] = oneLine(part)
		if runes := []rune(parts[i]); len(runes) > longest {
			parts[i] = string(runes[:longest]) + "…"
		}
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	o.WriteString(indent + strings.Join(parts, "  ") + "\n")
}

func oneLine(text string) string { return value.Visible(strings.Join(strings.Fields(text), " ")) }

// Outline words the tree of agents with their claims, and the decisions.
func (r *Run) Outline() string {
	var o outline
	heading := []string{"run " + r.ID, r.Started.Local().Format(time.DateTime), r.Dir}
	if !r.Supervised {
		heading = append(heading, "(recorded, with the gates off)")
	}
	o.line("", heading...)
	o.agent(r.Main, "", "")
	for _, d := range r.Decisions {
		o.line("", "decision:"+d.ID, d.Question, "→ "+d.Answer)
	}
	return o.String()
}

// agent adds the tree of an agent and those below it. Its first line starts with first, and the others with rest.
func (o *outline) agent(a *Agent, first, rest string) {
	parts := []string{a.Name(), string(a.State), string(a.Label), a.Description}
	if a.Undispatched {
		parts = append(parts, "(started without a dispatch)")
	}
	if n := len(a.Refusals); n == 1 {
		parts = append(parts, "(1 refusal)")
	} else if n > 1 {
		parts = append(parts, fmt.Sprintf("(%d refusals)", n))
	}
	o.line(first, parts...)

	below := rest + "     "
	if len(a.Children) > 0 {
		below = rest + "│    "
	}
	if a.Note != "" && a.Label != "" || a.State == Died {
		o.line(below, a.Note)
	}
	if report := a.Report; report != nil {
		if a.State == Blocked {
			o.line(below, "asks: "+report.Question)
		}
		for _, c := range report.Claims {
			o.line(below, c.ID+" "+string(c.Label)+": "+c.Text)
		}
	}
	for i, child := range a.Children {
		if i < len(a.Children)-1 {
			o.agent(child, rest+"├─ ", rest+"│  ")
		} else {
			o.agent(child, rest+"└─ ", rest+"   ")
		}
	}
}

// Why traces one claim for a subject such as T1/C1, and all of a task's for one such as T1. It returns the trace or
// the traces, to be written as JSON, and their wording.
func (r *Run) Why(ctx context.Context, store *ledger.Ledger, subject string) (data any, wording string, _ error) {
	task, claim, _ := strings.Cut(strings.TrimPrefix(subject, "claim:"), "/")
	holder := r.Holder(task)
	if holder == nil {
		return nil, "", r.noSuchTask(task)
	}
	traces, err := r.Traces(ctx, store, holder)
	if err != nil {
		return nil, "", err
	}
	var o outline
	if claim != "" {
		i := slices.IndexFunc(traces, func(t Trace) bool { return t.Claim.ID == claim })
		if i < 0 {
			return nil, "", fmt.Errorf("%s has no claim %q; it stands as %s", task, claim, oneLine(holder.Outcome()))
		}
		o.trace(r, traces[i], "")
		return traces[i], o.String(), nil
	}
	o.line("", holder.Outcome())
	for _, criterion := range holder.Task.Criteria {
		o.line("  criterion  ", criterion)
	}
	for _, t := range traces {
		o.trace(r, t, "")
	}
	return traces, o.String(), nil
}

func (r *Run) noSuchTask(task string) error {
	var tasks []string
	for agent := range r.Agents() {
		if agent.Task != nil {
			tasks = append(tasks, agent.Task.ID)
		}
	}
	advice := registry.Suggest(task, tasks)
	if advice == "" {
		advice = "; `conductor status` shows its tasks, and --run picks another run"
	}
	return fmt.Errorf("the run %s has no task %q%s", r.ID, task, advice)
}

// trace adds a claim with its agents, its evidence and its verdicts.
func (o *outline) trace(run *Run, t Trace, indent string) {
	field := func(name string, parts ...string) {
		if parts[0] != "" {
			o.line(fmt.Sprintf("%s  %-9s ", indent, name), parts...)
		}
	}
	label := string(t.Label)
	if t.Withdrawn {
		label += ", not reported"
	}
	o.line(indent, fmt.Sprintf("%s/%s %s: %s", t.Task, t.Claim.ID, label, t.Claim.Text))
	var chain []string
	for _, id := range t.Agents {
		chain = append(chain, run.NameOf(id))
	}
	field("agents", strings.Join(chain, " → "), "("+t.Agents[len(t.Agents)-1]+")")
	field("note", t.Note)
	field("quote", t.Claim.Quote)
	for _, e := range t.Evidence {
		field("evidence", e.Ref, e.Problem())
		if e.Step != nil {
			gathered := "by " + run.NameOf(e.Agent) + " at " + e.Time.Local().Format(time.TimeOnly)
			field("", gathered, e.Step.Subject, e.Step.Outcome)
			field("", e.Step.Output)
		} else if e.Below != nil {
			o.trace(run, *e.Below, indent+strings.Repeat(" ", 12))
		}
	}
	for _, v := range t.Verdicts {
		field("verdict", fmt.Sprintf("%s by %s (%s)", v.Verdict, run.NameOf(v.Auditor), v.Auditor), v.Note)
		if v.Wording != "" {
			field("", "of an earlier form: "+v.Wording)
		}
		for _, s := range v.Looked {
			field("", "it looked at: "+s.Subject, s.Outcome)
		}
	}
}
