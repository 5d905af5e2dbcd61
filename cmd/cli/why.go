package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/supervisor"
)

func whyCommand(w *workspace.Workspace) *cobra.Command {
	var f viewFlags
	var file string
	cmd := &cobra.Command{
		Use:     "why TASK[/CLAIM]",
		Short:   "Trace a claim to its verdict, evidence and agents, or a file to who touched it",
		Example: "  conductor why T1/C1\n  conductor why --file auth/token.go",
		Args:    arguments(0, 1),
	}
	cmd.Flags().StringVar(&file, "file", "", "show who read or changed the file at `PATH`")
	f.declare(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		if (file == "") == (len(args) == 0) {
			return exit.Usagef("give a task or a claim, such as T1/C1, or else --file PATH")
		}
		run, err := f.loadRun(ctx, w)
		if err != nil {
			return err
		}
		if file != "" {
			return whyFile(ctx, w.Ledger, run, file, f.asJSON)
		}
		return whyClaim(ctx, w.Ledger, run, strings.TrimPrefix(args[0], "claim:"), f.asJSON)
	}
	return cmd
}

// whyFile takes a path from the working directory, or else from the run's own folder.
func whyFile(ctx context.Context, store *ledger.Ledger, run *supervisor.Run, file string, asJSON bool) error {
	path, _ := filepath.Abs(file)
	steps, err := run.Touches(ctx, store, path)
	if err == nil && len(steps) == 0 && !filepath.IsAbs(file) {
		steps, err = run.Touches(ctx, store, filepath.Join(run.Dir, file))
	}
	switch {
	case err != nil:
		return err
	case asJSON:
		return console.JSON(steps)
	case len(steps) == 0:
		fmt.Fprintf(os.Stderr, "no agent of the run %s is recorded to have read or changed %s\n", run.ID, file)
		return nil
	}
	rows := [][]string{{"TIME", "AGENT", "ID", "DID", "LINES"}}
	for _, s := range steps {
		rows = append(rows, []string{console.Time(s.Time), run.NameOf(s.Agent), s.Agent, s.Kind, s.Outcome})
	}
	return console.Table(rows)
}

// whyClaim shows one claim for a subject such as T1/C1, and all of a task's for one such as T1.
func whyClaim(ctx context.Context, store *ledger.Ledger, run *supervisor.Run, subject string, asJSON bool) error {
	task, claim, _ := strings.Cut(subject, "/")
	holder := run.Holder(task)
	if holder == nil {
		return noSuchTask(run, task)
	}
	traces, err := run.Traces(ctx, store, holder)
	if err != nil {
		return err
	}
	var o outline
	if claim != "" {
		i := slices.IndexFunc(traces, func(t supervisor.Trace) bool { return t.Claim.ID == claim })
		if i < 0 {
			return fmt.Errorf("%s has no claim %q; it stands as %s", task, claim, console.OneLine(holder.Outcome()))
		}
		if asJSON {
			return console.JSON(traces[i])
		}
		o.trace(run, traces[i], "")
		return o.print()
	}
	if asJSON {
		return console.JSON(traces)
	}
	o.line("", holder.Outcome())
	for _, criterion := range holder.Task.Criteria {
		o.line("  criterion  ", criterion)
	}
	for _, t := range traces {
		o.trace(run, t, "")
	}
	return o.print()
}

func noSuchTask(run *supervisor.Run, task string) error {
	var tasks []string
	for agent := range run.Agents() {
		if agent.Task != nil {
			tasks = append(tasks, agent.Task.ID)
		}
	}
	advice := registry.Suggest(task, tasks)
	if advice == "" {
		advice = "; `conductor status` shows its tasks, and --run picks another run"
	}
	return fmt.Errorf("the run %s has no task %q%s", run.ID, task, advice)
}

// trace adds a claim with its agents, its evidence and its verdicts.
func (o *outline) trace(run *supervisor.Run, t supervisor.Trace, indent string) {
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
