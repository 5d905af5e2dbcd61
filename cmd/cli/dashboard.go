package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/serve"
	"github.com/conductor/conductor/cmd/internal/workspace"
)

func dashboardCommand(w *workspace.Workspace) *cobra.Command {
	var port uint16
	cmd := &cobra.Command{
		Use:   "dashboard",
		Short: "Show runs, the inbox, commands and the gateway's audit in a browser",
		Long: "Serve the dashboard on this machine alone, and print its address. " +
			"The token in that lets whoever has it decide approvals.",
		Args: arguments(0, 0),
	}
	cmd.Flags().Uint16Var(&port, "port", 0, "listen on `PORT` (default any free one)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return serve.Dashboard(cmd.Context(), w, port, accountName(), func(url string) {
			fmt.Println(url)
			fmt.Fprintln(os.Stderr, "conductor: open that address in a browser; Ctrl-C ends this")
		})
	}
	return cmd
}
