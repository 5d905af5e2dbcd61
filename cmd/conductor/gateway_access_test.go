package main

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
)

func TestWhatAUserMayNotCallTheyCannotLearnOf(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("answers", `{"fitting":["word_count"]}`+"\n"+`{"fitting":["word_count"]}`+"\n"+
		`{"name":"a","steps":[{"as":"a","command":"word_coun","input":"input"},{"as":"b","command":"word_count","input":"input"}],"result":"{n: steps.b.words}"}`)
	s.write("conductor.yaml", "users:"+user("ada", "all")+user("bob", "narrow, other")+`
groups:
- {name: all, providers: ['*']}
- {name: narrow, providers: [up, cmd], allow_tools: ['up__e*', grow, 'cmd__slug*'], exclude_tools: [env]}
- {name: other, providers: [up], allow_tools: [look]}
providers:
- {name: cmd, type: commands}`+child("up", "older")+child("vault", "older"))
	g := s.gateway("serve")
	ada, bob := g.as("ada", "older"), g.as("bob", "older")
	stream := bob.listen()
	seen := bob.ask("tools/list", "") + bob.ask("prompts/list", "") + bob.ask("resources/list", "") + g.as("bob", "stateless").ask("server/discover", "") +
		bob.text("conductor__list_providers", "{}") + bob.text("conductor__list_tools", `{"provider":"up"}`) + bob.text("conductor__search_tools", `{"query":"env whole vault count words"}`)
	mustHold(t, seen, "up__echo", "up__look", "cmd__slugify", `{"name":"up","toolCount":3}`)
	mustLack(t, seen, "vault", "does env", "does whole", "word_count", "test://", "test_simple_prompt", "Use echo first")
	same := func(hidden, absent string, try func(string) string) {
		t.Helper()
		id := regexp.MustCompile(`"id":\d+`)
		if a, b := try(hidden), strings.ReplaceAll(try(absent), absent, hidden); id.ReplaceAllString(a, "") != id.ReplaceAllString(b, "") {
			t.Errorf("%s differs from %s", a, b)
		}
	}
	for _, hidden := range []string{"up__env", "vault__echo", "cmd__word_count", "env"} {
		same(hidden, "nothing", func(name string) string { return bob.call(name, "{}") })
		same(hidden, "nothing", func(name string) string { return bob.call("conductor__call_tool", `{"name":"`+name+`"}`) })
	}
	same("vault", "nothing", func(name string) string { return bob.call("conductor__list_tools", `{"provider":"`+name+`"}`) })
	same("test://static-text", "test://nothing", func(uri string) string { return bob.ask("resources/read", `"uri":"`+uri+`"`) })
	same("up__test_simple_prompt", "nothing", func(name string) string { return bob.ask("prompts/get", `"name":"`+name+`"`) })
	same("word_count", "nothing", func(name string) string {
		return bob.call("conductor__verify", `{"command":"`+name+`","input":{"text":"a"},"output":{"words":1}}`)
	})
	mustHold(t, bob.text("conductor__verify", `{"command":"cmd__slugify","input":{"text":"A b"},"output":{"slug":"a-b"}}`), `"ok":true`)
	mustHold(t, bob.text("conductor__route", `{"goal":"count","input":{"text":"a"}}`), `"ok":false`, `"candidates":["slugify"]`)
	planned := bob.text("conductor__plan", `{"goal":"count","input":{"text":"a"}}`)
	mustHold(t, planned, `"ok":false`, `unknown command \"word_count\"`)
	mustLack(t, planned+g.read("prompt-1")+g.read("prompt-3"), `mean \"word_count`, "extract_urls")

	ada.call("vault__grow", "{}")
	ada.call("up__grow", "{}")
	g.eventually("the tools are added", func() bool { return strings.Count(ada.ask("tools/list", ""), `__added0"`) == 2 })
	g.terminate()
	mustLack(t, stream.rest(), "list_changed")
}

