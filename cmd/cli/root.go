package cli

import (
	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/workspace"
)

// subcommands has a line for each one. They are all called at every start, so each only declares its flags, and leaves
// the work to its RunE.
var subcommands = []func(*workspace.Workspace) *cobra.Command{
	// Calling commands.
	listCommand,
	showCommand,
	runCommand,
	verifyCommand,
	readCommand,
	routeCommand,
	planCommand,
	mcpCommand,

	// Writing commands.
	initCommand,
	newCommand,
	learnCommand,
	schemaCommand,
	checkCommand,
	buildCommand,
	evalCommand,
	exampleCommand,

	// The gateway.
	serveCommand,
	validateCommand,
	hashKeyCommand,
	lockCommand,
	approvalsCommand,
	approveCommand,
	denyCommand,

	// The supervisor.
	superviseCommand,
	hookCommand,
	statusCommand,
	whyCommand,

	// The ledger and the set-up.
	logCommand,
	tracesCommand,
	scoresCommand,
	recordingsCommand,
	dashboardCommand,
	doctorCommand,
	versionCommand,
}

// rootCommand is `list` without arguments, and the short form of `run` with them.
func rootCommand(w *workspace.Workspace) *cobra.Command {
	var list listFlags
	var run runFlags
	root := &cobra.Command{
		Use:   "conductor [NAME JSON]",
		Short: "Run commands whose answers are verified by code",
		Long: "Conductor runs commands whose answers are verified by code, here or over MCP.\n" +
			"Alone it lists the commands; with NAME and JSON it is short for `conductor run`.",
		Example: `  conductor slugify '{"text": "Crème brûlée"}'
  conductor check defs/
  conductor mcp --defs defs/`,
		Version:           workspace.Version(),
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: completeName(w),
		SilenceErrors:     true,
		SilenceUsage:      true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return list.run(cmd.Context(), w)
			}
			return run.run(cmd, w, args)
		},
	}
	root.SetVersionTemplate("conductor {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return exit.Usagef("%w; `%s --help` lists the flags", err, cmd.CommandPath())
	})
	root.PersistentFlags().StringArrayVar(&w.Defs, "defs", nil,
		"add the definitions or built registry at `PATH` (repeatable; default $CONDUCTOR_DEFS, or $CONDUCTOR_HOME/defs)")
	root.PersistentFlags().StringVar(&w.ConfigFile, "config", "",
		"read the settings from `FILE` (default $CONDUCTOR_CONFIG, or $CONDUCTOR_HOME/config.yaml)")
	list.declare(root)
	run.declare(root)
	for _, subcommand := range subcommands {
		root.AddCommand(subcommand(w))
	}
	declareRecording(root, w)
	return root
}
