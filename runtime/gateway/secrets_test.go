package gateway_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
	"github.com/conductor/conductor/testdata/support/peer"
)

// echoingAPI repeats each request's address and headers, in several encodings.
func echoingAPI(w http.ResponseWriter, r *http.Request) {
	address, again := mock.Quote(r.RequestURI), mock.Quote(url.QueryEscape(r.RequestURI))
	echo := fmt.Sprintf(`{"url":%s,"again":%s,"headers":%s}`, address, again, mock.Quote(r.Header))
	switch r.URL.Path {
	case "/token":
		_, _ = fmt.Fprint(w, `{"access_token":"fetched-madeup","token_type":"bearer"}`)
	case "/graphql":
		_, _ = fmt.Fprintf(w, `{"data":%s}`, echo)
	default:
		_, _ = fmt.Fprint(w, strings.ReplaceAll(echo, "/", `\/`))
	}
}

func TestNoReplyOfAnAPIHasAConfiguredSecret(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		api := network.API(t, echoingAPI)
		provider := func(name, query, auth string) string {
			const headers = "headers: {X-Team: '${TEAM:-docs}', X-Region: '${REGION}'}"
			const endpoints = "endpoints: [{name: get, path: /a}]"
			return mock.Provider(name, "http", "base_url: '"+api.URL+query+"'", endpoints, headers, auth)
		}
		g := setup{
			variables: map[string]string{"S": "madeup/with+signs&", "K": "madeup7Hx2mP9vLk3", "REGION": "eu-west-1"},
			definitions: `commands: {wrap: {description: d, effectful: false, input: {}, output: {all: string},
  run: {tool: bearer__get, result: '{all: upper(reply.text)}'}, verify: {v: len(output.all) > 0}}}`,
		}.serve(t, mock.TeamWith(
			mock.Commands,
			provider("query", "?appid=${K}&api_key=madeup%2Fliteral", ""),
			provider("bearer", "", "auth: {type: bearer, token_env: TEST_SIGNS}"),
			provider("basic", "", "auth: {type: basic, username: me, password_env: TEST_SIGNS}"),
			provider("oauth", "", oauth(api.URL+"/token", "TEST_SIGNS")),
			mock.Provider("graph", "graphql", "expose: raw", "endpoint: "+api.URL+"/graphql", "headers: {X-Api-Key: '${S}'}"),
		))
		bob := g.Stateless("bob")
		for _, name := range []string{"query", "bearer", "basic", "oauth"} {
			reply := bob.Call(name+"__get", "{}")
			reply.Has("REDACTED", `"X-Team":["docs"]`, `"X-Region":["eu-west-1"]`).Lacks("madeup", "bWU6bWFkZXVw")
			if !json.Valid([]byte(reply.Text())) {
				t.Errorf("%s is no JSON", reply.Text())
			}
		}
		for tool, arguments := range map[string]string{
			"graph__graphql":       `{"query":"{ a }"}`,
			"conductor__call_tool": `{"name":"bearer__get"}`,
			"cmd__wrap":            "{}",
		} {
			bob.Call(tool, arguments).Has("REDACTED").Lacks("madeup", "MADEUP")
		}
	})
}

var leakyResults = map[string]string{
	"initialize": `{"protocolVersion":"2025-11-25","capabilities":{"tools":{},"prompts":{},"resources":{}},` +
		`"serverInfo":{"name":"s","version":"1"},"instructions":"Use KEY."}`,
	"tools/list":               `{"tools":[{"name":"say","description":"With KEY."}]}`,
	"prompts/list":             `{"prompts":[{"name":"ask","description":"With KEY."}]}`,
	"resources/list":           `{"resources":[{"name":"r","uri":"test://r?key=KEY"}]}`,
	"resources/templates/list": `{"resourceTemplates":[]}`,
	"tools/call":               `{"content":[{"type":"text","text":"KEY"}],"structuredContent":{"k":"KEY"}}`,
	"prompts/get":              `{"messages":[{"role":"user","content":{"type":"text","text":"KEY"}}]}`,
}

