package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/workspace"
)

func listCommand(w *workspace.Workspace) *cobra.Command {
	var f listFlags
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the commands",
		Args:  arguments(0, 0),
		RunE:  func(cmd *cobra.Command, _ []string) error { return f.run(cmd.Context(), w) },
	}
	f.declare(cmd)
	return cmd
}

type listFlags struct{ asJSON bool }

func (f *listFlags) declare(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "print the list as JSON")
}

func (f *listFlags) run(ctx context.Context, w *workspace.Workspace) error {
	rt, err := w.Runtime(ctx)
	if err != nil {
		return err
	}
	type entry struct {
		Name        string `json:"name"`
		Description string `json:"description"`
		Determinism string `json:"determinism"`
		Trust       string `json:"trust"`
	}
	entries := []entry{}
	for _, c := range rt.Commands() {
		entries = append(entries, entry{c.Name, c.Description, rt.Determinism(c.Name), c.Trust})
	}
	if f.asJSON {
		return console.JSON(entries)
	}
	rows := [][]string{{"NAME", "DETERMINISM", "TRUST", "DESCRIPTION"}}
	for _, e := range entries {
		rows = append(rows, []string{e.Name, e.Determinism, e.Trust, firstSentence(e.Description)})
	}
	return console.Table(rows)
}
