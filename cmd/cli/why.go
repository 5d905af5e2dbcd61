package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/runtime/ledger"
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
		if file != "" {
			return whyFile(ctx, w.Ledger, file, f)
		}
		run, err := supervisor.Load(ctx, w.Ledger, f.runID)
		if err != nil {
			return err
		}
		traces, wording, err := run.Why(ctx, w.Ledger, args[0])
		if err != nil {
			return err
		}
		return f.print(traces, wording)
	}
	return cmd
}

// whyFile takes a path from the working directory, or else from the run's own folder.
func whyFile(ctx context.Context, store *ledger.Ledger, file string, f viewFlags) error {
	run, err := supervisor.Load(ctx, store, f.runID)
	if err != nil {
		return err
	}
	path, _ := filepath.Abs(file)
	steps, err := run.Touches(ctx, store, path)
	if err == nil && len(steps) == 0 && !filepath.IsAbs(file) {
		steps, err = run.Touches(ctx, store, filepath.Join(run.Dir, file))
	}
	switch {
	case err != nil:
		return err
	case f.asJSON:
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