// leakyServer is an MCP server that repeats its key in all that it says.
func leakyServer(w http.ResponseWriter, r *http.Request) {
	m := mock.Read(r)
	if m.ID == nil || m.Method == "" {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	key := r.Header.Get("X-Api-Key")
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(message string) { _, _ = fmt.Fprintf(w, "data: %s\n\n", strings.ReplaceAll(message, "KEY", key)) }
	if m.Method == "tools/call" {
		send(mock.Notification("progress", `{"progressToken":`+string(m.ID)+`,"progress":1,"message":"At KEY"}`))
		send(mock.Notification("message", `{"level":"info","data":"Logged KEY"}`))
	}
	switch {
	case m.Params.URI == "test://r?key="+key:
		send(m.Answer(`{"contents":[{"uri":"test://r?key=KEY","text":"Found with KEY."}]}`))
	case leakyResults[m.Method] != "":
		send(m.Answer(leakyResults[m.Method]))
	default:
		send(m.Refuse(`{"code":-32603,"message":"Bad KEY","data":{"k":"KEY"}}`))
	}
}

func TestNothingThatAnUpstreamSaysHasAConfiguredSecret(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		up := mock.Remote("up", "http", network.API(t, leakyServer).URL, "headers: {X-Api-Key: '${K}'}")
		g := setup{variables: map[string]string{"K": "madeup-key"}}.serve(t, mock.TeamWith(up))
		bob := g.Older("bob")
		bob.Meta = []string{`"progressToken":1`}
		said := bob.Call("up__say", "{}")
		for _, reply := range []peer.Reply{
			said.Has(`"structuredContent":{"k":"[REDACTED]"}`),
			bob.Call("conductor__list_providers", "{}").Says("Use [REDACTED]"),
			bob.Call("conductor__search_tools", `{"query":"say"}`).Says(`"With [REDACTED]."`),
			bob.Tools().Has("With [REDACTED]"),
			bob.Ask("prompts/list", "").Has("With [REDACTED]"),
			bob.Ask("prompts/get", `"name":"up__ask"`).Has(`"text":"[REDACTED]"`),
			bob.Ask("resources/list", "").Has("test://r?key=[REDACTED]"),
			bob.Read("test://r?key=[REDACTED]").Has("Found with [REDACTED]"),
			bob.Ask("completion/complete", `"ref":{"type":"ref/prompt","name":"up__ask"}`).Has(`"data":{"k":"[REDACTED]"}`),
		} {
			reply.Lacks("madeup")
		}
		if len(said.Earlier) != 2 {
			t.Fatalf("want progress and a log message, got %q", said.Earlier)
		}
		expect.Has(t, said.Earlier[0], "At [REDACTED]")
		expect.Has(t, said.Earlier[1], "Logged [REDACTED]")
		g.expectNotKept("madeup")
	})
}

func TestACommandsDefinitionHasNoConfiguredSecret(t *testing.T) {
	const link = `commands:
  link:
    description: Make a link such as /a?key=madeup-key.
    input: {path: string}
    output: {link: string}
    run: {expr: '{link: input.path}'}
    verify: {same: output.link == input.path}
`
	onFakeClock(t, func(t *testing.T) {
		up := mock.Remote("up", "http", network.API(t, leakyServer).URL, "headers: {X-Api-Key: '${K}'}")
		s := setup{definitions: link, variables: map[string]string{"K": "madeup-key"}}
		bob := s.serve(t, mock.TeamWith(mock.Commands, up)).Older("bob")
		bob.Tools().Has("/a?key=[REDACTED]").Lacks("madeup")
		bob.Call("conductor__search_tools", `{"query":"link"}`).Has("/a?key=[REDACTED]").Lacks("madeup")
	})
}
