package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/auth"
	"github.com/conductor/conductor/runtime/internal/call"
	"github.com/conductor/conductor/runtime/internal/catalog"
	"github.com/conductor/conductor/runtime/internal/jsonrpc"
	"github.com/conductor/conductor/runtime/internal/providers/source"
	"github.com/conductor/conductor/runtime/value"
)

// A listener may follow this many resources.
const mostWatched = 1000

// kindsOfList has, for each list whose changes are told, the kinds that count as it.
var kindsOfList = map[string][]catalog.Kind{
	"tools":     {catalog.Tools},
	"prompts":   {catalog.Prompts},
	"resources": {catalog.Resources, catalog.Templates},
}

// lists returns those that this server has.
func (s *Server) lists() []string {
	if s.options.CommandsOnly {
		return []string{"tools"}
	}
	return []string{"tools", "prompts", "resources"}
}

// listener is a session or a subscription, which is told of changes. Its fields are guarded by listeners.mu.
type listener struct {
	credential auth.Credential
	seen       *catalog.View
	wants      []string          // lists
	watched    map[string]string // the provider's name, by URI
	// subscription is the id of the request that opened it, in the 2026-07-28 revision.
	subscription json.RawMessage
	// out is nil while the client has no stream open, and hangUp ends that stream.
	out    *outbox
	hangUp context.CancelFunc
}

type listeners struct {
	mu  sync.Mutex
	all map[*listener]struct{}
}

func (ls *listeners) add(l *listener) {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	ls.all[l] = struct{}{}
}

// attach gives a listener its stream, in place of any other, and tells it what it has missed.
func (s *Server) attach(l *listener, c auth.Credential, out *outbox, hangUp context.CancelFunc) (detach func()) {
	s.listeners.mu.Lock()
	defer s.listeners.mu.Unlock()
	if l.hangUp != nil {
		l.hangUp()
	}
	l.credential = c
	l.out, l.hangUp = out, hangUp
	l.review(s.path.State(), Change{})
	return func() {
		s.listeners.mu.Lock()
		defer s.listeners.mu.Unlock()
		if l.out == out {
			l.out, l.hangUp = nil, nil
		}
	}
}

// Change is a provider's word that one of its lists has changed: tools, prompts or resources.
type Change struct{ Provider, List string }

// NotifyClients follows a new state of the path. It tells each client of the changes to its own view, and ends the
// streams of those who may no longer sign in. The change is empty if no provider has announced one.
func (s *Server) NotifyClients(announced Change) {
	s.listeners.mu.Lock()
	defer s.listeners.mu.Unlock()
	for l := range s.listeners.all {
		l.review(s.path.State(), announced)
	}
}

// review tells of a change only if the listener's own view has it, so that hidden tools cannot be inferred.
func (l *listener) review(state *call.State, announced Change) {
	if l.out == nil {
		return
	}
	user := state.Users.Recognize(l.credential)
	if user == nil {
		l.hangUp()
		return
	}
	before, now := l.seen, state.Catalog.ViewOf(user)
	if now == before {
		return
	}
	l.seen = now
	differs := func(k catalog.Kind) bool { return !bytes.Equal(now.List(k, true), before.List(k, true)) }
	for _, list := range l.wants {
		if announced.List == list && now.SeesAllOf(announced.Provider) || slices.ContainsFunc(kindsOfList[list], differs) {
			l.tell("notifications/"+list+"/list_changed", nil)
		}
	}
}

func (l *listener) tell(method string, params *value.Object) {
	if l.subscription != nil {
		params = params.With("_meta", params.Object("_meta").With(mcp.MetaKeySubscriptionID, l.subscription))
	}
	m := jsonrpc.Message{Method: method}
	if params != nil {
		m.Params = params.JSON()
	}
	l.out.send(m)
}

// ResourceUpdated passes a resource's change on to those who follow it, and may still read it.
func (s *Server) ResourceUpdated(from *source.Source, raw json.RawMessage) {
	params := value.Shallow(raw)
	s.listeners.mu.Lock()
	defer s.listeners.mu.Unlock()
	for l := range s.listeners.all {
		if l.out == nil || !l.seen.MayRead(from.Name()) || !l.follows(from.Name(), params.Text("uri")) {
			continue
		}
		if s.path.State().Users.Recognize(l.credential) != nil {
			l.tell(mcp.MethodNotificationResourceUpdated, params)
		}
	}
}

// follows is true too of one who follows a resource above it.
func (l *listener) follows(providerName, uri string) bool {
	for followed, name := range l.watched {
		if name == providerName && (uri == followed || strings.HasPrefix(uri, strings.TrimSuffix(followed, "/")+"/")) {
			return true
		}
	}
	return false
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
func (s *Server) unwatch(l *listener, uri string) {
	s.listeners.mu.Lock()
	providerName := l.watched[uri]
	delete(l.watched, uri)
	shared := false
	for other := range s.listeners.all {
		shared = shared || other.watched[uri] == providerName
	}
	s.listeners.mu.Unlock()
	if from := s.path.State().Sources[providerName]; from != nil && !shared {
		from.ChangeSubscription(s.path.Open, mcp.MethodResourcesUnsubscribe, uri)
	}
}

func (s *Server) dismiss(l *listener) {
	s.listeners.mu.Lock()
	delete(s.listeners.all, l)
	uris := slices.Collect(maps.Keys(l.watched))
	s.listeners.mu.Unlock()
	for _, uri := range uris {
		s.unwatch(l, uri)
	}
}

// Resubscribe follows a restart, at which the upstream forgot its subscriptions.
func (s *Server) Resubscribe(to *source.Source) {
	uris := map[string]bool{}
	s.listeners.mu.Lock()
	for l := range s.listeners.all {
		for uri, providerName := range l.watched {
			if providerName == to.Name() {
				uris[uri] = true
			}
		}
	}
	s.listeners.mu.Unlock()
	for uri := range uris {
		to.ChangeSubscription(s.path.Open, mcp.MethodResourcesSubscribe, uri)
	}
}
