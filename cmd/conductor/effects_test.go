package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/creack/pty"
)

const shopDefinitions = `commands:
  refund:
    description: Refund an order.
    input: {order: string, cents: int & <=5000}
    output: {cents: int}
    run: {tool: shop__refund, input: '{id: input.order, amount: input.cents}', result: '{cents: reply.structured.amount}'}
    verify: {in_full: output.cents == input.cents}
    fallbacks: [{expr: '{cents: input.cents}'}]
    examples: [{input: {order: a, cents: 5}, reply: {amount: 5}, output: {cents: 5}}, {input: {order: a, cents: 5}, reply: {amount: 4}, fails: true}]
  price:
    description: Look up a price.
    effectful: false
    input: {id: string}
    output: {amount: int}
    run: {tool: shop__price}
    verify: {sane: output.amount > 0}
    fallbacks: [{expr: '{amount: 1}'}]
    examples: [{input: {id: a}, reply: '{"amount": 7}', output: {amount: 7}}]
  settle:
    description: Refund an order in full.
    input: {order: string}
    output: {cents: int}
    run:
      steps:
        - {as: price, command: price, input: '{id: input.order}'}
        - {as: refund, command: refund, input: '{order: input.order, cents: steps.price.amount}'}
      result: steps.refund
    verify: {positive: output.cents > 0}
    fallbacks: [{expr: '{cents: 1}'}]
    examples: [{input: {order: a}, output: {cents: 7}}]
`

// newShop refunds too little for the order short, and fails on the order broken.
func newShop(t *testing.T) *api {
	return newAPI(t, func(w http.ResponseWriter, r *http.Request) {
		body := struct{ Amount int }{7}
		if _ = json.NewDecoder(r.Body).Decode(&body); r.URL.Path == "/refund/short" {
			body.Amount--
		} else if strings.HasSuffix(r.URL.Path, "/broken") {
			w.WriteHeader(http.StatusInternalServerError)
		}
		_, _ = fmt.Fprintf(w, `{"amount":%d}`, body.Amount)
	})
}

// shopConfig lets ada and eve use everything, and bob the commands alone.
func shopConfig(shop *api, ofCommands, ofShop string) string {
	return "users:" + user("ada", "all", "admin: true") + user("eve", "all", "admin: true") + user("bob", "narrow") + `
groups: [{name: all, providers: ['*']}, {name: narrow, providers: [cmd]}]
providers:
- {name: cmd, type: commands, defs: [defs], ` + ofCommands + `}
- {name: shop, type: http, base_url: '` + shop.URL + `', endpoints: [{name: price, path: '/price/{id}', input: {id: string}},
    {name: refund, method: POST, path: '/refund/{id}', input: {id: string, amount: int}}], ` + ofShop + "}"
}

func shopSandbox(t *testing.T, config string) *sandbox {
	s := newSandbox(t)
	s.write("defs/shop.yaml", shopDefinitions)
	s.write("conductor.yaml", config)
	return s
}

const yes, no = `{"action":"accept","content":{"approve":true}}`, `{"action":"decline"}`

// mute is a client that cannot be asked.
func (g *served) mute(name string) peer {
	p := g.as(name, "stateless")
	p.capabilities = "{}"
	return p
}

func pendingID(t testing.TB, reply string) string {
	t.Helper()
	found := regexp.MustCompile(`code\\?":\\?"pending.*?approvalId\\?":\\?"(\w+)`).FindStringSubmatch(reply)
	if found == nil {
		t.Fatalf("nothing is pending in %s", reply)
	}
	return found[1]
}

// attempt runs the program, which may fail, and returns all that it prints.
func (s *sandbox) attempt(args ...string) string {
	out, _ := s.command("conductor", args...).CombinedOutput()
	return string(out)
}

// atTerminal runs the program on a terminal, at which someone types a line.
func (s *sandbox) atTerminal(typed string, args ...string) string {
	cmd := s.command("conductor", args...)
	terminal, err := pty.Start(cmd)
	if err != nil {
		s.t.Skipf("needs a terminal: %v", err)
	}
	defer func() { _, _ = cmd.Wait(), terminal.Close() }()
	_, _ = terminal.WriteString(typed + "\n")
	out, _ := io.ReadAll(terminal) // it ends in an error
	return string(out)
}

