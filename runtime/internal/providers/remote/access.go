// Package remote makes HTTP requests to a provider's source, with credentials that go to its origin alone.
// Start at Access, which a type's settings embed. Client sends requests, and API words their replies for a model.
package remote

import (
	"cmp"
	_ "embed"
	"errors"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/conductor/conductor/runtime/internal/providers/kind"
	"github.com/conductor/conductor/runtime/internal/providers/settings"
	"github.com/conductor/conductor/runtime/internal/redact"
)

//go:embed schema.json
var accessSchemaFile string

// AccessSchema has the keys of Access.
var AccessSchema = settings.NewSchema(accessSchemaFile)

// Access is the settings with which the gateway signs in to a source.
type Access struct {
	Auth    auth              `json:"auth"`
	Headers map[string]string `json:"headers"`
}

// A field of auth that ends in Env names the variable that holds the secret.
type auth struct {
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

const clientCredentials = "oauth2_client_credentials"

func (a auth) variable() string {
	switch a.Type {
	case "bearer":
		return a.TokenEnv
	case "basic":
		return a.PasswordEnv
	case "api_key":
		return a.ValueEnv
	case clientCredentials:
		return a.ClientSecretEnv
	}
	return ""
}

func (a auth) secret() string { return strings.TrimSpace(os.Getenv(a.variable())) }

func (a auth) lacksSecret() bool { return a.variable() != "" && a.secret() == "" }

// errNoSecret does not name the variable, since the secret itself may have been written in its place.
var errNoSecret = errors.New("the variable that auth names is not set, so this provider cannot start; " +
	"give the variable's name, without ${ }, and put the secret in it")

// Check adds the faults of the headers, and warns of a secret that is not set.
func (a Access) Check(f *settings.Faults, path string) {
	for _, name := range slices.Sorted(maps.Keys(a.Headers)) {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(a.Headers[name]) {
			f.Add(path+".headers", "bad-value",
				"the name or the value of the header %q has a character that HTTP does not allow", name)
		}
	}
	if a.Auth.lacksSecret() {
		f.Warn(path+".auth", "%v", errNoSecret)
	}
}

// SecretsAt returns the secrets of a provider that has these URLs. The first that is set is its address.
func (a Access) SecretsAt(urls ...string) kind.Secrets {
	found := kind.Secrets{
		Named:   []map[string]string{a.Headers},
		Texts:   append([]string{a.Auth.TokenURL}, urls...),
		Address: cmp.Or(urls...),
	}
	secret := a.Auth.secret()
	if secret == "" {
		return found
	}
	found.Values = []string{secret}
	if user := cmp.Or(a.Auth.Username, a.Auth.ClientID); user != "" {
		found.Values = append(found.Values, redact.Login(user, secret)...)
	}
	return found
}

// Sets reports whether a header is the config's to give.
func (a Access) Sets(header string) bool {
	for own := range a.Headers {
		if strings.EqualFold(own, header) {
			return true
		}
	}
	return strings.EqualFold(a.Auth.Header, header)
}
