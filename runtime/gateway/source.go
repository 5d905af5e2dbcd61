package gateway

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

	"github.com/conductor/conductor/runtime/internal/offer"
	"github.com/conductor/conductor/runtime/provider"
)

type condition string

const (
	starting     condition = "starting"
	up           condition = "up"
	reconnecting condition = "reconnecting"
	failed       condition = "failed"
)

type status struct {
	State condition `json:"state"`
	Since time.Time `json:"since"`
	// These are for admins.
	Error    string   `json:"error,omitempty"`
	Tools    *int     `json:"tools,omitempty"`
	HeldBack []string `json:"heldBack,omitempty"`
}

// source keeps a provider running. It is the provider's Host.
type source struct {
	g        *Gateway
	name     string
	config   Source
	provider provider.Provider
	log      *slog.Logger
	stop     context.CancelFunc

	// The last catalog stays while the provider is down, so that clients' lists hold still.
	catalog atomic.Pointer[catalog]
	current atomic.Pointer[status]
	settled chan struct{}
	settle  func()

	calls     gate
	successor atomic.Pointer[source]
}

func (g *Gateway) start(p ProviderConfig, made provider.Provider, before *source) *source {
	s := &source{g: g, name: p.Name, config: p.Source, provider: made, log: g.log.With("scope", "provider", "provider", p.Name), settled: make(chan struct{})}
	s.settle = sync.OnceFunc(func() { close(s.settled) })
	s.become(starting, nil)
	if s.catalog.Store(&catalog{}); before != nil {
		s.catalog.Store(before.catalog.Load())
	}
	ctx, stop := context.WithCancel(context.Background())
	s.stop = stop
	g.running.Go(func() { s.supervise(ctx) })
	return s
}

func (s *source) status() status { return *s.current.Load() }

func (s *source) become(state condition, cause error) {
	now := status{State: state, Since: time.Now().UTC().Truncate(time.Millisecond)}
	if before := s.current.Load(); before != nil && before.State == state {
		now.Since = before.Since
	}
	if cause != nil {
		now.Error = cause.Error()
	}
	s.current.Store(&now)
}

func (s *source) supervise(ctx context.Context) {
	defer s.settle()
	rules := s.config.Reconnect
	first, longest := milliseconds(rules.InitialDelayMs, time.Second), milliseconds(rules.MaxDelayMs, 30*time.Second)
	for attempts, delay := 0, first; ; attempts, delay = attempts+1, min(2*delay, longest) {
		err := cmp.Or(guarded(func() error { return s.provider.Run(ctx, s) }), errors.New("it has stopped"))
		if ctx.Err() != nil {
			return
		} else if s.status().State == up {
			attempts, delay = 0, first
		}
		if rules.MaxAttempts > 0 && attempts >= rules.MaxAttempts {
			s.become(failed, err)
			s.log.Error("gave up reconnecting; save the config again to retry", "error", err)
			return
		}
		// The jitter keeps replicas from returning to an upstream all at once.
		wait := delay/2 + rand.N(delay/2+1)
		s.become(reconnecting, err)
		s.settle()
		s.log.Warn("unavailable", "error", err, "retryInMs", wait.Milliseconds())
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return
		}
	}
}

// guarded keeps a provider's panic from ending the others.
func guarded(run func() error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("it panicked: %v", fault)
		}
	}()
	return run()
}

// Publish implements provider.Host.
func (s *source) Publish(offered provider.Catalog) {
	s.catalog.Store(readCatalog(offered, s.g.vault.filter().WithoutWords(), s.log))
	s.g.republish(s, offered.Changed)
	arrived := s.status().State != up
	if s.become(up, nil); arrived {
		s.log.Info("connected", "tools", len(offered.Tools))
	}
	if s.settle(); arrived || offered.Changed == "resources" {
		go s.g.resubscribe(s)
	}
}

// ResourceUpdated implements provider.Host.
func (s *source) ResourceUpdated(params json.RawMessage) {
	s.g.listeners.updated(s, s.g.vault.filter().JSON(params))
}

// retire stops the provider once its calls have ended.
func (s *source) retire(successor *source) {
	s.successor.Store(successor)
	select {
	case <-s.calls.close():
	case <-s.g.working.Done():
	}
	s.stop()
}

// call sends a request. With a destination, it does so only if that is still the tool's.
func (s *source) call(ctx context.Context, r *provider.Request, destination string) (json.RawMessage, error) {
	select {
	case <-s.settled:
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return nil, provider.Unsent("the call was not sent")
	}
	if !s.calls.enter() {
		if next := s.successor.Load(); next != nil {
			return next.call(ctx, r, destination)
		}
		return nil, provider.Unsent(fmt.Sprintf("the provider %s has been removed, so the call was not sent", s.name))
	}
	defer s.calls.leave()
	if state := s.status().State; state != up {
		return nil, provider.Unsent(fmt.Sprintf("the provider %s is unavailable (%s), so the call was not sent; try again later", s.name, state))
	}
	if destination != "" && destination != s.destination(s.catalog.Load(), r.Name) {
		return nil, provider.Unsent("the provider " + s.name + " has changed since the approval was asked for, " +
			"so the call was not sent; make it again")
	}
	var result json.RawMessage
	err := guarded(func() (err error) {
		// A command has only its caller's input and tools' replies that were filtered, and its answer is verified.
		if _, isCommand := s.provider.(*offer.Provider); isCommand {
			result, err = s.provider.Call(ctx, r)
		} else {
			result, err = s.g.vault.call(ctx, s.provider, *r)
		}
		return err
	})
	if refusal := (*provider.Error)(nil); err != nil && ctx.Err() == nil && !errors.As(err, &refusal) && !errors.As(err, new(provider.Unsent)) {
		err = fmt.Errorf("the provider %s failed: %w", s.name, err)
	}
	return result, err
}

// destination stands for all beside its arguments that decides what a call of a tool sends, and where to.
func (s *source) destination(c *catalog, tool string) string {
	return s.config.destination(tool) + c.Targets[tool]
}
