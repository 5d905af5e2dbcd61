package offer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/internal/wire"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/registry"
)

// Provider serves a runtime's commands through the gateway.
type Provider struct {
	Runtime *runtime.Runtime
	tools   map[string]Tool
	catalog provider.Catalog
	loaded  map[*registry.Command]bool
}

// NewProvider returns the provider of rt's commands.
func NewProvider(rt *runtime.Runtime) *Provider {
	p := &Provider{Runtime: rt, tools: map[string]Tool{}, catalog: provider.Catalog{Description: "Commands whose answers are verified by code.", Instructions: Instructions, Confidential: true}}
	p.loaded = map[*registry.Command]bool{}
	for _, layer := range rt.Registries() {
		for _, c := range cmp.Or(layer, &registry.Registry{}).Commands {
			p.loaded[c] = true
		}
	}
	for _, t := range Commands(rt) {
		p.tools[t.Name], p.catalog.Tools = t, append(p.catalog.Tools, wire.JSON(t.Tool))
	}
	return p
}

// Has reports whether a command is one of this provider's, served or only referred to.
func (p *Provider) Has(c *registry.Command) bool { return p.loaded[c] }

// Run implements provider.Provider.
func (p *Provider) Run(ctx context.Context, host provider.Host) error {
	host.Publish(p.catalog)
	<-ctx.Done()
	return nil
}

// Call implements provider.Provider.
func (p *Provider) Call(ctx context.Context, r *provider.Request) (json.RawMessage, error) {
	t, found := p.tools[r.Name]
	if !found {
		return nil, errors.New("the command has just been removed")
	}
	return t.Result(ctx, r)
}

// Result is Call for the gateway.
func (t Tool) Result(ctx context.Context, r *provider.Request) (json.RawMessage, error) {
	result, err := t.Call(ctx, r.Arguments)
	if err != nil {
		return nil, err
	}
	return result.JSON(), nil
}
