package catalog

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/conductor/conductor/runtime/internal/auth"
	"github.com/conductor/conductor/runtime/internal/text/search"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// Group grants providers.
type Group struct {
	Name      string
	Providers []string
	Filter
	// Discovery is lazy, eager or "".
	Discovery string
}

// View is all that some groups may know of. Every answer to a user is made from their view alone.
type View struct {
	catalog *Catalog
	lazy    bool
	// granted has their providers. They see the whole ones unfiltered, and may read the resources of the readable.
	granted, whole, readable []*Offering
	routes                   [Kinds][]*Route
	byName                   [Kinds]map[string]*Route
	// held has the tools that they could call, but for the lock.
	held map[string]bool

	// These are worked out at first use.
	own                        func() []*Route
	search                     func() *search.Index
	statelessLists, olderLists [Kinds]func() json.RawMessage
}

// ViewOf returns what a user may know of.
func (c *Catalog) ViewOf(user *auth.User) *View {
	key := "local"
	if user != auth.Local {
		key = "groups\x00" + strings.Join(user.Groups, "\x00")
	}
	view, known := c.views.Load(key)
	if !known {
		view, _ = c.views.LoadOrStore(key, c.newView(c.groupsOf(user)))
	}
	return view.(*View)
}

func (c *Catalog) groupsOf(user *auth.User) []Group {
	if user == auth.Local {
		return []Group{{Providers: []string{"*"}}}
	}
	return keep(c.options.Groups, func(g Group) bool { return slices.Contains(user.Groups, g.Name) })
}

func keep[T any](all []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !wanted(one) })
}

func (c *Catalog) newView(groups []Group) *View {
	v := &View{catalog: c, held: map[string]bool{}}
	// A group's word goes before the server's, and lazy before eager.
	says := func(choice string) bool {
		return slices.ContainsFunc(groups, func(g Group) bool { return g.Discovery == choice })
	}
	v.lazy = says("lazy") || c.options.Lazy && !says("eager")
	for k := range Kinds {
		v.byName[k] = map[string]*Route{}
		v.statelessLists[k] = sync.OnceValue(func() json.RawMessage { return v.list(k, true) })
		v.olderLists[k] = sync.OnceValue(func() json.RawMessage { return v.list(k, false) })
	}
	for _, o := range c.Offerings {
		if granting := keep(groups, func(g Group) bool { return g.grants(o.Name) }); len(granting) > 0 {
			v.add(o, granting)
		}
	}
	v.own = sync.OnceValue(v.ownTools)
	v.search = sync.OnceValue(v.searchIndex)
	return v
}

func (g Group) grants(providerName string) bool {
	named := slices.Contains(g.Providers, providerName) || slices.Contains(g.Providers, "*")
	return named && !g.hidesAll(providerName)
}

// add takes in what any of the groups permits of an offering.
func (v *View) add(o *Offering, groups []Group) {
	permitted := func(k Kind, name string) bool {
		return slices.ContainsFunc(groups, func(g Group) bool { return g.permits(k, o.Name, name) })
	}
	for k := range Kinds {
		for _, r := range o.Routes[k] {
			if permitted(k, r.Name) && v.byName[k][r.Listed] == nil {
				v.routes[k] = append(v.routes[k], r)
				v.byName[k][r.Listed] = r
				v.byName[k][r.full] = r
			}
		}
	}
	for _, r := range o.drifted {
		if permitted(Tools, r.Name) {
			v.held[r.Listed] = true
		}
	}
	v.granted = append(v.granted, o)
	if o.hidesNothing() && slices.ContainsFunc(groups, Group.hidesNothing) {
		v.whole = append(v.whole, o)
	}
	if o.Readable && o.permits(Resources, o.Name, "") && permitted(Resources, "") {
		v.readable = append(v.readable, o)
	}
}

// Tool returns the route to a provider's tool or to one of Conductor's own, or nil.
func (v *View) Tool(name string) *Route {
	if r := v.byName[Tools][name]; r != nil {
		return r
	}
	for _, r := range v.own() {
		if r.Listed == name {
			return r
		}
	}
	return nil
}

// Held reports whether the lock holds back a tool that the user could otherwise call.
func (v *View) Held(name string) bool { return v.held[name] }

