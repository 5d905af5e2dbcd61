package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"

	"github.com/graph-gophers/graphql-go"
	"github.com/graph-gophers/graphql-go/relay"
)

// offering starts a gateway on one provider, named p, and signs in.
func (s *sandbox) offering(provider string, args ...any) peer {
	s.write("conductor.yaml", team+"providers: [{name: p, "+fmt.Sprintf(provider, args...)+"}]")
	return s.gateway("serve").as("ada", "older")
}

// scripted starts a gateway on a stateless upstream with the tool t. reply gives the results that it has a say in.
func (s *sandbox) scripted(reply func(r rpc) (result string)) peer {
	server := newAPI(s.t, func(w http.ResponseWriter, request *http.Request) {
		var r rpc
		_ = json.NewDecoder(request.Body).Decode(&r)
		result := reply(r)
		if r.Method == "server/discover" {
			result = `{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}`
		} else if result == "" {
			result = `{"tools":[{"name":"t","inputSchema":{"type":"object"}}]}`
		}
		_, _ = fmt.Fprint(w, envelope(r, result))
	})
	return s.offering("type: mcp, transport: http, protocol: '2026-07-28', initialListTimeoutMs: 120000, url: %q", server.URL)
}

func envelope(r rpc, result string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, r.ID, result)
}

// settled returns the health once the provider has started or failed to.
func (p peer) settled() (health string) {
	p.eventually("the provider has settled", func() bool {
		health = p.health("key-ada")
		return !strings.Contains(health, `"starting"`)
	})
	return health
}

func (s *sandbox) confines(arguments string) string {
	if os.Getenv("CONDUCTOR_TEST_SANDBOX") == "" {
		s.t.Skip("needs bubblewrap and user namespaces; .ci/run installs it and sets CONDUCTOR_TEST_SANDBOX")
	}
	return s.offering("type: sandbox, allow_commands: [bash, 'true', head]").text("p__sandbox_exec", arguments)
}

var limitsOfServing = []limit{
	{"A message to `conductor mcp` | 16 MiB", 16 << 20, 0, func(s *sandbox, n int) string {
		return s.fed(filled(call(1, "slugify", `{"text":"a"*}`), n)+"\n", "mcp")
	}, answered, "16 MiB"},
	{"Calls there that wait for a model | 1,024", 1024, 0, func(s *sandbox, n int) string {
		s.write("answers", "hang")
		s.env = append(s.env, "CONDUCTOR_MAX_MODEL_CALLS=1")
		c := s.serve()
		for id := range n {
			c.send(call(id, "categorize", categorize))
		}
		c.send(ping)
		first := c.next()
		for id := range n {
			c.send(notification("cancelled", fmt.Sprintf(`{"requestId":%d}`, id)))
		}
		c.finish()
		return first
	}, `"id":"p"`, "1024 calls"},
	{"A request to the gateway | 1 MiB", 1 << 20, 0, func(s *sandbox, n int) string {
		return s.offering("type: commands").post(filled(ping+"*", n)).rest()
	}, `"result"`, "1048576 bytes"},
	// Go allows 4 KiB more, for its own buffers.
	{"Its headers | 64 KiB", 63 << 10, 72 << 10, func(s *sandbox, n int) string {
		return s.offering("type: commands").post(ping, "X-Padding", strings.Repeat("a", n)).rest()
	}, `"result"`, "Header Fields Too Large"},
	{"One user's requests in flight | 1,024", 1024, 0, func(s *sandbox, n int) string {
		p := s.offering("type: commands").as("bob", "stateless")
		for range n - 1 {
			p.listen()
		}
		return p.call("p__slugify", `{"text":"a"}`)
	}, answered, "1024 requests"},
	{"One user's pending approvals | 100", 100, 0, func(s *sandbox, n int) (last string) {
		p := s.offering("type: commands, approve: admin")
		for i := range n {
			last = p.call("p__slugify", fmt.Sprintf(`{"text":"a%d"}`, i))
		}
		return last
	}, `"code":"pending"`, "100 calls"},
	{"Resources that one client watches | 1,000", 1000, 0, func(s *sandbox, n int) (last string) {
		p := s.offering("type: mcp, transport: stdio, command: upstream, args: [older]")
		for i := range n {
			last = p.ask("resources/subscribe", fmt.Sprintf(`"uri":"test://template/%d/data"`, i))
		}
		return last
	}, `"result"`, "1000 resources"},
}

