// Package gateway serves many providers' tools behind one endpoint, and authenticates, permits and audits every call.
//
// It is the wiring: it turns a Config into the state of a call path (apply.go), and puts doors before that
// (routes.go, ServeStdio). Start at New, and at internal/call for what happens to a call.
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

	"github.com/google/uuid"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/internal/auth"
	"github.com/conductor/conductor/runtime/internal/call"
	"github.com/conductor/conductor/runtime/internal/catalog"
	"github.com/conductor/conductor/runtime/internal/mcp"
	"github.com/conductor/conductor/runtime/internal/providers/source"
	"github.com/conductor/conductor/runtime/internal/telemetry"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/lockfile"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// Options is what a gateway needs beside its config.
type Options struct {
	// Ledger is where calls are recorded. It is required.
	Ledger *ledger.Ledger
	// Commands returns the runtime of a provider of the type commands.
	Commands func(ctx context.Context, defs []string) (*runtime.Runtime, error)
	// CompilePlan compiles a JSON definition file against layers, and without a registry gives the faults. If it is
	// set, the tools that route and plan are served.
	CompilePlan func(definition []byte, layers []*registry.Registry) (_ *registry.Registry, faults []string)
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
	vault   source.Vault
	path    *call.Path
	mcp     *mcp.Server
	ui      func() http.Handler

	applied atomic.Pointer[applied]
	sources sync.WaitGroup // retired ones too
	// changing orders the changes of state, and guards warned.
	changing sync.Mutex
	warned   map[catalog.Guard]bool
}

// New starts the providers, and does not wait for them.
func New(ctx context.Context, c Config, o Options) (*Gateway, error) {
	if o.Ledger == nil {
		return nil, errors.New("a gateway needs a ledger")
	}
	if o.Log == nil {
		o.Log = os.Stderr
	}
	o.Version = cmp.Or(o.Version, "unknown")
	g := &Gateway{options: o, warned: map[catalog.Guard]bool{}}
	g.applied.Store(&applied{})
	g.ui = sync.OnceValue(g.newDashboard)
	g.console = &console{out: o.Log, vault: &g.vault}
	g.log = g.console.logger(o.LogLevel)

	endpoint := cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT"), c.Telemetry.OTLPEndpoint)
	serviceName := c.withDefaults().Telemetry.ServiceName
	tracer, err := telemetry.NewTracer(ctx, endpoint, serviceName, g.log.With("scope", "telemetry"))
	if err != nil {
		return nil, err
	}
	metrics := telemetry.NewMetrics(telemetry.Gauges{
		Sessions: func() int { return g.mcp.Sessions() }, Connected: g.connected,
	})
	g.path = call.New(call.Options{Ledger: o.Ledger, Log: g.Logger(), Metrics: metrics, Tracer: tracer})
	g.mcp = mcp.New(g.path, mcp.Options{Version: o.Version})
	if err := g.Apply(ctx, c); err != nil {
		g.path.GiveUp()
		return nil, err
	}
	return g, nil
}

// Logger returns the gateway's log, which masks its secrets.
func (g *Gateway) Logger() *slog.Logger { return g.log.With("scope", "gateway") }

func (g *Gateway) connected() map[string]bool {
	up := map[string]bool{}
	for name, s := range g.path.State().Sources {
		up[name] = s.Status().State == source.Up
	}
	return up
}

// Settle waits until each provider has started or failed, or ctx ends.
func (g *Gateway) Settle(ctx context.Context) {
	for _, s := range g.path.State().Sources {
		select {
		case <-s.Settled():
		case <-ctx.Done():
		}
	}
}

// settleBriefly has the first list be whole if it can be, without waiting long for a slow provider.
func (g *Gateway) settleBriefly(ctx context.Context) {
	ctx, done := context.WithTimeout(ctx, 5*time.Second)
	defer done()
	g.Settle(ctx)
}

// ServeStdio serves every provider to one client, with a message on each line. At the end of in it finishes the
// calls in flight; when ctx ends it cancels them. Close the gateway afterwards.
func (g *Gateway) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	g.settleBriefly(ctx)
	return g.mcp.ServeStdio(ctx, in, out)
}

// Host returns the host of one call of a command outside the gateway, with all rights. confirm, if set, asks the
// person at the terminal. Without it, a call that needs approval is pending.
func (g *Gateway) Host(confirm func(ctx context.Context, question string) (bool, error)) runtime.Host {
	caller := g.path.Caller(auth.Local)
	caller.RequestID = uuid.NewString()
	caller.Method = "tools/call"
	return caller.HostForOutsideCommand(call.Terminal{Question: confirm, User: auth.Local.ID})
}

// Offered returns what a provider offers now, whatever the lock says, or why it is not up.
func (g *Gateway) Offered(name string) (lockfile.Pinned, error) {
	state := g.path.State()
	s := state.Sources[name]
	if s == nil {
		return lockfile.Pinned{}, fmt.Errorf("the config has no provider %q", name)
	}
	if status := s.Status(); status.State != source.Up {
		cause := value.Inert(state.Secrets.Text(cmp.Or(status.Error, "it is still starting")))
		return lockfile.Pinned{}, fmt.Errorf("the provider %s is unavailable: %s", name, cause)
	}
	return state.Catalog.Offering(name).Pinned(s.Listing()), nil
}

// Close lets the calls in flight finish until ctx ends, and then closes the sessions, the providers, the ledger and
// the telemetry, in that order.
func (g *Gateway) Close(ctx context.Context) error {
	g.changing.Lock()
	g.path.EndStreams()
	g.changing.Unlock()
	drained := g.path.Drain()
	select {
	case <-drained:
	case <-ctx.Done():
		g.Logger().Warn("giving up the calls that are still running")
	}
	g.path.GiveUp()
	select {
	case <-drained: // their outcomes are recorded
	case <-time.After(2 * time.Second):
	}
	closed := func(part string) { g.Logger().Debug("closed", "part", part) }
	g.mcp.KeepSessions(auth.Directory{})
	closed("sessions")
	for _, p := range slices.Backward(g.applied.Load().providers) {
		p.source.Stop()
	}
	g.sources.Wait()
	closed("providers")
	err := g.options.Ledger.Close()
	closed("audit")
	g.path.Tracer.Close()
	closed("telemetry")
	return err
}
