package dashboard

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/ledger"
)

// A provider's figures are of the latest so many calls, and one search goes back this many rows, so that neither slows as the audit grows.
const recentCalls, searchedRows, callsPerPage = 1000, 50_000, 50

type providerView struct {
	Provider
	Calls, Errors, Denied int
	Median                time.Duration
	durations             []time.Duration
}

type gatewayView struct {
	Live           bool
	Providers      []*providerView
	Calls          []ledger.Call
	Search, Status string
	Statuses       []ledger.Status
	// Older is the row before which there may be more, or 0.
	Older int64
}

func (v visit) gateway() (string, any, error) {
	view := gatewayView{Live: v.Providers != nil, Search: strings.TrimSpace(v.FormValue("q")), Status: v.FormValue("status"), Statuses: []ledger.Status{ledger.Success, ledger.Failure, ledger.Denied, ledger.Unknown}}
	if view.Live {
		for _, p := range v.Providers() {
			view.Providers = append(view.Providers, &providerView{Provider: p})
		}
	}
	recent, err := v.Ledger.Calls(v.Context(), ledger.CallFilter{Limit: recentCalls})
	if err != nil || len(recent) == 0 {
		return "Gateway", view, err
	}
	view.count(recent)
	before, _ := strconv.ParseInt(v.FormValue("before"), 10, 64)
	before = cmp.Or(max(before, 0), recent[len(recent)-1].Row+1)
	after := max(0, before-searchedRows)
	view.Calls, err = v.Ledger.Calls(v.Context(), ledger.CallFilter{Text: view.Search, Status: ledger.Status(view.Status), Before: before, After: after, Limit: callsPerPage})
	if len(view.Calls) == callsPerPage {
		view.Older = view.Calls[0].Row
	} else if after > 0 {
		view.Older = after + 1
	}
	slices.Reverse(view.Calls)
	return "Gateway", view, err
}

func (g *gatewayView) count(calls []ledger.Call) {
	for _, c := range calls {
		i := slices.IndexFunc(g.Providers, func(p *providerView) bool { return p.Name == c.Provider })
		if i < 0 && (g.Live || c.Provider == "" || c.Provider == "conductor") {
			continue
		} else if i < 0 {
			i, g.Providers = len(g.Providers), append(g.Providers, &providerView{Provider: Provider{Name: c.Provider}})
		}
		p := g.Providers[i]
		if p.Calls++; c.Status == ledger.Denied {
			p.Denied++
		} else if p.durations = append(p.durations, c.Duration); c.Status == ledger.Failure || c.Error != "" {
			p.Errors++
		}
	}
	for _, p := range g.Providers {
		if slices.Sort(p.durations); p.durations != nil {
			p.Median = p.durations[len(p.durations)/2]
		}
	}
}
