// Package cli is Conductor's command line. A program of your own calls Main
// to get the same one, with its own commands and functions.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/config"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/rule"
	"github.com/conductor/conductor/runtime/value"
)

// Options is what a program builds in.
type Options struct {
	// Registries are files that `build` wrote, as layers: a command hides one of
	// its name in an earlier layer. An empty one is passed over.
	Registries [][]byte
	// Supervisor is the registry file of the supervisor's gates, without which supervise and hook do not work.
	Supervisor []byte
	// Functions are added to the rule library.
	Functions []rule.Function
	// Providers are what the gateway's config names with the type custom.
	Providers map[string]provider.Provider
}

// Main runs the command line and exits: with 0 for success, 1 for a failed
// verification or check, and 2 for wrong usage. Call it first thing in main,
// since it starts the program again to compile definitions.
func Main(o Options) {
	if len(os.Args) == 2 && os.Args[1] == compileArgument {
		os.Exit(exitCode(serveJob(o.Functions)))
	}
	if len(os.Args) > 1 && os.Args[1] == "hook" && !slices.Contains(os.Args, "--help") {
		(&app{Options: o}).answerHook(os.Args[2:])
		os.Exit(0)
	}
	// A closed pipe must give an error and not end the process, which has a
	// ledger to flush and may have model calls to stop.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	expireJournals(ctx)
	a := &app{Options: o}
	a.ledger = ledger.OpenAt(a.ledgerAddress, home(), func(err error) { warnf("attempts are not being recorded: %v", err) })
	code := exitCode(a.root().ExecuteContext(ctx))
	a.local.close()
	_ = a.ledger.Close() // it has warned already
	os.Exit(code)
}

// app is the state that the subcommands share.
type app struct {
	Options
	defs       []string
	configFile string
	settings   atomic.Pointer[config.Config] // once read
	hangUps    chan os.Signal
	ledger     *ledger.Ledger
	local      localGateway
	loaded     *runtime.Runtime // the latest
}

// errFailed ends a subcommand that has printed its own account of the failure.
var errFailed = errors.New("failed")

// usageError is a fault in how the program was called.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func exitCode(err error) int {
	switch exit := (*exec.ExitError)(nil); {
	case err == nil:
		return 0
	case errors.As(err, &exit) && errors.Is(err, errFailed):
		return max(exit.ExitCode(), 1)
	case errors.Is(err, errFailed), errors.Is(err, syscall.EPIPE):
		return 1
	}
	fmt.Fprintln(os.Stderr, "conductor:", value.Inert(err.Error()))
	if errors.As(err, &usageError{}) {
		return 2
	}
	return 1
}

func warnf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "conductor: warning: "+format+"\n", args...)
}

// root is `list` without arguments, and the short form of `run` with them.
func (a *app) root() *cobra.Command {
	var list listing
	var run running
	root := &cobra.Command{
		Use:   "conductor [NAME JSON]",
		Short: "Run commands whose answers are verified by code",
		Long: "Conductor runs commands whose answers are verified by code, here or over MCP.\n" +
			"Alone it lists the commands; with NAME and JSON it is short for `conductor run`.",
		Example:           `  conductor slugify '{"text": "Crème brûlée"}'` + "\n  conductor check defs/\n  conductor mcp --defs defs/",
		Version:           version(),
		Args:              cobra.ArbitraryArgs,
		ValidArgsFunction: a.completeName,
		SilenceErrors:     true,
		SilenceUsage:      true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return list.print(cmd.Context(), a)
			}
			return run.run(cmd, a, args)
		},
	}
	root.SetVersionTemplate("conductor {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return usagef("%w; `%s --help` lists the flags", err, cmd.CommandPath())
	})
	root.PersistentFlags().StringArrayVar(&a.defs, "defs", nil, "add the definitions or built registry at `PATH` (repeatable; default $CONDUCTOR_DEFS, or $CONDUCTOR_HOME/defs)")
	root.PersistentFlags().StringVar(&a.configFile, "config", "", "read the settings from `FILE` (default $CONDUCTOR_CONFIG, or $CONDUCTOR_HOME/config.yaml)")
	list.flags(root)
	run.flags(root)
	root.AddCommand(a.list(), a.show(), a.run(), a.verify(), a.check(), a.build(), initCommand(), newCommand(), schemaCommand(), a.mcp(),
		a.route(), a.plan(), a.learn(), a.scores(), a.eval(), a.serve(), a.validate(), hashKeyCommand(), a.lock(), a.approvals(), a.decide(true), a.decide(false),
		a.supervise(), a.hook(), a.status(), a.why(), a.dashboard(), a.log(), a.doctor(), versionCommand())
	return root
}

// arguments accepts from least to most arguments, and shows the usage otherwise.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usagef("an argument is missing; usage: %s", cmd.UseLine())
		case len(args) > most && !strings.Contains(cmd.Use, "JSON") && !strings.Contains(cmd.Use, "INPUT"):
			return usagef("too many arguments; `%s --help` lists the flags, such as --config FILE", cmd.CommandPath())
		case len(args) > most:
			return usagef("too many arguments; JSON needs quotes around it; usage: %s", cmd.UseLine())
		}
		return nil
	}
}

func (a *app) completeName(cmd *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	rt, err := a.runtime(cmd.Context())
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	var names []cobra.Completion
	for _, c := range rt.Commands() {
		names = append(names, cobra.CompletionWithDesc(c.Name, summary(c.Description)))
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func oneOf(flag, given string, valid ...string) error {
	if slices.Contains(valid, given) {
		return nil
	}
	return usagef("--%s is %q; choose from %s", flag, given, strings.Join(valid, ", "))
}
