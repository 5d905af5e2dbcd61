package cli

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/scaffold"
	"github.com/conductor/conductor/cmd/internal/workspace"
)

func learnCommand(w *workspace.Workspace) *cobra.Command {
	var name, dir string
	cmd := &cobra.Command{
		Use:   "learn ID",
		Short: "Write a plan that succeeded as a definition, for you to review",
		Args:  arguments(1, 1),
	}
	cmd.Flags().StringVar(&name, "name", "", "the command's `NAME`; the default is the one that the model proposed")
	cmd.Flags().StringVar(&dir, "dir", "defs", "write into this `FOLDER`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		plan, err := w.Ledger.Plan(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		rt, err := w.Runtime(cmd.Context())
		if err != nil {
			return err
		}
		path, err := scaffold.Learn(rt, dir, cmp.Or(name, plan.Name), plan.Definition)
		if err != nil {
			return err
		}
		fmt.Println("wrote", path)
		fmt.Fprintln(os.Stderr, "The comment at its top says what is left to do.")
		return nil
	}
	return cmd
}
