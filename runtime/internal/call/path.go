// Package call is the one path that every call takes, whichever door it came in by:
//
//	permit ─> limit ─> approve ─> run ─> audit ─> Result
//
// A door makes a Caller for each request. Caller.Permit (permit.go) gives a Call, and Call.Run (call.go) takes the
// other steps. The door then writes the Result in its own format. When a command calls a tool, that call re-enters
// through the grant that the command was given (host.go).
package call

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/internal/auth"
	"github.com/conductor/conductor/runtime/internal/catalog"
	"github.com/conductor/conductor/runtime/internal/inflight"
	"github.com/conductor/conductor/runtime/internal/providers/source"
	"github.com/conductor/conductor/runtime/internal/redact"
	"github.com/conductor/conductor/runtime/internal/telemetry"
	"github.com/conductor/conductor/runtime/ledger"
)

// ErrClosing is the error for a call that comes during a shutdown.
var ErrClosing = errors.New("the gateway is shutting down; send the call again in a moment")

// Options is what a path needs beside its state.
type Options struct {
	// Ledger has the audit and the approvals. A path without one serves one person's commands: it has nothing to
	// record, and needs none of the other options.
	Ledger  *ledger.Ledger
	Log     *slog.Logger
	Metrics *telemetry.Metrics
	Tracer  *telemetry.Tracer
}

// Path serves calls. It is safe for concurrent use.
type Path struct {
	Options
	// Open ends when streams are to end, and Working when the calls in flight are to be given up.
	Open, Working context.Context
	endStreams    context.CancelFunc
	giveUp        context.CancelCauseFunc

	state  atomic.Pointer[State]
	calls  inflight.Gate
	limits limits
	// unaudited is set while the last write to the ledger has failed.
	unaudited atomic.Bool
}

// State is a config with the providers' listings at one moment. It does not change once installed.
type State struct {
	Catalog *catalog.Catalog
	Users   auth.Directory
	// Sources has each provider's, by its name.
	Sources map[string]*source.Source
	// Credentials are hidden from an approver. Secrets has more, for the audit and the log.
	Credentials, Secrets redact.Secrets
	// ApprovalLifetime is how long an approval may wait, for its decision and then for its call.
	ApprovalLifetime time.Duration
	// Report, if set, is told of each call that has ended.
	Report func(ledger.Call)
}

// New returns a path that serves nothing until a state is installed.
func New(o Options) *Path {
	p := &Path{Options: o}
	p.Working, p.giveUp = context.WithCancelCause(context.Background())
	p.Open, p.endStreams = context.WithCancel(p.Working)
	p.Install(&State{Catalog: catalog.New(catalog.Options{})})
	return p
}

// Install serves another state from now on. Calls in flight finish on the one that they began with.
func (p *Path) Install(s *State) { p.state.Store(s) }

// State returns the present one.
func (p *Path) State() *State { return p.state.Load() }

// EndStreams is the first step of a shutdown.
func (p *Path) EndStreams() { p.endStreams() }

// Drain takes no more calls, and returns a channel that is closed once those in flight have ended.
func (p *Path) Drain() <-chan struct{} { return p.calls.Close() }

// GiveUp cancels the calls in flight.
func (p *Path) GiveUp() { p.giveUp(errors.New("the gateway shut down before the call ended")) }

// Auditing reports whether calls can be recorded.
func (p *Path) Auditing() bool {
	// A balancer sends no calls to a replica that cannot, so only this can find that the ledger's server is back.
	if p.unaudited.Load() && p.Ledger.Shared() && p.Ledger.Ready() == nil {
		p.unaudited.Store(false)
	}
	return !p.unaudited.Load() && p.Ledger.InPlace() == nil
}

// Caller is who one request is from, with the state that serves it.
type Caller struct {
	path  *Path
	State *State
	User  *auth.User
	// View is nil for auth.Nobody.
	View *catalog.View

	// The door fills in the rest, for the audit.
	RequestID, Method string
	Trace             telemetry.Context
	// Host, if set, gives commands their tools and approvals, in place of this path.
	Host runtime.Host
}

// Caller returns the caller of a new request, who is served by the present state.
func (p *Path) Caller(user *auth.User) *Caller {
	c := &Caller{path: p, State: p.State()}
	c.SetUser(user)
	return c
}

// SetUser is for a caller who has just signed in.
func (c *Caller) SetUser(user *auth.User) {
	c.User = user
	if user != auth.Nobody {
		c.View = c.State.Catalog.ViewOf(user)
	}
}