// Prompt returns the route to a prompt, or nil.
func (v *View) Prompt(name string) *Route { return v.byName[Prompts][name] }

// Resource returns the route to a URI, or nil.
func (v *View) Resource(uri string) *Route {
	for _, k := range []Kind{Resources, Templates} {
		if r := v.byName[k][uri]; r != nil {
			return r
		}
	}
	o := v.providerOf(uri)
	if o == nil {
		return nil
	}
	return &Route{Item: &Item{Kind: Resources, Name: uri, ReadOnly: true}, Provider: o, Listed: uri}
}

// providerOf is for a URI that no list has, such as a link in a result. Unless a template matches, it goes to the
// only provider that it can be from.
func (v *View) providerOf(uri string) *Offering {
	for _, r := range v.routes[Templates] {
		if r.pattern != nil && r.pattern.MatchString(uri) {
			return r.Provider
		}
	}
	likely := v.readable
	if len(likely) > 1 {
		scheme, _, _ := strings.Cut(uri, ":")
		hasScheme := func(r *Route) bool { return strings.HasPrefix(r.Name, scheme+":") }
		likely = keep(likely, func(o *Offering) bool {
			return slices.ContainsFunc(o.Routes[Resources], hasScheme) || slices.ContainsFunc(o.Routes[Templates], hasScheme)
		})
	}
	if len(likely) != 1 || uri == "" {
		return nil
	}
	return likely[0]
}

// ToolFor returns the tool that a command calls, if the user may use it or one of the commands was granted it.
func (v *View) ToolFor(qualified string, through []*registry.Command) *Route {
	r := v.catalog.wrappable[qualified]
	if r == nil || v.byName[Tools][r.Listed] == r {
		return r
	}
	grants := func(pattern string) bool { return Matches(pattern, qualified) }
	for _, c := range through {
		for _, o := range v.catalog.Owners(c) {
			if slices.ContainsFunc(o.Grants[c.Name], grants) {
				return r
			}
		}
	}
	return nil
}

// SeesAllOf reports whether no filter stands between the user and a provider.
func (v *View) SeesAllOf(providerName string) bool { return hasNamed(v.whole, providerName) }

// MayRead reports whether the user may read a provider's resources.
func (v *View) MayRead(providerName string) bool { return hasNamed(v.readable, providerName) }

func hasNamed(offerings []*Offering, name string) bool {
	return slices.ContainsFunc(offerings, func(o *Offering) bool { return o.Name == name })
}

// List returns the definitions of a kind as a JSON list, for a stateless client or for an older one.
func (v *View) List(k Kind, stateless bool) json.RawMessage {
	if stateless {
		return v.statelessLists[k]()
	}
	return v.olderLists[k]()
}

func (v *View) list(k Kind, stateless bool) json.RawMessage {
	routes := v.routes[k]
	if k == Tools && v.lazy {
		routes = v.own()
	} else if k == Tools {
		routes = slices.Concat(v.own(), routes)
	}
	if k == Tools && v.catalog.options.CommandsOnly {
		slices.SortFunc(routes, func(a, b *Route) int { return strings.Compare(a.Listed, b.Listed) })
	}
	var definitions []json.RawMessage
	for _, r := range routes {
		definition := r.Definition().With(k.nameKey(), r.Listed)
		// Before 2026-07-28 a structured result was an object, and clients refuse a list that says otherwise.
		if !stateless && definition.Object("outputSchema").Text("type") != "object" {
			definition = definition.Without("outputSchema")
		}
		definitions = append(definitions, definition.JSON())
	}
	return value.Marshal(definitions)
}

// Instructions leaves out those of a filtered provider, which may name its hidden tools.
func (v *View) Instructions() string {
	if v.lazy {
		return "Find a tool with conductor__search_tools, and call it with conductor__call_tool. " +
			"conductor__list_providers says what there is."
	}
	var parts []string
	for _, o := range v.whole {
		text := strings.TrimSpace(o.Instructions)
		if text == "" {
			continue
		}
		if o.Prefixed {
			text = fmt.Sprintf("# The tools that start with %s%s\n\n%s", o.Name, Separator, text)
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, "\n\n")
}
