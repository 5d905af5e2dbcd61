package main

import (
	"bytes"
	"io"
	"maps"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"testing"
)

// open stands before the gateway for programs that send no key.
func (g *served) open(key string) string {
	target, _ := url.Parse(g.url)
	proxy := httptest.NewServer(&httputil.ReverseProxy{FlushInterval: -1, Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Header.Set("Authorization", "Bearer "+key)
		// net/http closes a request's body when the reply begins, and a proxy that is still reading it then cuts the reply short.
		if r.Out.Body != nil {
			body, _ := io.ReadAll(r.Out.Body)
			r.Out.Body = io.NopCloser(bytes.NewReader(body))
		}
	}})
	g.t.Cleanup(func() { proxy.CloseClientConnections(); proxy.Close() })
	return proxy.URL
}

func installed(program string) string {
	return repository("testdata", "clients", "node_modules", ".bin", program)
}

func TestNoConformanceScenarioIsLost(t *testing.T) {
	needClients(t)
	t.Parallel()
	direct := newUpstream("both").listen(t)
	g := gatewayOf(t, team+"providers:"+remote("up", "http", direct+"/mcp", "prefix: false"))
	for revision, least := range map[string]int{"2025-11-25": 29, "2026-07-28": 35} {
		passed := func(base string) map[string]bool {
			out, _ := g.command(installed("conformance"), "server", "--url", base+"/mcp", "--requirements", revision).CombinedOutput()
			names := map[string]bool{}
			for _, line := range regexp.MustCompile(`(?m)^✓ (\S+): \d+ passed`).FindAllStringSubmatch(string(out), -1) {
				names[line[1]] = true
			}
			if len(names) < least {
				t.Errorf("%s at %s: only %d scenarios pass:\n%s", revision, base, len(names), out[max(0, len(out)-4000):])
			}
			return names
		}
		before, after := passed(direct), passed(g.open("key-ada"))
		t.Logf("%s: %d directly, %d through the gateway", revision, len(before), len(after))
		delete(before, "server-sse-polling") // the manual's one exception
		if maps.DeleteFunc(before, func(name string, _ bool) bool { return after[name] }); len(before) > 0 {
			t.Errorf("%s: the gateway loses %v", revision, slices.Sorted(maps.Keys(before)))
		}
	}
}

func TestRealUpstreamsGiveTheSameThroughTheGateway(t *testing.T) {
	needClients(t)
	t.Parallel()
	s := newSandbox(t)
	s.write("files/note.txt", "héllo")
	s.write("conductor.yaml", team+"providers:\n- {name: everything, type: mcp, transport: stdio, command: "+quoted(installed("mcp-server-everything"))+
		"}\n- {name: filesystem, type: mcp, transport: stdio, command: "+quoted(installed("mcp-server-filesystem"))+", args: [files]}")
	g := s.gateway("serve")
	g.awaitLog(`"connected"`, 2)
	got := s.output("node", repository("testdata", "clients", "compare.js"), g.url+"/mcp", "key-ada")
	t.Log(got)
	mustHold(t, got, "everything, initialize: ", "everything, 2026-07-28: ", "filesystem, initialize: ", "filesystem, 2026-07-28: ")
}