var limitsOfProviders = []limit{
	{"Rounds of questions in one call | 32", 32, 0, func(s *sandbox, n int) string {
		return s.scripted(func(r rpc) string {
			if asked, _ := strconv.Atoi(r.Params.RequestState); r.Method != "tools/call" {
				return ""
			} else if asked < n {
				return inputRequired(fmt.Sprint(asked + 1))
			}
			return says("done")
		}).call("p__t", "{}")
	}, "done", "32 times"},
	{"A message from an upstream | 64 MiB", 64 << 20, 0, func(s *sandbox, n int) string {
		return s.scripted(func(r rpc) string {
			if r.Method != "tools/call" {
				return ""
			}
			return filled(says("done")+"*", n-len(envelope(r, "")))
		}).call("p__t", "{}")
	}, "done", "64 MiB"},
	{"Pages of an upstream's list | 10,000", 10_000, 0, func(s *sandbox, n int) string {
		return s.scripted(func(r rpc) string {
			if page, _ := strconv.Atoi(r.Params.Cursor); page+1 < n {
				return fmt.Sprintf(`{"tools":[],"nextCursor":"%d"}`, page+1)
			}
			return ""
		}).settled()
	}, `"tools":1`, "10000 pages"},
	{"Pages of an upstream's list | 10,000, of 64 MiB", 64, 0, func(s *sandbox, n int) string {
		return s.scripted(func(r rpc) string {
			if page, _ := strconv.Atoi(r.Params.Cursor); page < n {
				return filled(fmt.Sprintf(`{"tools":[],"nextCursor":"%d"*}`, page+1), 1<<20)
			}
			return ""
		}).settled()
	}, `"tools":1`, "64 MiB"},
	{"An OpenAPI description | 64 MiB", 64 << 20, 0, func(s *sandbox, n int) string {
		s.write("api.json", filled(`{"openapi":"3.0.0","paths":{"/a":{"get":{}}}}*`, n))
		return s.offering("type: openapi, spec_url: api.json, initialListTimeoutMs: 120000, base_url: %q", newAPI(s.t, nil).URL).settled()
	}, `"tools":1`, "64 MiB"},
	{"A reply from an API | 1 MiB", 1 << 20, 0, func(s *sandbox, n int) string {
		server := newAPI(s.t, func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, filled(`{"done":1}*`, n)) })
		return s.offering("type: http, endpoints: [{name: a, path: /a}], base_url: %q", server.URL).call("p__a", "{}")
	}, "done", "1048576 bytes"},
	// Its braces count.
	{"A GraphQL `select` | 2,000", 2000, 0, func(s *sandbox, n int) string {
		server := newAPI(s.t, (&relay.Handler{Schema: graphql.MustParseSchema(librarySchema, &library{}, graphql.UseFieldResolvers())}).ServeHTTP)
		return s.offering("type: graphql, endpoint: %q", server.URL).call("p__book", `{"id":"1","select":"`+strings.ReplaceAll(numbered(665, "a#:title"), ",", " ")+strings.Repeat(" id", n-2-3*665)+`"}`)
	}, "Tides", "2000 names"},
	{"Words of a sandbox's command | 1,000", 1000, 0, func(s *sandbox, n int) string {
		return s.confines(`{"command":[` + numbered(n, `"true"`) + `]}`)
	}, `"exitCode":0`, "at most 1000"},
	{"One such word, or a variable | 100 KiB", 100 << 10, 0, func(s *sandbox, n int) string {
		return s.confines(`{"command":["true","` + strings.Repeat("a", n) + `"]}`)
	}, `"exitCode":0`, "100 KiB"},
	{"Its variables | 100", 100, 0, func(s *sandbox, n int) string {
		return s.confines(`{"command":["true"],"environment":{` + numbered(n, `"V#":"a"`) + `}}`)
	}, `"exitCode":0`, "100"},
	{"Its output, on each stream | 1 MiB", 1 << 20, 0, func(s *sandbox, n int) string {
		return s.confines(fmt.Sprintf(`{"command":["bash","-c","printf %%%ds"]}`, n))
	}, `"stderr":""}`, `"limit":"output"`},
	// The sandbox's first process, the shell and its last sleep count.
	{"Its processes | 128", 128, 0, func(s *sandbox, n int) string {
		return s.confines(fmt.Sprintf(`{"command":["bash","-c","for i in {1..%d}; do sleep 600 & done; sleep 1; true"]}`, n-3))
	}, `"stderr":""}`, `"limit":"processes"`},
}
