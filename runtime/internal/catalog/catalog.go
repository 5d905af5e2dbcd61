// Package catalog says which tools, prompts and resources there are, under which names, and who may see them. It
// does no I/O, and nothing in it changes once made.
//
// A provider's Listing and its Settings make an Offering. Start at New, which names the items of all offerings, and
// at Catalog.ViewOf, which gives the part that one user may know of.
package catalog

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/conductor/conductor/runtime/internal/goal"
	"github.com/conductor/conductor/runtime/lockfile"
	"github.com/conductor/conductor/runtime/registry"
)

const (
	// OwnName stands where a provider's name would, for Conductor's own tools.
	OwnName = "conductor"
	// Separator stands between a provider's name and a tool's.
	Separator = "__"
)

// Settings is what the config says of how a provider's items are served.
type Settings struct {
	Name, Type string
	Prefixed   bool
	Filter
	// Pinnable is set if a lock holds for it.
	Pinnable     bool
	RedactFields []string
	// Timeout is 0 for a provider that has limits of its own.
	Timeout    time.Duration
	RateLimits map[string]int
	Approve    Approve
	// Grants gives commands tools of their own, whatever their caller may use.
	Grants map[string][]string
}

// Offering is what one provider adds to the lists.
type Offering struct {
	Settings
	*Listing
	// New fills in the rest. HeldBack names what is not served, each with the reason.
	Routes   [Kinds][]*Route
	HeldBack []string
	// drifted has the tools that the lock holds back.
	drifted []*Route
}

// Route leads from the name that clients see to an item.
type Route struct {
	*Item
	Provider *Offering
	// Listed is that name, and full is it before shortening.
	Listed, full string
}

// Qualified returns <provider>__<name>, whether or not clients see that.
func (r *Route) Qualified() string { return r.Provider.Name + Separator + r.Name }

// Level returns who must agree to a call.
func (r *Route) Level() Level {
	if r.Kind != Tools {
		return NoApproval
	}
	return r.Provider.Level(r.Name)
}

// RateLimits returns the patterns under the provider's rateLimits that hold for it, in order.
func (r *Route) RateLimits() []string {
	var patterns []string
	for pattern := range r.Provider.RateLimits {
		if r.Kind == Tools && MatchesTool(pattern, r.Provider.Name, r.Name) {
			patterns = append(patterns, pattern)
		}
	}
	slices.Sort(patterns)
	return patterns
}

// Options is what a catalog needs beside the offerings.
type Options struct {
	Groups []Group
	// Lazy lists only the tools that find the others, unless a user's groups say otherwise.
	Lazy bool
	// Lock, if set, has the only definitions that upstreams' tools are served with.
	Lock *lockfile.Lock
	// Agent, if set, serves the tools that route and plan.
	Agent *goal.Agent
	// CommandsOnly leaves out the tools that find others, and lists the rest by name.
	CommandsOnly bool
}

// Catalog is all providers' items at one moment.
type Catalog struct {
	Offerings []*Offering
	options   Options
	// wrappable has the tools that a command may call, by their qualified names.
	wrappable map[string]*Route
	views     sync.Map // by set of groups
}

// New gives each item its name. Of two tools or prompts that want the same, the later provider's is held back.
func New(o Options, offerings ...*Offering) *Catalog {
	c := &Catalog{Offerings: offerings, options: o, wrappable: map[string]*Route{}}
	taken := [Kinds]map[string]string{Tools: {}, Prompts: {}}
	for _, offering := range offerings {
		c.pinWords(offering)
		for k := range Kinds {
			for _, item := range offering.Items[k] {
				if offering.permits(k, offering.Name, item.Name) {
					c.add(offering.route(item), taken[k])
				}
			}
		}
		if offering.Runtime == nil { // commands are reached as steps
			for _, r := range offering.Routes[Tools] {
				c.wrappable[r.Qualified()] = r
			}
		}
	}
	return c
}

func (o *Offering) route(item *Item) *Route {
	r := &Route{Item: item, Provider: o, Listed: item.Name, full: item.Name}
	switch {
	case item.Kind.hasURI():
		r.full = item.Definition().Text(item.Kind.nameKey()) // without a credential that its URI has
		r.Listed = r.full
	case o.Prefixed:
		r.full = r.Qualified()
		r.Listed = shortened(r.full)
	}
	return r
}

