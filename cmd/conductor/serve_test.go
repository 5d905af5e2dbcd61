package main

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
)

func TestTheConfigOfTheTypeScriptGateway(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("conductor.json", `{
		"server": {"port": 1, "maxSessions": 9, "maxArgSizeBytes": 2000, "maxCallsPerMinute": 0},
		"users": [{"name": "ada", "apiKeyHash": "`+mock.Hash("key-ada")+`", "groups": ["g"]}],
		"groups": [{"name": "g", "providers": ["*"]}],
		"providers": [{
			"type": "mcp", "name": "up", "transport": "stdio", "command": "upstream", "args": ["older"], "env": {},
			"initialListTimeoutMs": 15000, "callTimeoutMs": 300,
			"reconnect": {"maxAttempts": 10, "initialDelayMs": 1000, "maxDelayMs": 30000},
			"allow_tools": ["*"], "exclude_tools": ["d*e"], "redact_fields": ["SSN"]
		}],
		"audit": {"type": "console", "bufferSize": 1000},
		"telemetry": {"serviceName": "conductor", "otlpEndpoint": ""}
	}`)
	g := s.gateway("start")
	expect.Has(t, g.URL, "//127.0.0.1:")
	ada := g.Older("ada")
	g.Health("").Is(http.StatusOK).Has(`{"ok":true,"sessions":1,"providers":["up"],`)
	ada.Call("up__die", "{}").Has("not found")
	ada.Post(strings.Repeat(" ", 2001)).Is(http.StatusRequestEntityTooLarge)
	ada.Call("up__echo", `{"ssn":"1"}`, "X-Request-Id", "req-1")
	expect.Has(t, expect.Line(t, g.read("log"), "req-1"), `{"kind":"audit"`, `{\"ssn\":\"[REDACTED]\"}`)
}

// Such a key is what is left of a YAML list whose last line was deleted.
func TestAFilterWithoutAValueIsRefused(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	const groups = "\ngroups: [{name: all, providers: ['*']}, {name: none, providers: ['*'], allow_tools: null}]\n"
	s.write("blank.yaml", mock.Users(mock.User("ada", "all"))+groups+mock.Providers(mock.Commands))
	expect.Has(t, s.attempt("validate", "blank.yaml"), "invalid", "groups.1.allow_tools")
}

func TestTLS(t *testing.T) {
	t.Parallel()
	lender := httptest.NewTLSServer(nil) // of a certificate, and of a client that trusts it
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	expect.NoError(t, err)
	s := newSandbox(t)
	s.write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})))
	s.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	s.write("conductor.yaml", "server: {tls: {certFile: cert.pem, keyFile: key.pem}}\n"+mock.TeamWith(mock.Commands))
	g := s.gateway("serve")
	g.HTTP = lender.Client()
	expect.Has(t, g.URL, "https://")
	g.Older("ada").Call("cmd__slugify", `{"text":"A b"}`).Says("a-b")
}

func TestTheGatewayFollowsItsConfigFile(t *testing.T) {
	t.Parallel()
	config := func(users, env string) string {
		return mock.Users(users) + mock.AllGroup + mock.Providers(mock.Child("up", "older", "env: {"+env+"}"))
	}
	onlyAda := mock.User("ada", "all")
	g := gatewayOf(t, config(onlyAda+mock.User("bob", "all"), ""))
	ada, bob := g.Older("ada"), g.Older("bob")
	process := ada.Call("up__env", "{}").Text()

	g.write("conductor.yaml", config(mock.User("ada", "al"), ""))
	g.awaitText("log", "still serving the last good config")
	expect.Has(t, expect.Line(t, g.read("log"), "unknown-name"), `did you mean \"all\"`)
	bob.Ping().Has(`"result":{}`)

	g.reload(config(onlyAda, ""))
	bob.Ping().Is(http.StatusUnauthorized)
	expect.Equal(t, "the process of an unchanged provider", ada.Call("up__env", "{}").Text(), process)
	g.reload(config(onlyAda, "NEW: 1"))
	ada.Call("up__env", "{}").Says("NEW=1")
}

func TestAFaultyDefinitionDoesNotHoldUpARevocation(t *testing.T) {
	t.Parallel()
	definition := func(n int) string {
		const format = "commands: {one: {description: d, input: {}, output: {n: int}, run: {expr: '{n: %d}'}, " +
			"verify: {v: output.n > 0}}}"
		return fmt.Sprintf(format, n)
	}
	rest := mock.AllGroup + mock.Providers(mock.Provider("cmd", "commands", "defs: [mine]"))
	s := newSandbox(t)
	s.write("team/mine/a.yaml", definition(1))
	s.write("team/c.yaml", mock.Users(mock.User("ada", "all"), mock.User("bob", "all"))+rest)
	g := s.gateway("serve", "--config", "team/c.yaml")
	ada := g.Stateless("ada")
	s.write("team/mine/a.yaml", definition(2))
	s.eventually("the edit is served", func() bool { return strings.Contains(ada.Call("cmd__one", "{}").Text(), `"n":2`) })
	s.write("team/mine/a.yaml", "commands: {")
	s.write("team/c.yaml", mock.Users(mock.User("ada", "all"))+rest)
	s.eventually("the key is revoked", func() bool { return g.Stateless("bob").Tools().Status == http.StatusUnauthorized })
	ada.Call("cmd__one", "{}").Says(`"n":2`)
}