func TestKeysAndTheirEnd(t *testing.T) {
	t.Parallel()
	users := func(more string) string {
		return "users:" + more + user("old", "all", "expiresAt: 2020-01-01") + "\ngroups: [{name: all, providers: ['*']}]\nproviders:" + child("up", "older", "env: {HEARD: heard}")
	}
	g := gatewayOf(t, users(user("ada", "all", fmt.Sprintf("apiKeyHashes: [%q]", hashOf("second")), "expiresAt: 2999-01-01T00:00:00Z")+user("bob", "all")))
	ada, bob := g.as("ada", "older"), g.as("bob", "older")
	second, thief := ada, bob
	second.key, thief.session = "second", ada.session
	mustHold(t, second.ask("ping", "")+g.as("old", "stateless").ask("tools/list", ""), `"result":{}`, "401 ")
	mustHold(t, thief.ask("ping", "")+thief.do(http.MethodDelete, "/mcp", nil).rest(), "404 ", "}404 ")

	pid, streams, running := ada.text("up__env", "{}"), []response{bob.listen(), g.as("bob", "stateless").listen()}, make(chan string)
	go func() { running <- ada.call("up__slow", `{"ms":1500}`) }()
	g.eventually("the call runs", func() bool { return strings.Contains(g.read("heard"), "1500") })
	g.write("conductor.yaml", users(user("ada", "al")))
	g.awaitLog("still serving the last good config", 1)
	mustHold(t, bob.ask("ping", "")+g.read("log"), `"result":{}`, `did you mean \"all\"`)
	g.reload(users(user("ada", "all")))
	mustHold(t, bob.ask("ping", "")+second.ask("ping", ""), "401 ", "}401 ")
	for _, stream := range streams {
		stream.rest() // it ends
	}
	if ada.text("up__env", "{}") != pid {
		t.Error("an unchanged provider was started again")
	}
	g.reload(strings.Replace(users(user("ada", "all")), "HEARD: heard", "NEW: 1", 1))
	mustHold(t, ada.text("up__env", "{}")+<-running, "NEW=1", "done")
}

func TestAFaultyDefinitionDoesNotHoldUpARevocation(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	const rest = "\ngroups: [{name: all, providers: ['*']}]\nproviders: [{name: cmd, type: commands, defs: [mine]}]"
	definition := "commands: {one: {description: d, input: {}, output: {n: int}, run: {expr: '{n: 1}'}, verify: {v: output.n > 0}}}"
	s.write("team/mine/a.yaml", definition)
	s.write("team/c.yaml", "users:"+user("ada", "all")+user("bob", "all")+rest)
	g := s.gateway("serve", "--config", "team/c.yaml")
	ada := g.as("ada", "stateless")
	s.write("team/mine/a.yaml", strings.Replace(definition, "n: 1", "n: 2", 1))
	s.eventually("the definition is loaded again", func() bool { return strings.Contains(ada.text("cmd__one", "{}"), `"n":2`) })
	s.write("team/mine/a.yaml", "commands: {")
	s.write("team/c.yaml", "users:"+user("ada", "all")+rest)
	s.eventually("the key is revoked", func() bool { return strings.HasPrefix(g.as("bob", "stateless").ask("tools/list", ""), "401") })
	mustHold(t, ada.text("cmd__one", "{}"), `"n":2`)
}

func TestRateLimits(t *testing.T) {
	t.Parallel()
	g := gatewayOf(t, "server: {maxCallsPerMinute: 3}\nusers:"+user("ada", "all", "maxCallsPerMinute: 0")+user("bob", "all")+user("eve", "all")+
		"\ngroups: [{name: all, providers: ['*']}]\nproviders:"+child("up", "older", "rateLimits: {'ec*': 2}"))
	for _, generation := range []string{"older", "stateless", "older"} {
		mustHold(t, g.as("bob", generation).call("up__look", "{}"), "200 ")
	}
	refused := g.as("bob", "older").start("tools/call", toolCall("up__look", "{}"))
	if mustHold(t, refused.rest(), `429 {"error":{"code":"rate_limited"`, `"details":{"limit":3}`); refused.Header.Get("Retry-After") == "" {
		t.Error("there is no Retry-After")
	}
	ada := g.as("ada", "stateless")
	mustLack(t, ada.call("up__echo", "{}")+ada.call("up__echo", "{}")+ada.call("up__look", "{}")+g.as("eve", "older").call("up__echo", "{}"), "rate_limited")
	mustHold(t, ada.call("conductor__call_tool", `{"name":"up__echo"}`), "echo allows 2 calls a minute; retry after")
	if denied := g.audit("--status", "denied"); len(denied) != 2 || denied[0].Tool != "look" || denied[1].User != "ada" {
		t.Errorf("the refusals are %v", denied)
	}
}

