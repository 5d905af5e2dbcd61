package workspace

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/conductor/conductor/cmd/internal/config"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/gateway"
)

// Validate checks a gateway's config, without starting anything. The diagnostics are those of the file itself. The
// faults are in what it refers to: the lock file, and this program's own providers and commands.
func (w *Workspace) Validate(ctx context.Context) (_ compiler.Diagnostics, faults []string, _ error) {
	c, diags, err := w.LoadConfig(ctx, config.ForServing)
	if diags.Errors() > 0 {
		return diags, nil, nil
	}
	if err != nil {
		return nil, nil, err
	}
	if _, err := LockOf(c); err != nil {
		faults = append(faults, err.Error())
	}
	for i, p := range c.Providers {
		for _, fault := range w.providerFaults(ctx, p) {
			faults = append(faults, fmt.Sprintf("providers.%d.%s", i, fault))
		}
	}
	return diags, faults, nil
}

// providerFaults starts each fault with the key that it is about.
func (w *Workspace) providerFaults(ctx context.Context, p gateway.ProviderConfig) (faults []string) {
	if p.Type == "custom" && w.Providers[p.Name] == nil {
		return []string{"name: this program has no Go provider of that name"}
	}
	if p.Type != "commands" {
		return nil
	}
	var settings struct{ Defs []string }
	_ = json.Unmarshal(p.Settings, &settings) // they fit the schema
	rt, err := w.runtimeWith(ctx, settings.Defs)
	if err != nil {
		return []string{"defs: " + err.Error()}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Grants)) {
		if _, err := rt.Command(name); err != nil {
			faults = append(faults, "grants: "+err.Error())
		}
	}
	return faults
}
