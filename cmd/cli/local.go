package cli

import (
	"bufio"
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/conductor/conductor/runtime/local"

	"github.com/conductor/conductor/cmd/internal/config"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/gateway"
)

// localGateway is the one that a subcommand starts for itself, once a command needs a tool or an approval.
type localGateway struct {
	starting sync.Mutex
	gateway  *gateway.Gateway
	uncached bool
	// asking keeps the lines of a batch from asking at once.
	asking sync.Mutex
}

// startProviders starts a gateway that serves no one, and waits for the providers that keep allows.
func (a *app) startProviders(ctx context.Context, c config.Config, keep func(gateway.ProviderConfig) bool) (*gateway.Gateway, error) {
	c.Providers = slices.DeleteFunc(slices.Clone(c.Providers), func(p gateway.ProviderConfig) bool { return !keep(p) })
	for i, p := range c.Providers { // a person here has every right already
		p.Grants = nil
		c.Providers[i] = p
	}
	o := a.gatewayOptions()
	if a.local.uncached {
		o.CacheDir = ""
	}
	if os.Getenv("LOG_LEVEL") == "" {
		o.LogLevel = slog.LevelWarn
	}
	// A provider of commands is here for its settings alone.
	o.Commands = func(context.Context, []string) (*runtime.Runtime, error) { return runtime.New(runtime.Options{}) }
	g, err := gateway.New(ctx, c.Config, o)
	if err == nil {
		a.local.gateway = g
		g.Settle(ctx)
	}
	return g, err
}

func (l *localGateway) close() {
	if l.gateway != nil {
		ended, end := context.WithTimeout(context.Background(), time.Second/10)
		defer end()
		_ = l.gateway.Close(ended) // the ledger's error has been warned of
	}
}

// localHost implements runtime.Host.
type localHost struct {
	*app
	rt       *runtime.Runtime
	terminal bool
}

func (a *app) door(rt *runtime.Runtime, host runtime.Host) *local.Door {
	return local.Open(rt, local.Options{Ledger: a.ledger, CompilePlan: a.compilePlan, Host: host, Version: version()})
}

// host lets a runtime's commands reach the config's providers. With terminal set, a person there is asked for approvals.
func (a *app) host(rt *runtime.Runtime, terminal bool) runtime.Host {
	return localHost{a, rt, terminal && isTerminal(os.Stdin) && isTerminal(os.Stderr)}
}

func (h localHost) open(ctx context.Context) (*gateway.Gateway, error) {
	h.local.starting.Lock()
	defer h.local.starting.Unlock()
	if h.local.gateway != nil {
		return h.local.gateway, nil
	}
	c, err := h.readPart(ctx, config.ForProviders, printErrors)
	if err == nil {
		c.Lock, err = lockOf(c)
	}
	if err != nil {
		return nil, err
	}
	var tools []string
	for _, command := range h.rt.Commands() {
		tools = append(tools, h.rt.Action(command.Name).Tools()...)
	}
	return h.startProviders(ctx, c, func(p gateway.ProviderConfig) bool {
		return p.Type == "commands" || slices.ContainsFunc(tools, func(tool string) bool { return strings.HasPrefix(tool, p.Name+"__") })
	})
}

func (h localHost) Approve(ctx context.Context, action runtime.Action) (runtime.Grant, error) {
	if !action.Effectful && action.Tools() == nil {
		return nil, nil
	}
	g, err := h.open(ctx)
	if err != nil {
		return nil, err
	}
	var ask func(context.Context, string) (bool, error)
	if h.terminal {
		ask = func(ctx context.Context, question string) (bool, error) {
			h.local.asking.Lock()
			defer h.local.asking.Unlock()
			return confirm(ctx, question)
		}
	}
	return g.Host(ask).Approve(ctx, action)
}

// confirm asks at the terminal. Only a yes is one.
func confirm(ctx context.Context, question string) (bool, error) {
	fmt.Fprintf(os.Stderr, "%s\n\nApprove? [y/N] ", question)
	answer, err := interruptible(ctx, func() ([]byte, error) { return bufio.NewReader(os.Stdin).ReadBytes('\n') })
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(string(answer)))), err
}
