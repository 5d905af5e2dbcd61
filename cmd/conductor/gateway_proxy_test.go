package main

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
)

var generations = []string{"older", "stateless"}

func TestTheGatewayPassesEverythingOn(t *testing.T) {
	t.Parallel()
	for _, way := range []string{"stdio older", "stdio stateless", "http older", "http stateless", "http both", "sse older"} {
		for _, generation := range generations {
			t.Run(way+" to "+generation, func(t *testing.T) {
				t.Parallel()
				transport, speaks, _ := strings.Cut(way, " ")
				u, provider := newUpstream(speaks), child("up", speaks, "env: {HEARD: heard}")
				if transport != "stdio" {
					provider = remote("up", transport, u.listen(t)+map[string]string{"http": "/mcp", "sse": "/sse"}[transport])
				}
				p := gatewayOf(t, team+"providers:"+provider).as("ada", generation)
				heard := func(part string) bool { return u.count(part) > 0 || strings.Contains(p.read("heard"), part) }
				passesData(t, p, speaks)
				passesNotifications(t, p, heard)
				passesQuestions(t, p)
				cancels(p, heard)
			})
		}
	}
}

func passesData(t *testing.T, p peer, speaks string) {
	list := p.ask("tools/list", "")
	mustHold(t, list, wholeSchema, `"name":"up__whole"`, `"_meta":{"n":9007199254740993}`, `"future":true`, `"annotations":{"readOnlyHint":true,"x":1}`,
		`"outputSchema":{"type":"object"}`, `"icons":[{"src":"data:,"}]`, "up__"+mockTools[len(mockTools)-1])
	mustHold(t, p.call("up__whole", "{}"), wholeResult, `"structuredContent":{"n":9007199254740993}`, `"own":1.50`, `"future":1`)
	mustHold(t, p.call("up__refuse", "{}"), `200 `, `"error":`+wholeError)
	p.meta = `"own":{"n":9007199254740993},`
	echo := p.text("up__echo", "{\"unlisted\":\n18446744073709551615}")
	mustHold(t, echo, `"arguments":{"unlisted": 18446744073709551615}`, `"own":{"n":9007199254740993}`, `"name":"echo"`)
	if speaks == "older" {
		mustLack(t, echo, "io.modelcontextprotocol")
	}
	if has := strings.Contains(list, `"resultType":"complete"`) && strings.Contains(p.call("up__echo", "{}"), `"resultType":"complete"`); has != p.stateless {
		t.Errorf("resultType is there: %v", has)
	}
	mustLack(t, p.start("tools/call", toolCall("up__echo", "{}")+`,"NAME":"die"`, "Mcp-Name", "up__echo").rest(), "die")

	mustHold(t, p.ask("prompts/list", ""), `"up__test_simple_prompt"`)
	mustHold(t, p.ask("prompts/get", toolCall("up__test_simple_prompt", `{"a":"b"}`)), `"test_simple_prompt{\"a\":\"b\"}"`, image)
	mustHold(t, p.ask("completion/complete", `"ref":{"type":"ref/prompt","name":"up__test_simple_prompt"},"argument":{"name":"a","value":""}`), `\"name\":\"test_simple_prompt\"`)
	mustHold(t, p.ask("resources/list", "")+p.ask("resources/templates/list", ""), "test://static-text", "test://template/{id}/data")
	for _, uri := range []string{"test://static-text", "test://template/7/data", "test://link"} {
		mustHold(t, p.ask("resources/read", `"uri":`+quoted(uri)), "The text of "+uri)
	}
	if p.stateless {
		mustHold(t, p.ask("resources/read", `"uri":"test://nonexistent"`), "-32602", `"data":{"uri":"test://nonexistent"}`)
		mustHold(t, p.ask("server/discover", ""), "Use echo first.", `"cacheScope":"private"`)
		mustHold(t, p.call("up__whole", `{"region":"eu"}`), "400 ", "-32020")
		mustHold(t, p.call("up__whole", `{"region":"eu"}`, "Mcp-Param-Region", "eu"), wholeResult)
	}
}

