package mcpclient

import (
	"context"
	"encoding/json"
	"maps"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/jsonrpc"
	"github.com/conductor/conductor/runtime/value"
)

const (
	// For this long, a server may still ask about a call that was given up.
	lateQuestions = 2 * time.Second
	// For this long, it may still log about a call that has ended.
	lateLogs = 10 * time.Minute
)

// receive takes a message from the server, and never waits. origin is the call on whose stream it came, if any.
func (l *link) receive(data []byte, origin *call) {
	m, valid := jsonrpc.FromServer(data)
	switch method := mcp.MCPMethod(m.Method); {
	case !valid:
		if len(data) > 0 {
			l.env.Log.Debug("output that is no message", "line", string(data))
		}
	case method == "":
		l.deliver(m, origin)
	case m.IsRequest():
		l.answer(m, origin)
	case method == mcp.MethodNotificationProgress:
		l.relayProgress(m)
	case method == mcp.MethodNotificationMessage || method == mcp.MethodNotificationElicitationComplete:
		if c := l.owner(origin, false); c != nil {
			c.from.Client.Notify(m.Method, m.Params)
		} else {
			l.env.Log.Debug("a message for no one call", "params", string(m.Params))
		}
	case method == mcp.MethodNotificationCancelled:
		if cancel, found := l.questions.Load(string(value.Shallow(m.Params).Raw("requestId"))); found {
			cancel.(context.CancelFunc)()
		}
	default:
		l.announce(m)
	}
}

// deliver gives a call its reply. One without an id is for a request that the server could not read.
func (l *link) deliver(reply jsonrpc.Message, origin *call) {
	c := origin
	if reply.ID != nil {
		c = l.find(reply.ID)
	}
	if c == nil {
		return
	}
	if first := c.reply.CompareAndSwap(nil, &reply); first {
		close(c.done)
	}
}

// relayProgress puts the client's own token back.
func (l *link) relayProgress(m jsonrpc.Message) {
	params := value.Shallow(m.Params)
	c := l.find(params.Raw("progressToken"))
	if c.isClients() && c.from.Meta["progressToken"] != nil {
		c.from.Client.Notify(m.Method, params.With("progressToken", c.from.Meta["progressToken"]).JSON())
	}
}

func (l *link) find(id json.RawMessage) *call {
	key := string(id)
	if text := value.Unquote(id); text != "" { // some servers give a number back as a string
		key = text
	}
	l.callsMu.Lock()
	defer l.callsMu.Unlock()
	return l.pending[key]
}

// owner returns the call that a question or a log message belongs to. On a stream that all calls
// share, the protocol does not say, so there is an owner only while they are all one user's.
func (l *link) owner(origin *call, isQuestion bool) *call {
	if origin.isClients() {
		return origin
	}
	l.callsMu.Lock()
	defer l.callsMu.Unlock()
	maps.DeleteFunc(l.abandoned, func(_ string, at time.Time) bool { return time.Since(at) > lateQuestions })
	maps.DeleteFunc(l.served, func(_ string, at time.Time) bool { return time.Since(at) > lateLogs })
	users := maps.Clone(l.abandoned)
	if !isQuestion {
		maps.Copy(users, l.served)
	}
	var likeliest *call
	for _, c := range l.pending {
		if !c.isClients() {
			continue
		}
		users[c.user()] = time.Time{}
		if likeliest == nil || c.isLikelierThan(likeliest) {
			likeliest = c
		}
	}
	if len(users) != 1 || likeliest == nil {
		return nil
	}
	if isQuestion {
		likeliest.asked++
	}
	return likeliest
}

// isLikelierThan prefers the call that was asked less often, and then the later one.
func (c *call) isLikelierThan(other *call) bool {
	if c.asked != other.asked {
		return c.asked < other.asked
	}
	return c.serial > other.serial
}

// answer replies to a request of the server's, or passes it on to the client whose call it serves.
func (l *link) answer(m jsonrpc.Message, origin *call) {
	reply := func(result json.RawMessage, err error) { l.tell(jsonrpc.Reply(m.ID, result, err)) }
	switch method := mcp.MCPMethod(m.Method); {
	case method == mcp.MethodPing:
		go reply(json.RawMessage("{}"), nil)
		return
	case method != mcp.MethodElicitationCreate && method != mcp.MethodSamplingCreateMessage:
		go reply(nil, jsonrpc.Errorf(mcp.METHOD_NOT_FOUND, "Method not found"))
		return
	}
	c := l.owner(origin, true)
	if c == nil {
		go reply(nil, jsonrpc.Errorf(mcp.INTERNAL_ERROR, "the gateway cannot tell which user this question is for; "+
			"call the tool again when no one else's call is running"))
		return
	}
	ctx, cancel := context.WithCancel(c.ctx)
	l.questions.Store(string(m.ID), cancel)
	go func() {
		defer cancel()
		defer l.questions.Delete(string(m.ID))
		reply(c.from.Client.Ask(ctx, m.Method, m.Params))
	}()
}
