// Package gateway serves many providers' tools behind one endpoint, and
// authenticates, permits and audits every call.
package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/goal"
	"github.com/conductor/conductor/runtime/internal/redact"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/provider"
)

const (
	ownName   = "conductor"
	separator = "__"
)

// Options is what a gateway needs beside its config.
type Options struct {
	// Ledger is where calls are recorded. It is required.
	Ledger *ledger.Ledger
	// Commands returns the runtime of a provider of the type commands.
	Commands func(ctx context.Context, defs []string) (*runtime.Runtime, error)
	// Agent, if set, serves the tools that route and plan.
	Agent *goal.Agent
	// Providers has those of the type custom, by name.
	Providers map[string]provider.Provider
	// CacheDir keeps the OpenAPI descriptions that were fetched. Without it, none are kept.
	CacheDir string
	// Log takes JSON lines of LogLevel and above, and console audit lines. The default is standard error.
	Log      io.Writer
	LogLevel slog.Level
	Version  string
}

// Gateway is an http.Handler. It is safe for concurrent use.
type Gateway struct {
	options Options
	log     *slog.Logger
	console *console
	vault   vault
	ui      func() http.Handler
	*telemetry

	// changing orders the changes of state.
	changing sync.Mutex
	state    atomic.Pointer[state]
	running  sync.WaitGroup // the sources, retired ones too

	// working ends when the calls in flight are to be given up, and open when streams are to end.
	working, open     context.Context
	giveUp, stopUsers context.CancelFunc
	calls             gate

	sessions  sessions
	listeners listeners
	parking   parking
	limits    limits
	slips     sync.Map    // the patterns that were warned of
	unaudited atomic.Bool // the last write to the ledger failed
}

// New starts the providers, and does not wait for them.
func New(ctx context.Context, c Config, o Options) (*Gateway, error) {
	if o.Ledger == nil {
		return nil, errors.New("a gateway needs a ledger")
	} else if o.Log == nil {
		o.Log = os.Stderr
	}
	g := &Gateway{options: o}
	g.ui = sync.OnceValue(g.newDashboard)
	g.console = &console{out: o.Log, vault: &g.vault}
	g.log = g.console.logger(o.LogLevel)
	var giveUp context.CancelCauseFunc
	g.working, giveUp = context.WithCancelCause(context.Background())
	g.giveUp = func() { giveUp(errors.New("the gateway shut down before the call ended")) }
	g.open, g.stopUsers = context.WithCancel(g.working)
	g.state.Store(&state{Gateway: g})
	var err error
	if g.telemetry, err = newTelemetry(ctx, g, c); err == nil {
		err = g.Apply(ctx, c)
	}
	if err != nil {
		g.giveUp()
		return nil, err
	}
	return g, nil
}

// Logger returns the gateway's log, which masks its secrets.
func (g *Gateway) Logger() *slog.Logger { return g.log.With("scope", "gateway") }

// Apply serves another config from now on. Calls in flight finish as they began. After an error nothing has changed.
func (g *Gateway) Apply(ctx context.Context, c Config) error {
	for _, f := range c.Faults(false) {
		if !f.Warning {
			return fmt.Errorf("%s: %s", f.Path, f.Message)
		}
	}
	c = c.withDefaults()
	certificate, err := c.Server.TLS.load()
	if err != nil {
		return err
	}
	made := make([]provider.Provider, len(c.Providers))
	for i, p := range c.Providers {
		// A faulty definition must not hold up the rest of a config, which may revoke a key.
		running := g.state.Load().source(p.Name)
		if made[i], err = g.provide(ctx, c, p); err != nil && running != nil && running.config.equal(p.Source) {
			running.log.Error("still serving the last good definitions", "error", err)
			made[i] = running.provider
		} else if err != nil {
			return fmt.Errorf("the provider %s: %w", p.Name, err)
		}
	}
	g.changing.Lock()
	defer g.changing.Unlock()
	if g.open.Err() != nil {
		return errClosing
	}
	before := g.state.Load()
	next := &state{Gateway: g, config: c, certificate: certificate, keys: keysOf(c.Users)}
	next.issuer = before.issuer.updated(c.Auth.OIDC)
	credentials := credentialsOf(c)
	next.credentials = redact.Secrets{}.With(credentials...).WithHashes(hashesOf(next.keys))
	next.secrets = next.credentials.With(privateValues(c)...)
	g.vault.configure(credentials)
	g.console.secrets.Store(new(next.secrets.With(privateValues(before.config)...)))
	for i, p := range c.Providers {
		s := before.source(p.Name)
		if missing := p.missingProgram(); missing != nil && s != nil && s.status().State == up {
			s.log.Error("still serving the provider as it was", "error", missing)
		} else if s == nil || !s.config.equal(p.Source) || p.readsFiles() || s.status().State == failed {
			s = g.start(p, made[i], s)
		}
		next.sources = append(next.sources, s)
	}
	for _, s := range before.sources {
		if !slices.Contains(next.sources, s) {
			go s.retire(next.source(s.name))
		}
	}
	g.install(next)
	g.sessions.prune(next)
	return nil
}

var errClosing = errors.New("the gateway is shutting down; send the call again in a moment")

// republish follows a change in a provider's catalog.
func (g *Gateway) republish(s *source, changed string) {
	g.changing.Lock()
	defer g.changing.Unlock()
	next := *g.state.Load()
	next.announced = announcement{s, changed}
	g.install(&next)
}

func (g *Gateway) install(next *state) {
	next.index()
	next.warnOfSlips()
	g.state.Store(next)
	g.listeners.review(next)
}

// Settle waits until each provider has started or failed, or ctx ends.
func (g *Gateway) Settle(ctx context.Context) {
	for _, s := range g.state.Load().sources {
		select {
		case <-s.settled:
		case <-ctx.Done():
		}
	}
}

// Close lets the calls in flight finish until ctx ends, and then closes the
// sessions, the providers, the ledger and the telemetry, in that order.
func (g *Gateway) Close(ctx context.Context) error {
	g.changing.Lock()
	g.stopUsers()
	g.changing.Unlock()
	drained := g.calls.close()
	select {
	case <-drained:
	case <-ctx.Done():
		g.Logger().Warn("giving up the calls that are still running")
	}
	g.giveUp()
	select {
	case <-drained: // their outcomes are recorded
	case <-time.After(2 * time.Second):
	}
	closed := func(part string) { g.Logger().Debug("closed", "part", part) }
	g.sessions.prune(&state{})
	closed("sessions")
	for _, s := range slices.Backward(g.state.Load().sources) {
		go s.stop()
	}
	g.running.Wait()
	closed("providers")
	err := g.options.Ledger.Close()
	closed("audit")
	g.flush()
	closed("telemetry")
	return err
}

func (g *Gateway) version() string { return cmp.Or(g.options.Version, "unknown") }
