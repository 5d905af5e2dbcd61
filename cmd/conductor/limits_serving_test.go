package main

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/conductor/conductor/testdata/support/mock"
	"github.com/conductor/conductor/testdata/support/peer"
)

// offering starts a gateway on one provider, named p, and signs in as an admin.
func (s *sandbox) offering(kind string, more ...string) peer.Client {
	s.write("conductor.yaml", mock.TeamWith(mock.Provider("p", kind, more...)))
	return s.gateway("serve").Older("ada")
}

const (
	patient = "initialListTimeoutMs: 120000"
	oneTool = `{"tools":[{"name":"t","inputSchema":{"type":"object"}}]}`
)

// scripted starts a gateway on a stateless upstream with the tool t. result gives its results for one method.
func (s *sandbox) scripted(method string, result func(m mock.Message) string) peer.Client {
	upstream := network.API(s.t, func(w http.ResponseWriter, r *http.Request) {
		switch m := mock.Read(r); m.Method {
		case method:
			_, _ = fmt.Fprint(w, m.Answer(result(m)))
		case "server/discover":
			_, _ = fmt.Fprint(w, m.Answer(`{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}`))
		default:
			_, _ = fmt.Fprint(w, m.Answer(oneTool))
		}
	})
	return s.offering("mcp", "transport: http", "protocol: '2026-07-28'", "url: "+upstream.URL, patient)
}

// paged returns the health of a gateway whose upstream lists its tool after empty pages of a size.
func (s *sandbox) paged(emptyPages, size int) string {
	return s.settled(s.scripted("tools/list", func(m mock.Message) string {
		page, _ := strconv.Atoi(m.Params.Cursor)
		if page == emptyPages {
			return oneTool
		}
		return filled(fmt.Sprintf(`{"tools":[],"nextCursor":"%d"*}`, page+1), size)
	}))
}

// settled returns the health once the provider has started or failed to.
func (s *sandbox) settled(admin peer.Client) (health string) {
	s.eventually("the provider has settled", func() bool {
		health = admin.Get("/health").Body
		return !strings.Contains(health, `"starting"`)
	})
	return health
}

func (s *sandbox) confines(arguments string) string {
	needBubblewrap(s.t)
	return s.offering("sandbox", "allow_commands: [bash, 'true', head]").Call("p__sandbox_exec", arguments).Text()
}

var limitsOfServing = []limit{{
	row: "A message to `conductor mcp` | 16 MiB", at: 16 << 20, heavy: true, taken: answered, refusal: "16 MiB",
	try: func(s *sandbox, n int) string {
		return s.fed(filled(peer.Call(1, "slugify", `{"text":"a"*}`), n)+"\n", "mcp")
	},
}, {
	row: "Calls there that wait for a model | 1,024", at: 1024, taken: `"id":"p"`, refusal: "1024 calls",
	try: func(s *sandbox, n int) string {
		s.write("answers", "hang")
		s.setenv("CONDUCTOR_MAX_MODEL_CALLS=1")
		c := s.mcp()
		for id := range n {
			c.Send(peer.Call(id, "categorize", categorize))
		}
		first := c.Ask(peer.Ping)
		for id := range n {
			c.Send(peer.Cancel(id))
		}
		c.end()
		return first.Body
	},
}, {
	row: "A request to the gateway | 1 MiB", at: 1 << 20, taken: `"result"`, refusal: "1048576 bytes",
	try: func(s *sandbox, n int) string { return s.offering("commands").Post(filled(peer.Ping+"*", n)).Body },
}, {
	// Go allows 4 KiB more, for its own buffers.
	row: "Its headers | 64 KiB", at: 63 << 10, past: 72 << 10, taken: `"result"`, refusal: "Header Fields Too Large",
	try: func(s *sandbox, n int) string {
		return s.offering("commands").Post(peer.Ping, "X-Padding", strings.Repeat("a", n)).Body
	},
}, {
	row: "One user's requests in flight | 1,024", at: 1024, heavy: true, taken: answered, refusal: "1024 requests",
	try: func(s *sandbox, n int) string {
		s.write("conductor.yaml", mock.TeamWith(mock.Commands))
		bob := s.gateway("serve").Stateless("bob")
		for range n - 1 {
			bob.Listen()
		}
		return bob.Call("cmd__slugify", `{"text":"a"}`).Body
	},
}, {
	row: "One user's pending approvals | 100", at: 100, taken: `"code":"pending"`, refusal: "100 calls",
	try: func(s *sandbox, n int) (last string) {
		ada := s.offering("commands", "approve: admin")
		for i := range n {
			last = ada.Call("p__slugify", fmt.Sprintf(`{"text":"a%d"}`, i)).Body
		}
		return last
	},
}, {
	row: "Resources that one client watches | 1,000", at: 1000, heavy: true, taken: `"result"`, refusal: "1000 resources",
	try: func(s *sandbox, n int) (last string) {
		ada := s.offering("mcp", "transport: stdio", "command: upstream", "args: [older]")
		for i := range n {
			last = ada.Ask("resources/subscribe", fmt.Sprintf(`"uri":"test://template/%d/data"`, i)).Body
		}
		return last
	},
}}

