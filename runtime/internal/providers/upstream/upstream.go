// Package upstream is the provider that stands for another MCP server.
package upstream

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/providers/remote"
	"github.com/conductor/conductor/runtime/internal/wire"
	"github.com/conductor/conductor/runtime/provider"
)

// Options says how to reach a server.
type Options struct {
	// Transport is stdio, http or sse.
	Transport string
	// Protocol is "initialize" or "2026-07-28" to speak that generation alone.
	Protocol string

	Command, Dir string
	Args, Env    []string

	URL     string
	Auth    remote.Auth
	Headers map[string]string
	// Fetched is told of each token.
	Fetched func(token string)

	// Patience bounds the start, each listing and each probe.
	Patience time.Duration
	Version  string
	Log      *slog.Logger
}

// An idle server is probed this often.
const probeEvery = 15 * time.Second

// Provider implements provider.Provider.
type Provider struct {
	Options
	current atomic.Pointer[connection]
}

// connection lasts from a start to a loss. Over HTTP it has a link for each
// generation that the server speaks, so that a client gets what it would get directly.
type connection struct {
	*Provider
	host                 provider.Host
	ctx                  context.Context
	fail                 context.CancelCauseFunc
	session, sessionless *link
	tasks                sync.WaitGroup
	// mirrored has the tools that want arguments in headers too.
	mirrored atomic.Pointer[map[string]*mcp.Tool]

	mu      sync.Mutex
	changed map[string]bool
	watched map[string]bool // resources
	// Each of these wakes a loop.
	relist, relisten, suspect chan struct{}
}

// Run implements provider.Provider.
func (p *Provider) Run(ctx context.Context, host provider.Host) error {
	c := &connection{
		Provider: p, host: host, changed: map[string]bool{}, watched: map[string]bool{},
		relist: make(chan struct{}, 1), relisten: make(chan struct{}, 1), suspect: make(chan struct{}, 1),
	}
	c.ctx, c.fail = context.WithCancelCause(ctx)
	defer c.tasks.Wait()
	defer c.fail(nil)
	starting, done := context.WithTimeoutCause(c.ctx, p.Patience, fmt.Errorf("it did not answer within %s; raise initialListTimeoutMs if it is slow to start", p.Patience))
	defer done()
	if err := c.connect(starting); err != nil {
		return err
	}
	catalog, err := c.list(starting)
	if err != nil {
		return err
	}
	p.current.Store(c)
	host.Publish(catalog)
	return c.follow(catalog)
}

func wake(loop chan struct{}) {
	select {
	case loop <- struct{}{}:
	default:
	}
}

// connect tries initialize first, because many older servers exit or fall silent at any other first message.
func (c *connection) connect(ctx context.Context) error {
	first, err := c.open(ctx)
	if err != nil {
		return err
	}
	var refused, undiscovered error
	if c.Protocol != mcp.ProtocolVersion20260728 {
		if refused = first.initialize(ctx); refused == nil {
			c.session = first
		}
	}
	if c.Protocol != "initialize" && ctx.Err() == nil && (c.session == nil || c.Transport == "http") {
		second := first
		if c.session != nil {
			second = c.newLink(first.transport.(*streamable).sibling)
			var done func()
			ctx, done = context.WithTimeout(ctx, c.Patience/4) // the listing needs the rest
			defer done()
		}
		if undiscovered = second.discover(ctx); undiscovered == nil {
			c.sessionless = second
			c.tasks.Go(c.listen)
		}
	}
	if c.session == nil && c.sessionless == nil {
		return cmp.Or(refused, undiscovered, context.Cause(ctx))
	}
	return nil
}

func (c *connection) open(ctx context.Context) (l *link, err error) {
	if c.Transport == "stdio" {
		l = c.newLink(func(l *link) (t transport) { t, err = startChild(l); return t })
		return l, err
	}
	client, err := remote.New(c.URL, c.Auth, c.Headers, c.Fetched)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(c.ctx, client.Close)
	if c.Transport == "sse" {
		l = c.newLink(func(l *link) (t transport) { t, err = openEvents(ctx, l, client); return t })
		return l, err
	}
	return c.newLink((&streamable{client: client}).sibling), nil
}

// main is the link that lists.
func (c *connection) main() *link { return cmp.Or(c.sessionless, c.session) }

// follow keeps the catalog current, and notices a server that has gone.
func (c *connection) follow(catalog provider.Catalog) error {
	probes := time.NewTicker(probeEvery)
	defer probes.Stop()
	for {
		relist := false
		select {
		case <-c.ctx.Done():
			return context.Cause(c.ctx)
		case <-c.relist:
			relist = true
		case <-c.suspect:
		case <-probes.C:
			relist = c.session == nil && !c.main().capabilities().Object("tools").True("listChanged")
		}
		var err error
		ctx, done := context.WithTimeoutCause(c.ctx, c.Patience, errSilent)
		if relist {
			catalog, err = c.refresh(ctx, catalog)
		} else {
			err = c.main().ping(ctx)
		}
		done()
		// A server that does one thing at a time is silent while it works.
		busy := errors.Is(err, errSilent) && c.main().busy()
		if refusal := (*provider.Error)(nil); err != nil && !busy && !errors.As(err, &refusal) {
			return err
		} else if err != nil && relist {
			c.Log.Warn("cannot list again yet", "error", err)
			time.AfterFunc(probeEvery, func() { wake(c.relist) })
		}
	}
}

var errSilent = errors.New("it has stopped answering")

func (c *connection) refresh(ctx context.Context, before provider.Catalog) (provider.Catalog, error) {
	c.mu.Lock()
	changed := slices.Sorted(maps.Keys(c.changed))
	clear(c.changed)
	c.mu.Unlock()
	catalog, err := c.list(ctx)
	if err != nil {
		return before, err
	}
	if changed == nil && !sameCatalog(before, catalog) {
		changed = []string{""}
	}
	for _, catalog.Changed = range changed {
		c.host.Publish(catalog)
	}
	return catalog, nil
}

// announce takes a notification that concerns no one call.
func (c *connection) announce(m wire.Message) {
	switch m.Method {
	case mcp.MethodNotificationToolsListChanged, mcp.MethodNotificationPromptsListChanged, mcp.MethodNotificationResourcesListChanged:
		c.mu.Lock()
		c.changed[m.Method[len("notifications/"):len(m.Method)-len("/list_changed")]] = true
		c.mu.Unlock()
		wake(c.relist)
	case mcp.MethodNotificationResourceUpdated:
		c.host.ResourceUpdated(withoutProtocolMeta(wire.ObjectOf(m.Params)).JSON())
	}
}

const errUnconnected = provider.Unsent("its server is not connected, so the call was not sent; try again shortly")

// Call implements provider.Provider.
func (p *Provider) Call(ctx context.Context, r *provider.Request) (json.RawMessage, error) {
	c := p.current.Load()
	if c == nil || c.ctx.Err() != nil {
		return nil, errUnconnected
	}
	l := cmp.Or(c.session, c.sessionless)
	switch method := mcp.MCPMethod(r.Method); {
	case method == mcp.MethodResourcesSubscribe || method == mcp.MethodResourcesUnsubscribe:
		if l.stateless {
			c.watch(r.Name, method == mcp.MethodResourcesSubscribe)
			return json.RawMessage("{}"), nil
		}
	case r.Client.Info().Stateless:
		l = c.main()
	}
	result, err := l.forward(ctx, r)
	if refusal := (*provider.Error)(nil); err != nil && ctx.Err() == nil && !errors.As(err, &refusal) {
		wake(c.suspect)
	}
	return result, err
}
