package gateway

import (
	"errors"
	"net/http"
	"strings"

	"github.com/conductor/conductor/runtime/internal/auth"
	"github.com/conductor/conductor/runtime/internal/call"
	"github.com/conductor/conductor/runtime/internal/catalog"
	"github.com/conductor/conductor/runtime/internal/providers/source"
	"github.com/conductor/conductor/runtime/internal/web"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/value"
)

// ServeHTTP serves /mcp, /health, /metrics, /approvals, /ui and the protected-resource metadata.
func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	v := web.Begin(g.path, g.applied.Load().web, w, r)
	path := r.URL.Path
	under := func(root string) bool { return path == root || strings.HasPrefix(path, root+"/") }
	if under(uiPath) { // it takes no other site's requests, whatever allowedOrigins says
		g.ui().ServeHTTP(w, r)
		return
	}
	if goOn := v.CheckOrigin(); !goOn {
		return
	}
	reads := r.Method == http.MethodGet || r.Method == http.MethodHead
	isMetadata := path == web.MetadataPath || path == web.MetadataPath+"/mcp"
	switch {
	case strings.HasPrefix(path, "/mcp"): // as in the TypeScript gateway
		g.mcp.ServeVisit(v)
	case under("/approvals"):
		g.serveApprovals(v)
	case reads && path == "/health":
		g.serveHealth(v)
	case reads && path == "/metrics":
		g.serveMetrics(v)
	case reads && isMetadata && v.Caller.State.Users.Issuer() != "":
		serveMetadata(v)
	default:
		v.Fail(http.StatusNotFound, web.Problem{Code: "not_found", Message: "not found"})
	}
}

func (g *Gateway) serveMetrics(v *web.Visit) {
	if goOn := v.SignInAdmin(); goOn {
		g.path.Metrics.ServeHTTP(v.W, v.R)
	}
}

// serveMetadata tells a client where to sign in (RFC 9728).
func serveMetadata(v *web.Visit) {
	v.WriteJSON(http.StatusOK, value.NewObject(
		"authorization_servers", []value.Value{v.Caller.State.Users.Issuer()},
		"bearer_methods_supported", []value.Value{"header"},
		"resource", v.Base()+"/mcp",
	).JSON())
}

// serveApprovals lists the pending approvals at /approvals, and takes decisions at /approvals/ID/approve and /deny.
func (g *Gateway) serveApprovals(v *web.Visit) {
	if goOn := v.SignInAdmin(); !goOn {
		return
	}
	found, err := g.listOrDecide(v)
	switch {
	case errors.Is(err, auth.ErrNotAllowed):
		v.Forbid(err.Error())
	case errors.Is(err, ledger.ErrNotPending):
		v.Fail(http.StatusNotFound, web.Problem{Code: "not_found", Message: err.Error()})
	case err != nil:
		g.Logger().Error("approvals cannot be served", "error", err)
		v.Fail(http.StatusInternalServerError, web.Problem{Code: "internal_error", Message: "internal error"})
	default:
		v.WriteJSON(http.StatusOK, value.Encode(found))
	}
}

func (g *Gateway) listOrDecide(v *web.Visit) ([]ledger.Approval, error) {
	ctx, store := v.R.Context(), g.options.Ledger
	rest := strings.TrimPrefix(strings.TrimPrefix(v.R.URL.Path, "/approvals"), "/")
	id, verb, _ := strings.Cut(rest, "/")
	if v.R.Method == http.MethodGet && id == "" {
		return store.Approvals(ctx, ledger.ApprovalFilter{Pending: true})
	}
	if v.R.Method != http.MethodPost || verb != "approve" && verb != "deny" {
		return nil, ledger.ErrNotPending
	}
	admin := auth.Admin{User: v.Caller.User, Credential: v.Credential}
	if err := admin.Decide(ctx, store, id, verb == "approve"); err != nil {
		return nil, err
	}
	return store.Approvals(ctx, ledger.ApprovalFilter{ID: id})
}

type health struct {
	OK        bool                      `json:"ok"`
	Sessions  int                       `json:"sessions"`
	Providers []string                  `json:"providers"`
	Degraded  bool                      `json:"degraded"`
	Status    map[string]providerHealth `json:"status"`
}

type providerHealth struct {
	source.Status
	Tools    *int     `json:"tools,omitempty"`
	HeldBack []string `json:"heldBack,omitempty"`
}

// serveHealth needs no key. Causes and counts would tell of paths and hidden tools, so only admins get those.
func (g *Gateway) serveHealth(v *web.Visit) {
	state := v.Caller.State
	_, user, _ := state.Users.SignIn(v.R.Context(), v.R.Header.Get("Authorization"))
	h := health{Sessions: g.mcp.Sessions(), Providers: []string{}, Status: map[string]providerHealth{}}
	for _, o := range state.Catalog.Offerings {
		one := healthOf(state, o)
		up := one.State == source.Up
		h.OK = h.OK || up
		h.Degraded = h.Degraded || !up || o.HeldBack != nil
		if !user.Admin {
			one = providerHealth{Status: source.Status{State: one.State, Since: one.Since}}
		}
		h.Providers = append(h.Providers, o.Name)
		h.Status[o.Name] = one
	}
	if !g.path.Auditing() {
		h.OK, h.Degraded = false, true
	}
	v.WriteJSON(http.StatusOK, value.Encode(h))
}

func healthOf(state *call.State, o *catalog.Offering) providerHealth {
	status := state.Sources[o.Name].Status()
	status.Error = state.Secrets.Text(status.Error)
	return providerHealth{Status: status, Tools: new(len(o.Routes[catalog.Tools])), HeldBack: o.HeldBack}
}
