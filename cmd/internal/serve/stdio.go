// Package serve runs the servers of a workspace, and keeps them up to date with its files.
//
// Start at Stdio, which is `conductor mcp`, or at HTTP, which is `conductor serve`. reload.go applies a config that has
// changed, and dashboard.go is `conductor dashboard`.
package serve

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/conductor/conductor/cmd/internal/config"
	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/watch"
	"github.com/conductor/conductor/cmd/internal/workspace"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/gateway"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/registry"
)

// Stdio serves MCP on standard input and output. It takes the local door, which starts sooner, unless the config has
// providers or a command has effects: only the gateway can put a question to the client.
func Stdio(ctx context.Context, w *workspace.Workspace) error {
	defer collectLessOften(11)()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	if w.ConfigPath() != "" {
		r := &reloader{w: w, use: config.ForProviders}
		c, diags, err := r.load(ctx)
		console.Diagnostics(os.Stderr, diags)
		if err != nil {
			return err
		}
		if len(c.Providers) > 0 {
			return gatewayOnStdio(ctx, r, c)
		}
		r.stopWatching()
	}

	defs := w.Definitions()
	changes, err := watch.Changes(ctx, defs.Paths, workspace.Home())
	if err != nil && !defs.Optional {
		console.Warnf("definitions will not be loaded again when they change: %v", err)
	}
	rt, err := w.Runtime(ctx)
	if err != nil {
		return err
	}
	if hasEffects(rt) {
		r := &reloader{w: w, use: config.ForProviders}
		c, diags, err := r.load(ctx)
		workspace.PrintIfErrors(diags)
		if err != nil {
			return err
		}
		return gatewayOnStdio(ctx, r, c)
	}

	if console.IsTerminal(os.Stdin) {
		fmt.Fprintln(os.Stderr,
			"conductor: waiting for MCP messages; this is meant to be started by an MCP client, and Ctrl-C ends it")
	}
	door := w.Door(rt, nil)
	go reloadCommands(ctx, w, door, changes)
	return door.ServeStdio(ctx, os.Stdin, os.Stdout)
}

func hasEffects(rt *runtime.Runtime) bool {
	return slices.ContainsFunc(rt.Commands(), func(c *registry.Command) bool { return rt.Action(c.Name).Effectful })
}

func reloadCommands(ctx context.Context, w *workspace.Workspace, door *local.Door, changes <-chan struct{}) {
	for range changes {
		rt, err := w.Runtime(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			console.Warnf("still serving the last good definitions: %v", err)
		default:
			door.Replace(rt)
			commands := console.Count(len(rt.Commands()), "command")
			fmt.Fprintf(os.Stderr, "conductor: loaded again; serving %s\n", commands)
			if hasEffects(rt) {
				console.Warnf("effectful commands are denied until this server is restarted, and can then ask for approvals")
			}
		}
	}
}

func gatewayOnStdio(ctx context.Context, r *reloader, c config.Config) error {
	g, err := gateway.New(ctx, r.gatewayConfig(c), r.w.GatewayOptions())
	if err != nil {
		return err
	}
	go r.follow(ctx, g, c)
	err = g.ServeStdio(ctx, os.Stdin, os.Stdout)
	return errors.Join(err, workspace.CloseSoon(g))
}

// withCommands adds the commands under their own names, unless the config serves them itself.
func withCommands(c gateway.Config) gateway.Config {
	if slices.ContainsFunc(c.Providers, func(p gateway.ProviderConfig) bool { return p.Type == "commands" }) {
		return c
	}
	own := gateway.ProviderConfig{Name: "commands", Source: gateway.Source{Type: "commands"}, Prefix: new(false)}
	for slices.ContainsFunc(c.Providers, func(p gateway.ProviderConfig) bool { return p.Name == own.Name }) {
		own.Name = "own-" + own.Name
	}
	c.Providers = append([]gateway.ProviderConfig{own}, c.Providers...)
	return c
}
