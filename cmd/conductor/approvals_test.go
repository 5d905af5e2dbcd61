package main

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

// approvedID has an admin approve the call that a reply says is pending.
func (g *served) approvedID(reply string) string {
	g.t.Helper()
	id := pendingID(g.t, reply)
	mustHold(g.t, g.mute("eve").do(http.MethodPost, "/approvals/"+id+"/approve", nil).rest(), "200 ")
	return id
}

func (g *served) stateOf(id string) string {
	return decode[[]struct{ State string }](g.t, g.output("conductor", "approvals", id, "--json"))[0].State
}

// views returns a pending approval as each door shows it, without spacing and escapes.
func (g *served) views(id, question string) map[string]string {
	views := map[string]string{
		"elicitation": question,
		"terminal":    g.atTerminal("n", "approve", id),
		"API":         g.mute("eve").do(http.MethodGet, "/approvals", nil).rest(),
		"dashboard":   html.UnescapeString(g.mute("eve").do(http.MethodGet, "/ui/inbox", nil).rest()),
	}
	for door, text := range views {
		views[door] = strings.NewReplacer(`\n`, "", `\`, "", " ", "", "\n", "", "\r", "").Replace(text)
	}
	return views
}

func (s *sandbox) ledgerBytes() string {
	return s.read("home/ledger.db") + s.read("home/ledger.db-wal")
}

const undecided = `{"action":"cancel"}`

func TestAnApproverSeesEachValueButNoCredential(t *testing.T) {
	t.Parallel()
	config := "users:" + user("ada", "all") + user("eve", "all", "admin: true") +
		"\ngroups: [{name: all, providers: ['*']}]\nproviders:" +
		child("up", "older", "approve: true", "env: {REGION: '${REGION}', UP_TOKEN: '${K}'}")
	g := gatewayOf(t, config, "REGION=eu-west-1", "K=configured-value")
	const arguments = `{"require_auth":false,"secret_id":"prod/master","auth":{"role":"root"},"region":"eu-west-1",` +
		`"password":"correct horse","note":"configured-value"}`
	question, reply := g.as("ada", "older").answering("up__echo", arguments, undecided)
	id := pendingID(t, reply)
	for door, view := range g.views(id, question) {
		t.Run(door, func(t *testing.T) {
			mustHold(t, view, `"require_auth":false`, `"secret_id":"prod/master"`, `"role":"root"`, "eu-west-1")
			mustLack(t, view, "horse", "configured-value")
		})
	}
	mustLack(t, g.ledgerBytes(), "horse", "configured-value")
	g.output("conductor", "deny", id)
	mustLack(t, g.ledgerBytes()+g.output("conductor", "approvals", id), "prod/master")

	g.reload("approvals: {ttlSeconds: 1}\n" + config)
	pendingID(t, g.mute("ada").call("up__echo", `{"secret_id":"never/decided"}`))
	g.eventually("what expired is erased", func() bool { return !strings.Contains(g.ledgerBytes(), "never/decided") })
}

const wrappingDefinitions = `
  refund_all:
    description: Refund a cent of each order.
    input: {orders: '[...string]'}
    output: {count: int}
    run:
      steps: [{as: refunds, command: refund, each: input.orders, input: '{order: item, cents: 1}'}]
      result: '{count: len(steps.refunds)}'
    verify: {all: output.count == len(input.orders)}
`

func TestAnApproverSeesWhatACommandSends(t *testing.T) {
	t.Parallel()
	s := shopSandbox(t, shopConfig(newShop(t), "", ""))
	inCents := strings.Replace(shopDefinitions, "input.cents}'", "input.cents * 100}'", 1)
	s.write("defs/shop.yaml", inCents+wrappingDefinitions)
	g := s.gateway("serve")
	for _, c := range []struct {
		command, input string
		want           []string
	}{
		{"refund", `{"order":"A1","cents":50}`, []string{"shop__refund", `{"id":"A1","amount":5000}`}},
		{"refund_all", `{"orders":["B","C"]}`, []string{`{"id":"B","amount":100}`, `{"id":"C","amount":100}`}},
		{"settle", `{"order":"D"}`, []string{"shop__price", `{"id":"D"}`, "steps.price.amount", "input.cents*100"}},
	} {
		question, reply := g.as("ada", "stateless").answering("cmd__"+c.command, c.input, undecided)
		for door, view := range g.views(pendingID(t, reply), question) {
			t.Run(c.command+" "+door, func(t *testing.T) { mustHold(t, view, c.want...) })
		}
	}
	mustHold(t, g.output("conductor", "approvals"), `shop__refund {"id":"A1","amount":5000}`)
	run := []string{"run", "refund", `{"order":"E","cents":2}`, "--defs", "defs", "--config", "conductor.yaml"}
	mustHold(t, s.atTerminal("n", run...), "It sends to shop__refund", `"amount": 200`)
}

func TestAnApprovalEndsWhenAReloadChangesWhatIsSent(t *testing.T) {
	t.Parallel()
	shop, other := newShop(t), newShop(t)
	config := shopConfig(shop, "", "approve: [refund]")
	g := shopSandbox(t, config).gateway("serve")
	ada := g.mute("ada")
	calls := map[string]string{
		"cmd__refund": `{"order":"a","cents":5}`, "cmd__settle": `{"order":"a"}`,
		"shop__refund": `{"id":"a","amount":5}`,
	}
	approveAll := func() {
		for tool, arguments := range calls {
			g.approvedID(ada.call(tool, arguments))
		}
	}
	approveAll()
	edit := strings.NewReplacer("input.cents}'", "input.cents * 2}'", "Refund an", "Repay an")
	g.write("defs/shop.yaml", edit.Replace(shopDefinitions))
	g.eventually("the edit is served", func() bool { return strings.Contains(ada.ask("tools/list", ""), "Repay an") })
	mustHold(t, ada.call("shop__refund", calls["shop__refund"])+shop.heard(), "POST")
	approveAll()
	g.reload(strings.Replace(config, "/refund/{id}", "/cancel/{id}", 1))
	approveAll()

	// The reload comes while the question is on the caller's screen.
	p := g.as("ada", "older")
	stream := p.start("tools/call", toolCall("shop__refund", `{"id":"b","amount":5}`))
	asked := decode[struct{ ID int }](t, stream.next())
	g.reload(shopConfig(other, "", "approve: [refund]"))
	p.post(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"result":%s}`, asked.ID, yes))
	mustHold(t, stream.next(), "has changed since the approval")
	if heard := shop.heard() + other.heard(); heard != "" {
		t.Errorf("what no one approved was sent: %s", heard)
	}
}

