package cli

import (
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
		run, err := supervisor.Load(cmd.Context(), w.Ledger, f.runID)
		if err != nil {
			return err
		}
		return f.print(run, run.Outline())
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

func (f *viewFlags) print(data any, wording string) error {
	if f.asJSON {
		return console.JSON(data)
	}
	_, err := fmt.Print(wording)
	return err
}
