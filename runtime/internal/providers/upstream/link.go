package upstream

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/providers/remote"
	"github.com/conductor/conductor/runtime/internal/wire"
	"github.com/conductor/conductor/runtime/provider"
)

// transport carries a link's messages. What comes back goes to link.receive.
type transport interface {
	// send may wait for the reply to a request, whose call it is given.
	send(ctx context.Context, m wire.Message, origin *call) error
}

// link speaks one generation of the protocol, for all users at once.
type link struct {
	*connection
	transport transport
	stateless bool
	// hello is the result of initialize or server/discover.
	hello atomic.Pointer[wire.Object]

	serial    atomic.Int64
	calling   sync.Mutex
	pending   map[string]*call
	abandoned map[string]time.Time // by user
	served    map[string]time.Time // by user
	asking    sync.Map             // the server's requests, by id, to their cancellation
}

// call is a request that awaits its reply.
type call struct {
	ctx    context.Context
	serial int64
	from   *provider.Request // nil for the gateway's own
	reply  atomic.Pointer[wire.Message]
	done   chan struct{} // closed by the reply
	asked  int
}

// isClients reports whether there is a call, and it is not the gateway's own.
func (c *call) isClients() bool { return c != nil && c.from != nil }

// doFor sends a request, and tells a client's call whether it went out.
func doFor(origin *call, client *remote.Client, r *http.Request) (*http.Response, error) {
	if origin.isClients() {
		return client.Call(r)
	}
	return client.Do(r)
}

// Roots are left out, since one user's would change a server that all share.
const ownCapabilities = `{"elicitation":{"form":{},"url":{}},"sampling":{}}`

func (c *connection) newLink(open func(*link) transport) *link {
	l := &link{connection: c, pending: map[string]*call{}, abandoned: map[string]time.Time{}, served: map[string]time.Time{}}
	l.hello.Store(&wire.Object{})
	l.transport = open(l)
	return l
}

func (l *link) capabilities() wire.Object { return l.hello.Load().Object("capabilities") }

func (l *link) identity() json.RawMessage {
	return wire.Object{"name": wire.Quote("conductor"), "version": wire.Quote(l.Version)}.JSON()
}

func (l *link) initialize(ctx context.Context) error {
	raw, err := l.request(ctx, mcp.MethodInitialize, wire.Object{
		"protocolVersion": wire.Quote(mcp.LATEST_LEGACY_PROTOCOL_VERSION), "capabilities": json.RawMessage(ownCapabilities), "clientInfo": l.identity(),
	}, nil)
	if err != nil {
		return err
	}
	l.hello.Store(new(wire.ObjectOf(raw)))
	if err = l.transport.send(ctx, wire.Message{Method: string(mcp.MethodNotificationInitialized)}, nil); err == nil && l.capabilities()["logging"] != nil {
		// Each client's own level is applied later. A server may refuse this and still work.
		l.tasks.Go(func() { _, _ = l.request(l.ctx, mcp.MethodSetLogLevel, wire.Object{"level": wire.Quote("debug")}, nil) })
	}
	return err
}

func (l *link) discover(ctx context.Context) error {
	l.stateless = true
	raw, err := l.request(ctx, mcp.MethodServerDiscover, nil, nil)
	if err != nil {
		return err
	}
	hello := wire.ObjectOf(raw)
	if !slices.ContainsFunc(hello.List("supportedVersions"), func(v json.RawMessage) bool { return wire.Unquote(v) == mcp.ProtocolVersion20260728 }) {
		return fmt.Errorf("it speaks the versions %s, and not %s; upgrade conductor", hello["supportedVersions"], mcp.ProtocolVersion20260728)
	}
	l.hello.Store(new(hello.With("serverInfo", hello.Object("_meta")[mcp.MetaKeyServerInfo])))
	return nil
}

func (l *link) ping(ctx context.Context) error {
	method := mcp.MethodPing
	if l.stateless {
		method = mcp.MethodServerDiscover
	}
	_, err := l.request(ctx, method, nil, nil)
	return err
}

func (l *link) busy() bool {
	l.calling.Lock()
	defer l.calling.Unlock()
	return slices.ContainsFunc(slices.Collect(maps.Values(l.pending)), func(c *call) bool { return c.from != nil })
}

