package cli

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/supervise"
	"github.com/conductor/conductor/cmd/internal/workspace"
)

func superviseCommand(w *workspace.Workspace) *cobra.Command {
	var auditor string
	cmd := &cobra.Command{
		Use:   "supervise [claude arguments]",
		Short: "Start Claude Code with the orchestrator and its gates",
		Long: "Start Claude Code with the plugin conductor-supervisor, and its orchestrator as the main agent. " +
			"--defs adds a project's gates as they are now. All other arguments go to Claude Code.",
		Example:            "  conductor supervise\n  conductor supervise --defs defs/ -p 'Fix the failing tests'",
		DisableFlagParsing: true,
	}
	cmd.Flags().StringVar(&auditor, "auditor-model", "", "have auditors run on `MODEL` (default sonnet)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		forClaude, err := takeOwnFlags(cmd, args)
		if errors.Is(err, pflag.ErrHelp) {
			return cmd.Help()
		}
		if err != nil {
			return err
		}
		return supervise.Launch(cmd.Context(), w, auditor, forClaude)
	}
	return cmd
}

// takeOwnFlags sets the flags that are Conductor's, and returns the other arguments.
func takeOwnFlags(cmd *cobra.Command, args []string) (others []string, _ error) {
	for i := 0; i < len(args); i++ {
		name, given, hasValue := strings.Cut(args[i], "=")
		switch name {
		case "--":
			return append(others, args[i:]...), nil
		case "--help", "-h":
			return nil, pflag.ErrHelp
		case "--agent", "--bare", "--safe-mode":
			return nil, exit.Usagef("%s would turn the gates off; leave it out, or run claude itself", name)
		case "--defs", "--config", "--auditor-model":
			if !hasValue {
				i++
				if i == len(args) {
					return nil, exit.Usagef("%s needs a value", name)
				}
				given = args[i]
			}
			_ = cmd.Flag(strings.TrimPrefix(name, "--")).Value.Set(given) // any text will do
		default:
			others = append(others, args[i])
		}
	}
	return others, nil
}
