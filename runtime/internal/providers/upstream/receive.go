package upstream

import (
	"context"
	"encoding/json"
	"maps"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/wire"
)

// For this long, a server may still ask about a call that was given up, and log about any call.
const afterglow, logAfterglow = 2 * time.Second, 10 * time.Minute

// receive takes a message from the server, and never waits. origin is the call on whose stream it came, if any.
func (l *link) receive(data []byte, origin *call) {
	m, valid := wire.FromServer(data)
	switch method := mcp.MCPMethod(m.Method); {
	case !valid:
		if len(data) > 0 {
			l.Log.Debug("output that is no message", "line", string(data))
		}
	case method == "":
		c := l.find(m.ID)
		if m.ID == nil { // a request that the server could not read
			c = origin
		}
		if c != nil && c.reply.CompareAndSwap(nil, &m) {
			close(c.done)
		}
	case m.ID != nil:
		l.answer(m, origin)
	case method == mcp.MethodNotificationProgress:
		params := wire.ObjectOf(m.Params)
		if c := l.find(params["progressToken"]); c != nil && c.from != nil && c.from.Meta["progressToken"] != nil {
			c.from.Client.Notify(m.Method, params.With("progressToken", c.from.Meta["progressToken"]).JSON())
		}
	case method == mcp.MethodNotificationMessage || method == mcp.MethodNotificationElicitationComplete:
		if c := l.owner(origin, 0); c != nil {
			c.from.Client.Notify(m.Method, m.Params)
		} else {
			l.Log.Debug("a message for no one call", "params", string(m.Params))
		}
	case method == mcp.MethodNotificationCancelled:
		if cancel, found := l.asking.Load(string(wire.ObjectOf(m.Params)["requestId"])); found {
			cancel.(context.CancelFunc)()
		}
	default:
		l.announce(m)
	}
}

func (l *link) find(id json.RawMessage) *call {
	key := string(id)
	if text := wire.Unquote(id); text != "" { // some servers give a number back as a string
		key = text
	}
	l.calling.Lock()
	defer l.calling.Unlock()
	return l.pending[key]
}

// owner returns the call that a message belongs to. On a stream that all calls
// share, the protocol does not say, so there is an owner only while they are all one user's.
func (l *link) owner(origin *call, asks int) *call {
	if origin != nil && origin.from != nil {
		return origin
	}
	l.calling.Lock()
	defer l.calling.Unlock()
	maps.DeleteFunc(l.abandoned, func(_ string, at time.Time) bool { return time.Since(at) > afterglow })
	users := maps.Clone(l.abandoned)
	if maps.DeleteFunc(l.served, func(_ string, at time.Time) bool { return time.Since(at) > logAfterglow }); asks == 0 {
		maps.Copy(users, l.served)
	}
	var likeliest *call
	for _, c := range l.pending {
		if c.from == nil {
			continue
		}
		users[c.from.Client.Info().User] = time.Time{}
		if likeliest == nil || c.asked < likeliest.asked || c.asked == likeliest.asked && c.serial > likeliest.serial {
			likeliest = c
		}
	}
	if len(users) != 1 || likeliest == nil {
		return nil
	}
	likeliest.asked += asks
	return likeliest
}

// answer passes a request of the server's on to the client whose call it serves.
func (l *link) answer(m wire.Message, origin *call) {
	reply := func(result json.RawMessage, err error) { l.tell(wire.Reply(m.ID, result, err)) }
	switch method := mcp.MCPMethod(m.Method); {
	case method == mcp.MethodPing:
		go reply(json.RawMessage("{}"), nil)
		return
	case method != mcp.MethodElicitationCreate && method != mcp.MethodSamplingCreateMessage:
		go reply(nil, wire.Errorf(mcp.METHOD_NOT_FOUND, "Method not found"))
		return
	}
	c := l.owner(origin, 1)
	if c == nil {
		go reply(nil, wire.Errorf(mcp.INTERNAL_ERROR, "the gateway cannot tell which user this question is for; call the tool again when no one else's call is running"))
		return
	}
	ctx, cancel := context.WithCancel(c.ctx)
	l.asking.Store(string(m.ID), cancel)
	go func() {
		defer cancel()
		defer l.asking.Delete(string(m.ID))
		reply(c.from.Client.Ask(ctx, m.Method, m.Params))
	}()
}