// forward makes a client's request the gateway's own.
func (l *link) forward(ctx context.Context, r *provider.Request) (json.RawMessage, error) {
	params := wire.Object(r.Params).With("arguments", r.Arguments)
	if method := mcp.MCPMethod(r.Method); method == mcp.MethodToolsCall || method == mcp.MethodPromptsGet {
		params["name"] = wire.Quote(r.Name)
	} else if method != mcp.MethodCompletionComplete {
		params["uri"] = wire.Quote(r.Name)
	}
	if !l.stateless {
		params["inputResponses"], params["requestState"] = nil, nil
	}
	result, err := l.request(ctx, mcp.MCPMethod(r.Method), params, r)
	if err != nil || !l.stateless {
		return result, err
	}
	plain := withoutProtocolMeta(wire.ObjectOf(result))
	if plain.Text("resultType") == "complete" {
		delete(plain, "resultType")
	}
	return plain.JSON(), nil
}

// withoutProtocolMeta removes the keys that speak of one hop.
func withoutProtocolMeta(o wire.Object) wire.Object {
	meta := o.Object("_meta")
	maps.DeleteFunc(meta, func(key string, _ json.RawMessage) bool {
		return key == mcp.MetaKeyServerInfo || key == mcp.MetaKeySubscriptionID
	})
	if len(meta) == 0 {
		return o.With("_meta", nil)
	}
	return o.With("_meta", meta.JSON())
}

func (l *link) meta(id json.RawMessage, from *provider.Request) json.RawMessage {
	meta, client := wire.Object{}, provider.ClientInfo{}
	if from != nil {
		client = from.Client.Info()
		if maps.Copy(meta, from.Meta); meta["progressToken"] != nil {
			meta["progressToken"] = id // two clients may have chosen the same
		}
	}
	if l.stateless {
		meta[mcp.MetaKeyProtocolVersion], meta[mcp.MetaKeyClientInfo] = wire.Quote(mcp.ProtocolVersion20260728), l.identity()
		meta[mcp.MetaKeyClientCapabilities] = wire.ObjectOf(client.Capabilities).With("extensions", nil).With("tasks", nil).JSON()
		if client.LogLevel != "" {
			meta[mcp.MetaKeyLogLevel] = wire.Quote(client.LogLevel)
		}
	}
	if len(meta) == 0 {
		return nil
	}
	return meta.JSON()
}

// request sends once. Whatever goes wrong after that, the call may have run.
func (l *link) request(ctx context.Context, method mcp.MCPMethod, params wire.Object, from *provider.Request) (json.RawMessage, error) {
	c := &call{ctx: ctx, serial: l.serial.Add(1), from: from, done: make(chan struct{})}
	id := strconv.FormatInt(c.serial, 10)
	l.calling.Lock()
	l.pending[id] = c
	l.calling.Unlock()
	err := l.transport.send(ctx, wire.Message{ID: []byte(id), Method: string(method), Params: params.With("_meta", l.meta([]byte(id), from)).JSON()}, c)
	if err == nil {
		select {
		case <-c.done:
		case <-ctx.Done():
		case <-l.ctx.Done():
		}
	}
	switch m := l.forget(id, c); {
	case errors.As(err, new(provider.Unsent)):
		return nil, err
	case m == nil:
	case m.Error != nil:
		return nil, m.Error
	case m.Result[0] != '{':
		return nil, errors.New("its server gave a result that is not an object")
	default:
		return m.Result, nil
	}
	if ctx.Err() != nil && l.ctx.Err() == nil {
		if _, overHTTP := l.transport.(*streamable); method != mcp.MethodInitialize && (!overHTTP || !l.stateless) {
			go l.tell(wire.Message{Method: string(mcp.MethodNotificationCancelled), Params: wire.Object{"requestId": []byte(id)}.JSON()})
		}
		return nil, context.Cause(ctx)
	}
	return nil, cmp.Or(context.Cause(l.ctx), err)
}

func (l *link) forget(id string, c *call) (reply *wire.Message) {
	l.calling.Lock()
	defer l.calling.Unlock()
	delete(l.pending, id)
	if reply = c.reply.Load(); reply == nil && c.from != nil {
		l.abandoned[c.from.Client.Info().User] = time.Now()
	}
	if c.from != nil && c.from.Client.Info().User != "" {
		l.served[c.from.Client.Info().User] = time.Now()
	}
	return reply
}

// tell sends what gets no reply.
func (l *link) tell(m wire.Message) {
	ctx, done := context.WithTimeout(l.ctx, l.Patience)
	defer done()
	if err := l.transport.send(ctx, m, nil); err != nil {
		l.Log.Debug("a message was not delivered", "error", err)
	}
}
