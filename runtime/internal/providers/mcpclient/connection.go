package mcpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/providers/kind"
	"github.com/conductor/conductor/runtime/internal/providers/remote"
	"github.com/conductor/conductor/runtime/provider"
)

// upstream is the provider. It outlasts its connections.
type upstream struct {
	*config
	env     kind.Env
	current atomic.Pointer[connection]
}

// connection lasts from a start to a loss. Over HTTP it has a link for each
// generation that the server speaks, so that a client gets what it would get directly.
type connection struct {
	*upstream
	host provider.Host
	ctx  context.Context
	fail context.CancelCauseFunc
	// session began with initialize, and sessionless with server/discover. One of them may be nil.
	session, sessionless *link
	tasks                sync.WaitGroup
	// mirrored has the tools that want arguments in headers too.
	mirrored atomic.Pointer[map[string]*mcp.Tool]

	mu      sync.Mutex
	changed map[string]bool // the lists that the server says have changed
	watched map[string]bool // the resources that clients have subscribed to
	// Each of these wakes a loop.
	listAgain, listenAgain, probeNow signal
}

// signal wakes a loop without waiting for it. Several signals count as one.
type signal chan struct{}

func (s signal) send() {
	select {
	case s <- struct{}{}:
	default:
	}
}

func (u *upstream) Run(ctx context.Context, host provider.Host) error {
	c := &connection{
		upstream:    u,
		host:        host,
		changed:     map[string]bool{},
		watched:     map[string]bool{},
		listAgain:   make(signal, 1),
		listenAgain: make(signal, 1),
		probeNow:    make(signal, 1),
	}
	c.ctx, c.fail = context.WithCancelCause(ctx)
	defer c.tasks.Wait()
	defer c.fail(nil)

	limit := u.env.ListTimeout
	tooSlow := fmt.Errorf("it did not answer within %s; raise initialListTimeoutMs if it is slow to start", limit)
	starting, cancel := context.WithTimeoutCause(c.ctx, limit, tooSlow)
	defer cancel()
	if err := c.connect(starting); err != nil {
		return err
	}
	catalog, err := c.list(starting)
	if err != nil {
		return err
	}
	u.current.Store(c)
	host.Publish(catalog)
	return c.follow(catalog)
}

const errUnconnected = provider.Unsent("its server is not connected, so the call was not sent; try again shortly")

func (u *upstream) Call(ctx context.Context, r *provider.Request) (json.RawMessage, error) {
	c := u.current.Load()
	if c == nil || c.ctx.Err() != nil {
		return nil, errUnconnected
	}
	l := cmp.Or(c.session, c.sessionless)
	method := mcp.MCPMethod(r.Method)
	isSubscription := method == mcp.MethodResourcesSubscribe || method == mcp.MethodResourcesUnsubscribe
	if isSubscription && l.stateless {
		c.watch(r.Name, method == mcp.MethodResourcesSubscribe)
		return json.RawMessage("{}"), nil
	}
	if !isSubscription && r.Client.Info().Stateless {
		l = c.newest()
	}
	result, err := l.forward(ctx, r)
	if err != nil && ctx.Err() == nil && !isRefusal(err) {
		c.probeNow.send()
	}
	return result, err
}

// isRefusal reports whether an error is the server's own answer, which shows that the server is there.
func isRefusal(err error) bool { return errors.As(err, new(*provider.Error)) }

// newest returns the link of the later generation, which is the one that lists and probes.
func (c *connection) newest() *link { return cmp.Or(c.sessionless, c.session) }

// connect tries initialize first, because many older servers exit or fall silent at any other first message.
func (c *connection) connect(ctx context.Context) error {
	first, err := c.open(ctx)
	if err != nil {
		return err
	}
	var errInitialize, errDiscover error
	if c.Protocol != mcp.ProtocolVersion20260728 {
		errInitialize = first.initialize(ctx)
		if errInitialize == nil {
			c.session = first
			c.addSessionless(ctx)
			return nil
		}
	}
	if c.Protocol != "initialize" && ctx.Err() == nil {
		errDiscover = c.discover(ctx, first)
		if errDiscover == nil {
			return nil
		}
	}
	return cmp.Or(errInitialize, errDiscover, context.Cause(ctx))
}

// addSessionless finds out whether an HTTP server that gave a session speaks the later generation too.
func (c *connection) addSessionless(ctx context.Context) {
	first, overHTTP := c.session.transport.(*streamable)
	if !overHTTP || c.Protocol == "initialize" || ctx.Err() != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, c.env.ListTimeout/4) // the listing needs the rest
	defer cancel()
	second := c.newLink()
	second.transport = newStreamable(second, first.client)
	_ = c.discover(ctx, second) // the session serves all clients otherwise
}

func (c *connection) discover(ctx context.Context, l *link) error {
	if err := l.discover(ctx); err != nil {
		return err
	}
	c.sessionless = l
	c.tasks.Go(c.listen)
	return nil
}

// open returns a link over the configured transport, on which nothing has been said yet.
func (c *connection) open(ctx context.Context) (l *link, err error) {
	l = c.newLink()
	if c.Transport == "stdio" {
		l.transport, err = startChild(l)
		return l, err
	}
	client, err := remote.NewClient(c.URL, c.Access, c.env.AddSecret)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(c.ctx, client.Close)
	if c.Transport == "sse" {
		l.transport, err = openEventStream(ctx, l, client)
		return l, err
	}
	l.transport = newStreamable(l, client)
	return l, nil
}
