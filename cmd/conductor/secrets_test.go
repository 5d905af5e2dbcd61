package main

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
)

func TestAChildGetsAMinimalEnvironment(t *testing.T) {
	t.Parallel()
	up := mock.Child("up", "older", "env: {OWN: '${UNSET:-given}'}")
	heir := mock.Child("heir", "older", "inheritEnv: true")
	ada := gatewayOf(t, mock.TeamWith(up, heir), "GATEWAY_SECRET=x").Older("ada")
	ada.Call("up__env", "{}").Says("OWN=given", "PATH=").Lacks("GATEWAY_SECRET", "CONDUCTOR_HOME")
	ada.Call("heir__env", "{}").Says("GATEWAY_SECRET=x")
}

func TestAChildCannotRepeatASecretFromTheEnvironment(t *testing.T) {
	t.Parallel()
	config := mock.TeamWith(mock.Child("up", "older", "env: {DATABASE_URL: '${DB}', GREETING: '${GREETING}'}"))
	g := gatewayOf(t, config, "DB=postgres://app:madeup-password@db/x", "GREETING=good-morning")
	g.Older("bob").Call("up__env", "{}").Says("postgres://app:[REDACTED]@d", "=good-morning").Lacks("madeup")
	expect.Lacks(t, g.ledgerBytes(), "madeup")
	expect.Lacks(t, g.read("log"), "madeup")
}

func TestACommandAtTheCommandLineCannotRepeatASecret(t *testing.T) {
	t.Parallel()
	api := network.API(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprint(w, strings.ReplaceAll(mock.Quote(r.Header), "/", `\/`))
	})
	s := newSandbox(t)
	s.setenv("S=madeup/with+signs&")
	s.write("defs/a.yaml", `commands: {wrap: {description: d, effectful: false, input: {}, output: {all: string},
  run: {tool: api__get, result: '{all: upper(reply.text)}'}, verify: {v: len(output.all) > 0}}}`)
	const rest = "endpoints: [{name: get, path: /a}], auth: {type: bearer, token_env: S}"
	s.write("conductor.yaml", mock.TeamWith(mock.Provider("api", "http", "base_url: "+api.URL, rest)))
	result := s.run("run", "wrap", "{}", "--defs", "defs", "--config", "conductor.yaml")
	expect.Has(t, result, "REDACTED")
	expect.Lacks(t, result, "madeup", "MADEUP")
}

func TestTheAuditMasksConductorsOwnKeysAndEverydayForms(t *testing.T) {
	t.Parallel()
	g := gatewayOf(t, "audit: {type: console}\n"+mock.TeamWith(mock.Child("up", "older")))
	made := regexp.MustCompile(`cnd_\w+`).FindString(g.run("hash-key"))
	bob := g.Older("bob")
	bob.Call("up__fail", `{"body":"use `+made+` or key-ada","env":[{"name":"DB_PASS","value":"madeup-one"}],`+
		`"argv":["mysql","--password","madeup-two"],"url":"https://example.com/a?page=2&X-Amz-Signature=madeup-three"}`)
	bob.Call(made, "{}")
	expect.Has(t, g.audit()[0].Args, "use [REDACTED] or [REDACTED]", "DB_PASS", "page=2")
	expect.Lacks(t, g.ledgerBytes(), made, "key-ada", "madeup")
	expect.Lacks(t, g.read("log"), made, "key-ada", "madeup")
}
