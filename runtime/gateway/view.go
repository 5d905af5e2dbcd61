package gateway

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/conductor/conductor/runtime/internal/text/search"
	"github.com/conductor/conductor/runtime/internal/wire"
)

// view is all that some groups may know of. Every answer to a user is made from their view alone.
type view struct {
	*state
	lazy bool
	// granted has their providers, of which they see the whole ones unfiltered and may read the resources of the readable.
	granted, whole, readable []*offering
	routes                   [kinds][]*route
	byName                   [kinds]map[string]*route
	// held has the tools that they could call, but for the lock.
	held map[string]*route

	own    func() []*ownTool
	lists  [2][kinds]func() json.RawMessage // for older clients, and for stateless ones
	search func() *search.Index
}

// everything is the group of the one person who starts the gateway for themselves.
var everything = Group{Providers: []string{"*"}}

func (s *state) viewOf(p *principal) *view {
	if known, found := s.views.Load(p.viewKey); found {
		return known.(*view)
	}
	groups := slices.DeleteFunc(slices.Clone(s.config.Groups), func(g Group) bool { return !slices.Contains(p.groups, g.Name) })
	if p.local {
		groups = []Group{everything}
	}
	v := &view{state: s, held: map[string]*route{}, lazy: s.config.Server.Discovery == "lazy"}
	// A group's word goes before the server's, and lazy before eager.
	for _, choice := range []string{"eager", "lazy"} {
		if slices.ContainsFunc(groups, func(g Group) bool { return g.Discovery == choice }) {
			v.lazy = choice == "lazy"
		}
	}
	for k := range kinds {
		v.byName[k] = map[string]*route{}
		v.lists[0][k] = sync.OnceValue(func() json.RawMessage { return v.list(k, false) })
		v.lists[1][k] = sync.OnceValue(func() json.RawMessage { return v.list(k, true) })
	}
	for _, o := range s.offers {
		v.add(o, slices.DeleteFunc(slices.Clone(groups), func(g Group) bool {
			named := slices.Contains(g.Providers, o.Name) || slices.Contains(g.Providers, "*")
			return !named || g.hidesAll(o.Name)
		}))
	}
	v.own, v.search = sync.OnceValue(v.ownTools), sync.OnceValue(v.searchIndex)
	known, _ := s.views.LoadOrStore(p.viewKey, v)
	return known.(*view)
}

func (v *view) add(o *offering, groups []Group) {
	if len(groups) == 0 {
		return
	}
	permitted := func(k kind, name string) bool {
		return slices.ContainsFunc(groups, func(g Group) bool { return g.permits(k, o.Name, name) })
	}
	for k := range kinds {
		for _, r := range o.routes[k] {
			if permitted(k, r.name) && v.byName[k][r.listed] == nil {
				v.routes[k], v.byName[k][r.listed], v.byName[k][r.full] = append(v.routes[k], r), r, r
			}
		}
	}
	for _, r := range o.drifted {
		if permitted(tools, r.name) {
			v.held[r.listed] = r
		}
	}
	v.granted = append(v.granted, o)
	if o.hidesNothing() && slices.ContainsFunc(groups, Group.hidesNothing) {
		v.whole = append(v.whole, o)
	}
	if o.catalog.Readable && o.permits(resources, o.Name, "") && permitted(resources, "") {
		v.readable = append(v.readable, o)
	}
}

func (v *view) list(k kind, stateless bool) json.RawMessage {
	var definitions []json.RawMessage
	if k == tools {
		for _, t := range v.own() {
			definitions = append(definitions, t.definition)
		}
	}
	for _, r := range v.routes[k] {
		if k == tools && v.lazy {
			break
		}
		definition := r.definition.With(listing[k].name, wire.Quote(r.listed))
		// Before 2026-07-28 a structured result was an object, and clients refuse a list that says otherwise.
		if !stateless && definition.Object("outputSchema").Text("type") != "object" {
			delete(definition, "outputSchema")
		}
		definitions = append(definitions, definition.JSON())
	}
	return wire.List(definitions)
}

// instructions leaves out those of a filtered provider, which may name its hidden tools.
func (v *view) instructions() string {
	if v.lazy {
		return "Find a tool with conductor__search_tools, and call it with conductor__call_tool. conductor__list_providers says what there is."
	}
	var parts []string
	for _, o := range v.whole {
		if text := strings.TrimSpace(o.catalog.Instructions); text != "" && o.prefixed() {
			parts = append(parts, fmt.Sprintf("# The tools that start with %s%s\n\n%s", o.Name, separator, text))
		} else if text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, "\n\n")
}

// resource returns the route to a URI. One that no list has, such as a link in a result, goes to the only provider that it can be from.
func (v *view) resource(uri string) *route {
	if r := cmp.Or(v.byName[resources][uri], v.byName[templates][uri]); r != nil {
		return r
	}
	to := func(o *offering) *route {
		return &route{item: &item{name: uri, readOnly: true}, offering: o, listed: uri}
	}
	for _, r := range v.routes[templates] {
		if r.pattern != nil && r.pattern.MatchString(uri) {
			return to(r.offering)
		}
	}
	scheme, _, _ := strings.Cut(uri, ":")
	likely := slices.DeleteFunc(slices.Clone(v.readable), func(o *offering) bool {
		return len(v.readable) > 1 && !slices.ContainsFunc(slices.Concat(o.routes[resources], o.routes[templates]), func(r *route) bool { return strings.HasPrefix(r.name, scheme+":") })
	})
	if len(likely) != 1 || uri == "" {
		return nil
	}
	return to(likely[0])
}
