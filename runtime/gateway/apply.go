package gateway

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/internal/call"
	"github.com/conductor/conductor/runtime/internal/catalog"
	"github.com/conductor/conductor/runtime/internal/goal"
	"github.com/conductor/conductor/runtime/internal/mcp"
	"github.com/conductor/conductor/runtime/internal/providers/source"
	"github.com/conductor/conductor/runtime/internal/redact"
	"github.com/conductor/conductor/runtime/internal/web"
)

// applied is a config that is being served.
type applied struct {
	config      Config
	certificate *tls.Certificate
	web         web.Settings
	providers   []running // as config.Providers
	// state lacks its catalog, which changes whenever a provider publishes.
	state call.State
}

// running is a provider with what it was started from. That is an earlier config's, if the present one's is faulty.
type running struct {
	source *source.Source
	from   Source
	// settings are the present config's.
	settings catalog.Settings
}

func (a *applied) find(name string) running {
	for _, p := range a.providers {
		if p.settings.Name == name {
			return p
		}
	}
	return running{}
}

// Apply serves another config from now on. Calls in flight finish as they began. After an error nothing has changed.
func (g *Gateway) Apply(ctx context.Context, c Config) error {
	for _, f := range c.Faults(false) {
		if !f.Warning {
			return fmt.Errorf("%s: %s", f.Path, f.Message)
		}
	}
	c = c.withDefaults()
	certificate, err := c.Server.TLS.load()
	if err != nil {
		return err
	}
	starters, err := g.prepareProviders(ctx, c)
	if err != nil {
		return err
	}

	g.changing.Lock()
	defer g.changing.Unlock()
	if g.path.Open.Err() != nil {
		return call.ErrClosing
	}
	before := g.applied.Load()
	next := &applied{config: c, certificate: certificate, web: c.Server.webSettings(), state: g.stateOf(c, before)}
	for i, p := range c.Providers {
		now := before.find(p.Name)
		if g.mustStart(p, now) && starters[i] != nil {
			now = running{source: starters[i](now.source), from: p.Source}
		}
		now.settings = p.catalogSettings()
		next.providers = append(next.providers, now)
		next.state.Sources[p.Name] = now.source
	}
	for _, p := range before.providers {
		if successor := next.state.Sources[p.settings.Name]; successor != p.source {
			go p.source.Retire(g.path.Working, successor)
		}
	}
	g.applied.Store(next)
	g.publish(mcp.Change{})
	g.mcp.KeepSessions(next.state.Users)
	return nil
}

// stateOf also has the vault and the log mask the config's secrets from now on.
func (g *Gateway) stateOf(c Config, before *applied) call.State {
	s := call.State{
		Users:            c.directory(before.state.Users),
		Sources:          map[string]*source.Source{},
		ApprovalLifetime: time.Duration(c.Approvals.TTLSeconds) * time.Second,
	}
	credentials := credentialsOf(c)
	s.Credentials = redact.Secrets{}.With(credentials...).WithHashes(s.Users.KeyHashes())
	s.Secrets = s.Credentials.With(privateValues(c)...)
	if c.Audit.Type == "console" {
		s.Report = g.console.audit
	}
	g.vault.Configure(credentials)
	g.console.secrets.Store(new(s.Secrets.With(privateValues(before.config)...)))
	return s
}

// starter starts a provider in place of another, which may be nil.
type starter func(replaced *source.Source) *source.Source

// prepareProviders does all that can fail before anything is changed. A provider that is to stay as it is gets nil.
func (g *Gateway) prepareProviders(ctx context.Context, c Config) ([]starter, error) {
	starters := make([]starter, len(c.Providers))
	for i, p := range c.Providers {
		var err error
		starters[i], err = g.prepare(ctx, c, p)
		if err == nil {
			continue
		}
		// A faulty definition must not hold up the rest of a config, which may revoke a key.
		now := g.applied.Load().find(p.Name)
		if now.source == nil || !now.from.equal(p.Source) {
			return nil, fmt.Errorf("the provider %s: %w", p.Name, err)
		}
		g.providerLog(p.Name).Error("still serving the last good definitions", "error", err)
		if rt := now.source.Listing().Runtime; rt != nil {
			starters[i] = g.commandsStarter(p.Name, rt) // the config may have new secrets to mask in them
		}
	}
	return starters, nil
}

