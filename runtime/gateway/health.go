package gateway

import (
	"cmp"
	"net/http"

	"github.com/conductor/conductor/runtime/internal/wire"
)

// serveHealth needs no key. Causes and counts would tell of paths and hidden tools, so only admins get those.
func (v *visit) serveHealth() {
	_, who, _ := v.authenticate(v.r.Context(), v.header.Get("Authorization"))
	health := struct {
		OK        bool              `json:"ok"`
		Sessions  int               `json:"sessions"`
		Providers []string          `json:"providers"`
		Degraded  bool              `json:"degraded"`
		Status    map[string]status `json:"status"`
	}{Sessions: v.sessions.count(), Providers: []string{}, Status: map[string]status{}}
	for _, o := range v.offers {
		now := o.source.status()
		if cmp.Or(who, nobody).admin {
			now.Error, now.Tools, now.HeldBack = v.secrets.Text(now.Error), new(len(o.routes[tools])), o.heldBack
		} else {
			now.Error = ""
		}
		health.Providers, health.Status[o.Name] = append(health.Providers, o.Name), now
		health.OK, health.Degraded = health.OK || now.State == up, health.Degraded || now.State != up || o.heldBack != nil
	}
	// A balancer sends no calls to a replica that is not ok, so only this can find that the server is back.
	if store := v.options.Ledger; v.unaudited.Load() && store.Shared() && store.Ready() == nil {
		v.unaudited.Store(false)
	}
	if v.unaudited.Load() || v.options.Ledger.InPlace() != nil {
		health.OK, health.Degraded = false, true
	}
	writeJSON(v.w, http.StatusOK, wire.JSON(health))
}
