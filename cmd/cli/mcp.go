package cli

import (
	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/serve"
	"github.com/conductor/conductor/cmd/internal/workspace"
)

func mcpCommand(w *workspace.Workspace) *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve the commands over MCP on standard input and output",
		Long: "Serve the commands over MCP on standard input and output. " +
			"With a config that has providers, their tools are served too. Both are loaded again when they change.",
		Example: "  claude mcp add conductor -- conductor mcp",
		Args:    arguments(0, 0),
		RunE:    func(cmd *cobra.Command, _ []string) error { return serve.Stdio(cmd.Context(), w) },
	}
}
