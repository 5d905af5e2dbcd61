package remote

import (
	"fmt"
	"mime"
	"net/http"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/conductor/conductor/runtime/internal/providers/kind"
	"github.com/conductor/conductor/runtime/internal/providers/settings"
	"github.com/conductor/conductor/runtime/internal/text"
)

// APISchema has the keys of APISettings.
var APISchema = settings.NewSchema(`{"properties": {"maxResponseBytes": {
	"description": "The largest reply, after decompression.",
	"type": "integer", "minimum": 1, "maximum": 67108864, "default": 1048576
}}}`, AccessSchema)

// APISettings is what the types have in common that make tools of a web API.
type APISettings struct {
	Access
	MaxResponseBytes int64 `json:"maxResponseBytes"`
}

// API is a client whose replies are for a model.
type API struct {
	*Client
	// MaxReply is in bytes, after decompression.
	MaxReply int64
	// Mask is as in kind.Env.
	Mask func(text string) string
}

// Open returns the API at the origin of address.
func (s APISettings) Open(address string, env kind.Env) (API, error) {
	client, err := NewClient(address, s.Access, env.AddSecret)
	return API{Client: client, MaxReply: s.MaxResponseBytes, Mask: env.Mask}, err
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

// OK reports whether the status is 2xx.
func (r Reply) OK() bool { return r.Code/100 == 2 }

// GaveUp reports whether the reply is a proxy's that got none, which leaves it open whether the call ran.
func (r Reply) GaveUp() bool {
	const originTimedOut = 524 // Cloudflare's
	return r.Code == http.StatusBadGateway || r.Code == http.StatusGatewayTimeout || r.Code == originTimedOut
}

// Send makes one request, and reads its reply. Unless it is read-only, it never goes out twice.
func (a API) Send(r *http.Request, readOnly bool) (Reply, error) {
	client := a.http
	if !readOnly && mayBeResent(r) {
		fresh := a.transport.Clone()
		fresh.DisableKeepAlives = true
		client = &http.Client{Transport: fresh, CheckRedirect: a.checkRedirect}
	}
	response, err := a.call(client, r)
	if err != nil {
		return Reply{}, err
	}
	defer func() { _ = response.Body.Close() }()

	mediaType, parameters, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	reply := Reply{Code: response.StatusCode, MediaType: mediaType, Header: response.Header}
	reply.Body, err = Read(response.Body, a.MaxReply)
	if err != nil && reply.OK() {
		return reply, fmt.Errorf("it answered %s, but %w", reply.Status(), err)
	}
	if charset, err := htmlindex.Get(parameters["charset"]); err == nil {
		reply.Body, _ = charset.NewDecoder().Bytes(reply.Body) // it replaces what is faulty
	}
	return reply, nil
}

// mayBeResent reports whether Go sends a request again when a connection that was used before breaks.
func mayBeResent(r *http.Request) bool {
	switch r.Method {
	case http.MethodGet, http.MethodHead, http.MethodOptions:
		return true
	}
	return r.Header["Idempotency-Key"] != nil || r.Header["X-Idempotency-Key"] != nil
}

// Failure words a reply that is no success, with what a model can do about it.
func (a API) Failure(r Reply) string {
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
