package source

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/conductor/conductor/runtime/internal/redact"
	"github.com/conductor/conductor/runtime/provider"
)

// Vault has the gateway's credentials, so that none reaches a caller when an upstream repeats it.
type Vault struct {
	mu sync.Mutex
	// Calls in flight still use those of the config before.
	configured, before []string
	tokens             map[string][]string // by provider
	current            atomic.Pointer[redact.Filter]
}

// Filter returns what masks the present credentials.
func (v *Vault) Filter() redact.Filter {
	if filter := v.current.Load(); filter != nil {
		return *filter
	}
	return redact.Filter{}
}

// Configure takes the credentials of a new config.
func (v *Vault) Configure(credentials []string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.before, v.configured = v.configured, credentials
	v.rebuild()
}

// AddToken keeps a provider's latest few, since one may be valid for a while after the next was fetched.
func (v *Vault) AddToken(providerName, token string) {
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

func (v *Vault) rebuild() {
	all := slices.Concat(v.configured, v.before)
	for _, tokens := range v.tokens {
		all = append(all, tokens...)
	}
	v.current.Store(new(redact.NewFilter(all...)))
}

// call is the provider's Call, with the credentials taken out of all that it sends towards the caller.
func (v *Vault) call(ctx context.Context, p provider.Provider, r provider.Request) (_ json.RawMessage, err error) {
	defer Recover(&err)
	r.Client = filteredClient{r.Client, v}
	result, err := p.Call(ctx, &r)
	filter := v.Filter() // with a token that this call fetched
	if err != nil {
		return nil, filteredError(filter, err)
	}
	return filter.JSON(result), nil
}

func filteredError(filter redact.Filter, err error) error {
	if refusal, is := errors.AsType[*provider.Error](err); is {
		return &provider.Error{Code: refusal.Code, Message: filter.Text(refusal.Message), Data: filter.JSON(refusal.Data)}
	}
	if unsent, is := errors.AsType[provider.Unsent](err); is {
		return provider.Unsent(filter.Text(unsent.Error()))
	}
	if masked := filter.Text(err.Error()); masked != err.Error() {
		return errors.New(masked)
	}
	return err
}

type filteredClient struct {
	provider.Client
	vault *Vault
}

func (c filteredClient) Notify(method string, params json.RawMessage) {
	c.Client.Notify(method, c.vault.Filter().JSON(params))
}

func (c filteredClient) Ask(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	return c.Client.Ask(ctx, method, c.vault.Filter().JSON(params))
}
