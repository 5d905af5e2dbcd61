// Package lockfile is the record of what upstreams said of their tools when a person last reviewed it. The gateway
// holds back a tool that differs from it. Start at Lock.
package lockfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/value"
)

const (
	format  = "conductor-lock"
	version = 1
)

// Lock is a lock file.
type Lock struct {
	Format    string            `json:"format"`
	Version   int               `json:"version"`
	Providers map[string]Pinned `json:"providers"`
}

// Pinned is all that a model reads of one provider's tools.
type Pinned struct {
	Description  string `json:"description,omitempty"`
	Instructions string `json:"instructions,omitempty"`
	// Tools has each definition in the form that Canonical gives.
	Tools map[string]json.RawMessage `json:"tools"`
}

// New returns a lock that pins nothing yet.
func New() *Lock { return &Lock{format, version, map[string]Pinned{}} }

// Decode reads a lock file.
func Decode(data []byte) (*Lock, error) {
	var l Lock
	err := json.Unmarshal(data, &l)
	if l.Format == format && l.Version > version {
		const newer = "it has format version %d and this conductor reads up to %d; upgrade conductor"
		return nil, fmt.Errorf(newer, l.Version, version)
	}
	if err != nil || l.Format != format || l.Providers == nil {
		return nil, errors.New("it is damaged, or is no lock file; " +
			"restore it, or delete it and run `conductor lock --config FILE`")
	}
	for _, p := range l.Providers {
		for name, raw := range p.Tools {
			p.Tools[name] = Canonical(value.Shallow(raw))
		}
	}
	return &l, nil
}

// Encode returns the lock file. Equal locks give equal bytes.
func (l *Lock) Encode() []byte { return []byte(text.Legible(value.Encode(l)) + "\n") }

// Canonical sorts a definition's keys, and drops those that no model reads.
func Canonical(definition *value.Object) json.RawMessage {
	dec := json.NewDecoder(bytes.NewReader(definition.Without("_meta", "icons").JSON()))
	dec.UseNumber()
	var plain any
	_ = dec.Decode(&plain) // it was read as JSON before
	return value.Encode(plain)
}

// Changes returns a unified diff for each part of a provider that is not as it was pinned.
func (p Pinned) Changes(providerName string, now Pinned) []string {
	diffs := []string{text.DiffLocked(providerName, p.Words(), now.Words())}
	names := slices.AppendSeq(slices.Collect(maps.Keys(p.Tools)), maps.Keys(now.Tools))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		diffs = append(diffs, text.DiffLocked(providerName+"__"+name, p.Tools[name], now.Tools[name]))
	}
	return slices.DeleteFunc(diffs, func(diff string) bool { return diff == "" })
}

// Words returns the description and the instructions as JSON, or nil if there are none.
func (p Pinned) Words() json.RawMessage {
	if p.Description == "" && p.Instructions == "" {
		return nil
	}
	return value.Encode(map[string]string{"description": p.Description, "instructions": p.Instructions})
}