func TestOneUserCannotPushOutAnother(t *testing.T) {
	t.Parallel()
	g := gatewayOf(t, "server: {maxSessions: 4}\nusers:"+user("ada", "all")+user("bob", "all")+user("eve", "all")+"\ngroups: [{name: all, providers: ['*']}]\nproviders: [{name: c, type: commands}]")
	ada, first := g.as("ada", "older"), g.as("bob", "older")
	var last peer
	for range 20 {
		last = g.as("bob", "older")
	}
	mustHold(t, g.health("")+first.ask("ping", ""), `"sessions":4`, "404 ")
	for _, p := range []peer{g.as("eve", "older"), ada, last} {
		mustHold(t, p.ask("ping", ""), `"result":{}`)
	}
}

func TestSigningInWithOIDC(t *testing.T) {
	t.Parallel()
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	other, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(map[string]any{"issuer": "http://" + r.Host, "jwks_uri": "http://" + r.Host + "/keys", "keys": []jose.JSONWebKey{{Key: key.Public()}}})
	}))
	defer issuer.Close()
	u := newUpstream("both")
	g := gatewayOf(t, team+"auth: {oidc: {issuer: '"+issuer.URL+"', audience: gw, groupsClaim: realm.roles, userClaim: email}}\nproviders:"+remote("up", "http", u.listen(t)+"/mcp"))
	try := func(signer *ecdsa.PrivateKey, claim string) (token string, reply response) {
		claims := decode[map[string]any](t, fmt.Sprintf(`{"iss":%q,"aud":"gw","sub":"7","email":"ada","exp":%d,"realm":{"roles":["x","all"]},%s}`, issuer.URL, time.Now().Unix()+600, claim))
		pen, _ := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: signer}, nil)
		signed, _ := pen.Sign([]byte(quoted(claims)))
		token, _ = signed.CompactSerialize()
		p := g.stranger(token)
		p.stateless = true
		return token, p.start("tools/call", toolCall("up__echo", "{}"))
	}
	token, reply := try(key, `"a":1`)
	mustHold(t, reply.rest(), "200 ", "echo")
	for claim, want := range map[string]string{`"aud":"other"`: "401 ", `"exp":1`: "401 ", `"iss":"http://127.0.0.1"`: "401 ", `"nbf":99999999999`: "401 ", `"realm":{"roles":["x"]}`: "403 "} {
		_, reply = try(key, claim)
		mustHold(t, reply.rest(), want)
	}
	_, reply = try(other, `"a":1`)
	mustHold(t, reply.rest()+reply.Header.Get("WWW-Authenticate"), "401 ", `resource_metadata="`+g.url+`/.well-known/oauth-protected-resource/mcp"`)
	mustHold(t, g.stranger("").do(http.MethodGet, "/.well-known/oauth-protected-resource/mcp", nil).rest(), `"authorization_servers":["`+issuer.URL+`"]`, `"resource":"`+g.url+`/mcp"`)
	if calls := g.audit("--status", "success"); len(calls) != 1 || calls[0].User != "oidc:ada" {
		t.Errorf("the audit has %v", calls)
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	mustLack(t, fmt.Sprint(u.headers, u.heard, g.audit())+g.read("log"), token, "Authorization")
}

