package gateway_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
	"github.com/conductor/conductor/testdata/support/peer"
)

func TestACommandWrapsAToolWithItsCallersRightsOrItsOwn(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		shop := network.Shop(t)
		g := serveShop(t, mock.ShopConfig(shop, "grants: {refund: [shop__refund]}", ""))
		ada, bob := g.Older("ada"), g.Older("bob")
		ada.Call("cmd__price", `{"id":"a"}`, "X-Request-Id", "one").Says(`"output":{"amount":7}`)
		ada.Call("cmd__price", `{"id":"broken"}`).Says(`"via":"price#1"`)
		calls := g.audit(ledger.CallFilter{RequestID: "one"})
		expect.Equal(t, "the audit", summary(calls), "ada shop price success\nada cmd price success")
		for i, arguments := range []string{`{"id":"a"}`, `{"id":3}`} {
			expect.Equal(t, "the arguments", calls[i].Args, arguments)
			expect.Equal(t, "the error", calls[i].Error, "")
		}

		shop.Heard()
		bob.Call("cmd__price", `{"id":"a"}`).Says(`"via":"price#1"`)
		bob.Call("shop__refund", "{}").Has("not found")
		shop.ExpectNothing(t)
		_, result := bob.Answering("cmd__refund", `{"order":"a","cents":5}`, peer.Yes)
		result.Says(`"output":{"cents":5}`, `"ran":true`)
		const sent = `POST /refund/a [Content-Type:[application/json]] {"amount":5}`
		expect.Equal(t, "the request", expect.One(t, shop.Heard()), sent)
	})
}

func TestAnEffectRunsOnceWhateverFollows(t *testing.T) {
	const usual = `{"order":"a","cents":5}`
	cases := []struct {
		command, input, answer, want string
		posts                        int
	}{
		{"refund", usual, peer.Yes, `"ok":true`, 1},
		{"refund", usual, peer.No, `"code":"denied"`, 0},
		{"refund", usual, `{"action":"accept","content":{}}`, `"code":"denied"`, 0},
		{"refund", usual, peer.Undecided, `"code":"pending"`, 0},
		{"refund", `{"order":"a","cents":5001}`, peer.Yes, `"code":"invalid_input"`, 0},
		{"refund", `{"order":"short","cents":5}`, peer.Yes, `"failed":["in_full"]`, 1},
		{"refund", `{"order":"broken","cents":5}`, peer.Yes, "HTTP 500", 1},
		{"settle", `{"order":"a"}`, peer.Yes, `"output":{"cents":7}`, 1},
		{"settle", `{"order":"short"}`, peer.Yes, `"failedAt":"refund"`, 1},
	}
	onFakeClock(t, func(t *testing.T) {
		shop := network.Shop(t)
		g := serveShop(t, mock.ShopConfig(shop, "", ""))
		for _, generation := range peer.Generations {
			ada := g.As("ada", generation)
			for _, c := range cases {
				name := fmt.Sprint(generation, " ", c)
				question, result := ada.Answering("cmd__"+c.command, c.input, c.answer)
				result.Says(c.want)
				expect.Equal(t, name+": the requests", shop.Count("POST"), c.posts)
				expect.Equal(t, name+": ran", strings.Contains(result.Body, `"ran":true`), c.posts > 0)
				expect.Equal(t, name+": asked", question.Body != "", !strings.Contains(c.want, "invalid_input"))
			}
			// Nothing is sent, so the fallback may answer.
			_, result := ada.Answering("cmd__refund", `{"order":"..","cents":5}`, peer.Yes)
			result.Says(`"via":"refund#1"`)
		}
		first := g.approval(g.audit(ledger.CallFilter{Provider: "cmd"})[0].Approval)
		expect.Has(t, mock.Quote(first.Decision), `"granted":true,"by":"ada","via":"elicitation"`)
	})
}

func TestRoutesAndPlansStopAtTheGate(t *testing.T) {
	planOf := func(names ...string) string {
		const step = `{"as":%q,"command":"refund","input":"{order: input.order, cents: 5}","optional":true}`
		var steps []string
		for _, name := range names {
			steps = append(steps, fmt.Sprintf(step, name))
		}
		return `{"name":"a","result":"{c: steps.a?.cents}","steps":[` + strings.Join(steps, ",") + "]}"
	}
	onFakeClock(t, func(t *testing.T) {
		shop := network.Shop(t)
		answers := []string{`{"fitting":["settle"]}`, planOf("a", "b"), planOf("a")}
		g := setup{definitions: mock.ShopCommands, answers: answers}.serve(t, mock.ShopConfig(shop, "", ""))
		const goal = `{"goal":"refund it","input":{"order":"a"}}`
		ada := g.Mute("ada")
		ada.Call("conductor__route", goal).Pending()
		id := ada.Call("conductor__plan", goal).Pending()
		expect.Has(t, g.model.Prompts()[2], "only one step that changes the world")
		expect.Equal(t, "the tool to approve", g.approval(id).Tool, "cmd__refund")
		expect.Has(t, g.approval(id).Details().Describe(), `"cents": 5`)
		shop.ExpectNothing(t)

		ada.Approve(id).Is(http.StatusOK)
		ada.Call("conductor__plan", goal).Says(`"output":{"c":5}`, `"ran":true`)
		expect.Has(t, expect.One(t, shop.Heard()), "POST /refund/a")
	})
}

func TestAnEffectThatMayHaveRunIsNeverSentAgain(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		var shop *mock.API
		shop = network.API(t, func(w http.ResponseWriter, r *http.Request) {
			switch r.URL.Path {
			case "/price/drop":
				panic(http.ErrAbortHandler)
			case "/refund/last": // it redirects to a server that has gone
				_ = shop.Listener.Close()
				w.Header().Set("Connection", "close")
				http.Redirect(w, r, "/done", http.StatusSeeOther)
			default:
				_, _ = fmt.Fprint(w, `{"amount":0}`)
			}
		})
		config := mock.ShopConfig(shop, "redact_fields: [order]", "approve: [price]")
		g := serveShop(t, strings.Replace(config, "name: price,", "name: price, readOnly: false,", 1))
		ada := g.Older("ada")
		for _, c := range []struct{ tool, input, method string }{
			{"cmd__price", `{"id":"a"}`, "GET"},
			{"cmd__price", `{"id":"drop"}`, "GET"},
			{"cmd__refund", `{"order":"last","cents":5}`, "POST"},
		} {
			_, result := ada.Answering(c.tool, c.input, peer.Yes)
			result.Says(`"ok":false`, `"ran":true`)
			expect.Equal(t, "the requests for "+c.input, shop.Count(c.method), 1)
		}
		refund := expect.One(t, g.audit(ledger.CallFilter{Provider: "shop", Tool: "refund"}))
		expect.Has(t, refund.Args, `{"id":"[REDACTED]"`)
	})
}
