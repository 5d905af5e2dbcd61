package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/workspace"
)

func versionCommand(*workspace.Workspace) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Println("conductor", workspace.Version())
			return err
		},
	}
}