func TestTLSAndAllowedOrigins(t *testing.T) {
	t.Parallel()
	model := httptest.NewTLSServer(nil) // for its certificate
	defer model.Close()
	key, _ := x509.MarshalPKCS8PrivateKey(model.TLS.Certificates[0].PrivateKey)
	s := newSandbox(t)
	s.write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: model.Certificate().Raw})))
	s.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	s.write("conductor.yaml", "server: {tls: {certFile: cert.pem, keyFile: key.pem}, allowedOrigins: ['https://app.example']}\n"+team+"providers: [{name: c, type: commands}]")
	g := s.gateway("serve")
	g.http = model.Client()
	p, arguments := g.as("ada", "older"), `{"text":"A b"}`
	mustHold(t, g.url+p.call("c__slugify", arguments, "Origin", "https://app.example"), "https://", "a-b")
	mustHold(t, p.call("c__slugify", arguments, "Origin", "https://app.example.org")+p.call("c__slugify", arguments, "Origin", "http://localhost"), "403 ", "}403 ")
	if reply := g.stranger("").do(http.MethodOptions, "/mcp", nil, "Origin", "https://app.example"); reply.Header.Get("Access-Control-Allow-Origin") != "https://app.example" {
		t.Errorf("the preflight gave %s", reply.rest())
	}
}

func TestUpstreamCredentials(t *testing.T) {
	t.Parallel()
	var granted, elsewhere atomic.Int32
	tokens := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if id, secret, _ := r.BasicAuth(); id == "me" && secret == "hunter-two" && r.FormValue("scope") == "a b" {
			granted.Add(1)
			w.Header().Set("Content-Type", "application/json")
			_, _ = fmt.Fprint(w, `{"access_token":"granted","token_type":"bearer","expires_in":3600}`)
		}
	}))
	defer tokens.Close()
	outside := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { elsewhere.Add(1) }))
	defer outside.Close()
	moved := httptest.NewServer(http.RedirectHandler(outside.URL, http.StatusTemporaryRedirect))
	defer moved.Close()
	config, upstreams := team+"providers:"+remote("moved", "http", moved.URL, "auth: {type: api_key, header: X-Key, value_env: S}"), map[string]*upstream{}
	for want, auth := range map[string]string{
		"Authorization:[Bearer hunter-two]":          "auth: {type: bearer, token_env: S}",
		"Authorization:[Basic bWU6aHVudGVyLXR3bw==]": "auth: {type: basic, username: me, password_env: S}",
		"X-Key:[hunter-two]":                         "auth: {type: api_key, header: X-Key, value_env: S}",
		"X-Own:[a hunter-two ${S}]":                  "headers: {X-Own: 'a ${S} $${S}'}",
		"Authorization:[Bearer granted]":             "auth: {type: oauth2_client_credentials, token_url: '" + tokens.URL + "', client_id: me, client_secret_env: S, scope: a b}",
	} {
		upstreams[want] = newUpstream("older")
		config += remote(fmt.Sprint("up", len(upstreams)), "http", upstreams[want].listen(t)+"/mcp", auth)
	}
	g := gatewayOf(t, config, "S=hunter-two", "LOG_LEVEL=debug")
	for i := range len(upstreams) {
		mustHold(t, g.as("ada", "older").call(fmt.Sprint("up", i+1, "__fail"), `{"note":"it is hunter-two"}`), "It failed")
	}
	for want, u := range upstreams {
		u.mu.Lock()
		mustHold(t, fmt.Sprint(u.headers[len(u.headers)-1]), want)
		mustLack(t, fmt.Sprint(u.headers), "key-ada")
		u.mu.Unlock()
	}
	if mustLack(t, g.read("log")+fmt.Sprint(g.audit())+g.health("key-ada"), "hunter-two"); granted.Load() != 1 || elsewhere.Load() != 0 {
		t.Errorf("%d tokens were granted, and %d requests went to another origin", granted.Load(), elsewhere.Load())
	}
}

func TestAChildGetsAMinimalEnvironment(t *testing.T) {
	t.Parallel()
	p := gatewayOf(t, team+"providers:"+child("up", "older", "env: {OWN: '${UNSET:-given}'}")+child("heir", "older", "inheritEnv: true"), "GATEWAY_SECRET=x").as("ada", "older")
	env := p.text("up__env", "{}")
	mustHold(t, env+p.text("heir__env", "{}"), "OWN=given", "PATH=", "GATEWAY_SECRET=x")
	mustLack(t, env, "GATEWAY_SECRET", "CONDUCTOR_HOME")
}