func TestACommandWrapsAToolWithItsCallersRightsOrItsOwn(t *testing.T) {
	t.Parallel()
	shop := newShop(t)
	g := shopSandbox(t, shopConfig(shop, "grants: {refund: [shop__refund]}", "")).gateway("serve")
	ada, bob := g.as("ada", "older"), g.as("bob", "older")
	mustHold(t, ada.call("cmd__price", `{"id":"a"}`, "X-Request-Id", "one")+ada.text("cmd__price", `{"id":"broken"}`), `"output":{"amount":7}`, `"via":"price#1"`)
	if got := fmt.Sprint(g.audit("--request", "one")); got != `[{ada shop price {"id":"a"} success  one} {ada cmd price {"id":3} success  one}]` {
		t.Errorf("the audit has %s", got)
	}
	shop.heard()
	if mustHold(t, bob.text("cmd__price", `{"id":"a"}`)+bob.call("shop__refund", "{}"), `"via":"price#1"`, "not found"); shop.heard() != "" {
		t.Error("a tool was called without the right to it")
	}
	_, result := bob.answering("cmd__refund", `{"order":"a","cents":5}`, yes)
	mustHold(t, result+shop.heard(), `"output":{"cents":5}`, `"ran":true`, `POST /refund/a [Content-Type:[application/json]] {"amount":5}`)
}

func TestAnEffectRunsOnceWhateverFollows(t *testing.T) {
	t.Parallel()
	shop := newShop(t)
	g := shopSandbox(t, shopConfig(shop, "", "")).gateway("serve")
	for _, generation := range []string{"older", "stateless"} {
		p := g.as("ada", generation)
		for _, c := range [][5]string{
			{"refund", `{"order":"a","cents":5}`, yes, `"ok":true`, "1"}, {"refund", `{"order":"a","cents":5}`, no, `"code":"denied"`, "0"},
			{"refund", `{"order":"a","cents":5}`, `{"action":"accept","content":{}}`, `"code":"denied"`, "0"}, {"refund", `{"order":"a","cents":5}`, `{"action":"cancel"}`, `"code":"pending"`, "0"},
			{"refund", `{"order":"a","cents":5001}`, yes, `"code":"invalid_input"`, "0"}, {"refund", `{"order":"short","cents":5}`, yes, `"failed":["in_full"]`, "1"},
			{"refund", `{"order":"broken","cents":5}`, yes, "HTTP 500", "1"}, {"settle", `{"order":"a"}`, yes, `"output":{"cents":7}`, "1"}, {"settle", `{"order":"short"}`, yes, `"failedAt":"refund"`, "1"},
		} {
			question, result := p.answering("cmd__"+c[0], c[1], c[2])
			posts := strings.Count(shop.heard(), "POST")
			if mustHold(t, result, c[3]); strconv.Itoa(posts) != c[4] || strings.Contains(result, `"ran":true`) != (posts > 0) || (question == "") != strings.Contains(c[3], "invalid") {
				t.Errorf("%s %v: %d requests; %s\n%s", generation, c, posts, question, result)
			}
		}
		_, result := p.answering("cmd__refund", `{"order":"..","cents":5}`, yes) // nothing is sent, so the fallback may answer
		mustHold(t, result, `"via":"refund#1"`)
	}
	mustHold(t, g.output("conductor", "approvals", "--all", "--json"), `"granted":true,"by":"ada","via":"elicitation"`)
}