func (g *Gateway) prepare(ctx context.Context, c Config, p ProviderConfig) (starter, error) {
	if p.Type == "commands" && g.options.Commands != nil {
		rt, err := g.options.Commands(ctx, p.defs())
		if err != nil {
			return nil, err
		}
		return g.commandsStarter(p.Name, rt), nil
	}
	made, err := g.provide(c, p)
	if err != nil {
		return nil, err
	}
	o := source.Options{
		Name: p.Name, Provider: made, Log: g.providerLog(p.Name), Vault: &g.vault,
		Patience: p.patience(), Destination: p.destination,
		FirstDelay:  milliseconds(p.Reconnect.InitialDelayMs),
		MaxDelay:    milliseconds(p.Reconnect.MaxDelayMs),
		MaxAttempts: p.Reconnect.MaxAttempts,

		Published:         g.republish,
		LostSubscriptions: g.mcp.Resubscribe,
		ResourceUpdated:   g.mcp.ResourceUpdated,
	}
	return func(replaced *source.Source) *source.Source { return source.Start(o, replaced, &g.sources) }, nil
}

func (g *Gateway) commandsStarter(name string, rt *runtime.Runtime) starter {
	return func(*source.Source) *source.Source {
		g.providerLog(name).Info("connected", "tools", len(rt.Commands()))
		return source.Static(name, catalog.OfCommands(rt, g.vault.Filter().WithoutWords()))
	}
}

func (g *Gateway) providerLog(name string) *slog.Logger {
	return g.log.With("scope", "provider", "provider", name)
}

// mustStart reports whether a provider's config calls for another than the one that runs now.
func (g *Gateway) mustStart(p ProviderConfig, now running) bool {
	if now.source == nil {
		return true
	}
	state := now.source.Status().State
	if missing := p.missingProgram(); missing != nil && state == source.Up {
		g.providerLog(p.Name).Error("still serving the provider as it was", "error", missing)
		return false
	}
	return !now.from.equal(p.Source) || p.readsFiles() || state == source.Failed
}

// republish follows a change in a provider's listing.
func (g *Gateway) republish(s *source.Source, changedList string) {
	g.changing.Lock()
	defer g.changing.Unlock()
	g.publish(mcp.Change{Provider: s.Name(), List: changedList})
}

// publish serves the applied config with the providers' present listings.
func (g *Gateway) publish(announced mcp.Change) {
	a := g.applied.Load()
	var offerings []*catalog.Offering
	for _, p := range a.providers {
		offerings = append(offerings, &catalog.Offering{Settings: p.settings, Listing: p.source.Listing()})
	}
	options := catalog.Options{Lazy: a.config.Server.Discovery == "lazy", Lock: a.config.Lock}
	for _, group := range a.config.Groups {
		options.Groups = append(options.Groups, catalog.Group{
			Name: group.Name, Providers: group.Providers, Filter: catalog.Filter(group.Filter), Discovery: group.Discovery,
		})
	}
	if g.options.CompilePlan != nil {
		options.Agent = &goal.Agent{Store: g.options.Ledger, Compile: g.options.CompilePlan}
	}
	state := a.state
	state.Catalog = catalog.New(options, offerings...)
	g.warnOfNews(g.path.State().Catalog, state.Catalog)
	g.path.Install(&state)
	g.mcp.NotifyClients(announced)
}

// warnOfNews logs each tool that is held back, and each guard that matches nothing, when that first shows.
func (g *Gateway) warnOfNews(before, now *catalog.Catalog) {
	for _, o := range now.Offerings {
		old := before.Offering(o.Name)
		for _, reason := range o.HeldBack {
			if old == nil || !slices.Contains(old.HeldBack, reason) {
				g.providerLog(o.Name).Error("held back " + reason)
			}
		}
	}
	for _, guard := range now.IdleGuards() {
		if !g.warned[guard] {
			g.warned[guard] = true
			g.Logger().Warn("a pattern under "+guard.Key+" matches no tool; check its spelling", "pattern", guard.Pattern)
		}
	}
}

func (p ProviderConfig) catalogSettings() catalog.Settings {
	return catalog.Settings{
		Name: p.Name, Type: p.Type, Prefixed: p.prefixed(), Filter: catalog.Filter(p.Filter), Pinnable: p.Pinnable(),
		RedactFields: p.RedactFields, Timeout: p.timeout(), RateLimits: p.RateLimits, Approve: p.Approve, Grants: p.Grants,
	}
}

func (s Server) webSettings() web.Settings {
	return web.Settings{
		PublicURL: s.PublicURL, AllowedOrigins: s.AllowedOrigins,
		MaxBodyBytes: s.MaxArgSizeBytes, MaxSessions: s.MaxSessions, MaxCallsPerMinute: s.MaxCallsPerMinute,
	}
}
