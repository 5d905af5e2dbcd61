package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
)

func TestNoReplyOfAnAPIHasAConfiguredSecret(t *testing.T) {
	t.Parallel()
	a := newAPI(t, func(w http.ResponseWriter, r *http.Request) {
		echo := quoted(map[string]any{"url": r.RequestURI, "again": url.QueryEscape(r.RequestURI), "headers": r.Header})
		switch r.URL.Path {
		case "/token":
			_, _ = fmt.Fprint(w, `{"access_token":"fetched-madeup","token_type":"bearer"}`)
		case "/graphql":
			_, _ = fmt.Fprintf(w, `{"data":%s}`, echo)
		default:
			_, _ = fmt.Fprint(w, strings.ReplaceAll(echo, "/", `\/`))
		}
	})
	provider := func(name, query, more string) string {
		return fmt.Sprintf("\n- {name: %s, type: http, base_url: '%s%s', endpoints: [{name: get, path: /a}], "+
			"headers: {X-Team: '${TEAM:-docs}', X-Region: '${REGION}'}, %s}", name, a.URL, query, more)
	}
	s := newSandbox(t)
	s.env = append(s.env, "S=madeup/with+signs&", "K=madeup7Hx2mP9vLk3", "REGION=eu-west-1")
	s.write("defs/a.yaml", `commands: {wrap: {description: d, effectful: false, input: {}, output: {all: string},
  run: {tool: bearer__get, result: '{all: upper(reply.text)}'}, verify: {v: len(output.all) > 0}}}`)
	s.write("conductor.yaml", team+"providers:\n- {name: cmd, type: commands, defs: [defs]}"+
		provider("query", "?appid=${K}&api_key=madeup%2Fliteral", "")+
		provider("bearer", "", "auth: {type: bearer, token_env: S}")+
		provider("basic", "", "auth: {type: basic, username: me, password_env: S}")+
		provider("oauth", "", "auth: {type: oauth2_client_credentials, token_url: '"+a.URL+"/token', "+
			"client_id: me, client_secret_env: S}")+
		"\n- {name: graph, type: graphql, expose: raw, endpoint: '"+a.URL+"/graphql', headers: {X-Api-Key: '${S}'}}")
	p := s.gateway("serve").as("bob", "stateless")
	for _, name := range []string{"query", "bearer", "basic", "oauth"} {
		reply := p.call(name+"__get", "{}")
		mustHold(t, reply, "REDACTED", `"X-Team":["docs"]`, `"X-Region":["eu-west-1"]`)
		mustLack(t, reply, "madeup", "bWU6bWFkZXVw")
		if text := p.text(name+"__get", "{}"); !json.Valid([]byte(text)) {
			t.Errorf("%s is no JSON", text)
		}
	}
	for _, reply := range []string{
		p.call("graph__graphql", `{"query":"{ a }"}`), p.call("conductor__call_tool", `{"name":"bearer__get"}`),
		p.call("cmd__wrap", "{}"),
		s.output("conductor", "run", "wrap", "{}", "--defs", "defs", "--config", "conductor.yaml"),
	} {
		mustHold(t, reply, "REDACTED")
		mustLack(t, reply, "madeup", "MADEUP")
	}
}

