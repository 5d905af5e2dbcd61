package main

import (
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
	"github.com/conductor/conductor/testdata/support/peer"
)

// approveAs approves with a user's key, which the sandbox's config must know, and returns what is printed.
func (s *sandbox) approveAs(user, id string) string {
	return s.attempt("approve", id, "--key", "key-"+user, "--config", "conductor.yaml")
}

func (s *sandbox) stateOf(id string) string {
	s.t.Helper()
	return expect.One(s.t, expect.Decode[[]struct{ State string }](s.t, s.run("approvals", id, "--json"))).State
}

func TestDecidingAtTheCommandLine(t *testing.T) {
	t.Parallel()
	g := shopSandbox(t, mock.ShopConfig(network.Shop(t), "", "approve: [refund]")).gateway("serve")
	ada := g.Mute("ada")
	const arguments = `{"id":"a\u202e","amount":5}`
	id := ada.Call("shop__refund", arguments).Pending()
	expect.Has(t, g.run("approvals"), "shop__refund  pending")
	expect.Has(t, g.attempt("approve", id), "needs a person")
	expect.Has(t, g.approveAs("bob", id), "not that of a user with admin")
	expect.Has(t, g.atTerminal("", "approve", id), `"id": "a\u202e"`, "stays pending")
	expect.Has(t, g.atTerminal("y", "approve", id), "approved: "+id)
	ada.Call("shop__refund", arguments).Succeeds()
	expect.Has(t, g.run("approvals", id), "used; decided by")
	expect.Equal(t, "the approval in the log", expect.One(t, g.audit("--status", "success")).ApprovalID, id)

	g.run("deny", g.Mute("eve").Call("shop__refund", arguments).Pending())
	g.Older("eve").Call("shop__refund", arguments).Says(`"code":"denied"`)

	g.Older("ada").Answering("shop__refund", arguments, peer.Yes)
	expect.Has(t, g.run("approvals", "--all", "--json"), `"granted":true,"by":"ada","via":"elicitation"`)
}

func TestOnlyAnotherAdminsKeyGivesAnAdminsApproval(t *testing.T) {
	t.Parallel()
	shop := network.Shop(t)
	g := shopSandbox(t, mock.ShopConfig(shop, "", "approve: {refund: admin}")).gateway("serve")
	settle := func() peer.Reply { return g.Mute("ada").Call("cmd__settle", `{"order":"a"}`) }
	id := settle().Pending()
	expect.Has(t, g.approveAs("ada", id), "other than its caller\n")
	g.write("own.yaml", mock.Users(mock.User("mallet", "all", "admin: true")))
	g.run("approve", id, "--key", "key-mallet", "--config", "own.yaml")
	id = settle().Pending()
	shop.ExpectNothing(t)

	g.run("approve", id, "--key", "key-eve", "--config", "conductor.yaml")
	settle().Says(`"output":{"cents":7}`)
	expect.Has(t, g.run("approvals", id), "decided by eve (key)")
}

func TestATerminalShowsEachValueButNoCredential(t *testing.T) {
	t.Parallel()
	up := mock.Child("up", "older", "approve: true", "env: {REGION: '${REGION}', UP_TOKEN: '${K}'}")
	g := gatewayOf(t, mock.TeamWith(up), "REGION=eu-west-1", "K=configured-value")
	const arguments = `{"require_auth":false,"secret_id":"prod/master","auth":{"role":"root"},"region":"eu-west-1",` +
		`"password":"correct horse","note":"configured-value"}`
	id := g.Mute("bob").Call("up__echo", arguments).Pending()
	view := mock.Compact(g.atTerminal("n", "approve", id))
	expect.Has(t, view, `"require_auth":false`, `"secret_id":"prod/master"`, `"role":"root"`, "eu-west-1")
	expect.Lacks(t, view, "horse", "configured-value")
	expect.Lacks(t, g.ledgerBytes(), "horse", "configured-value")
	g.run("deny", id)
	expect.Lacks(t, g.ledgerBytes(), "prod/master")
	expect.Lacks(t, g.run("approvals", id), "prod/master")
}

func TestATerminalShowsWhatACommandSends(t *testing.T) {
	t.Parallel()
	s := shopSandbox(t, mock.ShopConfig(network.Shop(t), "", ""))
	s.write("defs/shop.yaml", mock.ScaledShopCommands)
	ada := s.gateway("serve").Mute("ada")
	for _, c := range mock.ScaledCalls {
		id := ada.Call(c.Tool, c.Input).Pending()
		expect.Has(t, mock.Compact(s.atTerminal("n", "approve", id)), c.Shown...)
	}
	expect.Has(t, s.run("approvals"), `shop__refund {"id":"A1","amount":5000}`)
	run := []string{"run", "refund", `{"order":"E","cents":2}`, "--defs", "defs", "--config", "conductor.yaml"}
	expect.Has(t, s.atTerminal("n", run...), "It sends to shop__refund", `"amount": 200`)
}
