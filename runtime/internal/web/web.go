// Package web is what every door over HTTP does first: it gives the request an id, keeps other sites' pages out,
// signs the caller in, and bounds their bodies and their rate. Start at Begin.
package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/conductor/conductor/runtime/internal/auth"
	"github.com/conductor/conductor/runtime/internal/call"
	"github.com/conductor/conductor/runtime/internal/catalog"
	"github.com/conductor/conductor/runtime/internal/telemetry"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/value"
)

// MetadataPath is where a client learns how to sign in (RFC 9728).
const MetadataPath = "/.well-known/oauth-protected-resource"

// ClientPatience is how long a client has to send a body, and to take each write.
const ClientPatience = time.Minute

// Settings is what the config says of the endpoint, with the defaults filled in.
type Settings struct {
	PublicURL string
	// AllowedOrigins allows pages from this machine if it is nil.
	AllowedOrigins    []string
	MaxBodyBytes      int64
	MaxSessions       int
	MaxCallsPerMinute int
}

// Visit is one request over HTTP. Its methods that return a bool report whether to go on; if not, they have replied.
type Visit struct {
	W        http.ResponseWriter
	R        *http.Request
	Settings Settings
	// Caller is auth.Nobody until SignIn has set the Credential.
	Caller     *call.Caller
	Credential auth.Credential
	// Subject and Arguments go into the record of a refusal, once the door has read them.
	Subject   string
	Arguments json.RawMessage

	path *call.Path
}

var requestID = text.Pattern(`^[A-Za-z0-9._~-]{1,128}$`)

// Begin starts a visit, under the client's request id if that is a plain one.
func Begin(path *call.Path, settings Settings, w http.ResponseWriter, r *http.Request) *Visit {
	caller := path.Caller(auth.Nobody)
	caller.Trace = telemetry.Context{Parent: r.Header.Get("Traceparent"), State: r.Header.Get("Tracestate")}
	caller.RequestID = r.Header.Get("X-Request-Id")
	if !requestID().MatchString(caller.RequestID) {
		caller.RequestID = uuid.NewString()
	}
	w.Header().Set("X-Request-Id", caller.RequestID)
	return &Visit{W: w, R: r, Settings: settings, Caller: caller, path: path}
}

// WriteJSON replies with a whole body.
func (v *Visit) WriteJSON(status int, body []byte) {
	v.W.Header().Set("Content-Type", "application/json")
	v.W.Header().Set("Content-Length", strconv.Itoa(len(body)))
	v.W.WriteHeader(status)
	_, _ = v.W.Write(body)
}

// Problem is the body of a reply that is an error.
type Problem struct {
	Code    string           `json:"code"`
	Message string           `json:"message"`
	Details map[string]int64 `json:"details,omitempty"`
}

// Fail replies with an error.
func (v *Visit) Fail(status int, p Problem) {
	v.WriteJSON(status, value.NewObject("error", value.Encode(p)).JSON())
}

// Deny records that the request was refused.
func (v *Visit) Deny(reason string) { v.Caller.Deny(v.Subject, v.Arguments, reason) }

func (v *Visit) refuse(status int, p Problem) {
	v.Deny(p.Code + ": " + p.Message)
	v.Fail(status, p)
}

// Forbid refuses a request of someone who has no right to it.
func (v *Visit) Forbid(reason string) {
	v.refuse(http.StatusForbidden, Problem{Code: "auth/forbidden", Message: reason})
}

// IsLoopback reports whether a host's name or address is this machine's own.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// CheckOrigin keeps out the pages of other sites, and answers a browser's preflight.
func (v *Visit) CheckOrigin() bool {
	origin := v.R.Header.Get("Origin")
	if origin == "" {
		return true
	}
	if !v.Settings.allows(origin) {
		v.Forbid("this Origin is not in server.allowedOrigins")
		return false
	}
	h := v.W.Header()
	h.Set("Access-Control-Allow-Origin", origin)
	h.Set("Access-Control-Expose-Headers", "Mcp-Session-Id, X-Request-Id, Retry-After, WWW-Authenticate")
	h.Set("Vary", "Origin")
	if v.R.Method != http.MethodOptions {
		return true
	}
	h.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
	h.Set("Access-Control-Allow-Headers", v.R.Header.Get("Access-Control-Request-Headers"))
	v.W.WriteHeader(http.StatusNoContent)
	return false
}

