package cli

import (
	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/serve"
	"github.com/conductor/conductor/cmd/internal/workspace"
)

func serveCommand(w *workspace.Workspace) *cobra.Command {
	return &cobra.Command{
		Use:     "serve",
		Aliases: []string{"start"},
		Short:   "Serve the config's providers to a team, at one authenticated and audited endpoint",
		Long: "Serve the config's providers over HTTP at /mcp. " +
			"The config is --config, $CONDUCTOR_CONFIG or ./conductor.json, and is loaded again when it changes.",
		Args: arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return serve.HTTP(cmd.Context(), w) },
	}
}
