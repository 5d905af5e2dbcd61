package registry

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// ErrNotRegistry is Decode's error for data that is not a registry file.
var ErrNotRegistry = errors.New("not a registry that `conductor build` wrote")

// Decode reads a registry file.
func Decode(data []byte) (*Registry, error) {
	var r Registry
	err := json.Unmarshal(data, &r)
	switch {
	case r.Format != Format:
		return nil, ErrNotRegistry
	case r.Version > Version:
		return nil, fmt.Errorf("the registry has format version %d and this conductor reads up to %d; "+
			"upgrade conductor, or build the registry again with this one", r.Version, Version)
	case err == nil:
		err = r.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("the registry is damaged (%w); build it again", err)
	}
	return &r, nil
}

// validate keeps an edited file from serving a command that nothing verifies.
func (r *Registry) validate() error {
	for i, c := range r.Commands {
		if c == nil || c.Name == "" || c.Input == nil || c.Output == nil || len(c.Verify) == 0 || !c.Run.valid() {
			return fmt.Errorf("command %d lacks a name, a schema, a body or a rule", i+1)
		}
		for _, f := range c.Fallbacks {
			if !f.valid() {
				return fmt.Errorf("%s has a malformed fallback", c.Name)
			}
		}
	}
	return nil
}

func (f Fallback) valid() bool {
	if f.Run == nil {
		return f.Command != ""
	}
	return f.Command == "" && f.Run.valid()
}

func (b Body) valid() bool {
	switch {
	case b.Tool != "":
		return b.Expr == "" && b.Model == nil && b.Steps == nil && b.Input != "" && b.Result != ""
	case len(b.Steps) > 0:
		return b.Expr == "" && b.Model == nil && b.Result != "" && inOrder(b.Steps)
	case b.Model != nil:
		return b.Expr == "" && b.Model.MaxAttempts > 0 && b.Model.TimeoutMs > 0
	}
	return b.Expr != ""
}

// inOrder reports whether each step has a name of its own, and comes after those that it needs.
func inOrder(steps []Step) bool {
	earlier := map[string]bool{}
	for _, s := range steps {
		if earlier[s.As] || slices.ContainsFunc(s.Needs, func(name string) bool { return !earlier[name] }) {
			return false
		}
		earlier[s.As] = true
	}
	return true
}

// Encode returns the registry file. Equal registries give equal bytes.
func (r *Registry) Encode() ([]byte, error) {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	err := enc.Encode(r)
	return out.Bytes(), err
}
