package cli

import (
	"cmp"
	"context"

	"github.com/conductor/conductor/cmd/internal/config"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/gateway"
	"github.com/conductor/conductor/runtime/lockfile"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// upstreamTools returns the tools that the config's providers give commands. A locked provider need not be reached.
func (a *app) upstreamTools(ctx context.Context) (map[string]compiler.Tool, error) {
	c, err := a.loadConfig(ctx, config.ForProviders, printErrors)
	if err != nil {
		return nil, err
	}
	lock, err := readLock(c.LockFile)
	if err != nil {
		return nil, err
	}
	pinned := cmp.Or(lock, lockfile.New()).Providers
	live := func(p gateway.ProviderConfig) bool { return p.Type != "commands" && pinned[p.Name].Tools == nil }
	g, err := a.startProviders(ctx, c, live)
	if err != nil {
		return nil, err
	}
	tools := map[string]compiler.Tool{}
	for _, p := range c.Providers {
		offered := pinned[p.Name]
		if live(p) {
			if offered, err = g.Offered(p.Name); err != nil {
				warnf("%v; its tools count as missing", err)
			}
		}
		for name, raw := range offered.Tools {
			var t value.Object
			_ = t.UnmarshalJSON(raw) // one that cannot be read has no schema to check against
			tools[p.Name+"__"+name] = compiler.Tool{
				Input:   schema.New(t.Object("inputSchema")),
				Output:  schema.New(t.Object("outputSchema")),
				Changes: t.Object("annotations").Get("readOnlyHint") == false,
			}
		}
	}
	return tools, nil
}
