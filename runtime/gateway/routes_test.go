package gateway_test

import (
	"html"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
	"github.com/conductor/conductor/testdata/support/peer"
)

// The first tests hold the replies and the audit lines to those of the TypeScript gateway, on which its clients rely.

func serveLikeTypeScript(t *testing.T) *served {
	const settings = "server: {maxArgSizeBytes: 2000}\naudit: {type: console}\n"
	up := upstream(t, "up", "callTimeoutMs: 300", "exclude_tools: ['d*e']", "redact_fields: [SSN]")
	return serve(t, settings+mock.TeamWith(up))
}

const listTools = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`

func TestTheRefusalsOfTheTypeScriptGateway(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		g := serveLikeTypeScript(t)
		ada := g.Older("ada")
		expectProblem := func(reply peer.Reply, status int, problem string) {
			t.Helper()
			expect.Equal(t, "the body", reply.Is(status).Body, `{"error":`+problem+"}")
		}
		expectProblem(g.WithKey("").Post(listTools), 401, `{"code":"auth/unauthorized","message":"missing Bearer token"}`)
		expectProblem(g.WithKey("nope").Post(listTools), 401, `{"code":"auth/unauthorized","message":"invalid API key"}`)
		expectProblem(ada.Get("/"), 404, `{"code":"not_found","message":"not found"}`)
		ada.Post(listTools, "Origin", "https://evil.example").Is(403).Has(`{"error"`)

		const tooLarge = `{"code":"request/too_large","message":"request body exceeds limit of 2000 bytes",` +
			`"details":{"limit":2000,"received":2001}}`
		expectProblem(g.WithKey("").Post(strings.Repeat(" ", 2001)), 413, tooLarge)
		ofUnknownLength := io.NopCloser(strings.NewReader(strings.Repeat(" ", 3000)))
		expectProblem(ada.Do(http.MethodPost, "/mcp", ofUnknownLength).Last(), 413, tooLarge)

		const protocolError = `{"jsonrpc":"2.0","id":null,"error":{"code":-32000`
		g.WithKey("key-ada").Post(listTools).Is(400).Has(protocolError + `,"message":"Bad Request: Server`)
		ada.Post(listTools, "Accept", "application/json").Is(406).Has(protocolError)
		ada.Post(listTools, "Mcp-Session-Id", "0b1e7c2a-0000-4000-8000-000000000000").Is(404).Has(`{"jsonrpc"`)
		const twoNames = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"up__echo","name":"up__die"}}`
		ada.Post(twoNames).Has("-32700")

		ada.Call("up__die", "{}").Has(`"text":"MCP error -32602: Tool up__die not found"}`)
		ada.Call("up__slow", `{"ms":5000}`).Has(`"text":"call slow timeout after 300ms; the call may`)
	})
}

func TestTheRoutesOfTheTypeScriptGateway(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		g := serveLikeTypeScript(t)
		ada := g.Older("ada")
		g.Health("").Is(200).Has(`{"ok":true,"sessions":1,"providers":["up"],`)
		ada.Do(http.MethodPost, "/mcpfoo", strings.NewReader(listTools), "Origin", "http://localhost:5173").
			Last().Has(`"tools":[`)
		madeUp := ada.Post(listTools, "X-Request-Id", "a b").Header.Get("X-Request-Id")
		expect.Equal(t, "the length of the id that replaces an unusable one", len(madeUp), 36)
		ada.EndSession().Is(200)
		ada.Post(listTools).Is(404)
	})
}

func TestTheAuditLineOfTheTypeScriptGateway(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		g := serveLikeTypeScript(t)
		const arguments = `{"author":"Kai","max_tokens":5,"ssn":"1","deep":[{"apiKey":{"a":"b"}}]}`
		const masked = `{"author":"Kai","max_tokens":5,"ssn":"[REDACTED]","deep":[{"apiKey":"[REDACTED]"}]}`
		reply := g.Older("ada").Call("up__echo", arguments, "X-Request-Id", "req-1")
		expect.Equal(t, "the request's id", reply.Header.Get("X-Request-Id"), "req-1")
		expect.Equal(t, "the media type", reply.Header.Get("Content-Type"), "text/event-stream")
		expect.Equal(t, "the line", g.logLine(`"kind":"audit"`),
			`{"kind":"audit","id":1,"ts":"2000-01-01T00:00:00.000Z","user":"ada","provider":"up","tool":"echo",`+
				`"args":`+mock.Quote(masked)+`,"status":"success","durationMs":0,"error":null,"requestId":"req-1"}`)
	})
}

func TestTheDashboardShowsEachCommandsContract(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		admin := serveShop(t, mock.ShopConfig(network.Shop(t), "", "")).WithKey("key-ada")
		// They have a body of each kind: an expression, a model, a tool and steps.
		fields := map[string]string{"slugify": "slug", "categorize": "categories", "price": "amount", "settle": "cents"}
		for command, field := range fields {
			page := admin.Get("/ui/commands/" + command).Is(http.StatusOK)
			expect.Has(t, html.UnescapeString(page.Body), "<h2>Verifies</h2>", `"`+field+`": {`, "<h2>Runs</h2>")
		}
	})
}
