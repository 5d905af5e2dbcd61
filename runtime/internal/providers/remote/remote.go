// Package remote makes the HTTP clients of upstreams.
package remote

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/propagation"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/conductor/conductor/runtime/provider"
)

// Auth is how the gateway signs in. A field that ends in Env names a variable.
type Auth struct {
	Type, TokenEnv, Username, PasswordEnv, Header, ValueEnv string
	TokenURL, ClientID, ClientSecretEnv, Scope              string
}

// Variable returns the name of the variable that holds the secret, or "".
func (a Auth) Variable() string {
	return map[string]string{"bearer": a.TokenEnv, "basic": a.PasswordEnv, "api_key": a.ValueEnv, "oauth2_client_credentials": a.ClientSecretEnv}[a.Type]
}

// Secret returns the value of the variable.
func (a Auth) Secret() string { return strings.TrimSpace(os.Getenv(a.Variable())) }

// ErrNoSecret does not name the variable, since the secret itself may have been written in its place.
var ErrNoSecret = errors.New("the variable that auth names is not set, so this provider cannot start; give the variable's name, without ${ }, and put the secret in it")

// Client sends credentials to one origin and to no other.
type Client struct {
	origin  *url.URL
	auth    Auth
	headers http.Header
	http    *http.Client
	base    *http.Transport
	fetched func(token string)

	signing chan struct{} // a lock that a cancelled call need not wait for
	mu      sync.Mutex
	token   *oauth2.Token
}

// New returns a client for the origin of address. fetched, if set, is told of each token before it is used.
func New(address string, auth Auth, headers map[string]string, fetched func(token string)) (*Client, error) {
	origin, err := url.Parse(address)
	if err != nil || origin.Host == "" {
		return nil, errors.New("its address is not a URL such as https://example.com/api")
	}
	if name := auth.Variable(); name != "" && auth.Secret() == "" {
		return nil, ErrNoSecret
	}
	c := &Client{origin: origin, auth: auth, headers: http.Header{}, base: http.DefaultTransport.(*http.Transport).Clone(), signing: make(chan struct{}, 1)}
	c.fetched = fetched
	c.base.MaxIdleConnsPerHost = c.base.MaxIdleConns
	c.http = &http.Client{Transport: c.base, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		// After a 301 or 302 Go would turn a POST into a GET, whose success would pass for the call's.
		if len(via) > 5 || !c.IsOwn(next.URL) || next.Method != via[0].Method && next.Response.StatusCode != http.StatusSeeOther {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	for name, text := range headers {
		c.headers.Set(name, text)
	}
	switch auth.Type {
	case "bearer":
		c.headers.Set("Authorization", "Bearer "+auth.Secret())
	case "basic":
		c.headers.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(auth.Username+":"+auth.Secret())))
	case "api_key":
		c.headers.Set(auth.Header, auth.Secret())
	}
	return c, nil
}

// IsOwn reports whether an address is at the client's origin.
func (c *Client) IsOwn(address *url.URL) bool {
	return address.Scheme == c.origin.Scheme && strings.EqualFold(address.Host, c.origin.Host)
}

// Close ends the idle connections.
func (c *Client) Close() { c.base.CloseIdleConnections() }

// Do sends a request, with the trace of its context. It follows redirects within the origin only.
func (c *Client) Do(r *http.Request) (*http.Response, error) {
	reply, _, err := c.do(c.http, r)
	return reply, err
}

// Call is Do for a caller's request. Its error is a provider.Unsent if nothing can have gone out.
func (c *Client) Call(r *http.Request) (*http.Response, error) { return c.call(c.http, r) }

func (c *Client) call(client *http.Client, r *http.Request) (*http.Response, error) {
	reply, connected, err := c.do(client, r)
	if err == nil || connected {
		return reply, err
	}
	if dial := (*net.OpError)(nil); errors.As(err, &dial) {
		err = dial.Err // without the address
	}
	message := fmt.Sprintf("the API cannot be reached (%v), so the call was not sent; try again later", err)
	return nil, provider.Unsent(message)
}

func (c *Client) do(client *http.Client, r *http.Request) (reply *http.Response, connected bool, err error) {
	propagation.TraceContext{}.Inject(r.Context(), propagation.HeaderCarrier(r.Header))
	var token *oauth2.Token
	if c.IsOwn(r.URL) {
		maps.Copy(r.Header, c.headers)
		if c.auth.Type == "oauth2_client_credentials" {
			if token, err = c.signIn(r.Context()); err != nil {
				return nil, false, err
			}
			token.SetAuthHeader(r)
		}
	}
	var gotConnection atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { gotConnection.Store(true) }}
	reply, err = client.Do(r.WithContext(httptrace.WithClientTrace(r.Context(), trace)))
	if failure := (*url.Error)(nil); errors.As(err, &failure) {
		return nil, gotConnection.Load(), failure.Err // the address may hold a key
	}
	if token != nil && reply.StatusCode == http.StatusUnauthorized {
		c.mu.Lock()
		c.token = nil
		c.mu.Unlock()
	}
	return reply, true, err
}

func (c *Client) signIn(ctx context.Context) (*oauth2.Token, error) {
	select {
	case c.signing <- struct{}{}:
		defer func() { <-c.signing }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	c.mu.Lock()
	token := c.token
	c.mu.Unlock()
	if token.Valid() {
		return token, nil
	}
	plain := &http.Client{Transport: c.base, Timeout: 30 * time.Second, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	grant := clientcredentials.Config{ClientID: c.auth.ClientID, ClientSecret: c.auth.Secret(), TokenURL: c.auth.TokenURL, Scopes: strings.Fields(c.auth.Scope)}
	token, err := grant.Token(context.WithValue(ctx, oauth2.HTTPClient, plain))
	if refusal := (*oauth2.RetrieveError)(nil); errors.As(err, &refusal) {
		return nil, fmt.Errorf("the token endpoint answered %s %s; check auth.client_id and %s", refusal.Response.Status, refusal.ErrorCode, c.auth.ClientSecretEnv)
	} else if err != nil {
		return nil, fmt.Errorf("cannot get a token: %w", err)
	}
	if c.fetched != nil {
		c.fetched(token.AccessToken)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.token = token
	return token, nil
}

// StatusError is a reply that is not a success.
type StatusError struct {
	Code int
	// Resuming is set if it answers not the request itself, but one for the rest of its reply.
	Resuming bool
}

// Refused reports whether the server turned the request down, and so did not run it.
func (e *StatusError) Refused() bool { return e.Code < http.StatusInternalServerError && !e.Resuming }

func (e *StatusError) Error() string {
	text := fmt.Sprintf("HTTP %d %s", e.Code, http.StatusText(e.Code))
	switch {
	case e.Code == http.StatusUnauthorized || e.Code == http.StatusForbidden:
		return text + "; check the provider's auth in the gateway's config"
	case e.Code/100 == 3:
		return text + ", which is not followed; put the new address in the gateway's config"
	}
	return text
}

// Read returns a body of at most limit bytes.
func Read(body io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(body, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("the reply is larger than the limit of %d bytes; ask for less", limit)
	}
	return data, err
}