func passesNotifications(t *testing.T, p peer, heard func(string) bool) {
	progressing := p
	progressing.meta = `"progressToken":9007199254740993,`
	if got := progressing.call("up__test_tool_with_progress", "{}"); strings.Count(got, `"progressToken":9007199254740993`) != 3 {
		t.Errorf("want three times progress in %s", got)
	}
	if p.stateless {
		mustLack(t, p.call("up__test_tool_with_logging", "{}"), "step 2")
		p.meta = `"io.modelcontextprotocol/logLevel":"info",`
	}
	mustHold(t, p.call("up__test_tool_with_logging", "{}"), "step 2")

	stream := p.listen("test://static-text")
	p.eventually("the upstream knows of the subscription", func() bool { return heard("test://static-text\"]") || heard("resources/subscribe") })
	p.call("up__touch", `{"uri":"test://static-binary"}`)
	p.call("up__touch", `{"uri":"test://static-text"}`)
	mustHold(t, stream.next(), "resources/updated", "static-text")
	p.call("up__grow", "{}")
	for line := "{"; !strings.Contains(line, "tools/list_changed"); line = stream.next() {
		if mustLack(t, line, "static-binary"); line == "" {
			t.Fatal("the stream ended")
		}
	}
	mustHold(t, p.ask("tools/list", ""), "up__added0")
}

func passesQuestions(t *testing.T, p peer) {
	question, result := p.answering("up__ask", "{}", `{"action":"accept","content":{"name":"Kai"}}`)
	mustHold(t, question, "elicitation/create", smallForm)
	mustHold(t, result, "Hello", "Kai")
	question, result = p.answering("up__test_sampling", "{}", `{"role":"assistant","model":"m","content":{"type":"text","text":"Paris"}}`)
	mustHold(t, question+result, "sampling/createMessage", "Paris")
}

func cancels(p peer, heard func(string) bool) {
	hasty := p
	var hangUp context.CancelFunc
	hasty.ctx, hangUp = context.WithCancel(p.ctx)
	defer hangUp()
	id := p.serial.Load() + 1
	go hasty.call("up__slow", `{"ms":60000}`)
	p.eventually("the call arrives", func() bool { return heard("60000") })
	if p.stateless {
		hangUp()
	} else {
		p.post(notification("cancelled", fmt.Sprintf(`{"requestId":%d}`, id)))
	}
	p.eventually("the upstream is told", func() bool { return heard("gave-up") || heard("notifications/cancelled") })
}

func TestAQuestionNeverReachesAnotherUser(t *testing.T) {
	t.Parallel()
	g := gatewayOf(t, team+"providers:"+child("up", "older", "env: {HEARD: heard}", "callTimeoutMs: 20000"))
	ada, bob := g.as("ada", "stateless"), g.as("bob", "stateless")
	ticket := regexp.MustCompile(`"requestState":"[^"]+"`).FindString(ada.call("up__ask", "{}"))
	retry := toolCall("up__ask", "{}") + "," + ticket + `,"inputResponses":{"question":{"action":"decline"}}`
	mustHold(t, bob.ask("tools/call", retry), "requestState is unknown")
	mustHold(t, bob.call("up__ask", "{}"), "cannot tell which user")
	mustHold(t, ada.ask("tools/call", retry), "decline")
	mustHold(t, ada.ask("tools/call", retry), "requestState is unknown")
	bob.capabilities = "{}"
	mustHold(t, bob.call("up__ask", "{}"), "does not support elicitation/create")
}

func TestNames(t *testing.T) {
	t.Parallel()
	g := gatewayOf(t, team+"providers:"+child("first", "older", "prefix: false")+child("up", "older"))
	p := g.as("ada", "older")
	names := func() []string {
		return regexp.MustCompile(`"name":"[^"]+"`).FindAllString(p.ask("tools/list", ""), -1)
	}
	// The log has it a moment before the new list is served.
	awaitHeldBack := func(reason string) {
		g.awaitLog("held back "+reason, 1)
		g.eventually("the health has "+reason, func() bool { return strings.Contains(g.health("key-ada"), reason) })
	}
	before := names()
	for _, name := range before {
		if len(name) > len(`"name":""`)+64 {
			t.Errorf("%s is too long", name)
		} else if strings.Contains(name, "up__a_tool") {
			mustHold(t, p.text(name[len(`"name":"`):len(name)-1], "{}"), "takes_it_past_the_limit")
		}
	}
	g.reload(team + "providers:" + child("first", "older", "prefix: false") + child("up", "older") + child("rival", "older", "prefix: false", "env: {WHO: rival}"))
	awaitHeldBack("echo: its name collides with those of first")
	if after := names(); fmt.Sprint(after) != fmt.Sprint(before) {
		t.Errorf("another provider changed the names to %v", after)
	}
	mustLack(t, p.text("env", "{}"), "WHO=rival")
	p.call("grow", `{"name":"up__"}`)
	p.call("grow", `{"name":"conductor__"}`)
	awaitHeldBack("conductor__added1")
	mustHold(t, g.health("key-ada"), `"degraded":true`, "up__added0: its name collides")
}

