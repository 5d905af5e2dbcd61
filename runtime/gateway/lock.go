package gateway

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	udiff "github.com/aymanbagabas/go-udiff"

	"github.com/conductor/conductor/runtime/internal/wire"
	"github.com/conductor/conductor/runtime/value"
)

const lockFormat, lockVersion = "conductor-lock", 1

// Lock is what upstreams said of their tools when a person last reviewed it.
type Lock struct {
	Format    string            `json:"format"`
	Version   int               `json:"version"`
	Providers map[string]Pinned `json:"providers"`
}

// Pinned is all that a model reads of one provider's tools.
type Pinned struct {
	Description  string                     `json:"description,omitempty"`
	Instructions string                     `json:"instructions,omitempty"`
	Tools        map[string]json.RawMessage `json:"tools"`
}

// NewLock returns a lock that pins nothing yet.
func NewLock() *Lock { return &Lock{lockFormat, lockVersion, map[string]Pinned{}} }

// DecodeLock reads a lock file.
func DecodeLock(data []byte) (*Lock, error) {
	var l Lock
	switch err := json.Unmarshal(data, &l); {
	case l.Format == lockFormat && l.Version > lockVersion:
		return nil, fmt.Errorf("it has format version %d and this conductor reads up to %d; upgrade conductor", l.Version, lockVersion)
	case err != nil || l.Format != lockFormat || l.Providers == nil:
		return nil, errors.New("it is damaged, or is no lock file; restore it, or delete it and run `conductor lock --config FILE`")
	}
	for _, p := range l.Providers {
		for name, raw := range p.Tools {
			p.Tools[name] = pinnable(wire.ObjectOf(raw))
		}
	}
	return &l, nil
}

// Encode returns the lock file. Equal locks give equal bytes.
func (l *Lock) Encode() []byte { return []byte(value.Legible(wire.JSON(l)) + "\n") }

// pinnable sorts a definition's keys, and drops those that no model reads.
func pinnable(definition wire.Object) json.RawMessage {
	dec := json.NewDecoder(bytes.NewReader(definition.With("_meta", nil).With("icons", nil).JSON()))
	dec.UseNumber()
	var plain any
	_ = dec.Decode(&plain) // it was read as JSON before
	return wire.JSON(plain)
}

// Offered returns what a provider offers now, whatever the lock says, or why it is not up.
func (g *Gateway) Offered(name string) (Pinned, error) {
	s := g.state.Load()
	for _, o := range s.offers {
		if o.Name != name {
			continue
		} else if now := o.source.status(); now.State != up {
			cause := value.Inert(s.secrets.Text(cmp.Or(now.Error, "it is still starting")))
			return Pinned{}, fmt.Errorf("the provider %s is unavailable: %s", name, cause)
		}
		c := o.source.catalog.Load()
		p := Pinned{c.Description, c.Instructions, map[string]json.RawMessage{}}
		for _, it := range c.items[tools] {
			if o.permits(tools, name, it.name) {
				p.Tools[it.name] = it.pinned()
			}
		}
		return p, nil
	}
	return Pinned{}, fmt.Errorf("the config has no provider %q", name)
}

// Changes returns a unified diff for each part of a provider that is not as it was pinned.
func (p Pinned) Changes(providerName string, now Pinned) []string {
	var diffs []string
	note := func(name string, was, is json.RawMessage) {
		if !bytes.Equal(was, is) {
			diffs = append(diffs, difference(name, was, is))
		}
	}
	note(providerName, p.words(), now.words())
	for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(p.Tools)), maps.Keys(now.Tools))))) {
		note(providerName+separator+name, p.Tools[name], now.Tools[name])
	}
	return diffs
}

func (p Pinned) words() json.RawMessage {
	if p.Description+p.Instructions == "" {
		return nil
	}
	return wire.JSON(map[string]string{"description": p.Description, "instructions": p.Instructions})
}

func difference(name string, was, is json.RawMessage) string {
	lines := func(raw json.RawMessage) string { return strings.TrimPrefix(value.Legible(raw)+"\n", "\n") }
	name = strings.Trim(value.Legible(wire.Quote(name)), `"`)
	return udiff.Unified(name+" (locked)", name+" (now)", lines(was), lines(is))
}

// drift returns how a tool differs from its pinned definition, or "".
func (s *state) drift(o *offering, it *item) string {
	if s.config.Lock == nil || !o.Pinnable() || !it.isTool {
		return ""
	}
	switch was := s.config.Lock.Providers[o.Name].Tools[it.name]; {
	case was == nil:
		return "it is not in the lock file; review it with `conductor lock --config FILE`"
	case !bytes.Equal(was, it.pinned()):
		return "it has changed since it was locked; review it with `conductor lock --config FILE`\n" + difference(o.Name+separator+it.name, was, it.pinned())
	}
	return ""
}

// pinWords keeps a provider's instructions as they were locked.
func (s *state) pinWords(o *offering) {
	if s.config.Lock == nil || !o.Pinnable() {
		return
	}
	was, c := s.config.Lock.Providers[o.Name], *o.catalog
	if now := (Pinned{Description: c.Description, Instructions: c.Instructions}).words(); now != nil && !bytes.Equal(was.words(), now) {
		c.Description, c.Instructions, o.catalog = was.Description, was.Instructions, &c
		o.holdBack("instructions", "they have changed since they were locked; review them with `conductor lock --config FILE`\n"+difference(o.Name, was.words(), now))
	}
}
