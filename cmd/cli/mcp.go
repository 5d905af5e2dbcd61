package cli

import (
	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/serve"
	"github.com/conductor/conductor/cmd/internal/workspace"
)

func mcpCommand(w *workspace.Workspace) *cobra.Command {
	var root string
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the commands over MCP on standard input and output",
		Long: "Serve the commands over MCP on standard input and output. " +
			"With a config that has providers, their tools are served too. Both are loaded again when they change.",
		Example: "  claude mcp add conductor -- conductor mcp",
		Args:    arguments(0, 0),
	}
	cmd.Flags().StringVar(&root, "root", "", "let the client name the files in `DIR` as documents")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if root != "" {
			if err := w.ShareFolder(root); err != nil {
				return err
			}
		}
		return serve.Stdio(cmd.Context(), w)
	}
	return cmd
}
