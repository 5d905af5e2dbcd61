package gateway

import (
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/internal/providers/settings"
	"github.com/conductor/conductor/runtime/internal/web"
)

// Fault is something wrong with a config, at a path such as users.0.name.
type Fault struct {
	Path, Code, Message string
	Warning             bool
}

// Faults returns what is wrong or doubtful in the config. Only serving needs users, groups and providers.
// The schema has the rules for single keys. The checks here compare keys, or look at this machine.
func (c Config) Faults(serving bool) []Fault {
	f := &settings.Faults{}
	f.Check("", c, configSchema())
	c.checkProviders(f)
	c.checkGroups(f)
	c.checkUsers(f)
	// A file cannot leave it out, but a Go program could, and would then accept the tokens of other services.
	if c.Auth.OIDC != nil && c.Auth.OIDC.Audience == "" {
		f.Missing("auth.oidc", "audience")
	}
	if serving {
		c.checkServing(f)
	}
	var found []Fault
	for _, fault := range *f {
		found = append(found, Fault(fault))
	}
	return found
}

func namesOf[T any](list []T, name func(T) string) []string {
	names := make([]string, len(list))
	for i, entry := range list {
		names[i] = name(entry)
	}
	return names
}

func (c Config) providerNames() []string {
	return namesOf(c.Providers, func(p ProviderConfig) string { return p.Name })
}

func (c Config) groupNames() []string {
	return namesOf(c.Groups, func(g Group) string { return g.Name })
}

func (c Config) checkGroups(f *settings.Faults) {
	f.Unique("groups", "group", c.groupNames())
	grantable := append(c.providerNames(), "*")
	for i, g := range c.Groups {
		path := settings.Path("groups", i)
		f.Known(path+".providers", "provider", g.Providers, grantable)
		checkFilter(f, path, g.Filter)
	}
}

func checkFilter(f *settings.Faults, path string, filter Filter) {
	for i, pattern := range filter.AllowTools {
		if slices.Contains(filter.ExcludeTools, pattern) {
			f.Warn(settings.Path(path, "allow_tools", i), "%q is in exclude_tools too, which wins", pattern)
		}
	}
}

func (c Config) checkUsers(f *settings.Faults) {
	f.Unique("users", "user", namesOf(c.Users, func(u User) string { return u.Name }))
	groups := c.groupNames()
	holders := map[string]string{} // by hash
	for i, u := range c.Users {
		path := settings.Path("users", i)
		f.Known(path+".groups", "group", u.Groups, groups)
		if u.APIKeyHash != "" {
			checkKey(f, path+".apiKeyHash", u.Name, u.APIKeyHash, holders)
		}
		for n, hash := range u.APIKeyHashes {
			checkKey(f, settings.Path(path, "apiKeyHashes", n), u.Name, hash, holders)
		}
		checkExpiry(f, path+".expiresAt", u)
	}
}

var guessableKeys = []string{"changeme", "password", "secret", "test", "admin", ""}

// checkKey adds the key to holders.
func checkKey(f *settings.Faults, path, user, hash string, holders map[string]string) {
	const advice = "make another with `conductor hash-key`"
	holder, taken := holders[hash]
	holders[hash] = user
	if taken && !f.Has(path) { // what is no hash has its fault already
		f.Warn(path, "%s has the same key, and will be taken for its holder; %s", holder, advice)
	} else if slices.ContainsFunc(guessableKeys, func(key string) bool { return HashKey(key) == hash }) {
		f.Warn(path, "the key of %s is one that anyone can guess; %s", user, advice)
	}
}

func checkExpiry(f *settings.Faults, path string, u User) {
	expiry, err := u.expiry()
	if err != nil {
		f.Add(path, "bad-value",
			"this must be a date such as 2027-03-05, or a time with its zone such as 2027-03-05T12:00:00Z")
	} else if !expiry.IsZero() && expiry.Before(time.Now()) {
		f.Warn(path, "the keys of %s have expired", u.Name)
	}
}

func (c Config) checkServing(f *settings.Faults) {
	const needsOne = "the gateway needs at least one"
	if len(c.Users) == 0 && c.Auth.OIDC == nil {
		f.Add("users", "missing-key", needsOne)
	}
	if len(c.Groups) == 0 {
		f.Add("groups", "missing-key", needsOne)
	}
	if len(c.Providers) == 0 {
		f.Add("providers", "missing-key", needsOne)
	}
	if _, err := c.Server.TLS.load(); err != nil {
		f.Add("server.tls", "bad-value", "%v", err)
	}
	switch host := c.Server.Host; {
	case strings.Count(host, ":") == 1 || strings.Contains(host, "/"):
		f.Add("server.host", "bad-value", "this must be a name or an address alone; the port belongs under server.port")
	case host != "" && !web.IsLoopback(host) && c.Server.TLS == nil:
		f.Warn("server.host", "%s is reachable from other machines, and keys travel in the clear; "+
			"set server.tls, or put a proxy with TLS in front", host)
	}
	if c.Audit.Type == "console" {
		f.Warn("audit.type",
			"console audit lines go to standard error, so keep that private; the ledger has every call without them")
	}
}