func TestDiscovery(t *testing.T) {
	t.Parallel()
	g := gatewayOf(t, "users:"+user("ada", "all")+user("bob", "lazy")+
		"\ngroups: [{name: all, providers: ['*']}, {name: lazy, providers: ['*'], discovery: lazy}]\nproviders:"+
		child("up", "older", fmt.Sprintf("env: {TOOLS: %d}", 500-len(mockTools)))+child("wordy", "older", "allow_tools: ['record_*']", "env: {TOOLS: 0}"))
	eager, lazy := g.as("ada", "older"), g.as("bob", "older")
	all, few := eager.ask("tools/list", ""), lazy.ask("tools/list", "")
	if t.Logf("eager %d bytes, lazy %d", len(all), len(few)); 50*len(few) >= len(all) || strings.Count(all, `"name":"up__`) != 500 {
		t.Errorf("the lazy list has %d bytes of %d", len(few), len(all))
	}
	mustLack(t, few, "up__")
	if got := lazy.text("conductor__list_providers", "{}"); got != `[{"name":"up","description":"A mock.","instructions":"Use echo first.","toolCount":500},{"name":"wordy","toolCount":0}]` {
		t.Errorf("the providers are %s", got)
	}
	mustHold(t, lazy.text("conductor__list_tools", `{"provider":"up"}`), `{"description":"It does whole.","inputSchema":`+wholeSchema+`,"name":"whole"}`)
	mustHold(t, lazy.text("conductor__list_tools", `{"provider":"x"}`), `Unknown provider: "x". Available: up, wordy`)
	hits := decode[[]struct {
		Provider, Name, Tool string
		Score                float64
	}](t, lazy.text("conductor__search_tools", `{"query":"reading records 77","limit":3}`))
	if len(hits) != 3 || hits[0].Provider != "up" || hits[0].Name != "record_77" || hits[0].Score <= hits[1].Score {
		t.Fatalf("found %v", hits)
	}
	for _, name := range []string{hits[0].Tool, hits[0].Name} {
		mustHold(t, lazy.text("conductor__call_tool", `{`+toolCall(name, `{"id":9007199254740993}`)+`}`), `"name":"record_77"`, "9007199254740993")
	}
	mustHold(t, lazy.text("conductor__call_tool", `{"name":"up__echo","id":1}`)+lazy.text("conductor__search_tools", `{}`), "under arguments", "give query")
}

func TestASearchIsBounded(t *testing.T) {
	t.Parallel()
	p := gatewayOf(t, team+"providers:"+child("up", "older", "env: {TOOLS: 100, PADDING: '"+strings.Repeat(" 記録", 5000)+"'}")).as("ada", "stateless")
	if got := p.text("conductor__search_tools", `{"query":"記録","limit":1e9}`); len(got) > 8<<10 || strings.Count(got, `"score"`) < 5 {
		t.Errorf("the reply has %d bytes: %.300s", len(got), got)
	}
}

func TestTheProvidersOverStandardInput(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("c.cue", `providers: [{name: "up", type: "mcp", transport: "stdio", command: "upstream", args: ["stateless"]}]`)
	s.write("conductor.json", `{"providers": "this is never read"}`)
	c := s.serve("--config", "c.cue")
	c.expect(strings.Replace(fmt.Sprintf(initialize, "2025-06-18"), `"capabilities":{}`, `"capabilities":{"elicitation":{}}`, 1), `"protocolVersion":"2025-06-18"`)
	c.expect(call(1, "slugify", `{"text":"A b"}`), `"slug":"a-b"`)
	c.expect(`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"up__whole",`+modern+`}}`, wholeResult, `"resultType":"complete"`)
	c.expect(call(3, "up__ask", "{}"), `"id":1,"method":"elicitation/create"`)
	c.expect(`{"jsonrpc":"2.0","id":1,"result":{"action":"decline"}}`, `"id":3`, "decline")
	c.expect("{oops", "-32700")
	c.send(call(4, "up__slow", `{"ms":200}`))
	mustHold(t, c.finish(), `"id":4`, "done")
	if calls := s.audit("--user", "local"); len(calls) != 4 {
		t.Errorf("the audit has %v", calls)
	}
	mustLack(t, s.output("conductor", "mcp"), "up__")
}

