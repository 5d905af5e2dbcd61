package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

func TestUpstreamsFailAlone(t *testing.T) {
	t.Parallel()
	closed := httptest.NewServer(nil)
	closed.Close()
	g := gatewayOf(t, team+"providers:"+child("silent", "older, silent", "initialListTimeoutMs: 500")+remote("away", "http", closed.URL)+
		"\n- {name: missing, type: mcp, transport: stdio, command: no-such-program, reconnect: {maxAttempts: 2, initialDelayMs: 1}}"+
		child("noisy", "older, noisy", "env: {TOOLS: 5000}"))
	g.eventually("the long list is read", func() bool { return strings.Contains(g.health(""), `"noisy":{"state":"up"`) })
	mustHold(t, g.as("ada", "older").text("noisy__record_4999", "{}"), "record_4999", "tools/call")
	g.awaitLog("gave up reconnecting", 1)
	public := g.health("key-bob")
	mustHold(t, public, `200 {"ok":true`, `"providers":["silent","away","missing","noisy"]`, `"degraded":true`,
		`"away":{"state":"reconnecting"`, `"missing":{"state":"failed"`, `"noisy":{"state":"up"`, `"silent":{"state":"reconnecting"`)
	mustLack(t, public, "no-such-program", `"tools"`)
	mustHold(t, g.health("key-ada"), "no-such-program", "initialListTimeoutMs")
	for line := range strings.Lines(g.read("log")) {
		if entry := decode[struct{ TS, Level, Scope, Msg string }](t, line); entry.TS == "" || entry.Scope == "" || entry.Level != strings.ToLower(entry.Level) {
			t.Errorf("the log has %s", line)
		}
	}
}

func TestAChildThatDies(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("conductor.yaml", team+"providers:"+child("up", "older", "env: {HEARD: heard, SCRIPT: "+quoted(s.dir)+"}"))
	g := s.gateway("serve")
	p, running := g.as("ada", "older"), make(chan string)
	stream := p.listen("test://static-text")
	p.call("up__spawn", "{}") // it holds the child's output open
	go func() { running <- p.call("up__slow", `{"ms":600000}`) }()
	g.eventually("the call runs", func() bool { return strings.Contains(g.read("heard"), "600000") && g.read("beats") != "" })
	mustHold(t, p.call("up__die", "{}"), "exit status 3", `"isError":true`)
	mustHold(t, <-running, "may have run, and is not sent again")
	g.awaitDeath()
	g.eventually("it is back", func() bool { return strings.Count(g.read("heard"), "resources/subscribe") == 2 })
	p.call("up__touch", `{"uri":"test://static-text"}`)
	mustHold(t, p.ask("tools/list", "")+stream.next(), "up__echo", "resources/updated")
	if heard := g.read("heard"); strings.Count(heard, "600000") != 1 || strings.Count(heard, `"die"`) != 1 {
		t.Errorf("a call was sent again: %s", heard)
	}
}

func TestOneUpstreamSessionThatIsRenewedWhenStale(t *testing.T) {
	t.Parallel()
	u := newUpstream("older")
	g := gatewayOf(t, team+"providers:"+remote("up", "http", u.listen(t)+"/mcp"))
	calls := func(sessions int) {
		var all sync.WaitGroup
		for range 8 {
			all.Go(func() {
				mustHold(t, g.as("ada", "older").call("up__echo", "{}")+g.health(""), "tools/call", `"state":"up"`)
			})
		}
		all.Wait()
		if u.count(`"initialize"`) != sessions || u.count(`"tools/call"`) != 8*sessions {
			t.Errorf("the upstream had %d sessions and %d calls", u.count(`"initialize"`), u.count(`"tools/call"`))
		}
	}
	calls(1)
	u.mu.Lock()
	clear(u.sessions)
	u.mu.Unlock()
	calls(2)
	g.terminate()
	_ = g.process.Wait()
	u.mu.Lock()
	defer u.mu.Unlock()
	if len(u.sessions) > 0 {
		t.Errorf("the sessions %v were left open", u.sessions)
	}
}

func TestSIGTERMDrains(t *testing.T) {
	t.Parallel()
	var spans sync.Map
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		spans.Store(r.URL.Path+string(body), true)
	}))
	defer collector.Close()
	s := newSandbox(t)
	s.env = append(s.env, "LOG_LEVEL=debug")
	s.write("conductor.yaml", team+"server: {drainTimeoutMs: 3000}\ntelemetry: {serviceName: own-name, otlpEndpoint: '"+collector.URL+"'}\nproviders:"+
		child("up", "older", "env: {HEARD: heard, SCRIPT: "+quoted(s.dir)+"}"))
	g := s.gateway("serve")
	p, brief, endless := g.as("ada", "older"), make(chan string), make(chan string)
	const trace = "00-0af7651916cd43dd8448eb211c80319c-"
	echo := p.call("up__echo", "{}", "Traceparent", trace+"b7ad6b7169203331-01")
	mustHold(t, echo, trace)
	mustLack(t, echo, "b7ad6b7169203331")
	p.call("up__spawn", "{}")
	stream := p.listen()
	go func() { brief <- p.call("up__slow", `{"ms":1000}`) }()
	go func() { endless <- p.call("up__slow", `{"ms":600000}`) }()
	g.eventually("the calls run", func() bool { return strings.Count(g.read("heard"), `"slow"`) == 2 && g.read("beats") != "" })
	g.terminate()
	stream.rest()
	mustHold(t, <-brief+<-endless, `"done"`, "shut down before the call ended")
	if err := g.process.Wait(); err != nil {
		t.Errorf("it ended with %v", err)
	}
	g.awaitDeath()
	order := ""
	for line := range strings.Lines(g.read("log")) {
		order += decode[struct{ Part string }](t, line).Part
	}
	exported := ""
	spans.Range(func(body, _ any) bool { exported += body.(string); return true })
	mustHold(t, order+exported, "httpsessionsprovidersaudittelemetry", "/v1/traces", "own-name", "conductor.gateway", "tool.call up__slow", "user.name", "request.id")
	if calls := g.audit("--tool", "up__slow"); len(calls) != 2 || calls[0].Status != "success" || calls[1].Status != "unknown" {
		t.Errorf("the audit has %v", calls)
	}
}

