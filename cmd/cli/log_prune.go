package cli

import (
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/history"
	"github.com/conductor/conductor/cmd/internal/workspace"
)

func (f *logFlags) runPrune(cmd *cobra.Command, w *workspace.Workspace, args []string) error {
	before, err := parseMoment("prune", f.prune)
	switch {
	case err != nil:
		return err
	case len(args) > 0 || hasFlagBeside(cmd, "prune", "json", "config", "defs"):
		return exit.Usagef("--prune deletes by age alone, so it takes no filter; leave that out")
	case before.After(time.Now()):
		return exit.Usagef("--prune is in the future, and would delete everything; give an age such as 90d")
	}
	pruned, err := history.Prune(cmd.Context(), w.Ledger, workspace.JournalDir(), before)
	if err != nil {
		return err
	}
	if f.asJSON {
		return console.JSON(pruned)
	}
	_, err = fmt.Printf("deleted %s, %s, %s, %s, %s, %s and %s from before %s\n",
		console.Count(pruned.Attempts, "attempt"),
		console.Count(pruned.Calls, "call record"),
		console.Count(pruned.Plans, "plan"),
		console.Count(pruned.Approvals, "approval"),
		console.Count(pruned.Events, "run event"),
		console.Count(pruned.Traces, "trace"),
		console.Count(pruned.BatchLines, "batch line"),
		console.Time(before))
	return err
}

// hasFlagBeside reports whether any flag but these was given.
func hasFlagBeside(cmd *cobra.Command, names ...string) (found bool) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains(names, flag.Name) {
			found = true
		}
	})
	return found
}
