package gateway

import (
	"cmp"
	"encoding/json"
	"time"
)

// Config is the gateway's part of the config file. The manual describes each key.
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
	Lock *Lock `json:"-"`
	// Private has the files and folders that no sandbox may see.
	Private []string `json:"-"`
	// Secrets are masked wherever they would be logged, stored or answered.
	Secrets []string `json:"-"`
	// Variables has the values that came from the environment. Those that are credentials count as Secrets.
	Variables []Variable `json:"-"`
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
	APIKeyHash        string   `json:"apiKeyHash"`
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
	Prefix        *bool          `json:"prefix"`
	RedactFields  []string       `json:"redact_fields"`
	CallTimeoutMs int64          `json:"callTimeoutMs"`
	RateLimits    map[string]int `json:"rateLimits"`
	Approve       Approve        `json:"approve"`
	// Grants gives commands tools of their own, whatever their caller may use.
	Grants map[string][]string `json:"grants"`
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

	Transport  string            `json:"transport"`
	Protocol   string            `json:"protocol"`
	Command    string            `json:"command"`
	Args       []string          `json:"args"`
	Cwd        string            `json:"cwd"`
	Env        map[string]string `json:"env"`
	InheritEnv bool              `json:"inheritEnv"`

	URL     string            `json:"url"`
	Auth    Credentials       `json:"auth"`
	Headers map[string]string `json:"headers"`

	Defs []string `json:"defs"`

	SpecURL          string     `json:"spec_url"`
	BaseURL          string     `json:"base_url"`
	CacheTTLSeconds  *int64     `json:"cache_ttl_seconds"`
	MaxResponseBytes int64      `json:"maxResponseBytes"`
	Endpoint         string     `json:"endpoint"`
	Expose           string     `json:"expose"`
	Endpoints        []Endpoint `json:"endpoints"`

	AllowCommands  []string `json:"allow_commands"`
	ReadOnlyPaths  []string `json:"readOnlyPaths"`
	TimeoutSeconds int64    `json:"timeoutSeconds"`
	MemoryMB       int64    `json:"memoryMb"`
}

// Endpoint is one tool of a provider of the type http.
type Endpoint struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Method      string `json:"method"`
	Path        string `json:"path"`
	// Input is the JSON Schema of its arguments.
	Input json.RawMessage `json:"input"`
	// Query names the arguments that go into the query even when there is a body, and Body is json or form.
	Query    []string `json:"query"`
	Body     string   `json:"body"`
	ReadOnly *bool    `json:"readOnly"`
}

// Credentials is how the gateway signs in to an upstream.
type Credentials struct {
	Type            string `json:"type"`
	TokenEnv        string `json:"token_env"`
	Username        string `json:"username"`
	PasswordEnv     string `json:"password_env"`
	Header          string `json:"header"`
	ValueEnv        string `json:"value_env"`
	TokenURL        string `json:"token_url"`
	ClientID        string `json:"client_id"`
	ClientSecretEnv string `json:"client_secret_env"`
	Scope           string `json:"scope"`
}

func milliseconds(n int64, otherwise time.Duration) time.Duration {
	return cmp.Or(time.Duration(n)*time.Millisecond, otherwise)
}

func (p ProviderConfig) prefixed() bool { return p.Prefix == nil || *p.Prefix }

func (s Source) patience() time.Duration { return milliseconds(s.InitialListTimeoutMs, 15*time.Second) }

func (s Source) runTime() time.Duration { return milliseconds(1000*s.TimeoutSeconds, 30*time.Second) }

func (s Source) cacheTime() time.Duration {
	return time.Duration(*cmp.Or(s.CacheTTLSeconds, new(int64(3600)))) * time.Second
}

// Commands and sandboxes have limits of their own.
func (p ProviderConfig) timeout() time.Duration {
	switch p.Type {
	case "commands":
		return milliseconds(p.CallTimeoutMs, 0)
	case "sandbox":
		return milliseconds(p.CallTimeoutMs, p.runTime()+time.Minute)
	}
	return milliseconds(p.CallTimeoutMs, time.Minute)
}

// expiry returns when the user's keys end, or the zero time. A date alone means its start, in UTC.
func (u User) expiry() (time.Time, error) {
	if u.ExpiresAt == "" {
		return time.Time{}, nil
	} else if len(u.ExpiresAt) == len(time.DateOnly) {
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
