package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/conductor/conductor/cmd/internal/config"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/gateway"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/registry"
)

func (a *app) mcp() *cobra.Command {
	return &cobra.Command{
		Use:     "mcp",
		Short:   "Serve the commands over MCP on standard input and output",
		Long:    "Serve the commands over MCP on standard input and output. With a config that has providers, their tools are served too. Both are loaded again when they change.",
		Example: "  claude mcp add conductor -- conductor mcp",
		Args:    arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			defer collectLessOften(12)()
			ctx, stop := context.WithCancel(cmd.Context())
			defer stop()
			if a.configPath() != "" {
				r := &reloader{app: a, use: config.ForProviders, adapt: withCommands}
				c, err := r.load(ctx, func(diags compiler.Diagnostics) { printText(os.Stderr, diags) })
				if err != nil {
					return err
				} else if len(c.Providers) > 0 {
					return r.serveStdio(ctx, c)
				}
				r.stop()
			}
			paths, named := a.userPaths()
			changes, err := watch(ctx, paths)
			if err != nil && named {
				warnf("definitions will not be loaded again when they change: %v", err)
			}
			rt, err := a.runtime(ctx)
			if err != nil {
				return err
			}
			// Only the gateway can put a question to the client.
			if slices.ContainsFunc(rt.Commands(), func(c *registry.Command) bool { return rt.Action(c.Name).Effectful }) {
				r := &reloader{app: a, use: config.ForProviders, adapt: withCommands}
				c, err := r.load(ctx, printErrors)
				if err != nil {
					return err
				}
				return r.serveStdio(ctx, c)
			}
			if isTerminal(os.Stdin) {
				fmt.Fprintln(os.Stderr, "conductor: waiting for MCP messages; this is meant to be started by an MCP client, and Ctrl-C ends it")
			}
			s := a.door(rt, nil)
			go a.reload(ctx, s, changes)
			return s.ServeStdio(ctx, os.Stdin, os.Stdout)
		},
	}
}

func (a *app) reload(ctx context.Context, s *local.Door, changes <-chan struct{}) {
	for range changes {
		switch rt, err := a.runtime(ctx); {
		case ctx.Err() != nil:
		case err != nil:
			warnf("still serving the last good definitions: %v", err)
		default:
			s.Replace(rt)
			fmt.Fprintf(os.Stderr, "conductor: loaded again; serving %s\n", counted(len(rt.Commands()), "command"))
		}
	}
}

// withCommands adds the commands under their own names, unless the config serves them itself.
func withCommands(c config.Config) gateway.Config {
	if !slices.ContainsFunc(c.Providers, func(p gateway.ProviderConfig) bool { return p.Type == "commands" }) {
		own := gateway.ProviderConfig{Name: "commands", Source: gateway.Source{Type: "commands"}, Prefix: new(false)}
		for slices.ContainsFunc(c.Providers, func(p gateway.ProviderConfig) bool { return p.Name == own.Name }) {
			own.Name = "own-" + own.Name
		}
		c.Providers = append([]gateway.ProviderConfig{own}, c.Providers...)
	}
	return c.Config
}

func (r *reloader) serveStdio(ctx context.Context, c config.Config) error {
	g, err := gateway.New(ctx, r.adapt(c), r.gatewayOptions())
	if err != nil {
		return err
	}
	go r.follow(ctx, g, c)
	err = g.ServeStdio(ctx, os.Stdin, os.Stdout)
	ended, end := context.WithTimeout(context.Background(), time.Second/10)
	defer end()
	return errors.Join(err, g.Close(ended))
}
