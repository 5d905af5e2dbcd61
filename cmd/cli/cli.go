// Package cli is Conductor's command line. A program of your own calls Main
// to get the same one, with its own commands and functions.
//
// The package holds flags and printing; the work is done under cmd/internal, starting at workspace. Each subcommand is
// a file named after it, and a line in the table in root.go.
package cli

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/conductor/conductor/cmd/internal/compile"
	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/history"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/rule"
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
	if compile.IsChild() {
		os.Exit(exit.Code(compile.RunAsChild(o.Functions)))
	}
	// A hook runs for every event of a session, so it does not wait for the subcommands to be set up.
	if len(os.Args) > 1 && os.Args[1] == "hook" && !slices.Contains(os.Args, "--help") {
		answerHook(workspace.Open(workspace.BuiltIn(o), nil), os.Args[2:])
		os.Exit(0)
	}
	// A closed pipe must give an error and not end the process, which has a
	// ledger to flush and may have model calls to stop.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	history.ExpireJournals(ctx, workspace.JournalDir())
	warn := func(err error) { console.Warnf("attempts are not being recorded: %v", err) }
	w := workspace.Open(workspace.BuiltIn(o), warn)
	code := exit.Code(rootCommand(w).ExecuteContext(ctx))
	w.Close()
	os.Exit(code)
}
