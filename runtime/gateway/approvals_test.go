package gateway_test

import (
	"fmt"
	"html"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
	"github.com/conductor/conductor/testdata/support/peer"
)

// views returns a pending approval as each of the gateway's doors shows it. cmd/conductor tests the terminal's view.
func (g *served) views(question peer.Reply) []string {
	eve := g.Mute("eve")
	return []string{
		mock.Compact(question.Body),
		mock.Compact(eve.Get("/approvals").Body),
		mock.Compact(html.UnescapeString(eve.Get("/ui/inbox").Body)),
	}
}

func (g *served) deny(id string) {
	g.T.Helper()
	g.Mute("eve").Do(http.MethodPost, "/approvals/"+id+"/deny", nil).Last().Is(http.StatusOK)
}

var adaAndAnAdmin = mock.Users(mock.User("ada", "all"), mock.User("eve", "all", "admin: true")) + mock.AllGroup

func TestAnApproverSeesEachValueButNoCredential(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		up := upstream(t, "up", "approve: true", "headers: {X-Region: '${REGION}', X-Token: '${K}'}")
		variables := map[string]string{"REGION": "eu-west-1", "K": "configured-value"}
		g := setup{variables: variables}.serve(t, adaAndAnAdmin+mock.Providers(up))
		const arguments = `{"require_auth":false,"secret_id":"prod/master","auth":{"role":"root"},"region":"eu-west-1",` +
			`"password":"correct horse","note":"configured-value"}`
		question, result := g.Older("ada").Answering("up__echo", arguments, peer.Undecided)
		for _, view := range g.views(question) {
			expect.Has(t, view, `"require_auth":false`, `"secret_id":"prod/master"`, `"role":"root"`, "eu-west-1")
			expect.Lacks(t, view, "horse", "configured-value")
		}
		g.expectNotStored("horse", "configured-value")
		g.deny(result.Pending())
		g.expectNotStored("prod/master")
	})
}

func TestWhatAnExpiredApprovalShowedIsErased(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		g := serve(t, "approvals: {ttlSeconds: 60}\n"+mock.TeamWith(upstream(t, "up", "approve: true")))
		id := g.Mute("ada").Call("up__echo", `{"secret_id":"never/decided"}`).Pending()
		expect.Has(t, g.approval(id).Args, "never/decided")
		time.Sleep(time.Minute + time.Second)
		g.expectNotStored("never/decided")
	})
}

func TestAnApproverSeesWhatACommandSends(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		g := setup{definitions: mock.ScaledShopCommands}.serve(t, mock.ShopConfig(network.Shop(t), "", ""))
		for _, c := range mock.ScaledCalls {
			question, result := g.Stateless("ada").Answering(c.Tool, c.Input, peer.Undecided)
			for _, view := range g.views(question) {
				expect.Has(t, view, c.Shown...)
			}
			g.deny(result.Pending())
		}
	})
}

func TestAPendingApprovalIsBoundAndUsedOnce(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		shop := network.Shop(t)
		g := serveShop(t, mock.ShopConfig(shop, "", "approve: [refund]"))
		ada := g.Mute("ada")
		const arguments = `{"id":"a\u202e","amount":5}`
		id := ada.Call("shop__refund", arguments).Pending()
		again := ada.Call("conductor__call_tool", "{"+peer.Named("shop__refund", arguments)+"}").Pending()
		expect.Equal(t, "the approval of the same call", again, id)
		// A client that cannot be asked cannot answer either.
		ada.Retry("shop__refund", arguments, "conductor-approval:"+id, "approval", peer.Yes).Pending()

		g.Mute("eve").Approve(id).Is(http.StatusOK)
		ofEve := g.Mute("eve").Call("shop__refund", arguments).Pending()
		ada.Call("shop__refund", strings.Replace(arguments, "5", "6", 1)).Pending()
		var all sync.WaitGroup
		for range 16 {
			all.Go(func() { ada.Call("shop__refund", `{ "amount": 5, "id": "a\u202e" }`) })
		}
		all.Wait()
		expect.Equal(t, "the requests on one approval", shop.Count("POST"), 1)
		expect.Equal(t, "the state", g.approval(id).State, ledger.Used)
		sent := expect.One(t, g.audit(ledger.CallFilter{Status: ledger.Success}))
		expect.Equal(t, "the approval in the audit", sent.Approval, id)

		g.deny(ofEve)
		g.Older("eve").Call("shop__refund", arguments).Says(`"code":"denied"`)
	})
}

func TestAnApprovalExpires(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		shop := network.Shop(t)
		g := serveShop(t, "approvals: {ttlSeconds: 60}\n"+mock.ShopConfig(shop, "", "approve: true"))
		ada := g.Mute("ada")
		id := ada.Call("shop__price", `{"id":"a"}`).Pending()
		ada.Call("cmd__price", `{"id":"a"}`).Pending()
		ada.Approve(id).Is(http.StatusOK)
		time.Sleep(59 * time.Second)
		expect.Equal(t, "the state in time", g.approval(id).State, ledger.Approved)
		time.Sleep(2 * time.Second)
		expect.Equal(t, "the state afterwards", g.approval(id).State, ledger.Expired)
		if ada.Call("shop__price", `{"id":"a"}`).Pending() == id {
			t.Error("the call waits for the approval that has expired")
		}
		shop.ExpectNothing(t)
	})
}

