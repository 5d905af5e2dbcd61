package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
)

func TestTheLogFiltersAndFollowsAGatewaysCalls(t *testing.T) {
	t.Parallel()
	g := gatewayOf(t, mock.TeamWith(mock.Commands, mock.Child("up", "older", "exclude_tools: [env]")))
	follower := g.command("conductor", "log", "--follow", "--json", "--calls")
	follower.Stdout = g.logTo("followed")
	g.begin(follower)
	bob := g.Older("bob")
	bob.Call("up__fail", "{}", "X-Request-Id", "one")
	bob.Call("up__fail", "{}")
	bob.Call("up__env", "{}")
	bob.Call("cmd__slugify", `{"text":"a"}`)
	g.Older("ada").Call("up__echo", "{}")
	g.WithKey("a-wrong-key").Post("{}")
	for flags, want := range map[string]int{
		"--request one":                       1,
		"--provider up --user bob --since 1h": 3,
		"--status denied":                     2,
		"--since 2999-01-01":                  0,
	} {
		expect.Equal(t, "the calls with "+flags, len(g.audit(strings.Fields(flags)...)), want)
	}
	g.awaitText("followed", "invalid API key")
}

func TestPruning(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.run("slugify", `{"text":"a"}`)
	expect.Has(t, s.attempt("log", "--prune", "1d", "--user", "ada"), "takes no filter")
	expect.Has(t, s.attempt("log", "--prune", "2999-01-01"), "in the future")
	expect.Has(t, s.run("log", "--prune", "1d"), "deleted 0 attempts")
	expect.Has(t, s.run("log", "--prune", "0s"), "deleted 1 attempt, 1 call record")
	left := s.run("log")
	expect.Has(t, left, "prune")
	expect.Lacks(t, left, "slugify")
}

func TestPruningWhileAGatewayRunsLeavesNoTrace(t *testing.T) {
	t.Parallel()
	g := gatewayOf(t, mock.TeamWith(mock.Commands, mock.Child("up", "older")))
	ada := g.Older("ada")
	for i := range 100 {
		ada.Call("up__echo", fmt.Sprintf(`{"note":"patient %d"}`, i))
	}
	ada.Call("cmd__slugify", `{"text":"a"}`)
	g.awaitText("home/telemetry.jsonl", "slugify")
	expect.Has(t, g.ledgerBytes(), "patient")
	g.run("log", "--prune", "0s")
	expect.Lacks(t, g.ledgerBytes(), "patient", "slugify")
	expect.Lacks(t, g.read("home/telemetry.jsonl"), "patient", "slugify")

	ada.Call("up__echo", `{"note":"later"}`).Says("tools/call")
	later := expect.One(t, g.audit("--tool", "up__echo", "--status", "success"))
	expect.Equal(t, "the arguments", later.Args, `{"note":"later"}`)
}