func TestTheAuditHasEveryCallAndNoSecret(t *testing.T) {
	t.Parallel()
	g := gatewayOf(t, team+"providers:\n- {name: cmd, type: commands}"+child("up", "older", "exclude_tools: [env]", "redact_fields: [pin]"))
	follower := g.command("conductor", "log", "--follow", "--json", "--calls")
	out, _ := follower.StdoutPipe()
	g.begin(follower)
	p := g.as("bob", "older")
	p.call("up__fail", `{"password":"correct horse","note":"use Bearer abcdefgh12345","url":"https://me:s3cr3t@example.org/?token=t0k3n&page=2"}`, "X-Request-Id", "one")
	p.call("up__fail", `{"long":"`+strings.Repeat("é", 9000)+`"}`)
	p.call("up__env", `{"pin":"7391"}`)
	p.call("conductor__search_tools", `{"query":"echo"}`)
	p.call("cmd__normalize_phone", `{"phone":"private words"}`)
	p.call("conductor__verify", `{"command":"slugify","input":{"text":"private words"},"output":{"slug":"private"}}`)
	g.stranger("a-wrong-key").post("{}")
	calls := g.audit()
	var rows []string
	for _, c := range calls {
		if rows = append(rows, strings.Join([]string{c.User, c.Provider, c.Tool, c.Status}, " ")); len(c.Args) > 4200 || len(c.Error) > 4200 {
			t.Errorf("%s is not capped", c.Tool)
		}
	}
	mustHold(t, strings.Join(rows, ";"), "bob up fail error;bob up fail error;bob up env denied;bob conductor search_tools success;bob cmd normalize_phone error;bob conductor verify error;   denied")
	mustHold(t, fmt.Sprint(calls), "page=2", `..."[TRUNCATED]"`, `{"phone":15}`)
	mustLack(t, g.read("home/ledger.db")+g.read("home/ledger.db-wal")+g.read("log"), "correct horse", "abcdefgh12345", "s3cr3t", "t0k3n", `"7391`, "private words", "a-wrong-key", "key-bob", `"kind":"audit"`)
	if len(g.audit("--request", "one")) != 1 || len(g.audit("--provider", "up", "--user", "bob", "--since", "1h")) != 3 || len(g.audit("--since", "2999-01-01")) != 0 {
		t.Error("a filter chose other calls")
	}
	for lines := bufio.NewScanner(out); !strings.Contains(lines.Text(), "invalid API key"); {
		if !lines.Scan() {
			t.Fatal("the log was not followed")
		}
	}
	metrics := func(name string) string { return g.stranger("key-"+name).do(http.MethodGet, "/metrics", nil).rest() }
	mustHold(t, metrics("ada"), `conductor_calls_total{provider="up",status="error",tool="fail"} 2`, `conductor_provider_up{provider="up"} 1`, "conductor_sessions 1")
	mustHold(t, metrics("bob")+metrics("eve"), "403 ", "401 ")
}

func TestACallThatMayHaveRunReadsUnknown(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("conductor.yaml", team+"providers:"+child("up", "older", "env: {HEARD: heard}"))
	g := s.gateway("serve")
	go g.as("ada", "older").call("up__slow", `{"ms":600000}`)
	g.eventually("the call runs", func() bool { return strings.Contains(g.read("heard"), "600000") })
	_, _ = g.process.Process.Kill(), g.process.Wait()
	if calls := g.audit(); len(calls) != 1 || calls[0].Status != "unknown" || calls[0].Args != `{"ms":600000}` {
		t.Errorf("the audit has %v", calls)
	}
}

func TestACallThatCannotBeRecordedIsRefused(t *testing.T) {
	t.Parallel()
	g := gatewayOf(t, team+"providers:"+child("up", "older", "env: {HEARD: heard}"))
	db := g.database()
	g.execute(db, "CREATE TRIGGER full BEFORE INSERT ON calls BEGIN SELECT RAISE(ABORT, 'full'); END")
	p := g.as("ada", "older")
	mustHold(t, p.text("up__echo", "{}")+p.text("up__look", "{}")+g.health(""), "was not sent", "is withheld", `"ok":false`)
	mustLack(t, g.read("heard"), `"echo"`)
	g.execute(db, "DROP TRIGGER full")
	mustHold(t, p.text("up__echo", "{}")+g.health(""), "tools/call", `"ok":true`)
}