// What shows that a provider has listed its tool, and that a sandbox's command ran to its end.
const hasOneTool, exited, unhindered = `"tools":1`, `"exitCode":0`, `"stderr":""}`

var limitsOfProviders = []limit{{
	row: "Rounds of questions in one call | 32", at: 32, taken: "done", refusal: "32 times",
	try: func(s *sandbox, n int) string {
		return s.scripted("tools/call", func(m mock.Message) string {
			asked, _ := strconv.Atoi(m.Params.RequestState)
			if asked < n {
				return mock.InputRequired(fmt.Sprint(asked + 1))
			}
			return mock.Says("done")
		}).Call("p__t", "{}").Body
	},
}, {
	row: "A message from an upstream | 64 MiB", at: 64 << 20, heavy: true, taken: "done", refusal: "64 MiB",
	try: func(s *sandbox, n int) string {
		return s.scripted("tools/call", func(m mock.Message) string {
			return filled(mock.Says("done")+"*", n-len(m.Answer("")))
		}).Call("p__t", "{}").Body
	},
}, {
	row: "Pages of an upstream's list | 10,000", at: 10_000, heavy: true, taken: hasOneTool, refusal: "10000 pages",
	try: func(s *sandbox, n int) string { return s.paged(n-1, 40) },
}, {
	row: "Pages of an upstream's list | 10,000, of 64 MiB", at: 64, heavy: true, taken: hasOneTool, refusal: "64 MiB",
	try: func(s *sandbox, n int) string { return s.paged(n, 1<<20) },
}, {
	row: "An OpenAPI description | 64 MiB", at: 64 << 20, heavy: true, taken: hasOneTool, refusal: "64 MiB",
	try: func(s *sandbox, n int) string {
		s.write("api.json", filled(`{"openapi":"3.0.0","paths":{"/a":{"get":{}}}}*`, n))
		return s.settled(s.offering("openapi", "spec_url: api.json", "base_url: "+network.API(s.t, nil).URL, patient))
	},
}, {
	row: "A reply from an API | 1 MiB", at: 1 << 20, taken: "done", refusal: "1048576 bytes",
	try: func(s *sandbox, n int) string {
		api := network.API(s.t, mock.Always(filled(`{"done":1}*`, n)))
		return s.offering("http", "endpoints: [{name: a, path: /a}]", "base_url: "+api.URL).Call("p__a", "{}").Body
	},
}, {
	row: "A GraphQL `select` | 2,000", at: 2000, taken: "Tides", refusal: "2000 names",
	try: func(s *sandbox, n int) string {
		// Each alias counts as three, and the braces around the selection as two.
		const aliases = 665
		selection := strings.ReplaceAll(numbered(aliases, "a#:title"), ",", " ") + strings.Repeat(" id", n-2-3*aliases)
		ada := s.offering("graphql", "endpoint: "+network.Library(s.t).URL)
		return ada.Call("p__book", `{"id":"1","select":"`+selection+`"}`).Body
	},
}, {
	row: "Words of a sandbox's command | 1,000", at: 1000, taken: exited, refusal: "at most 1000",
	try: func(s *sandbox, n int) string { return s.confines(`{"command":[` + numbered(n, `"true"`) + "]}") },
}, {
	row: "One such word, or a variable | 100 KiB", at: 100 << 10, taken: exited, refusal: "100 KiB",
	try: func(s *sandbox, n int) string {
		return s.confines(`{"command":["true","` + strings.Repeat("a", n) + `"]}`)
	},
}, {
	row: "Its variables | 100", at: 100, taken: exited, refusal: "100",
	try: func(s *sandbox, n int) string {
		return s.confines(`{"command":["true"],"environment":{` + numbered(n, `"V#":"a"`) + "}}")
	},
}, {
	row: "Its output, on each stream | 1 MiB", at: 1 << 20, taken: unhindered, refusal: `"limit":"output"`,
	try: func(s *sandbox, n int) string {
		return s.confines(fmt.Sprintf(`{"command":["bash","-c","printf %%%ds"]}`, n))
	},
}, {
	row: "Its processes | 128", at: 128, heavy: true, taken: unhindered, refusal: `"limit":"processes"`,
	try: func(s *sandbox, n int) string {
		// The sandbox's first process, the shell and its last sleep count.
		script := fmt.Sprintf("for i in {1..%d}; do sleep 600 & done; sleep 1; true", n-3)
		return s.confines(`{"command":["bash","-c",` + mock.Quote(script) + "]}")
	},
}}
