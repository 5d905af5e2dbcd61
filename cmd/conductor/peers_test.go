package main

import (
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
)

// open stands before the gateway for programs that send no key.
func (g *served) open(key string) string {
	target, _ := url.Parse(g.URL)
	rewrite := func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Header.Set("Authorization", "Bearer "+key)
		// net/http closes a request's body when the reply begins, and a proxy that is still reading it then cuts the
		// reply short.
		if r.Out.Body != nil {
			mock.Body(r.Out)
		}
	}
	return network.Serve(g.t, &httputil.ReverseProxy{FlushInterval: -1, Rewrite: rewrite}).URL
}

func installed(program string) string {
	return repository("testdata", "clients", "node_modules", ".bin", program)
}

var passedScenario = regexp.MustCompile(`(?m)^✓ (\S+): \d+ passed`)

// conformance returns the scenarios that a server passes, of which there must be at least so many.
func (s *sandbox) conformance(server, revision string, least int) []string {
	cmd := s.command(installed("conformance"), "server", "--url", server+"/mcp", "--requirements", revision)
	out, _ := cmd.CombinedOutput()
	var passed []string
	for _, line := range passedScenario.FindAllStringSubmatch(string(out), -1) {
		passed = append(passed, line[1])
	}
	slices.Sort(passed)
	passed = slices.Compact(passed)
	if len(passed) < least {
		s.t.Errorf("%s at %s: only %d scenarios pass:\n%s", revision, server, len(passed), out[max(0, len(out)-4000):])
	}
	return passed
}

func TestNoConformanceScenarioIsLost(t *testing.T) {
	needClients(t)
	t.Parallel()
	direct := network.Serve(t, mock.NewUpstream("both")).URL
	g := gatewayOf(t, mock.TeamWith(mock.Remote("up", "http", direct+"/mcp", "prefix: false")))
	for revision, least := range map[string]int{"2025-11-25": 29, "2026-07-28": 35} {
		before := g.conformance(direct, revision, least)
		after := g.conformance(g.open("key-ada"), revision, least)
		t.Logf("%s: %d directly, %d through the gateway", revision, len(before), len(after))
		const exception = "server-sse-polling" // the manual names it
		for _, scenario := range before {
			if scenario != exception && !slices.Contains(after, scenario) {
				t.Errorf("%s: the gateway loses %s", revision, scenario)
			}
		}
	}
}

func TestRealUpstreamsGiveTheSameThroughTheGateway(t *testing.T) {
	needClients(t)
	t.Parallel()
	server := func(name, args string) string {
		command := "command: " + mock.Quote(installed("mcp-server-"+name))
		return mock.Provider(name, "mcp", "transport: stdio", command, "args: "+args)
	}
	s := newSandbox(t)
	s.write("files/note.txt", "héllo")
	s.write("conductor.yaml", mock.TeamWith(server("everything", "[]"), server("filesystem", "[files]")))
	g := s.gateway("serve")
	s.awaitCount("log", `"connected"`, 2)
	report := s.output("node", repository("testdata", "clients", "compare.js"), g.URL+"/mcp", "key-ada")
	t.Log(report)
	for _, name := range []string{"everything", "filesystem"} {
		expect.Has(t, report, name+", initialize: ", name+", 2026-07-28: ")
	}
}
