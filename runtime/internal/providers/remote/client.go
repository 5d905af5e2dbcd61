package remote

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"

	"go.opentelemetry.io/otel/propagation"

	"github.com/conductor/conductor/runtime/provider"
)

// Client sends credentials to one origin and to no other.
type Client struct {
	origin    *url.URL
	headers   http.Header
	tokens    *tokenSource // nil unless tokens are fetched
	http      *http.Client
	transport *http.Transport
}

// NewClient returns a client for the origin of address. addSecret, if set, is told of each token before it is used.
func NewClient(address string, access Access, addSecret func(token string)) (*Client, error) {
	origin, err := url.Parse(address)
	if err != nil || origin.Host == "" {
		return nil, errors.New("its address is not a URL such as https://example.com/api")
	}
	if access.Auth.lacksSecret() {
		return nil, errNoSecret
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	c := &Client{origin: origin, headers: access.header(), transport: transport}
	c.http = &http.Client{Transport: transport, CheckRedirect: c.checkRedirect}
	if access.Auth.Type == clientCredentials {
		c.tokens = newTokenSource(access.Auth, transport, addSecret)
	}
	return c, nil
}

// header returns the headers that are the same for every request.
func (a Access) header() http.Header {
	header := http.Header{}
	for name, text := range a.Headers {
		header.Set(name, text)
	}
	switch secret := a.Auth.secret(); a.Auth.Type {
	case "bearer":
		header.Set("Authorization", "Bearer "+secret)
	case "basic":
		header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(a.Auth.Username+":"+secret)))
	case "api_key":
		header.Set(a.Auth.Header, secret)
	}
	return header
}

func (c *Client) checkRedirect(next *http.Request, via []*http.Request) error {
	const mostRedirects = 5
	// After a 301 or 302 Go would turn a POST into a GET, whose success would pass for the call's.
	losesMethod := next.Method != via[0].Method && next.Response.StatusCode != http.StatusSeeOther
	if len(via) > mostRedirects || !c.IsOwn(next.URL) || losesMethod {
		return http.ErrUseLastResponse
	}
	return nil
}

// SameOrigin reports whether two URLs have one scheme, host and port.
func SameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host) }

// IsOwn reports whether an address is at the client's origin.
func (c *Client) IsOwn(address *url.URL) bool { return SameOrigin(address, c.origin) }

// Close ends the idle connections.
func (c *Client) Close() { c.transport.CloseIdleConnections() }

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
	if dial, ok := errors.AsType[*net.OpError](err); ok {
		err = dial.Err // without the address
	}
	message := fmt.Sprintf("the API cannot be reached (%v), so the call was not sent; try again later", err)
	return nil, provider.Unsent(message)
}

func (c *Client) do(client *http.Client, r *http.Request) (reply *http.Response, connected bool, err error) {
	propagation.TraceContext{}.Inject(r.Context(), propagation.HeaderCarrier(r.Header))
	own := c.IsOwn(r.URL)
	if own {
		maps.Copy(r.Header, c.headers)
	}
	needsToken := own && c.tokens != nil
	if needsToken {
		token, err := c.tokens.get(r.Context())
		if err != nil {
			return nil, false, err
		}
		token.SetAuthHeader(r)
	}

	var gotConnection atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { gotConnection.Store(true) }}
	reply, err = client.Do(r.WithContext(httptrace.WithClientTrace(r.Context(), trace)))
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, gotConnection.Load(), failure.Err // the address may hold a key
	}
	if needsToken && reply.StatusCode == http.StatusUnauthorized {
		c.tokens.forget()
	}
	return reply, true, err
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
