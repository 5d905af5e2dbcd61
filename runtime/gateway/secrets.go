package gateway

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/conductor/conductor/runtime/internal/redact"
	"github.com/conductor/conductor/runtime/provider"
)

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
