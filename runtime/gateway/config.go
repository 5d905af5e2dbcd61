package gateway

import (
	_ "embed"
	"encoding/json"
	"time"

	"github.com/conductor/conductor/runtime/internal/catalog"
	"github.com/conductor/conductor/runtime/internal/providers"
	"github.com/conductor/conductor/runtime/internal/providers/settings"
	"github.com/conductor/conductor/runtime/lockfile"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

//go:embed config.schema.json
var configSchemaFile string

// configSchema describes the keys of Config, without those of the providers' types.
var configSchema = settings.NewSchema(configSchemaFile)

func providerSchema() *schema.Schema { return configSchema().Property("providers").Items() }

// ConfigSchema returns the JSON Schema of the gateway's keys and of every provider type's.
func ConfigSchema() *schema.Schema {
	list := configSchema().Property("providers").With("items", providers.Schema(providerSchema()).Doc())
	return configSchema().WithProperty("providers", list)
}

// Config is the gateway's part of the config file. docs/config.md describes each key, and gives the default that a
// zero field stands for.
type Config struct {
	Server    Server           `json:"server"`
	Users     []User           `json:"users"`
	Groups    []Group          `json:"groups"`
	Providers []ProviderConfig `json:"providers"`
	Auth      struct {
		OIDC *OIDC `json:"oidc"`
	} `json:"auth"`
	Audit struct {
		// Type "console" writes each call to standard error too.
		Type string `json:"type"`
	} `json:"audit"`
	Telemetry struct {
		ServiceName  string `json:"serviceName"`
		OTLPEndpoint string `json:"otlpEndpoint"`
	} `json:"telemetry"`
	Approvals struct {
		TTLSeconds int64 `json:"ttlSeconds"`
	} `json:"approvals"`
	// Lock, if set, has the only definitions that upstreams' tools are served with.
	Lock *lockfile.Lock `json:"-"`
	// Private has the files and folders that no sandbox may see.
	Private []string `json:"-"`
	// Secrets are masked wherever they would be logged, stored or answered.
	Secrets []string `json:"-"`
	// Variables has the values that came from the environment. Those that are credentials count as Secrets.
	Variables []Variable `json:"-"`
}

// withDefaults returns a copy in which each zero field has its default from the schema.
func (c Config) withDefaults() Config { return settings.WithDefaults(c, configSchema()) }

// EditPaths replaces the path of each file and folder that the config names by what edit makes of it.
func (c *Config) EditPaths(edit func(path string) string) {
	if tls := c.Server.TLS; tls != nil {
		tls.CertFile = edit(tls.CertFile)
		tls.KeyFile = edit(tls.KeyFile)
	}
	for i := range c.Providers {
		c.Providers[i].editPaths(edit)
	}
}

// Variable is one use of a ${NAME}, at a path such as providers.0.url.
type Variable struct{ Name, Path, Value string }

// Server configures the HTTP endpoint.
type Server struct {
	Host              string   `json:"host"`
	Port              *int     `json:"port"`
	PublicURL         string   `json:"publicUrl"`
	AllowedOrigins    []string `json:"allowedOrigins"`
	MaxSessions       int      `json:"maxSessions"`
	MaxArgSizeBytes   int64    `json:"maxArgSizeBytes"`
	MaxCallsPerMinute int      `json:"maxCallsPerMinute"`
	Discovery         string   `json:"discovery"`
	DrainTimeoutMs    int64    `json:"drainTimeoutMs"`
	TLS               *TLS     `json:"tls"`
}

// TLS names the certificate and its key, in PEM.
type TLS struct {
	CertFile string `json:"certFile"`
	KeyFile  string `json:"keyFile"`
}

// User is a holder of keys.
type User struct {
	Name              string   `json:"name"`
	APIKeyHash        string   `json:"apiKeyHash,omitempty"`
	APIKeyHashes      []string `json:"apiKeyHashes"`
	Groups            []string `json:"groups"`
	ExpiresAt         string   `json:"expiresAt"`
	Admin             bool     `json:"admin"`
	MaxCallsPerMinute *int     `json:"maxCallsPerMinute"`
}

// Filter chooses tools by patterns, in which * is the only wildcard.
type Filter struct {
	// AllowTools allows all tools if it is nil, and none if it is empty.
	AllowTools   []string `json:"allow_tools"`
	ExcludeTools []string `json:"exclude_tools"`
}

// Group grants providers.
type Group struct {
	Name      string   `json:"name"`
	Providers []string `json:"providers"`
	Filter
	Discovery string `json:"discovery"`
}

// OIDC accepts an issuer's bearer tokens.
type OIDC struct {
	Issuer      string `json:"issuer"`
	Audience    string `json:"audience"`
	JWKSURI     string `json:"jwksUri"`
	UserClaim   string `json:"userClaim"`
	GroupsClaim string `json:"groupsClaim"`
	AdminGroup  string `json:"adminGroup"`
}

// ProviderConfig is one source of tools. A change to its Source starts it again, and no other change does.
type ProviderConfig struct {
	Name string `json:"name"`
	Source
	Filter
	Prefix        *bool           `json:"prefix"`
	RedactFields  []string        `json:"redact_fields"`
	CallTimeoutMs int64           `json:"callTimeoutMs"`
	RateLimits    map[string]int  `json:"rateLimits"`
	Approve       catalog.Approve `json:"approve"`
	// Grants gives commands tools of their own, whatever their caller may use.
	Grants map[string][]string `json:"grants"`
}

// UnmarshalJSON reads a provider as a config file has it, with its type's own keys beside the others.
func (p *ProviderConfig) UnmarshalJSON(data []byte) error {
	type fields ProviderConfig // without this method
	if err := json.Unmarshal(data, (*fields)(p)); err != nil {
		return err
	}
	haveFields := append(providerSchema().Names(), "grants")
	p.Settings = value.Shallow(data).Without(haveFields...).JSON()
	return nil
}

// Source says where a provider's tools come from.
type Source struct {
	Type                 string `json:"type"`
	InitialListTimeoutMs int64  `json:"initialListTimeoutMs"`
	Reconnect            struct {
		MaxAttempts    int   `json:"maxAttempts"`
		InitialDelayMs int64 `json:"initialDelayMs"`
		MaxDelayMs     int64 `json:"maxDelayMs"`
	} `json:"reconnect"`
	// Settings is a JSON object with the type's own keys, such as {"transport": "stdio", "command": "server"}.
	Settings json.RawMessage `json:"-"`
}

func milliseconds(n int64) time.Duration { return time.Duration(n) * time.Millisecond }

// expiry returns when the user's keys end, or the zero time. A date alone means its start, in UTC.
func (u User) expiry() (time.Time, error) {
	if u.ExpiresAt == "" {
		return time.Time{}, nil
	}
	if len(u.ExpiresAt) == len(time.DateOnly) {
		return time.Parse(time.DateOnly, u.ExpiresAt)
	}
	return time.Parse(time.RFC3339, u.ExpiresAt)
}

func (u User) hashes() []string {
	if u.APIKeyHash == "" {
		return u.APIKeyHashes
	}
	return append([]string{u.APIKeyHash}, u.APIKeyHashes...)
}
