package main

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
	"github.com/conductor/conductor/testdata/support/peer"
)

const refundInput = `{"order":"a","cents":5}`

// atShop returns a sandbox whose environment names the shop's config and commands. more is for the shop's provider.
func atShop(t *testing.T, more string) (*sandbox, *mock.API) {
	shop := network.Shop(t)
	s := shopSandbox(t, mock.ShopConfig(shop, "", more))
	s.setenv("CONDUCTOR_CONFIG=conductor.yaml", "CONDUCTOR_DEFS=defs")
	return s, shop
}

// approveRefund has an admin approve the refund of refundInput, and returns the approval's id.
func (s *sandbox) approveRefund() string {
	s.t.Helper()
	id := peer.PendingID(s.t, s.result("run", "refund", refundInput))
	s.run("approve", id, "--key", "key-ada")
	return id
}

func TestEffectsAtTheCommandLine(t *testing.T) {
	t.Parallel()
	s, shop := atShop(t, "")
	refund := []string{"run", "refund", refundInput}
	expect.Has(t, expect.Line(t, s.run("list"), "Refund an order."), "effectful")
	expect.Has(t, s.atTerminal("n", refund...), `"code": "denied"`)
	id := peer.PendingID(t, s.result(refund...))
	expect.Has(t, s.run("verify", "refund", refundInput, `{"cents":5}`), `"ok":true`)
	shop.ExpectNothing(t)

	s.atTerminal("yes", "approve", id)
	expect.Has(t, s.run(refund...), `"ran":true`)
	expect.Has(t, s.atTerminal("y", refund...), `"ran": true`)
	expect.Has(t, s.run("price", `{"id":"a"}`), `"amount":7`)
}

func TestCheckHoldsCommandsToTheirTools(t *testing.T) {
	t.Parallel()
	s, shop := atShop(t, "")
	expect.Has(t, s.run("check", "--strict", "--config", "conductor.yaml", "defs"), "ok: 3 commands")
	shop.ExpectNothing(t)
	misspell := strings.NewReplacer("amount: input.cents", "amuont: input.cents", "shop__price", "shop__prise")
	s.write("defs/shop.yaml", misspell.Replace(mock.ShopCommands))
	report := s.attempt("check", "--config", "conductor.yaml", "defs")
	expect.Has(t, report, "amuont", "[step-input]", `did you mean "shop__price"`)
}

func TestACommandLineThatSendsNothingKeepsItsApproval(t *testing.T) {
	t.Parallel()
	tokens := network.API(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	const auth = "auth: {type: oauth2_client_credentials, token_url: %q, client_id: me, client_secret_env: S}"
	s, shop := atShop(t, "approve: [refund], "+fmt.Sprintf(auth, tokens.URL))
	s.setenv("S=hunter-two")
	id := s.approveRefund()
	s.attempt("run", "refund", refundInput)
	expect.Equal(t, "the state", s.stateOf(id), "approved")
	shop.ExpectNothing(t)
}

func TestADeclaredEffectNeedsNoProvider(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("answers", `{"n":0}`)
	s.write("defs/a.yaml", `commands: {act: {description: d, effectful: true, input: {}, output: {n: int},
  run: {model: {prompt: p}}, verify: {v: output.n > 0}}}`)
	c := s.mcp("--defs", "defs")
	s.atTerminal("y", "approve", c.Ask(peer.Call(1, "act", "{}")).Pending())
	c.Ask(peer.Call(2, "act", "{}")).Says(`"ran":true`, `"attempts":1`)
	expect.Equal(t, "the model calls", s.modelCalls(), 1)
	c.end()
}

func TestResumingABatchOfEffects(t *testing.T) {
	t.Parallel()
	s, shop := atShop(t, "")
	s.write("twice.jsonl", strings.Repeat(refundInput+"\n", 2))
	s.approveRefund()
	for range 2 {
		results := s.attempt("run", "refund", "--batch", "twice.jsonl", "--resume")
		expect.Count(t, results, `"ran":true`, 1)
		expect.Count(t, results, `"code":"pending"`, 1)
	}
	expect.Equal(t, "the requests on one approval", shop.Count("POST"), 1)
}