func TestUpstreamsFailAlone(t *testing.T) {
	t.Parallel()
	const givesUp = "reconnect: {maxAttempts: 2, initialDelayMs: 1}"
	g := gatewayOf(t, mock.TeamWith(
		mock.Child("silent", "older, silent", "initialListTimeoutMs: 500"),
		mock.Remote("away", "http", network.Closed(t)),
		mock.Provider("missing", "mcp", "transport: stdio", "command: no-such-program", givesUp),
		mock.Child("noisy", "older, noisy", "env: {TOOLS: 5000}"),
	))
	g.eventually("the long list is read", func() bool {
		return strings.Contains(g.Health("").Body, `"noisy":{"state":"up"`)
	})
	g.Older("ada").Call("noisy__record_4999", "{}").Says("record_4999", "tools/call")
	g.awaitText("log", "gave up reconnecting")

	public := g.Health("key-bob").Is(http.StatusOK).Lacks("no-such-program", `"tools"`)
	public.Has(`{"ok":true`, `"providers":["silent","away","missing","noisy"]`, `"degraded":true`)
	public.Has(`"silent":{"state":"reconnecting"`, `"away":{"state":"reconnecting"`)
	public.Has(`"missing":{"state":"failed"`, `"noisy":{"state":"up"`)
	g.Health("key-ada").Has("no-such-program", "initialListTimeoutMs")
	for line := range strings.Lines(g.read("log")) {
		entry := expect.Decode[struct{ TS, Level, Scope string }](t, line)
		if entry.TS == "" || entry.Scope == "" || entry.Level != strings.ToLower(entry.Level) {
			t.Errorf("the log has %s", line)
		}
	}
}

func TestAChildThatDies(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("conductor.yaml", mock.TeamWith(s.notingChild()))
	ada := s.gateway("serve").Older("ada")
	stream := ada.Listen("test://static-text")
	ada.Call("up__spawn", "{}") // what it starts holds its output open
	running := ada.Begin("up__slow", mock.Endless)
	s.awaitText("heard", mock.Endless)
	s.awaitChild()
	ada.Call("up__die", "{}").Fails("exit status 3")
	(<-running).Has("may have run, and is not sent again")
	s.awaitDeath()

	s.awaitCount("heard", "resources/subscribe", 2)
	ada.Call("up__touch", `{"uri":"test://static-text"}`)
	ada.Tools().Has("up__echo")
	stream.Next().Has("resources/updated")
	expect.Count(t, s.read("heard"), mock.Endless, 1)
	expect.Count(t, s.read("heard"), `"die"`, 1)
}

func TestSIGTERMDrains(t *testing.T) {
	t.Parallel()
	skipOnWindows(t, "there is no SIGTERM")
	collector := network.API(t, mock.Always("{}"))
	s := newSandbox(t)
	s.setenv("LOG_LEVEL=debug")
	telemetry := "telemetry: {serviceName: own-name, otlpEndpoint: '" + collector.URL + "'}\n"
	s.write("conductor.yaml", "server: {drainTimeoutMs: 200}\n"+telemetry+mock.TeamWith(s.notingChild()))
	g := s.gateway("serve")
	ada := g.Older("ada")
	const trace, parent = "00-0af7651916cd43dd8448eb211c80319c-", "b7ad6b7169203331"
	ada.Call("up__echo", "{}", "Traceparent", trace+parent+"-01").Says(trace).Lacks(parent)
	ada.Call("up__spawn", "{}")
	stream := ada.Listen()
	endless := ada.Begin("up__slow", mock.Endless)
	s.awaitText("heard", mock.Endless)
	s.awaitChild()

	expect.NoError(t, g.process.Process.Signal(syscall.SIGTERM))
	stream.Last()
	(<-endless).Has("shut down before the call ended")
	expect.NoError(t, g.process.Wait())
	s.awaitDeath()

	var closed []string
	for line := range strings.Lines(s.read("log")) {
		if part := expect.Decode[struct{ Part string }](t, line).Part; part != "" {
			closed = append(closed, part)
		}
	}
	expect.Equal(t, "the order of closing", strings.Join(closed, " "), "http sessions providers audit telemetry")
	exports := collector.Heard()
	if len(exports) == 0 {
		t.Fatal("no span was exported")
	}
	last := exports[len(exports)-1]
	expect.Has(t, last, "POST /v1/traces", "own-name", "conductor.gateway")
	expect.Has(t, last, "tool.call up__slow", "user.name", "request.id")
	expect.Equal(t, "the status", expect.One(t, s.audit("--tool", "up__slow")).Status, "unknown")
}
