package gateway

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/wire"
	"github.com/conductor/conductor/runtime/provider"
)

// A listener may follow this many resources.
const mostWatched = 1000

// listener is a session or a subscription, which is told of changes. Its fields are guarded by listeners.mu.
type listener struct {
	credential credential
	seen       *view
	wants      [kinds]bool
	watched    map[string]string // the provider's name, by URI
	// subscription is the id of the request that opened it, in the 2026-07-28 revision.
	subscription json.RawMessage
	// out is nil while the client has no stream open, and hangUp ends that stream.
	out    *outbox
	hangUp context.CancelFunc
}

type listeners struct {
	mu  sync.Mutex
	all map[*listener]bool
}

func (ls *listeners) add(l *listener) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if ls.all == nil {
		ls.all = map[*listener]bool{}
	}
	ls.all[l] = true
}

// attach gives a listener its stream, in place of any other, and tells it what it has missed.
func (g *Gateway) attach(l *listener, c credential, out *outbox, hangUp context.CancelFunc) (detach func()) {
	g.listeners.mu.Lock()
	defer g.listeners.mu.Unlock()
	if l.hangUp != nil {
		l.hangUp()
	}
	l.credential, l.out, l.hangUp = c, out, hangUp
	l.review(g.state.Load())
	return func() {
		g.listeners.mu.Lock()
		defer g.listeners.mu.Unlock()
		if l.out == out {
			l.out, l.hangUp = nil, nil
		}
	}
}

func (ls *listeners) review(next *state) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	for l := range ls.all {
		l.review(next)
	}
}

// review tells of a change only if the listener's own view has it, so that hidden tools cannot be inferred.
func (l *listener) review(next *state) {
	if l.out == nil {
		return
	}
	who := next.recognize(l.credential)
	if who == nil {
		l.hangUp()
		return
	}
	now, told := next.viewOf(who), map[string]bool{}
	trusted := slices.ContainsFunc(now.whole, func(o *offering) bool { return o.source == next.announced.source })
	for k, list := range [kinds]string{"tools", "prompts", "resources", "resources"} {
		if now != l.seen && l.wants[k] && !told[list] && (trusted && next.announced.list == list || !bytes.Equal(now.lists[1][k](), l.seen.lists[1][k]())) {
			told[list] = true
			l.tell("notifications/"+list+"/list_changed", nil)
		}
	}
	l.seen = now
}

func (l *listener) tell(method string, params wire.Object) {
	m := wire.Message{Method: method}
	if l.subscription != nil {
		params = params.With("_meta", params.Object("_meta").With(mcp.MetaKeySubscriptionID, l.subscription).JSON())
	}
	if params != nil {
		m.Params = params.JSON()
	}
	l.out.send(m)
}

// updated passes a resource's change on to those who follow it or a resource above it, and may still read it.
func (ls *listeners) updated(from *source, raw json.RawMessage) {
	params := wire.ObjectOf(raw)
	uri := params.Text("uri")
	ls.mu.Lock()
	defer ls.mu.Unlock()
	for l := range ls.all {
		if l.out == nil || !slices.ContainsFunc(l.seen.readable, func(o *offering) bool { return o.Name == from.name }) {
			continue
		}
		for followed, name := range l.watched {
			if name == from.name && (uri == followed || strings.HasPrefix(uri, strings.TrimSuffix(followed, "/")+"/")) && from.g.state.Load().recognize(l.credential) != nil {
				l.tell(mcp.MethodNotificationResourceUpdated, params)
				break
			}
		}
	}
}

// watch reports whether the listener had room.
func (ls *listeners) watch(l *listener, uri, providerName string) bool {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if l.watched == nil {
		l.watched = map[string]string{}
	}
	if len(l.watched) < mostWatched {
		l.watched[uri] = providerName
	}
	return l.watched[uri] != ""
}

// unwatch ends the upstream's subscription with its last follower.
func (g *Gateway) unwatch(l *listener, uri string) {
	g.listeners.mu.Lock()
	name := l.watched[uri]
	delete(l.watched, uri)
	shared := slices.ContainsFunc(slices.Collect(maps.Keys(g.listeners.all)), func(other *listener) bool { return other.watched[uri] == name })
	g.listeners.mu.Unlock()
	if s := g.state.Load().source(name); s != nil && !shared {
		s.subscription(mcp.MethodResourcesUnsubscribe, uri)
	}
}

func (g *Gateway) dismiss(l *listener) {
	g.listeners.mu.Lock()
	delete(g.listeners.all, l)
	uris := slices.Collect(maps.Keys(l.watched))
	g.listeners.mu.Unlock()
	for _, uri := range uris {
		g.unwatch(l, uri)
	}
}

// resubscribe follows a restart, at which the upstream forgot its subscriptions.
func (g *Gateway) resubscribe(s *source) {
	uris := map[string]bool{}
	g.listeners.mu.Lock()
	for l := range g.listeners.all {
		for uri, name := range l.watched {
			if name == s.name {
				uris[uri] = true
			}
		}
	}
	g.listeners.mu.Unlock()
	for uri := range uris {
		s.subscription(mcp.MethodResourcesSubscribe, uri)
	}
}

func (s *source) subscription(method mcp.MCPMethod, uri string) {
	ctx, done := context.WithTimeout(s.g.open, s.config.patience())
	defer done()
	if _, err := s.call(ctx, &provider.Request{Method: string(method), Name: uri, Client: &caller{}}, ""); err != nil {
		s.log.Debug("a subscription was not changed", "error", err)
	}
}