func (s Settings) allows(origin string) bool {
	if s.AllowedOrigins == nil {
		page, err := url.Parse(origin)
		return err == nil && IsLoopback(page.Hostname())
	}
	return slices.ContainsFunc(s.AllowedOrigins, func(pattern string) bool {
		return catalog.Matches(strings.ToLower(strings.TrimSuffix(pattern, "/")), strings.ToLower(origin))
	})
}

// Base returns the address at which clients reach the gateway, without /mcp.
func (v *Visit) Base() string {
	if v.Settings.PublicURL != "" {
		return strings.TrimSuffix(strings.TrimSuffix(v.Settings.PublicURL, "/"), "/mcp")
	}
	if v.R.TLS != nil {
		return "https://" + v.R.Host
	}
	return "http://" + v.R.Host
}

// SignIn finds the caller by their key or token.
func (v *Visit) SignIn() bool {
	users := v.Caller.State.Users
	credential, user, err := users.SignIn(v.R.Context(), v.R.Header.Get("Authorization"))
	if err != nil {
		if users.Issuer() != "" {
			v.W.Header().Set("WWW-Authenticate", fmt.Sprintf("Bearer resource_metadata=%q", v.Base()+MetadataPath+"/mcp"))
		}
		v.Deny("auth/unauthorized: " + err.Error())
		if errors.Is(err, auth.ErrBadKey) {
			err = auth.ErrBadKey // why a token failed is for the operator alone
		}
		v.Fail(http.StatusUnauthorized, Problem{Code: "auth/unauthorized", Message: err.Error()})
		return false
	}
	v.Credential = credential
	v.Caller.SetUser(user)
	if len(user.Groups) == 0 && !user.Admin {
		v.Forbid("the token names none of the gateway's groups; ask its operator for one")
		return false
	}
	return true
}

// SignInAdmin is SignIn for what only admins may see.
func (v *Visit) SignInAdmin() bool {
	if !v.SignIn() {
		return false
	}
	if !v.Caller.User.Admin {
		v.Forbid("this is for users with admin: true")
	}
	return v.Caller.User.Admin
}

// CheckSize refuses a body of more bytes than the limit.
func (v *Visit) CheckSize(received int64) bool {
	limit := v.Settings.MaxBodyBytes
	if received > limit {
		v.refuse(http.StatusRequestEntityTooLarge, Problem{
			Code: "request/too_large", Message: fmt.Sprintf("request body exceeds limit of %d bytes", limit),
			Details: map[string]int64{"limit": limit, "received": received},
		})
	}
	return received <= limit
}

// ReadBody reads one byte past the limit at most.
func (v *Visit) ReadBody() ([]byte, bool) {
	control := http.NewResponseController(v.W)
	_ = control.SetReadDeadline(time.Now().Add(ClientPatience))
	const mostTrusted = 64 << 10 // of the length that the client declares
	body := bytes.NewBuffer(make([]byte, 0, min(max(v.R.ContentLength, 0), mostTrusted)+bytes.MinRead))
	_, err := body.ReadFrom(io.LimitReader(v.R.Body, v.Settings.MaxBodyBytes+1))
	if !v.CheckSize(int64(body.Len())) {
		return nil, false
	}
	if err != nil {
		v.Fail(http.StatusBadRequest, Problem{Code: "bad_request", Message: "the body could not be read"})
		return nil, false
	}
	_ = control.SetReadDeadline(time.Time{})
	return body.Bytes(), true
}

// CheckRate counts the request against the user's limit for a minute.
func (v *Visit) CheckRate() bool {
	limit := v.Settings.MaxCallsPerMinute
	if own := v.Caller.User.MaxCallsPerMinute; own != nil {
		limit = *own
	}
	if limit == 0 {
		return true
	}
	wait := v.path.Take(v.R.Context(), v.Caller.User.ID, limit)
	if wait > 0 {
		// The limit is the user's, but clients of the TypeScript gateway know these words.
		v.tooMany(fmt.Sprintf("session exceeded %d requests/minute", limit), limit, wait)
	}
	return wait == 0
}

// Enter counts the request as open, unless the user has too many. If it is, Caller.Leave must follow.
func (v *Visit) Enter() bool {
	entered := v.Caller.Enter()
	if !entered {
		v.tooMany(fmt.Sprintf("%d requests of this user are open already", call.MostInFlight), call.MostInFlight, 1)
	}
	return entered
}

func (v *Visit) tooMany(message string, limit, waitSeconds int) {
	v.W.Header().Set("Retry-After", strconv.Itoa(waitSeconds))
	details := map[string]int64{"limit": int64(limit)}
	v.refuse(http.StatusTooManyRequests, Problem{Code: "rate_limited", Message: message, Details: details})
}