func TestAnAdminsApprovalIsNeverTheCallersOwn(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		shop := network.Shop(t)
		g := serveShop(t, mock.ShopConfig(shop, "", "approve: {refund: admin}"))
		ada := g.Older("ada")
		const arguments = `{"order":"a"}`
		question, result := ada.Answering("cmd__settle", arguments, peer.Yes)
		expect.Equal(t, "the question to the caller", question.Body, "")
		id := result.Pending()
		ada.Approve(id).Is(http.StatusForbidden).Has("other than its caller")
		g.Mute("bob").Get("/approvals").Is(http.StatusForbidden)

		// Anyone who can write to the ledger can write a config in which they are an admin.
		own := g.read(mock.Users(mock.User("mallet", "all", "admin: true")))
		expect.NoError(t, own.Decide(t.Context(), g.ledger, "key-mallet", id, true))
		id = ada.Call("cmd__settle", arguments).Pending()
		g.Mute("eve").Get("/approvals").Has(id)
		shop.ExpectNothing(t)

		g.Mute("eve").Approve(id).Is(http.StatusOK)
		ada.Call("cmd__settle", arguments).Says(`"output":{"cents":7}`)
	})
}

func TestAnApprovalEndsWhenAReloadChangesWhatIsSent(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		shop := network.Shop(t)
		config := mock.ShopConfig(shop, "", "approve: [refund]")
		g := serveShop(t, config)
		ada := g.Mute("ada")
		const direct = `{"id":"a","amount":5}`
		// Each call must be pending, so no earlier approval of it counts.
		approveAll := func() {
			g.approve(ada.Call("cmd__refund", `{"order":"a","cents":5}`))
			g.approve(ada.Call("cmd__settle", `{"order":"a"}`))
			g.approve(ada.Call("shop__refund", direct))
		}
		approveAll()
		g.definitions = strings.Replace(mock.ShopCommands, "input.cents}'", "input.cents * 2}'", 1)
		g.reload(config)
		ada.Call("shop__refund", direct).Succeeds() // the edit does not touch it
		expect.Has(t, expect.One(t, shop.Heard()), "POST")
		approveAll()
		g.reload(strings.Replace(config, "/refund/{id}", "/cancel/{id}", 1))
		approveAll()
		shop.ExpectNothing(t)
	})
}

func TestAReloadWhileTheQuestionIsOnTheCallersScreen(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		shop, other := network.Shop(t), network.Shop(t)
		g := serveShop(t, mock.ShopConfig(shop, "", "approve: [refund]"))
		ada := g.Older("ada")
		stream := ada.Open("tools/call", peer.Named("shop__refund", `{"id":"b","amount":5}`))
		question := stream.Next()
		g.reload(mock.ShopConfig(other, "", "approve: [refund]"))
		synctest.Wait()
		ada.Answer(question, peer.Yes)
		stream.Next().Has("has changed since the approval")
		shop.ExpectNothing(t)
		other.ExpectNothing(t)
	})
}

func TestACallThatWasNotSentKeepsItsApproval(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		var signsIn atomic.Bool
		tokens := network.API(t, func(w http.ResponseWriter, _ *http.Request) {
			if !signsIn.Load() {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
			_, _ = fmt.Fprint(w, `{"access_token":"fetched-token","token_type":"bearer"}`)
		})
		shop := network.Shop(t)
		const pay = "endpoints: [{name: pay, method: POST, path: /}]"
		config := mock.ShopConfig(shop, "", "approve: [refund], "+oauth(tokens.URL, "TEST_SECRET")) +
			mock.Provider("away", "http", "approve: true", "base_url: "+network.Closed(t), pay)
		g := setup{definitions: mock.ShopCommands + mock.RefundAll}.serve(t, config)
		ada := g.Mute("ada")
		expectKept := func(tool, arguments string) (id string, failure peer.Reply) {
			id = g.approve(ada.Call(tool, arguments))
			failure = ada.Call(tool, arguments)
			expect.Equal(t, "the approval of "+tool, g.approval(id).State, ledger.Approved)
			return id, failure
		}

		const direct, wrapped = `{"id":"a","amount":5}`, `{"order":"a","cents":5}`
		id, _ := expectKept("shop__refund", direct)
		expectKept("cmd__refund", wrapped)
		expectKept("away__pay", "{}")
		signsIn.Store(true)
		_, failure := expectKept("cmd__refund_all", `{"orders":[`+strings.Repeat(`"a",`, 1000)+`"a"]}`)
		failure.Has("at most 1000 elements")

		mend := g.breakAudit()
		ada.Call("shop__refund", direct).Has("cannot record")
		mend()
		expect.Equal(t, "the approval of a call that was not recorded", g.approval(id).State, ledger.Approved)

		for tool, arguments := range map[string]string{"shop__refund": direct, "cmd__refund": wrapped} {
			ada.Call(tool, arguments).Succeeds()
			ada.Call(tool, arguments).Pending()
			expect.Equal(t, "the requests on the approval of "+tool, shop.Count("POST"), 1)
		}
	})
}
