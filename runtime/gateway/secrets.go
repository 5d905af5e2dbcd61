package gateway

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/conductor/conductor/runtime/internal/providers/remote"
	"github.com/conductor/conductor/runtime/internal/redact"
	"github.com/conductor/conductor/runtime/provider"
)

// credentialsOf returns the secrets of a config, which no caller and no approver may see.
func credentialsOf(c Config) []string {
	found := slices.Clone(c.Secrets)
	for _, v := range c.Variables {
		if !strings.HasPrefix(v.Path, "providers.") {
			found = append(found, redact.InSetting(v.Name, v.Value)...)
		} else if !slices.ContainsFunc(c.Providers, func(p ProviderConfig) bool { return p.hasInHost(v.Value) }) {
			key := v.Path[strings.LastIndexByte(v.Path, '.')+1:]
			found = append(found, redact.InVariable(v.Name, key, v.Value)...)
		}
	}
	for _, p := range c.Providers {
		if secret := remote.Auth(p.Auth).Secret(); secret != "" {
			found = append(found, secret)
			if user := cmp.Or(p.Auth.Username, p.Auth.ClientID); user != "" {
				found = append(found, redact.Login(user, secret)...)
			}
		}
		for _, variable := range p.environment() {
			name, text, _ := strings.Cut(variable, "=")
			found = append(found, redact.InSetting(name, text)...)
		}
		for _, settings := range []map[string]string{p.Headers, p.Env} {
			for name, text := range settings {
				found = append(found, redact.InVariable(c.variableWith(text), name, text)...)
			}
		}
		arguments := strings.Join(p.Args, " ")
		for _, text := range []string{p.URL, p.BaseURL, p.SpecURL, p.Endpoint, p.Auth.TokenURL, arguments} {
			found = append(found, redact.InSetting("", text)...)
		}
	}
	return found
}

// variableWith returns the name of the variable that has a value, or "".
func (c Config) variableWith(value string) string {
	for _, v := range c.Variables {
		if v.Value == value {
			return v.Name
		}
	}
	return ""
}

// hasInHost reports whether a text is some of the labels of the provider's host, which is public however it looks.
func (s Source) hasInHost(text string) bool {
	address, err := url.Parse(cmp.Or(s.URL, s.BaseURL, s.Endpoint, s.SpecURL))
	return err == nil && strings.Contains("."+address.Hostname()+".", "."+text+".")
}

// privateValues returns all that the providers take from variables, which the audit and the log mask to be safe.
func privateValues(c Config) []string {
	var found []string
	for _, v := range c.Variables {
		// To mask a folder or a number would only make the audit hard to read.
		_, err := os.Stat(v.Value)
		ofProvider := strings.HasPrefix(v.Path, "providers.") && !strings.HasSuffix(v.Path, ".name")
		if ofProvider && err != nil && len(v.Value) > len("65535") {
			found = append(found, v.Value)
		}
	}
	return found
}

func hashesOf(keys []key) map[[sha256.Size]byte]bool {
	hashes := map[[sha256.Size]byte]bool{}
	for _, k := range keys {
		if len(k.hash) == sha256.Size {
			hashes[[sha256.Size]byte(k.hash)] = true
		}
	}
	return hashes
}

// vault has the credentials that an upstream may repeat.
type vault struct {
	mu sync.Mutex
	// Calls in flight still use those of the config before.
	configured, before []string
	tokens             map[string][]string // by provider
	current            atomic.Pointer[redact.Filter]
}

func (v *vault) filter() redact.Filter { return *cmp.Or(v.current.Load(), &redact.Filter{}) }

func (v *vault) configure(credentials []string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.before, v.configured = v.configured, credentials
	v.rebuild()
}

// addToken keeps a provider's latest few, since one may be valid for a while after the next was fetched.
func (v *vault) addToken(providerName, token string) {
	const kept = 8
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.tokens == nil {
		v.tokens = map[string][]string{}
	}
	tokens := append(slices.Clone(v.tokens[providerName]), token)
	v.tokens[providerName] = tokens[max(0, len(tokens)-kept):]
	v.rebuild()
}

func (v *vault) rebuild() {
	all := slices.Concat(v.configured, v.before)
	for _, tokens := range v.tokens {
		all = append(all, tokens...)
	}
	v.current.Store(new(redact.NewFilter(all...)))
}

// call is the provider's Call, with the credentials taken out of all that it sends towards the caller.
func (v *vault) call(ctx context.Context, p provider.Provider, r provider.Request) (json.RawMessage, error) {
	r.Client = filteredClient{r.Client, v}
	result, err := p.Call(ctx, &r)
	filter := v.filter() // with a token that this call fetched
	var refusal *provider.Error
	var unsent provider.Unsent
	switch {
	case err == nil:
		return filter.JSON(result), nil
	case errors.As(err, &refusal):
		message, data := filter.Text(refusal.Message), filter.JSON(refusal.Data)
		return nil, &provider.Error{Code: refusal.Code, Message: message, Data: data}
	case errors.As(err, &unsent):
		return nil, provider.Unsent(filter.Text(unsent.Error()))
	}
	if masked := filter.Text(err.Error()); masked != err.Error() {
		return nil, errors.New(masked)
	}
	return nil, err
}

type filteredClient struct {
	provider.Client
	vault *vault
}

func (c filteredClient) Notify(method string, params json.RawMessage) {
	c.Client.Notify(method, c.vault.filter().JSON(params))
}

func (c filteredClient) Ask(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	return c.Client.Ask(ctx, method, c.vault.filter().JSON(params))
}
