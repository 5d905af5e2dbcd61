package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/runtime/supervisor"
)

func statusCommand(w *workspace.Workspace) *cobra.Command {
	var f viewFlags
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show the tree of agents in a supervised run, with their claims",
		Args:  arguments(0, 0),
	}
	f.declare(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		run, err := f.loadRun(cmd.Context(), w)
		if err != nil {
			return err
		}
		if f.asJSON {
			return console.JSON(run)
		}
		return printRun(run)
	}
	return cmd
}

// viewFlags are those of the subcommands that show a supervised run.
type viewFlags struct {
	runID  string
	asJSON bool
}

func (f *viewFlags) declare(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.runID, "run", "", "show the run whose id starts with `ID` (default the latest)")
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "print it as JSON")
}

func (f *viewFlags) loadRun(ctx context.Context, w *workspace.Workspace) (*supervisor.Run, error) {
	id, err := supervisor.FindRun(ctx, w.Ledger, f.runID)
	if errors.Is(err, supervisor.ErrNoRun) {
		const advice = "`conductor supervise` starts one, and `conductor dashboard` lists them"
		return nil, fmt.Errorf("%w in %s; %s", err, w.Ledger.Path(), advice)
	}
	if err != nil {
		return nil, err
	}
	return supervisor.Load(ctx, w.Ledger, id)
}

func printRun(run *supervisor.Run) error {
	var o outline
	heading := []string{"run " + run.ID, console.Time(run.Started), run.Dir}
	if !run.Supervised {
		heading = append(heading, "(recorded, with the gates off)")
	}
	o.line("", heading...)
	o.agent(run.Main, "", "")
	for _, d := range run.Decisions {
		o.line("", "decision:"+d.ID, d.Question, "→ "+d.Answer)
	}
	return o.print()
}

// agent adds the tree of an agent and those below it. Its first line starts with first, and the others with rest.
func (o *outline) agent(a *supervisor.Agent, first, rest string) {
	parts := []string{a.Name(), string(a.State), string(a.Label), a.Description}
	if a.Undispatched {
		parts = append(parts, "(started without a dispatch)")
	}
	if len(a.Refusals) > 0 {
		parts = append(parts, "("+console.Count(len(a.Refusals), "refusal")+")")
	}
	o.line(first, parts...)

	below := rest + "     "
	if len(a.Children) > 0 {
		below = rest + "│    "
	}
	if a.Note != "" && a.Label != "" || a.State == supervisor.Died {
		o.line(below, a.Note)
	}
	if report := a.Report; report != nil {
		if a.State == supervisor.Blocked {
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