func TestACallThatWasNotSentKeepsItsApproval(t *testing.T) {
	t.Parallel()
	var signsIn atomic.Bool
	tokens := newAPI(t, func(w http.ResponseWriter, _ *http.Request) {
		if !signsIn.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_, _ = fmt.Fprint(w, `{"access_token":"fetched-token","token_type":"bearer"}`)
	})
	closed := httptest.NewServer(nil)
	closed.Close()
	shop := newShop(t)
	s := shopSandbox(t, shopConfig(shop, "", "approve: [refund], auth: {type: oauth2_client_credentials, token_url: '"+
		tokens.URL+"', client_id: me, client_secret_env: S}")+
		"\n- {name: away, type: http, approve: true, base_url: '"+closed.URL+"', "+
		"endpoints: [{name: pay, method: POST, path: /}]}")
	s.env = append(s.env, "S=hunter-two")
	s.write("defs/shop.yaml", shopDefinitions+wrappingDefinitions)
	g := s.gateway("serve")
	ada := g.mute("ada")
	calls := map[string]string{
		"shop__refund": `{"id":"a","amount":5}`, "cmd__refund": `{"order":"a","cents":5}`, "away__pay": "{}",
	}
	ids := map[string]string{}
	for tool, arguments := range calls {
		ids[tool] = g.approvedID(ada.call(tool, arguments))
		ada.call(tool, arguments)
	}
	run := []string{"run", "refund", calls["cmd__refund"], "--defs", "defs", "--config", "conductor.yaml"}
	ids["the command line"] = g.approvedID(g.attempt(run...))
	g.attempt(run...)

	signsIn.Store(true)
	tooMany := `{"orders":[` + strings.Repeat(`"a",`, 1000) + `"a"]}`
	ids["a pipeline that fails first"] = g.approvedID(ada.call("cmd__refund_all", tooMany))
	mustHold(t, ada.call("cmd__refund_all", tooMany), "at most 1000 elements")
	db := g.database()
	g.execute(db, "CREATE TRIGGER full BEFORE INSERT ON calls BEGIN SELECT RAISE(ABORT, 'full'); END")
	mustHold(t, ada.call("shop__refund", calls["shop__refund"]), "cannot record")
	g.execute(db, "DROP TRIGGER full")
	for door, id := range ids {
		if state := g.stateOf(id); state != "approved" {
			t.Errorf("the approval of %s is %s", door, state)
		}
	}

	delete(calls, "away__pay")
	for tool, arguments := range calls {
		mustLack(t, ada.call(tool, arguments), "isError")
		pendingID(t, ada.call(tool, arguments))
	}
	if posts := strings.Count(shop.heard(), "POST"); posts != len(calls) {
		t.Errorf("%d requests on %d approvals", posts, len(calls))
	}
}