func TestExcludingAProviderHidesAllOfIt(t *testing.T) {
	t.Parallel()
	g := gatewayOf(t, "users:"+user("bob", "most")+"\ngroups: [{name: most, providers: ['*'], exclude_tools: ['hr__*', slugfy]}]\nproviders:\n- {name: c, type: commands}"+child("hr", "older"))
	bob := g.as("bob", "older")
	mustLack(t, bob.ask("resources/list", "")+bob.ask("resources/read", `"uri":"test://link"`)+bob.text("conductor__list_providers", "{}"), "test://static", "The text of", `"hr"`)
	mustHold(t, g.read("log"), `matches no tool; check its spelling","scope":"gateway","pattern":"slugfy"`)
}

func TestAReloadSparesCallsAndWorkingProviders(t *testing.T) {
	t.Parallel()
	const groups = "\ngroups: [{name: all, providers: ['*']}]\nproviders:"
	up := child("up", "older", "env: {HEARD: heard}")
	g := gatewayOf(t, "users:"+user("ada", "all")+user("bob", "all")+groups+up)
	bob, running := g.as("bob", "older"), make(chan string)
	go func() { running <- bob.call("up__slow", `{"ms":1000}`) }()
	g.eventually("the call runs", func() bool { return strings.Contains(g.read("heard"), `"ms"`) })
	g.reload("users:" + user("ada", "all") + groups + strings.Replace(up, "command: upstream", "command: upstraem", 1))
	mustHold(t, <-running+g.as("ada", "older").call("up__echo", `{"a":1}`), `"text":"done"`, `\"a\":1`)
}

func TestAnErrorThatSpeaksOfASessionIsNoReasonToSendAgain(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	target, _ := url.Parse(newUpstream("older").listen(t))
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(bytes.NewReader(body)); !bytes.Contains(body, []byte("tools/call")) {
			httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
			return
		}
		calls.Add(1)
		w.WriteHeader(http.StatusBadRequest)
		_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32602,"message":"no such session id"}}`, decode[rpc](t, string(body)).ID)
	}))
	t.Cleanup(func() { front.CloseClientConnections(); front.Close() })
	g := gatewayOf(t, team+"providers:"+remote("up", "http", front.URL+"/mcp"))
	if mustHold(t, g.as("ada", "older").call("up__echo", "{}"), "no such session id"); calls.Load() != 1 {
		t.Errorf("it was sent %d times", calls.Load())
	}
}

func TestAnEmptyListGrantsNothing(t *testing.T) {
	t.Parallel()
	config := "users:" + user("ada", "all") + user("bob", "none") + `
groups: [{name: all, providers: ['*']}, {name: none, providers: ['*'], allow_tools: []}]
server: {allowedOrigins: []}
providers:
- {name: cmd, type: commands}` + child("open", "older") + child("shut", "older", "allow_tools: []")
	g := gatewayOf(t, config)
	for name, closed := range map[string]string{"ada": "shut", "bob": "open"} {
		p := g.as(name, "older")
		mustLack(t, p.ask("tools/list", "")+p.ask("prompts/list", ""), closed+"__")
		mustHold(t, p.call(closed+"__echo", "{}"), "not found")
		mustHold(t, p.call("conductor__call_tool", `{"name":"`+closed+`__echo"}`), "not found")
	}
	mustHold(t, g.as("ada", "older").call("open__echo", "{}"), "tools/call")
	bob := g.as("bob", "older")
	mustLack(t, bob.ask("resources/list", "")+bob.ask("tools/list", ""), "test://", "conductor__route")
	mustHold(t, bob.ask("resources/read", `"uri":"test://static-text"`), "not found")
	mustLack(t, bob.text("conductor__list_providers", "{}"), "open")
	mustHold(t, bob.post("{}", "Origin", "http://localhost").rest(), "403 ")

	// What is left of a YAML list whose last line was deleted.
	g.write("blank.yaml", strings.Replace(config, "allow_tools: []", "allow_tools: null", 1))
	mustHold(t, g.attempt("validate", "blank.yaml"), "invalid", "groups.1.allow_tools")
}
