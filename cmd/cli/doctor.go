package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/doctor"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/workspace"
)

func doctorCommand(w *workspace.Workspace) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the set-up, and try a checker of your choice on known cases",
		Args:  arguments(0, 0),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the findings as JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		findings := doctor.Examine(cmd.Context(), w)
		err := printFindings(findings, asJSON)
		if slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Status == doctor.Failed }) {
			return errors.Join(err, exit.ErrSilent)
		}
		return err
	}
	return cmd
}

func printFindings(findings []doctor.Finding, asJSON bool) error {
	if asJSON {
		return console.JSON(findings)
	}
	rows := [][]string{{"CHECK", "STATUS", "DETAIL"}}
	for _, f := range findings {
		rows = append(rows, []string{f.Check, f.Status, f.Detail})
	}
	return console.Table(rows)
}
