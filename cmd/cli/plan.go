package cli

import (
	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/workspace"
)

func planCommand(w *workspace.Workspace) *cobra.Command {
	var keepInput bool
	cmd := &cobra.Command{
		Use:     "plan GOAL JSON",
		Short:   "Have several commands composed for a goal, and run",
		Example: `  conductor plan 'the links and the keywords of this page' @page.json`,
		Args:    arguments(2, 2),
	}
	cmd.Flags().BoolVar(&keepInput, "keep-input", false, "keep the input and output with the plan, as its example")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		door, in, err := doorAndInput(cmd.Context(), w, args[1])
		if err != nil {
			return err
		}
		return printResult(door.Plan(cmd.Context(), args[0], in, keepInput))
	}
	return cmd
}
