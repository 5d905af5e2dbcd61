package dashboard

import (
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/ledger"
)

// These keep the page from slowing as the audit grows.
const (
	// A provider's figures are of the latest so many calls.
	recentCalls = 1000
	// One search goes back this many rows.
	searchedRows = 50_000
	callsPerPage = 50
)

type providerView struct {
	Provider
	Calls, Errors, Denied int
	Median                time.Duration
	durations             []time.Duration
}

type gatewayView struct {
	// Live is set if a running gateway tells how its providers are.
	Live           bool
	Providers      []*providerView
	Calls          []ledger.Call
	Search, Status string
	Statuses       []ledger.Status
	// Older is the row before which there may be more, or 0.
	Older int64
}

func (v visit) gateway() (string, any, error) {
	view := gatewayView{
		Live:     v.Providers != nil,
		Search:   strings.TrimSpace(v.FormValue("q")),
		Status:   v.FormValue("status"),
		Statuses: []ledger.Status{ledger.Success, ledger.Failure, ledger.Denied, ledger.Unknown},
	}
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

	before := v.before()
	if before <= 0 {
		before = recent[len(recent)-1].Row + 1
	}
	after := max(0, before-searchedRows)
	view.Calls, err = v.Ledger.Calls(v.Context(), ledger.CallFilter{
		Text: view.Search, Status: ledger.Status(view.Status), Before: before, After: after, Limit: callsPerPage,
	})
	if len(view.Calls) == callsPerPage {
		view.Older = view.Calls[0].Row
	} else if after > 0 {
		view.Older = after + 1
	}
	slices.Reverse(view.Calls)
	return "Gateway", view, err
}

// count gives each provider its figures.
func (g *gatewayView) count(calls []ledger.Call) {
	for _, c := range calls {
		if p := g.provider(c.Provider); p != nil {
			p.count(c)
		}
	}
	for _, p := range g.Providers {
		if len(p.durations) > 0 {
			slices.Sort(p.durations)
			p.Median = p.durations[len(p.durations)/2]
		}
	}
}

// provider returns the one of a name, or nil. Where no gateway lists them, each name in the audit is one.
func (g *gatewayView) provider(name string) *providerView {
	for _, p := range g.Providers {
		if p.Name == name {
			return p
		}
	}
	if g.Live || name == "" || name == "conductor" {
		return nil
	}
	p := &providerView{Provider: Provider{Name: name}}
	g.Providers = append(g.Providers, p)
	return p
}

func (p *providerView) count(c ledger.Call) {
	p.Calls++
	if c.Status == ledger.Denied {
		p.Denied++
		return
	}
	p.durations = append(p.durations, c.Duration)
	if c.Status == ledger.Failure || c.Error != "" {
		p.Errors++
	}
}
