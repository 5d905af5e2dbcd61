package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/supervise"
	"github.com/conductor/conductor/cmd/internal/workspace"
)

// hookCommand is there for the help, and for flags before the word hook. Main answers a plain hook sooner.
func hookCommand(w *workspace.Workspace) *cobra.Command {
	return &cobra.Command{
		Use:   "hook",
		Short: "Record and answer one event of Claude Code's, from standard input",
		Long: "Record and answer one event of Claude Code's, from standard input. " +
			"The plugin conductor-supervisor runs this. It always exits with 0.",
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		Run: func(*cobra.Command, []string) {
			quiet := workspace.Open(w.BuiltIn, nil) // a hook does not warn about the ledger
			quiet.Defs = w.Defs
			quiet.ConfigFile = w.ConfigFile
			answerHook(quiet, nil)
		},
	}
}

// answerHook never fails, since Claude Code may take that for a refusal. It closes the workspace.
func answerHook(w *workspace.Workspace, args []string) {
	defer func() {
		if fault := recover(); fault != nil {
			console.Warnf("the hook failed: %v", fault)
		}
	}()
	defer w.Close()
	if console.IsTerminal(os.Stdin) {
		console.Warnf("hook reads an event of Claude Code's from standard input; `conductor supervise` starts a run")
		return
	}
	flags := pflag.NewFlagSet("hook", pflag.ContinueOnError)
	flags.StringVar(&w.ConfigFile, "config", w.ConfigFile, "")
	flags.StringArrayVar(&w.Defs, "defs", w.Defs, "")
	errFlags := flags.Parse(args)
	supervise.Hook(context.Background(), w, os.Stdin, os.Stdout, errFlags)
}
