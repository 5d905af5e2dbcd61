package gateway

import (
	"crypto/tls"
	"slices"
	"strings"
	"sync"

	"github.com/conductor/conductor/runtime/internal/redact"
)

// state is a config with the providers' catalogs at one moment. It does not change once installed.
type state struct {
	*Gateway
	config      Config
	sources     []*source // as config.Providers
	keys        []key
	issuer      *issuer
	certificate *tls.Certificate
	// credentials are hidden from an approver. secrets has more, for the audit and the log.
	credentials, secrets redact.Secrets

	offers []*offering
	// wrappable has the tools that a command may call, by <provider>__<tool>.
	wrappable map[string]*route
	announced announcement
	views     *sync.Map // by set of groups
}

// announcement is a source's word that one of its lists has changed.
type announcement struct {
	source *source
	list   string
}

// offering is what one provider adds to the lists.
type offering struct {
	ProviderConfig
	source   *source
	catalog  *catalog
	routes   [kinds][]*route
	heldBack []string
	// drifted has the tools that the lock holds back.
	drifted []*route
}

// route leads from the name that clients see to an item.
type route struct {
	*item
	*offering
	// listed is that name, and full is it before shortening.
	listed, full string
}

func (s *state) source(name string) *source {
	if i := slices.IndexFunc(s.sources, func(one *source) bool { return one.name == name }); i >= 0 {
		return s.sources[i]
	}
	return nil
}

// index gives each item its name. Of two tools or prompts that want the same, the later provider's is held back.
func (s *state) index() {
	before := s.offers
	s.offers, s.views, s.wrappable = nil, &sync.Map{}, map[string]*route{}
	taken := [kinds]map[string]string{{}, {}}
	for i, p := range s.config.Providers {
		o := &offering{ProviderConfig: p, source: s.sources[i], catalog: s.sources[i].catalog.Load()}
		s.pinWords(o)
		for k := range kinds {
			for _, it := range o.catalog.items[k] {
				r := &route{item: it, offering: o, listed: it.name, full: it.name}
				if k > prompts {
					r.listed = it.definition.Text(listing[k].name) // without a credential that its URI has
					r.full = r.listed
				} else if p.prefixed() {
					r.full = p.Name + separator + it.name
					r.listed = shortened(r.full)
				}
				if !p.permits(k, p.Name, it.name) {
					continue
				} else if k > prompts {
					o.routes[k] = append(o.routes[k], r)
				} else if drift := s.drift(o, it); drift != "" {
					o.drifted = append(o.drifted, r)
					o.holdBack(it.name, drift)
				} else if rival := s.rival(r, taken[k]); rival != "" {
					o.holdBack(it.name, "its name collides with those of "+rival+"; give the provider a prefix, or exclude the tool")
				} else {
					taken[k][r.listed], o.routes[k] = p.Name, append(o.routes[k], r)
				}
			}
		}
		for _, r := range o.routes[tools] {
			if p.Type != "commands" { // those are reached as steps
				s.wrappable[p.Name+separator+r.name] = r
			}
		}
		for _, reason := range o.heldBack {
			if !slices.ContainsFunc(before, func(old *offering) bool { return old.Name == o.Name && slices.Contains(old.heldBack, reason) }) {
				o.source.log.Error("held back " + reason)
			}
		}
		s.offers = append(s.offers, o)
	}
}

func (o *offering) holdBack(name, reason string) { o.heldBack = append(o.heldBack, name+": "+reason) }

// rival returns the provider that has the right to a route's name, or "". No one may pose as another.
func (s *state) rival(r *route, taken map[string]string) string {
	if prefix, _, has := strings.Cut(r.listed, separator); has && !r.prefixed() && (prefix == ownName || prefix != r.Name && s.source(prefix) != nil) {
		return prefix
	}
	return taken[r.listed]
}