func TestAPendingApprovalIsBoundAndUsedOnce(t *testing.T) {
	t.Parallel()
	shop := newShop(t)
	g := shopSandbox(t, shopConfig(shop, "", "approve: [refund]")).gateway("serve")
	ada, arguments := g.mute("ada"), `{"id":"a\u202e","amount":5}`
	id := pendingID(t, ada.call("shop__refund", arguments))
	if again := pendingID(t, ada.call("conductor__call_tool", `{"name":"shop__refund","arguments":`+arguments+`}`)); again != id {
		t.Errorf("the same call waits as %s and as %s", id, again)
	}
	pendingID(t, ada.ask("tools/call", toolCall("shop__refund", arguments)+`,"requestState":"conductor-approval:`+id+`","inputResponses":{"approval":`+yes+`}`))
	mustHold(t, g.attempt("approvals")+g.attempt("approve", id)+g.attempt("approve", id, "--key", "key-bob", "--config", "conductor.yaml"), "shop__refund  pending", "needs a person", "not that of a user with admin")
	mustHold(t, g.atTerminal("", "approve", id)+g.atTerminal("y", "approve", id), `"id": "a\u202e"`, "stays pending", "approved: "+id)
	other := pendingID(t, g.mute("eve").call("shop__refund", arguments))
	pendingID(t, ada.call("shop__refund", strings.Replace(arguments, "5", "6", 1)))
	var group sync.WaitGroup
	for range 16 {
		group.Go(func() { ada.call("shop__refund", `{ "amount": 5, "id": "a\u202e" }`) })
	}
	if group.Wait(); strings.Count(shop.heard(), "POST") != 1 {
		t.Error("the approval was not used exactly once")
	}
	g.output("conductor", "deny", other)
	mustHold(t, g.as("eve", "older").call("shop__refund", arguments)+g.attempt("approvals", id)+g.attempt("log", "--status", "success", "--json"), `"code":"denied"`, "used; decided by", `"approvalId":"`+id)

	g.reload("approvals: {ttlSeconds: 1}\n" + shopConfig(shop, "", "approve: true"))
	id = pendingID(t, ada.call("shop__price", `{"id":"a"}`))
	pendingID(t, ada.call("cmd__price", `{"id":"a"}`))
	ada.do(http.MethodPost, "/approvals/"+id+"/approve", nil).rest()
	g.eventually("it expires", func() bool { return strings.Contains(g.attempt("approvals", id, "--json"), `"expired"`) })
	if pendingID(t, ada.call("shop__price", `{"id":"a"}`)) == id || shop.heard() != "" {
		t.Error("an expired approval still counts")
	}
}

func TestAnAdminsApprovalIsNeverTheCallersOwn(t *testing.T) {
	t.Parallel()
	shop := newShop(t)
	g := shopSandbox(t, shopConfig(shop, "", "approve: {refund: admin}")).gateway("serve")
	ada, arguments := g.as("ada", "older"), `{"order":"a"}`
	question, result := ada.answering("cmd__settle", arguments, yes)
	id := pendingID(t, result)
	mustHold(t, question+g.attempt("approve", id, "--key", "key-ada", "--config", "conductor.yaml")+ada.do(http.MethodPost, "/approvals/"+id+"/approve", nil).rest()+
		g.mute("bob").do(http.MethodGet, "/approvals", nil).rest(), "other than its caller\n403 ", "}403 ")
	g.write("own.yaml", "users:"+user("mallet", "all", "admin: true"))
	g.output("conductor", "approve", id, "--key", "key-mallet", "--config", "own.yaml")
	id = pendingID(t, ada.call("cmd__settle", arguments))
	if mustHold(t, g.mute("eve").do(http.MethodGet, "/approvals", nil).rest(), id); shop.heard() != "" {
		t.Error("something ran without an approval")
	}
	g.output("conductor", "approve", id, "--key", "key-eve", "--config", "conductor.yaml")
	mustHold(t, ada.call("cmd__settle", arguments)+g.attempt("approvals", id), `"output":{"cents":7}`, "decided by eve (key)")
}

func TestRoutesAndPlansStopAtTheGate(t *testing.T) {
	t.Parallel()
	shop := newShop(t)
	s := shopSandbox(t, shopConfig(shop, "", ""))
	const step = `{"as":"%s","command":"refund","input":"{order: input.order, cents: 5}","optional":true}`
	plan := func(steps ...string) string {
		return `{"name":"a","result":"{c: steps.a?.cents}","steps":[` + strings.Join(steps, ",") + "]}\n"
	}
	s.write("answers", `{"fitting":["settle"]}`+"\n"+plan(fmt.Sprintf(step, "a"), fmt.Sprintf(step, "b"))+plan(fmt.Sprintf(step, "a")))
	g := s.gateway("serve")
	const goal = `{"goal":"refund it","input":{"order":"a"}}`
	ada := g.mute("ada")
	pendingID(t, ada.call("conductor__route", goal))
	id := pendingID(t, ada.call("conductor__plan", goal))
	if mustHold(t, g.read("prompt-3")+g.attempt("approvals", id), "only one step that changes the world", "cmd__refund", `"cents": 5`); shop.heard() != "" {
		t.Error("an effect ran without an approval")
	}
	ada.do(http.MethodPost, "/approvals/"+id+"/approve", nil).rest()
	mustHold(t, ada.call("conductor__plan", goal)+shop.heard(), `"output":{"c":5}`, `"ran":true`, "POST /refund/a")
}

