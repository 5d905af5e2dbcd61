package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/runtime/supervisor"
)

// viewing is the flags of the subcommands that show a run.
type viewing struct {
	run    string
	asJSON bool
}

func (v *viewing) flags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&v.run, "run", "", "show the run whose id starts with `ID` (default the latest)")
	cmd.Flags().BoolVar(&v.asJSON, "json", false, "print it as JSON")
}

func (v *viewing) load(ctx context.Context, a *app) (*supervisor.Run, error) {
	id, err := supervisor.FindRun(ctx, a.ledger, v.run)
	if errors.Is(err, supervisor.ErrNoRun) {
		return nil, fmt.Errorf("%w in %s; `conductor supervise` starts one, and `conductor dashboard` lists them", err, a.ledger.Path())
	} else if err != nil {
		return nil, err
	}
	return supervisor.Load(ctx, a.ledger, id)
}

// outline is text for a terminal, on which nothing that was recorded can act.
type outline struct{ strings.Builder }

func (o *outline) line(indent string, parts ...string) {
	const longest = 300
	for i, part := range parts {
		parts[i] = abridged(oneLine(part), longest)
	}
	o.WriteString(indent + strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "  ") + "\n")
}

func (a *app) status() *cobra.Command {
	var v viewing
	cmd := &cobra.Command{
		Use: "status", Short: "Show the tree of agents in a supervised run, with their claims", Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			run, err := v.load(cmd.Context(), a)
			if err != nil {
				return err
			} else if v.asJSON {
				return printJSON(run)
			}
			var o outline
			o.line("", "run "+run.ID, run.Started.Local().Format(time.DateTime), run.Dir, map[bool]string{false: "(recorded, with the gates off)"}[run.Supervised])
			o.tree(run.Main, "", "")
			for _, d := range run.Decisions {
				o.line("", "decision:"+d.ID, d.Question, "→ "+d.Answer)
			}
			_, err = fmt.Print(o.String())
			return err
		},
	}
	v.flags(cmd)
	return cmd
}

func (o *outline) tree(a *supervisor.Agent, first, rest string) {
	parts := []string{a.Name(), string(a.State), string(a.Label), a.Description}
	if a.Undispatched {
		parts = append(parts, "(started without a dispatch)")
	}
	if len(a.Refusals) > 0 {
		parts = append(parts, "("+counted(len(a.Refusals), "refusal")+")")
	}
	o.line(first, parts...)
	below := rest + map[bool]string{true: "│    ", false: "     "}[len(a.Children) > 0]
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
			o.tree(child, rest+"├─ ", rest+"│  ")
		} else {
			o.tree(child, rest+"└─ ", rest+"   ")
		}
	}
}
