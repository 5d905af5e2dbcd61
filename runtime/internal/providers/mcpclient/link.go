package mcpclient

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/jsonrpc"
	"github.com/conductor/conductor/runtime/internal/providers/remote"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/value"
)

// transport carries a link's messages. What comes back goes to link.receive.
type transport interface {
	// send may wait for the reply to a request, whose call it is given.
	send(ctx context.Context, m jsonrpc.Message, origin *call) error
}

// link speaks one generation of the protocol, for all users at once.
type link struct {
	*connection
	transport transport
	stateless bool
	// hello is the result of initialize or server/discover.
	hello  atomic.Pointer[value.Object]
	serial atomic.Int64
	// questions has a context.CancelFunc for each of the server's open requests, by id.
	questions sync.Map

	callsMu sync.Mutex
	pending map[string]*call // by id
	// These say when each user last gave a call up, and last ended one.
	abandoned, served map[string]time.Time
}

func (c *connection) newLink() *link {
	return &link{
		connection: c,
		pending:    map[string]*call{},
		abandoned:  map[string]time.Time{},
		served:     map[string]time.Time{},
	}
}

// call is a request that awaits its reply.
type call struct {
	ctx    context.Context
	serial int64
	from   *provider.Request // nil for the gateway's own
	reply  atomic.Pointer[jsonrpc.Message]
	done   chan struct{} // closed by the reply
	asked  int           // how many of the server's questions were put to its client
}

// isClients reports whether there is a call, and it is not the gateway's own.
func (c *call) isClients() bool { return c != nil && c.from != nil }

func (c *call) isAnswered() bool { return c != nil && c.reply.Load() != nil }

func (c *call) user() string { return c.from.Client.Info().User }

// doFor sends a request, and tells a client's call whether it went out.
func doFor(origin *call, client *remote.Client, r *http.Request) (*http.Response, error) {
	if origin.isClients() {
		return client.Call(r)
	}
	return client.Do(r)
}

// request sends once. Whatever goes wrong after that, the call may have run. from is nil for the gateway's own.
func (l *link) request(
	ctx context.Context, method mcp.MCPMethod, params *value.Object, from *provider.Request,
) (json.RawMessage, error) {
	c := &call{ctx: ctx, serial: l.serial.Add(1), from: from, done: make(chan struct{})}
	id := json.RawMessage(strconv.FormatInt(c.serial, 10))
	l.callsMu.Lock()
	l.pending[string(id)] = c
	l.callsMu.Unlock()

	m := jsonrpc.Message{ID: id, Method: string(method), Params: params.With("_meta", l.meta(id, from)).JSON()}
	err := l.transport.send(ctx, m, c)
	if err == nil {
		select {
		case <-c.done:
		case <-ctx.Done():
		case <-l.ctx.Done():
		}
	}
	reply := l.finish(id, c)
	switch {
	case errors.As(err, new(provider.Unsent)):
		return nil, err
	case reply != nil:
		return resultOf(reply)
	case ctx.Err() != nil && l.ctx.Err() == nil:
		l.cancel(m)
		return nil, context.Cause(ctx)
	}
	return nil, cmp.Or(context.Cause(l.ctx), err)
}

func resultOf(reply *jsonrpc.Message) (json.RawMessage, error) {
	if reply.Error != nil {
		return nil, reply.Error
	}
	if reply.Result[0] != '{' {
		return nil, errors.New("its server gave a result that is not an object")
	}
	return reply.Result, nil
}

// finish stops waiting for a call's reply, and returns that if it has come.
func (l *link) finish(id json.RawMessage, c *call) *jsonrpc.Message {
	l.callsMu.Lock()
	defer l.callsMu.Unlock()
	delete(l.pending, string(id))
	reply := c.reply.Load()
	if !c.isClients() {
		return reply
	}
	user := c.user()
	if reply == nil {
		l.abandoned[user] = time.Now()
	}
	if user != "" {
		l.served[user] = time.Now()
	}
	return reply
}

// cancel tells the server that a request was given up. Over stateless HTTP, the closed connection says so.
func (l *link) cancel(request jsonrpc.Message) {
	_, overHTTP := l.transport.(*streamable)
	if request.Method == string(mcp.MethodInitialize) || overHTTP && l.stateless {
		return
	}
	params := value.NewObject("requestId", request.ID).JSON()
	go l.tell(jsonrpc.Message{Method: string(mcp.MethodNotificationCancelled), Params: params})
}

// tell sends what gets no reply.
func (l *link) tell(m jsonrpc.Message) {
	ctx, cancel := context.WithTimeout(l.ctx, l.env.ListTimeout)
	defer cancel()
	if err := l.transport.send(ctx, m, nil); err != nil {
		l.env.Log.Debug("a message was not delivered", "error", err)
	}
}

// busy reports whether a client's call is running.
func (l *link) busy() bool {
	l.callsMu.Lock()
	defer l.callsMu.Unlock()
	for _, c := range l.pending {
		if c.isClients() {
			return true
		}
	}
	return false
}
