package gateway

import (
	"context"
	"net/http"

	"github.com/google/uuid"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/dashboard"
	"github.com/conductor/conductor/runtime/internal/auth"
)

const uiPath = "/ui"

func (g *Gateway) newDashboard() http.Handler {
	return dashboard.New(dashboard.Options{
		Ledger: g.options.Ledger, Base: uiPath, SignIn: g.signInViewer, Runtimes: g.runtimes, Providers: g.providerRows,
	})
}

// signInViewer returns nil for anyone but an admin.
func (g *Gateway) signInViewer(r *http.Request, secret string) *dashboard.Viewer {
	credential, user, _ := g.path.State().Users.SignIn(r.Context(), "Bearer "+secret)
	if !user.Admin {
		caller := g.path.Caller(user)
		caller.RequestID = uuid.NewString()
		caller.Deny("", nil, "auth/forbidden: the dashboard is for users with admin: true")
		return nil
	}
	admin := auth.Admin{User: user, Credential: credential}
	return &dashboard.Viewer{Name: user.Name, Decide: func(ctx context.Context, id string, grant bool) error {
		return admin.Decide(ctx, g.options.Ledger, id, grant)
	}}
}

func (g *Gateway) runtimes() (all []*runtime.Runtime) {
	for _, o := range g.path.State().Catalog.Offerings {
		if o.Runtime != nil {
			all = append(all, o.Runtime)
		}
	}
	return all
}

func (g *Gateway) providerRows() (rows []dashboard.Provider) {
	state := g.path.State()
	for _, o := range state.Catalog.Offerings {
		h := healthOf(state, o)
		rows = append(rows, dashboard.Provider{
			Name: o.Name, Type: o.Type, State: string(h.State), Error: h.Error, Since: h.Since,
			Tools: *h.Tools, HeldBack: h.HeldBack,
		})
	}
	return rows
}