func TestEffectsAtTheCommandLine(t *testing.T) {
	t.Parallel()
	shop := newShop(t)
	s := shopSandbox(t, shopConfig(shop, "", ""))
	s.env = append(s.env, "CONDUCTOR_CONFIG=conductor.yaml", "CONDUCTOR_DEFS=defs")
	refund := []string{"run", "refund", `{"order":"a","cents":5}`}
	mustHold(t, s.output("conductor", "check", "--strict", "--config", "conductor.yaml", "defs")+s.output("conductor", "list")+s.atTerminal("n", refund...), "ok: 3 commands", "effectful", `"code": "denied"`)
	id := pendingID(t, s.attempt(refund...))
	if mustHold(t, s.output("conductor", "verify", "refund", refund[2], `{"cents":5}`), `"ok":true`); shop.heard() != "" {
		t.Error("something was sent")
	}
	s.atTerminal("yes", "approve", id)
	mustHold(t, s.attempt(refund...)+s.atTerminal("y", refund...)+s.attempt("price", `{"id":"a"}`), `"ran":true`, `"ran": true`, `"amount":7`)

	s.write("defs/shop.yaml", strings.NewReplacer("amount: input.cents", "amuont: input.cents", "shop__price", "shop__prise").Replace(shopDefinitions))
	mustHold(t, s.attempt("check", "--config", "conductor.yaml", "defs"), "amuont", "[step-input]", `did you mean "shop__price"`)
}

func TestADeclaredEffectNeedsNoProvider(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("answers", `{"n":0}`)
	s.write("defs/a.yaml", "commands: {act: {description: d, effectful: true, input: {}, output: {n: int}, run: {model: {prompt: p}}, verify: {v: output.n > 0}}}")
	c := s.serve("--defs", "defs")
	c.send(call(1, "act", "{}"))
	s.atTerminal("y", "approve", pendingID(t, c.next()))
	if c.expect(call(2, "act", "{}"), `"ran":true`, `"attempts":1`); s.read("prompt-2") != "" {
		t.Error("an effect was tried again")
	}
	c.finish()
}

func TestAnEffectThatMayHaveRunIsNeverSentAgain(t *testing.T) {
	t.Parallel()
	var shop *api
	shop = newAPI(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/price/drop":
			panic(http.ErrAbortHandler)
		case "/refund/last":
			_ = shop.Listener.Close()
			w.Header().Set("Connection", "close")
			http.Redirect(w, r, "/done", http.StatusSeeOther)
		default:
			_, _ = fmt.Fprint(w, `{"amount":0}`)
		}
	})
	g := shopSandbox(t, strings.Replace(shopConfig(shop, "redact_fields: [order]", "approve: [price]"), "name: price,", "name: price, readOnly: false,", 1)).gateway("serve")
	p := g.as("ada", "older")
	for _, c := range [][3]string{{"price", `{"id":"a"}`, "GET"}, {"price", `{"id":"drop"}`, "GET"}, {"refund", `{"order":"last","cents":5}`, "POST"}} {
		_, result := p.answering("cmd__"+c[0], c[1], yes)
		if mustHold(t, result, `"ok":false`, `"ran":true`); strings.Count(shop.heard(), c[2]) != 1 {
			t.Errorf("%s was not sent exactly once", c[1])
		}
	}
	mustHold(t, fmt.Sprint(g.audit("--tool", "shop__refund")), `{"id":"[REDACTED]"`)
}

func TestResumingABatchOfEffects(t *testing.T) {
	t.Parallel()
	shop := newShop(t)
	s := shopSandbox(t, shopConfig(shop, "", ""))
	s.env = append(s.env, "CONDUCTOR_CONFIG=conductor.yaml", "CONDUCTOR_DEFS=defs")
	s.write("twice.jsonl", strings.Repeat(`{"order":"a","cents":5}`+"\n", 2))
	batch := []string{"run", "refund", "--batch", "twice.jsonl", "--resume"}
	s.output("conductor", "approve", pendingID(t, s.attempt("run", "refund", `{"order":"a","cents":5}`)), "--key", "key-ada")
	for range 2 {
		if out := s.attempt(batch...); strings.Count(out, `"ran":true`) != 1 || strings.Count(out, `"code":"pending"`) != 1 {
			t.Errorf("got %s", out)
		}
	}
	if posts := strings.Count(shop.heard(), "POST"); posts != 1 {
		t.Errorf("%d requests on one approval", posts)
	}
}
