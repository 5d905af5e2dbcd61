package gateway

import (
	"reflect"
	"time"

	"github.com/conductor/conductor/runtime/internal/providers"
	"github.com/conductor/conductor/runtime/internal/providers/kind"
	"github.com/conductor/conductor/runtime/internal/providers/settings"
	"github.com/conductor/conductor/runtime/provider"
)

// This file asks a provider's type, in package providers, whatever the gateway needs to know of it.

// provide makes a provider, which has not touched its source yet.
func (g *Gateway) provide(c Config, p ProviderConfig) (provider.Provider, error) {
	own, err := providers.Decode(p.Type, p.Settings)
	if err != nil {
		return nil, err
	}
	return own.Provider(kind.Env{
		Log:         g.providerLog(p.Name),
		ListTimeout: p.patience(),
		Version:     g.options.Version,
		CacheDir:    g.options.CacheDir,
		Private:     c.Private,
		Mask:        func(text string) string { return g.vault.Filter().Text(text) },
		AddSecret:   func(token string) { g.vault.AddToken(p.Name, token) },
		Custom:      g.options.Providers[p.Name],
	})
}

// decoded returns the settings of the source's type, or nil if that is unknown. Faults reports those that do not fit.
func (s Source) decoded() kind.Settings {
	own, _ := providers.Decode(s.Type, s.Settings)
	return own
}

// equal compares what the settings mean, and not how they were written.
func (s Source) equal(other Source) bool {
	return s.Type == other.Type &&
		s.InitialListTimeoutMs == other.InitialListTimeoutMs &&
		s.Reconnect == other.Reconnect &&
		reflect.DeepEqual(s.decoded(), other.decoded())
}

// Pinnable reports whether someone other than the config's author writes the provider's definitions.
func (s Source) Pinnable() bool {
	k, _ := providers.Find(s.Type)
	return k.Pinnable
}

// defs returns the definitions' paths of a provider of the type commands.
func (s Source) defs() []string {
	if commands, ok := s.decoded().(*providers.Commands); ok {
		return commands.Defs
	}
	return nil
}

// missingProgram returns why the provider's program cannot start, if that shows without trying.
func (s Source) missingProgram() error {
	if program, ok := s.decoded().(kind.Program); ok {
		return program.MissingProgram()
	}
	return nil
}

// editPaths replaces each path in the settings by what edit makes of it.
func (s *Source) editPaths(edit func(path string) string) {
	if k, found := providers.Find(s.Type); found {
		s.Settings = settings.EditPaths(s.Settings, k.Schema(), edit)
	}
}

// readsFiles reports whether the provider may change though its config does not, so that a reload starts it again.
func (s Source) readsFiles() bool {
	reads := s.Type == "commands" // it has those of --defs too
	s.editPaths(func(path string) string {
		reads = true
		return path
	})
	return reads
}

// destination stands for all in the config that decides what a call of a tool sends, and where to.
func (s Source) destination(tool string) string {
	var d kind.Destination
	if own := s.decoded(); own != nil {
		d = own.Destination(tool)
	}
	return providers.HashDestination(s.Type, d)
}

func (p ProviderConfig) prefixed() bool { return p.Prefix == nil || *p.Prefix }

// patience bounds connecting and listing.
func (s Source) patience() time.Duration {
	return milliseconds(settings.WithDefaults(s, providerSchema()).InitialListTimeoutMs)
}

// timeout bounds a call, and is 0 for no bound. Commands have a budget in its place.
func (p ProviderConfig) timeout() time.Duration {
	if p.CallTimeoutMs != 0 || p.Type == "commands" {
		return milliseconds(p.CallTimeoutMs)
	}
	return providers.CallTimeout(p.Type, p.Settings)
}
