package gateway

import (
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/catalog"
	"github.com/conductor/conductor/runtime/internal/providers"
	"github.com/conductor/conductor/runtime/internal/providers/settings"
	"github.com/conductor/conductor/runtime/registry"
)

// checkProviders checks the keys that all providers have, and leaves the others to each one's type.
func (c Config) checkProviders(f *settings.Faults) {
	names := c.providerNames()
	f.Unique("providers", "provider", names)
	bareCommands := false
	for i, p := range c.Providers {
		path := settings.Path("providers", i)
		if strings.EqualFold(p.Name, catalog.OwnName) {
			f.Add(path+".name", "reserved-name",
				"the name %s is reserved for the gateway's own tools; choose another", catalog.OwnName)
		}
		checkFilter(f, path, p.Filter)
		if p.AllowTools != nil && len(p.AllowTools) == 0 {
			f.Warn(path+".allow_tools", "the list is empty, so this provider serves nothing; remove the key to serve all")
		}
		if p.Type == "commands" && !p.prefixed() {
			if bareCommands {
				f.Add(path+".prefix", "repeated-name", "the built-in commands are served without a prefix already, "+
					"so their names would collide; remove this")
			}
			bareCommands = true
		}
		checkGrants(f, path+".grants", p.Grants, names)
		providers.Check(f, path, p.Type, p.Settings)
	}
}

// A grant names providers as a command does, so one that starts with no provider's name gives nothing.
func checkGrants(f *settings.Faults, path string, grants map[string][]string, providerNames []string) {
	for command, patterns := range grants {
		for i, pattern := range patterns {
			prefix, _, hasPrefix := strings.Cut(pattern, catalog.Separator)
			if hasPrefix && slices.ContainsFunc(providerNames, func(name string) bool { return catalog.Matches(prefix, name) }) {
				continue
			}
			f.Add(settings.Path(path, command, i), "unknown-name",
				"a grant is <provider>__<tool>, and there is no provider %q%s",
				prefix, registry.Suggest(prefix, providerNames))
		}
	}
}
