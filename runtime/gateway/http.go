package gateway

import (
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/wire"
)

var requestID = text.Pattern(`^[A-Za-z0-9._~-]{1,128}$`)

var nobody = &principal{}

// visit is an exchange over HTTP.
type visit struct {
	exchange
	w http.ResponseWriter
	r *http.Request
}

// ServeHTTP serves /mcp, /health, /metrics, /approvals, /ui and the protected-resource metadata.
func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s := g.state.Load()
	v := &visit{w: w, r: r, exchange: exchange{view: &view{state: s}, who: nobody, header: r.Header, requestID: r.Header.Get("X-Request-Id")}}
	if !requestID().MatchString(v.requestID) {
		v.requestID = uuid.NewString()
	}
	w.Header().Set("X-Request-Id", v.requestID)
	path, reads := r.URL.Path, r.Method == http.MethodGet || r.Method == http.MethodHead
	switch {
	case path == uiPath || strings.HasPrefix(path, uiPath+"/"): // it takes no other site's requests, whatever allowedOrigins says
		g.ui().ServeHTTP(w, r)
	case !v.checkOrigin():
	case strings.HasPrefix(path, "/mcp"):
		v.serveMCP()
	case path == "/health" && reads:
		v.serveHealth()
	case path == "/metrics" && reads:
		if v.signIn() && v.needAdmin() {
			g.metrics.ServeHTTP(w, r)
		}
	case path == "/approvals" || strings.HasPrefix(path, "/approvals/"):
		if v.signIn() && v.needAdmin() {
			v.serveApprovals(path[len("/approvals"):])
		}
	case (path == metadataPath || path == metadataPath+"/mcp") && reads && s.issuer != nil:
		s.serveMetadata(w, r)
	default:
		v.fail(http.StatusNotFound, "not_found", "not found", nil)
	}
}

func writeJSON(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

func (v *visit) fail(status int, code, message string, details map[string]int64) {
	type body struct {
		Code    string           `json:"code"`
		Message string           `json:"message"`
		Details map[string]int64 `json:"details,omitempty"`
	}
	writeJSON(v.w, status, wire.Object{"error": wire.JSON(body{code, message, details})}.JSON())
}

// turnAway is fail with a record.
func (v *visit) turnAway(status int, code, message string, details map[string]int64) {
	v.deny(v.subject(), v.params["arguments"], code+": "+message)
	v.fail(status, code, message, details)
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// checkOrigin keeps out the pages of other sites, and reports whether to go on. Without a list, pages from this machine are allowed.
func (v *visit) checkOrigin() bool {
	origin, allowed := v.header.Get("Origin"), v.config.Server.AllowedOrigins
	if origin == "" {
		return true
	}
	page, err := url.Parse(origin)
	if (allowed != nil || err != nil || !isLoopback(page.Hostname())) &&
		!slices.ContainsFunc(allowed, func(pattern string) bool {
			return matches(strings.ToLower(strings.TrimSuffix(pattern, "/")), strings.ToLower(origin))
		}) {
		v.turnAway(http.StatusForbidden, "auth/forbidden", "this Origin is not in server.allowedOrigins", nil)
		return false
	}
	h := v.w.Header()
	h.Set("Access-Control-Allow-Origin", origin)
	h.Set("Access-Control-Expose-Headers", "Mcp-Session-Id, X-Request-Id, Retry-After, WWW-Authenticate")
	if h.Set("Vary", "Origin"); v.r.Method == http.MethodOptions {
		h.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
		h.Set("Access-Control-Allow-Headers", v.header.Get("Access-Control-Request-Headers"))
		v.w.WriteHeader(http.StatusNoContent)
	}
	return v.r.Method != http.MethodOptions
}

func (v *visit) signIn() bool {
	c, who, err := v.authenticate(v.r.Context(), v.header.Get("Authorization"))
	if err != nil {
		if v.issuer != nil {
			v.w.Header().Set("WWW-Authenticate", fmt.Sprintf("Bearer resource_metadata=%q", v.base(v.r)+metadataPath+"/mcp"))
		}
		// Why a token failed is for the operator alone.
		if v.deny("", nil, "auth/unauthorized: "+err.Error()); !errors.Is(err, errNoToken) {
			err = errBadKey
		}
		v.fail(http.StatusUnauthorized, "auth/unauthorized", err.Error(), nil)
		return false
	}
	if v.credential, v.who, v.view = c, who, v.viewOf(who); len(who.groups) == 0 && !who.admin {
		v.turnAway(http.StatusForbidden, "auth/forbidden", "the token names none of the gateway's groups; ask its operator for one", nil)
		return false
	}
	return true
}

func (v *visit) needAdmin() bool {
	if !v.who.admin {
		v.turnAway(http.StatusForbidden, "auth/forbidden", "this is for users with admin: true", nil)
	}
	return v.who.admin
}
