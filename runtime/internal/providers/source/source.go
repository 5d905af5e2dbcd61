// Package source keeps a provider of any type running: it starts it, starts it again after a loss, holds its latest
// listing, and retires it once its calls have ended. Start at Start and Source.Call.
package source

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/conductor/conductor/runtime/internal/catalog"
	"github.com/conductor/conductor/runtime/internal/inflight"
	"github.com/conductor/conductor/runtime/provider"
)

// State is how a provider is doing.
type State string

// The states of a provider. Failed is for one that has used up its attempts.
const (
	Starting     State = "starting"
	Up           State = "up"
	Reconnecting State = "reconnecting"
	Failed       State = "failed"
)

// Status is a provider's state, with since when and why.
type Status struct {
	State State     `json:"state"`
	Since time.Time `json:"since"`
	Error string    `json:"error,omitempty"`
}

// Options is what a source needs.
type Options struct {
	Name     string
	Provider provider.Provider
	Log      *slog.Logger
	Vault    *Vault
	// Patience is how long a request of the gateway's own may take.
	Patience time.Duration
	// The wait before a restart doubles from FirstDelay to MaxDelay. MaxAttempts is 0 for no limit.
	FirstDelay, MaxDelay time.Duration
	MaxAttempts          int
	// Destination stands for all in the config that decides what a call of a tool sends, and where to.
	Destination func(tool string) string

	// Published is called for each new listing. changed names the list that the provider says has changed.
	Published func(s *Source, changed string)
	// LostSubscriptions is called, on a goroutine of its own, when the provider may have forgotten them.
	LostSubscriptions func(s *Source)
	ResourceUpdated   func(s *Source, params json.RawMessage)
}

// Source is a provider that is kept running. It is that provider's provider.Host.
type Source struct {
	options Options
	// The last listing stays while the provider is down, so that clients' lists hold still.
	listing atomic.Pointer[catalog.Listing]
	status  atomic.Pointer[Status]

	settled chan struct{}
	settle  func()
	stop    context.CancelFunc

	calls     inflight.Gate
	successor atomic.Pointer[Source]
}

func newSource(o Options, listing *catalog.Listing, state State) *Source {
	s := &Source{options: o, settled: make(chan struct{}), stop: func() {}}
	s.settle = sync.OnceFunc(func() { close(s.settled) })
	s.listing.Store(listing)
	s.become(state, nil)
	return s
}

// Start runs a provider in the group, and does not wait for it. Until it publishes, it has the listing of the source
// that it replaces, if there is one.
func Start(o Options, replaced *Source, running *sync.WaitGroup) *Source {
	listing := &catalog.Listing{}
	if replaced != nil && replaced.Listing().Runtime == nil {
		listing = replaced.Listing()
	}
	s := newSource(o, listing, Starting)
	var ctx context.Context
	ctx, s.stop = context.WithCancel(context.Background())
	running.Go(func() { s.supervise(ctx) })
	return s
}

// Static returns the source of a listing whose items serve themselves, as commands do. It is always up.
func Static(name string, listing *catalog.Listing) *Source {
	s := newSource(Options{Name: name}, listing, Up)
	s.settle()
	return s
}

// Name returns the provider's.
func (s *Source) Name() string { return s.options.Name }

// Listing returns the latest.
func (s *Source) Listing() *catalog.Listing { return s.listing.Load() }

// Status returns the present one.
func (s *Source) Status() Status { return *s.status.Load() }

// Settled is closed once the provider has started, or failed to for the first time.
func (s *Source) Settled() <-chan struct{} { return s.settled }

func (s *Source) become(state State, cause error) {
	now := Status{State: state, Since: time.Now().UTC().Truncate(time.Millisecond)}
	if before := s.status.Load(); before != nil && before.State == state {
		now.Since = before.Since
	}
	if cause != nil {
		now.Error = cause.Error()
	}
	s.status.Store(&now)
}

func (s *Source) supervise(ctx context.Context) {
	defer s.settle()
	o := s.options
	attempts, delay := 0, o.FirstDelay
	for {
		err := cmp.Or(s.run(ctx), errors.New("it has stopped"))
		if ctx.Err() != nil {
			return
		}
		if s.Status().State == Up {
			attempts, delay = 0, o.FirstDelay
		}
		if o.MaxAttempts > 0 && attempts >= o.MaxAttempts {
			s.become(Failed, err)
			o.Log.Error("gave up reconnecting; save the config again to retry", "error", err)
			return
		}
		// The jitter keeps replicas from returning to an upstream all at once.
		wait := delay/2 + rand.N(delay/2+1)
		s.become(Reconnecting, err)
		s.settle()
		o.Log.Warn("unavailable", "error", err, "retryInMs", wait.Milliseconds())
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return
		}
		attempts, delay = attempts+1, min(2*delay, o.MaxDelay)
	}
}

func (s *Source) run(ctx context.Context) (err error) {
	defer Recover(&err)
	return s.options.Provider.Run(ctx, s)
}

// Recover turns a panic into an error, so that one provider's fault does not end the others. Defer it.
func Recover(err *error) {
	if fault := recover(); fault != nil {
		*err = fmt.Errorf("it panicked: %v", fault)
	}
}

// Publish implements provider.Host.
func (s *Source) Publish(offered provider.Catalog) {
	o := s.options
	s.listing.Store(catalog.Read(offered, o.Vault.Filter().WithoutWords(), o.Log))
	o.Published(s, offered.Changed)
	arrived := s.Status().State != Up
	s.become(Up, nil)
	if arrived {
		o.Log.Info("connected", "tools", len(offered.Tools))
	}
	s.settle()
	if arrived || offered.Changed == "resources" {
		go o.LostSubscriptions(s)
	}
}

// ResourceUpdated implements provider.Host.
func (s *Source) ResourceUpdated(params json.RawMessage) {
	s.options.ResourceUpdated(s, s.options.Vault.Filter().JSON(params))
}

// Retire stops the provider once its calls have ended, or ctx has. Later calls go to the successor, if there is one.
func (s *Source) Retire(ctx context.Context, successor *Source) {
	if successor != nil && successor.options.Provider != nil {
		s.successor.Store(successor)
	}
	select {
	case <-s.calls.Close():
	case <-ctx.Done():
	}
	s.Stop()
}

// Stop tells the provider to end, and does not wait for that.
func (s *Source) Stop() { s.stop() }
