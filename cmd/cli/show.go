package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/manual"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

func (a *app) show() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "show NAME", Short: "Show a command's contract", Args: arguments(1, 1), ValidArgsFunction: a.completeName,
		RunE: func(cmd *cobra.Command, args []string) error {
			rt, c, err := a.command(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(struct {
					*registry.Command
					Determinism string             `json:"determinism"`
					ModelCalls  runtime.ModelCalls `json:"modelCalls"`
				}{c, rt.Determinism(c.Name), rt.ModelCalls(c.Name)})
			}
			_, err = fmt.Print(value.Inert(manual.Contract(c, rt.Determinism(c.Name), rt.ModelCalls(c.Name))))
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the compiled command as JSON, with its schemas")
	return cmd
}
