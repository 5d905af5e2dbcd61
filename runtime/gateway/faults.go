package gateway

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/registry"
)

// Fault is something wrong with a config, at a path such as users.0.name.
type Fault struct {
	Path, Code, Message string
	Warning             bool
}

type faults []Fault

func (f *faults) add(path, code, format string, args ...any) {
	*f = append(*f, Fault{Path: path, Code: code, Message: fmt.Sprintf(format, args...)})
}

func (f *faults) warn(path, format string, args ...any) {
	*f = append(*f, Fault{path, "doubtful-setting", fmt.Sprintf(format, args...), true})
}

func (f *faults) need(path, key, given string) {
	if given == "" {
		f.add(path, "missing-key", "it has no %s; add one", key)
	}
}

func (f *faults) address(path, given string) {
	if u, err := url.Parse(given); given != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		f.add(path, "bad-value", "this must be a URL that starts with https:// or http://")
	}
}

func (f *faults) unique(path, kind, name string, earlier []string) []string {
	if slices.Contains(earlier, name) {
		f.add(path+".name", "repeated-name", "duplicate %s %q; rename one", kind, name)
	}
	return append(earlier, name)
}

func (f *faults) known(path, kind string, names, valid []string) {
	for i, name := range names {
		if !slices.Contains(valid, name) {
			f.add(fmt.Sprint(path, ".", i), "unknown-name", "unknown %s %q%s", kind, name, registry.Suggest(name, valid))
		}
	}
}

// Faults returns what is wrong or doubtful in the config. Only serving needs users, groups and providers.
func (c Config) Faults(serving bool) []Fault {
	var f faults
	var providers, groups []string
	for i, p := range c.Providers {
		path := fmt.Sprint("providers.", i)
		providers = f.unique(path, "provider", p.Name, providers)
		f.provider(path, p)
		if p.Type == "commands" && !p.prefixed() && slices.ContainsFunc(c.Providers[:i], func(other ProviderConfig) bool { return other.Type == p.Type && !other.prefixed() }) {
			f.add(path+".prefix", "repeated-name", "the built-in commands are served without a prefix already, so their names would collide; remove this")
		}
	}
	for i, p := range c.Providers {
		f.grants(fmt.Sprint("providers.", i), p, providers)
	}
	for i, g := range c.Groups {
		path := fmt.Sprint("groups.", i)
		groups = f.unique(path, "group", g.Name, groups)
		f.known(path+".providers", "provider", g.Providers, append(providers, "*"))
		f.filter(path, g.Filter)
	}
	f.users(c.Users, groups)
	if o := c.Auth.OIDC; o != nil {
		f.address("auth.oidc.issuer", o.Issuer)
		f.address("auth.oidc.jwksUri", o.JWKSURI)
		f.need("auth.oidc", "audience", o.Audience)
	}
	f.address("telemetry.otlpEndpoint", c.Telemetry.OTLPEndpoint)
	f.address("server.publicUrl", c.Server.PublicURL)
	for i, origin := range c.Server.AllowedOrigins {
		if origin != "*" && (!strings.Contains(origin, "://") || strings.Count(strings.TrimSuffix(origin, "/"), "/") > 2) {
			f.add(fmt.Sprint("server.allowedOrigins.", i), "bad-value", "an origin is a scheme and a host, such as https://app.example.com")
		}
	}
	if serving {
		f.serving(c)
	}
	return f
}

func (f *faults) serving(c Config) {
	for key, missing := range map[string]bool{"users": len(c.Users) == 0 && c.Auth.OIDC == nil, "groups": len(c.Groups) == 0, "providers": len(c.Providers) == 0} {
		if missing {
			f.add(key, "missing-key", "the gateway needs at least one")
		}
	}
	if _, err := c.Server.TLS.load(); err != nil {
		f.add("server.tls", "bad-value", "%v", err)
	}
	if host := c.Server.Host; strings.Count(host, ":") == 1 || strings.Contains(host, "/") {
		f.add("server.host", "bad-value", "this must be a name or an address alone; the port belongs under server.port")
	} else if host != "" && !isLoopback(host) && c.Server.TLS == nil {
		f.warn("server.host", "%s is reachable from other machines, and keys travel in the clear; set server.tls, or put a proxy with TLS in front", host)
	}
	if c.Audit.Type == "console" {
		f.warn("audit.type", "console audit lines go to standard error, so keep that private; the ledger has every call without them")
	}
}

var keyHash = text.Pattern(`^sha256:[0-9a-f]{64}$`)

func (f *faults) users(users []User, groups []string) {
	var names []string
	holders := map[string]string{}
	for i, u := range users {
		path := fmt.Sprint("users.", i)
		names = f.unique(path, "user", u.Name, names)
		f.known(path+".groups", "group", u.Groups, groups)
		f.need(path, "apiKeyHash", strings.Join(u.hashes(), ""))
		for n, hash := range u.hashes() {
			at := fmt.Sprint(path, ".apiKeyHashes.", n+len(u.APIKeyHashes)-len(u.hashes()))
			if n == 0 && u.APIKeyHash != "" {
				at = path + ".apiKeyHash"
			}
			weak := slices.ContainsFunc([]string{"changeme", "password", "secret", "test", "admin", ""}, func(key string) bool { return HashKey(key) == hash })
			switch holder, taken := holders[hash]; {
			case !keyHash().MatchString(hash):
				f.add(at, "bad-value", "this must be sha256: and 64 lower-case hex digits, and not the key itself; `conductor hash-key` makes one")
			case taken:
				f.warn(at, "%s has the same key, and will be taken for its holder; make another with `conductor hash-key`", holder)
			case weak:
				f.warn(at, "the key of %s is one that anyone can guess; make another with `conductor hash-key`", u.Name)
			}
			holders[hash] = u.Name
		}
		if at, err := u.expiry(); err != nil {
			f.add(path+".expiresAt", "bad-value", "this must be a date such as 2027-03-05, or a time with its zone such as 2027-03-05T12:00:00Z")
		} else if !at.IsZero() && at.Before(time.Now()) {
			f.warn(path+".expiresAt", "the keys of %s have expired", u.Name)
		}
	}
}

func (f *faults) filter(path string, filter Filter) {
	for i, pattern := range filter.AllowTools {
		if slices.Contains(filter.ExcludeTools, pattern) {
			f.warn(fmt.Sprint(path, ".allow_tools.", i), "%q is in exclude_tools too, which wins", pattern)
		}
	}
}
