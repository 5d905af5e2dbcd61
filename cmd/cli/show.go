package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/manual"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

func showCommand(w *workspace.Workspace) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:               "show NAME",
		Short:             "Show a command's contract",
		Args:              arguments(1, 1),
		ValidArgsFunction: completeName(w),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the compiled command as JSON, with its schemas")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		rt, c, err := w.Command(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		determinism := rt.Determinism(c.Name)
		calls := rt.ModelCalls(c.Name)
		if asJSON {
			return console.JSON(struct {
				*registry.Command
				Determinism string             `json:"determinism"`
				ModelCalls  runtime.ModelCalls `json:"modelCalls"`
			}{c, determinism, calls})
		}
		_, err = fmt.Print(value.Inert(manual.Contract(c, determinism, calls)))
		return err
	}
	return cmd
}