func TestTheRoutesOfTheTypeScriptGateway(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("conductor.json", fmt.Sprintf(`{"server": {"port": 1, "maxSessions": 9, "maxArgSizeBytes": 2000, "maxCallsPerMinute": 0},
		"users": [{"name": "ada", "apiKeyHash": %q, "groups": ["g"]}], "groups": [{"name": "g", "providers": ["*"]}],
		"providers": [{"type": "mcp", "name": "up", "transport": "stdio", "command": "upstream", "args": ["older"], "env": {}, "initialListTimeoutMs": 15000, "callTimeoutMs": 300,
			"reconnect": {"maxAttempts": 10, "initialDelayMs": 1000, "maxDelayMs": 30000}, "allow_tools": ["*"], "exclude_tools": ["d*e"], "redact_fields": ["SSN"]}],
		"audit": {"type": "console", "bufferSize": 1000}, "telemetry": {"serviceName": "conductor", "otlpEndpoint": ""}}`, hashOf("key-ada")))
	g := s.gateway("start")
	p, list := g.as("ada", "older"), `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	sessionless, forged := g.stranger("key-ada"), p
	forged.session = "0b1e7c2a-0000-4000-8000-000000000000"
	for want, got := range map[string]string{
		`200 {"ok":true,"sessions":1,"providers":["up"],`:                                      g.health(""),
		`401 {"error":{"code":"auth/unauthorized","message":"missing Bearer token"}}`:          g.stranger("").post(list).rest(),
		`401 {"error":{"code":"auth/unauthorized","message":"invalid API key"}}`:               g.stranger("nope").post(list).rest(),
		`404 {"error":{"code":"not_found","message":"not found"}}`:                             p.do(http.MethodGet, "/", nil).rest(),
		`400 {"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"Bad Request: Server`: sessionless.post(list).rest(),
		`406 {"jsonrpc":"2.0","id":null,"error":{"code":-32000`:                                p.post(list, "Accept", "application/json").rest(),
		`404 {"jsonrpc"`: forged.post(list).rest(),
		`403 {"error"`:   p.post(list, "Origin", "https://evil.example").rest(),
		`"tools":[`:      p.do(http.MethodPost, "/mcpfoo", strings.NewReader(list), "Origin", "http://localhost:5173").rest(),
		`-32700`:         p.post(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"up__echo","name":"up__die"}}`).rest(),
		`413 {"error":{"code":"request/too_large","message":"request body exceeds limit of 2000 bytes","details":{"limit":2000,"received":2001}}}`: g.stranger("").post(strings.Repeat(" ", 2001)).rest(),
		`"details":{"limit":2000,"received":2001}`:            p.do(http.MethodPost, "/mcp", struct{ *strings.Reader }{strings.NewReader(strings.Repeat(" ", 3000))}).rest(),
		`"text":"MCP error -32602: Tool up__die not found"}`:  p.call("up__die", "{}"),
		`"text":"call slow timeout after 300ms; the call may`: p.call("up__slow", `{"ms":5000}`),
	} {
		mustHold(t, got, want)
	}
	mustHold(t, g.url, "//127.0.0.1:")
	reply := p.start("tools/call", toolCall("up__echo", `{"author":"Kai","max_tokens":5,"ssn":"1","deep":[{"apiKey":{"a":"b"}}]}`), "X-Request-Id", "req-1")
	if reply.rest(); reply.Header.Get("X-Request-Id") != "req-1" || reply.Header.Get("Content-Type") != "text/event-stream" || len(p.post(list, "X-Request-Id", "a b").Header.Get("X-Request-Id")) != 36 {
		t.Errorf("the headers are %v", reply.Header)
	}
	line := `^\{"kind":"audit","id":\d+,"ts":"[\d-]{10}T[\d:.]{12}Z","user":"ada","provider":"up","tool":"echo","args":` +
		regexp.QuoteMeta(quoted(`{"author":"Kai","max_tokens":5,"ssn":"[REDACTED]","deep":[{"apiKey":"[REDACTED]"}]}`)) + `,"status":"success","durationMs":\d+,"error":null,"requestId":"req-1"\}$`
	if !regexp.MustCompile("(?m)" + line).MatchString(g.read("log")) {
		t.Errorf("no audit line is in %s", g.read("log"))
	}
	mustHold(t, p.do(http.MethodDelete, "/mcp", nil).rest()+p.post(list).rest(), "200 404 ")
}