// add serves a route, or holds it back. taken has the provider of each name so far.
func (c *Catalog) add(r *Route, taken map[string]string) {
	o := r.Provider
	if !r.Kind.hasURI() {
		if drift := c.drift(r); drift != "" {
			o.drifted = append(o.drifted, r)
			o.holdBack(r.Name, drift)
			return
		}
		if rival := c.rival(r, taken); rival != "" {
			const advice = "; give the provider a prefix, or exclude the tool"
			o.holdBack(r.Name, "its name collides with those of "+rival+advice)
			return
		}
		taken[r.Listed] = o.Name
	}
	o.Routes[r.Kind] = append(o.Routes[r.Kind], r)
}

func (o *Offering) holdBack(name, reason string) { o.HeldBack = append(o.HeldBack, name+": "+reason) }

// rival returns the provider that has the right to a route's name, or "". No one may pose as another.
func (c *Catalog) rival(r *Route, taken map[string]string) string {
	prefix, _, looksPrefixed := strings.Cut(r.Listed, Separator)
	if looksPrefixed && !r.Provider.Prefixed && prefix != r.Provider.Name && c.isProvider(prefix) {
		return prefix
	}
	return taken[r.Listed]
}

func (c *Catalog) isProvider(name string) bool { return name == OwnName || c.Offering(name) != nil }

// Offering returns that of a provider, or nil.
func (c *Catalog) Offering(name string) *Offering {
	for _, o := range c.Offerings {
		if o.Name == name {
			return o
		}
	}
	return nil
}

// Attribute returns whom a name seems to be meant for, whether or not there is such a tool and anyone may call it:
// the provider or "", and the name without its prefix.
func (c *Catalog) Attribute(name string) (providerName, short string) {
	if prefix, rest, found := strings.Cut(name, Separator); found && c.isProvider(prefix) {
		return prefix, rest
	}
	named := func(item *Item) bool { return item.Name == name }
	for _, o := range c.Offerings {
		if !o.Prefixed && slices.ContainsFunc(o.Items[Tools], named) {
			return o.Name, name
		}
	}
	return "", name
}

// Owners returns the providers whose settings hold for a command. One from elsewhere gets those of each provider of
// commands.
func (c *Catalog) Owners(command *registry.Command) []*Offering {
	var all []*Offering
	for _, o := range c.Offerings {
		if o.Runtime == nil {
			continue
		}
		if o.has(command) {
			return []*Offering{o}
		}
		all = append(all, o)
	}
	return all
}

// shortened fits a name to the 64 characters that model APIs accept. It depends on that name alone, so no other
// tool can change it.
func shortened(name string) string {
	const longest, digits = 64, 8
	if len(name) <= longest {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s_%x", strings.ToValidUTF8(name[:longest-digits-1], ""), sum[:digits/2])
}

// Guard is a pattern under a key of the config.
type Guard struct{ Key, Pattern string }

// IdleGuards returns those that match nothing, since a typo there leaves a tool exposed.
func (c *Catalog) IdleGuards() []Guard {
	var idle []Guard
	check := func(key string, patterns []string, offerings ...*Offering) {
		for _, pattern := range patterns {
			if !slices.ContainsFunc(offerings, func(o *Offering) bool { return o.mayMatch(pattern) }) {
				idle = append(idle, Guard{key, pattern})
			}
		}
	}
	for _, o := range c.Offerings {
		check("exclude_tools", o.ExcludeTools, o)
		check("grants", slices.Collect(maps.Keys(o.Grants)), o)
		check("approve", slices.Collect(maps.Keys(o.Approve)), o)
	}
	for _, g := range c.options.Groups {
		check("exclude_tools", g.ExcludeTools, c.Offerings...)
	}
	return idle
}

// mayMatch is true too of a provider that has listed nothing yet.
func (o *Offering) mayMatch(pattern string) bool {
	items := slices.Concat(o.Items[Tools], o.Items[Prompts])
	return items == nil || slices.ContainsFunc(items, func(item *Item) bool {
		return MatchesTool(pattern, o.Name, item.Name)
	})
}
