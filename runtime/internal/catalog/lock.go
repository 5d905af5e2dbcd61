package catalog

import (
	"encoding/json"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/lockfile"
)

const reviewCommand = "`conductor lock --config FILE`"

// Pinned returns what the provider offers now, whatever the lock says.
func (s Settings) Pinned(l *Listing) lockfile.Pinned {
	p := lockfile.Pinned{Description: l.Description, Instructions: l.Instructions, Tools: map[string]json.RawMessage{}}
	for _, item := range l.Items[Tools] {
		if item.pinned != nil && s.permits(Tools, s.Name, item.Name) {
			p.Tools[item.Name] = item.pinned()
		}
	}
	return p
}

// drift returns how a tool differs from its pinned definition, or "".
func (c *Catalog) drift(r *Route) string {
	if c.options.Lock == nil || !r.Provider.Pinnable || r.Kind != Tools {
		return ""
	}
	was := c.options.Lock.Providers[r.Provider.Name].Tools[r.Name]
	if was == nil {
		return "it is not in the lock file; review it with " + reviewCommand
	}
	if diff := text.DiffLocked(r.Qualified(), was, r.pinned()); diff != "" {
		return "it has changed since it was locked; review it with " + reviewCommand + "\n" + diff
	}
	return ""
}

// pinWords keeps a provider's description and instructions as they were locked.
func (c *Catalog) pinWords(o *Offering) {
	if c.options.Lock == nil || !o.Pinnable {
		return
	}
	was := c.options.Lock.Providers[o.Name]
	now := lockfile.Pinned{Description: o.Description, Instructions: o.Instructions}.Words()
	diff := text.DiffLocked(o.Name, was.Words(), now)
	if now == nil || diff == "" {
		return
	}
	o.Listing = new(*o.Listing) // its source shares it
	o.Description, o.Instructions = was.Description, was.Instructions
	o.holdBack("instructions", "they have changed since they were locked; review them with "+reviewCommand+"\n"+diff)
}
