package remote

import (
	"fmt"
	"maps"
	"mime"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/conductor/conductor/runtime/internal/text"
)

// Options is how an API is reached.
type Options struct {
	Auth    Auth
	Headers map[string]string
	// MaxReply is in bytes, after decompression.
	MaxReply int64
	// Mask takes the credentials out of a text that is about to be cut, after which no one could tell them.
	Mask func(text string) string
	// Fetched is told of each token.
	Fetched func(token string)
}

// API is a client whose replies are for a model.
type API struct {
	*Client
	Options
}

// Open returns the API at the origin of address.
func (o Options) Open(address string) (*API, error) {
	client, err := New(address, o.Auth, o.Headers, o.Fetched)
	return &API{client, o}, err
}

// Sets reports whether a header is the config's to give.
func (o Options) Sets(header string) bool {
	return slices.ContainsFunc(append(slices.Collect(maps.Keys(o.Headers)), o.Auth.Header), func(own string) bool { return strings.EqualFold(own, header) })
}

// Reply is an API's answer. A Body that is text is in UTF-8.
type Reply struct {
	Code      int
	MediaType string
	Header    http.Header
	Body      []byte
}

// Status returns the like of "HTTP 200 OK".
func (r Reply) Status() string {
	return strings.TrimSpace(fmt.Sprintf("HTTP %d %s", r.Code, http.StatusText(r.Code)))
}

// Send makes one request, and reads its reply. Unless it is read-only, it never goes out twice.
func (a *API) Send(r *http.Request, readOnly bool) (Reply, error) {
	client := a.http
	// Go sends such a request again when a connection that was used before breaks, so it gets a new one.
	if !readOnly && (slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, r.Method) || r.Header["Idempotency-Key"] != nil || r.Header["X-Idempotency-Key"] != nil) {
		fresh := a.base.Clone()
		fresh.DisableKeepAlives, client = true, &http.Client{Transport: fresh, CheckRedirect: client.CheckRedirect}
	}
	response, err := a.call(client, r)
	if err != nil {
		return Reply{}, err
	}
	defer func() { _ = response.Body.Close() }()
	mediaType, parameters, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	reply := Reply{Code: response.StatusCode, MediaType: mediaType, Header: response.Header}
	if reply.Body, err = Read(response.Body, a.MaxReply); err != nil && reply.Code/100 == 2 {
		return reply, fmt.Errorf("it answered %s, but %w", reply.Status(), err)
	}
	if charset, err := htmlindex.Get(parameters["charset"]); err == nil {
		reply.Body, _ = charset.NewDecoder().Bytes(reply.Body) // it replaces what is faulty
	}
	return reply, nil
}

// GaveUp reports whether the reply is a proxy's that got none, which leaves it open whether the call ran.
func (r Reply) GaveUp() bool {
	const originTimedOut = 524 // Cloudflare's
	return r.Code == http.StatusBadGateway || r.Code == http.StatusGatewayTimeout || r.Code == originTimedOut
}

// Failure words a reply that is no success, with what a model can do about it.
func (a *API) Failure(r Reply) string {
	const longest = 4000
	message := r.Status()
	switch {
	case r.Header.Get("Retry-After") != "":
		message += "; Retry-After: " + r.Header.Get("Retry-After")
	case r.Code == http.StatusUnauthorized:
		message += "; the gateway's own credentials were refused, so tell its operator"
	case r.Code/100 == 3 && r.Header.Get("Location") != "":
		message += " to " + r.Header.Get("Location") + ", which the gateway does not follow"
	}
	message = strings.TrimSpace(message + "\n" + strings.ToValidUTF8(string(r.Body), "\uFFFD"))
	return text.Cut(a.Mask(message), longest)
}