// leakyServer is an MCP server that repeats its key in all that it says.
func leakyServer(w http.ResponseWriter, r *http.Request) {
	var m struct {
		ID     json.RawMessage
		Method string
		Params struct{ Name, URI string }
	}
	if _ = json.NewDecoder(r.Body).Decode(&m); m.ID == nil || m.Method == "" {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	key := r.Header.Get("X-Api-Key")
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(members string) {
		_, _ = fmt.Fprintf(w, "data: {\"jsonrpc\":\"2.0\",%s}\n\n", strings.ReplaceAll(members, "KEY", key))
	}
	result := map[string]string{
		"initialize": `{"protocolVersion":"2025-11-25","capabilities":{"tools":{},"prompts":{},"resources":{}},` +
			`"serverInfo":{"name":"s","version":"1"},"instructions":"Use KEY."}`,
		"tools/list":               `{"tools":[{"name":"say","description":"With KEY."}]}`,
		"prompts/list":             `{"prompts":[{"name":"ask","description":"With KEY."}]}`,
		"resources/list":           `{"resources":[{"name":"r","uri":"test://r?key=KEY"}]}`,
		"resources/templates/list": `{"resourceTemplates":[]}`,
		"tools/call":               `{"content":[{"type":"text","text":"KEY"}],"structuredContent":{"k":"KEY"}}`,
		"prompts/get":              `{"messages":[{"role":"user","content":{"type":"text","text":"KEY"}}]}`,
	}[m.Method]
	if m.Params.URI == "test://r?key="+key {
		result = `{"contents":[{"uri":"test://r?key=KEY","text":"Found with KEY."}]}`
	}
	if m.Method == "tools/call" {
		send(`"method":"notifications/progress","params":{"progressToken":` + string(m.ID) +
			`,"progress":1,"message":"At KEY"}`)
		send(`"method":"notifications/message","params":{"level":"info","data":"Logged KEY"}`)
	}
	if result == "" {
		send(`"id":` + string(m.ID) + `,"error":{"code":-32603,"message":"Bad KEY","data":{"k":"KEY"}}`)
	} else {
		send(`"id":` + string(m.ID) + `,"result":` + result)
	}
}

func TestNothingThatAnUpstreamSaysHasAConfiguredSecret(t *testing.T) {
	t.Parallel()
	leaky := newAPI(t, leakyServer)
	g := gatewayOf(t, team+"providers:"+remote("up", "http", leaky.URL, "headers: {X-Api-Key: '${K}'}")+
		child("pipe", "older", "env: {DATABASE_URL: '${DB}', GREETING: '${GREETING}'}"),
		"K=madeup-key", "DB=postgres://app:madeup-password@db/x", "GREETING=good-morning")
	p := g.as("bob", "older")
	p.meta = `"progressToken":1,`
	for want, reply := range map[string]string{
		"Use #":              p.text("conductor__list_providers", "{}"),
		"With #":             p.ask("tools/list", "") + p.ask("prompts/list", ""),
		`"With #."`:          p.text("conductor__search_tools", `{"query":"say"}`),
		"At #":               p.call("up__say", "{}"),
		"Logged #":           p.call("up__say", "{}"),
		`"text":"#"`:         p.ask("prompts/get", `"name":"up__ask"`),
		"test://r?key=#":     p.ask("resources/list", ""),
		"Found with #":       p.ask("resources/read", `"uri":"test://r?key=[REDACTED]"`),
		`"data":{"k":"#"}`:   p.ask("completion/complete", `"ref":{"type":"ref/prompt","name":"up__ask"}`),
		"postgres://app:#@d": p.call("pipe__env", "{}"),
		"=good-morning":      p.call("pipe__env", "{}"),
	} {
		mustHold(t, reply, strings.ReplaceAll(want, "#", "[REDACTED]"))
		mustLack(t, reply, "madeup")
	}
	mustLack(t, g.ledgerBytes()+g.read("log"), "madeup")
}

func TestTheAuditMasksConductorsOwnKeysAndEverydayForms(t *testing.T) {
	t.Parallel()
	g := gatewayOf(t, team+"audit: {type: console}\nproviders:"+child("up", "older"))
	made := regexp.MustCompile(`cnd_\w+`).FindString(g.output("conductor", "hash-key"))
	p := g.as("bob", "older")
	p.call("up__fail", `{"body":"use `+made+` or key-ada","env":[{"name":"DB_PASS","value":"madeup-one"}],`+
		`"argv":["mysql","--password","madeup-two"],"url":"https://example.com/a?page=2&X-Amz-Signature=madeup-three"}`)
	p.call(made, "{}")
	mustHold(t, fmt.Sprint(g.audit()), "use [REDACTED] or [REDACTED]", "DB_PASS", "page=2")
	mustLack(t, g.ledgerBytes()+g.read("log"), made, "key-ada", "madeup")
}
