package main

import (
	"strings"
	"testing"

	"github.com/conductor/conductor/testdata/support/mock"
)

func TestNothingRecordedActsOnATerminal(t *testing.T) {
	t.Parallel()
	const acting, escaped = "\u202e\u2066\u200f\u009b\x7f", `\u202e\u2066\u200f\u009b\u007f`
	s := shopSandbox(t, "audit: {type: console}\n"+mock.ShopConfig(network.Shop(t), "", "approve: [refund]"))
	s.write("defs/shop.yaml", strings.Replace(mock.ShopCommands, "Look up a price.", `"Look `+escaped+`\e"`, 1))
	ada := s.gateway("serve").Mute("ada")
	id := ada.Call("shop__refund", `{"id":"`+acting+`","amount":5}`).Pending()
	ada.Call("shop__price", `{"id":"`+acting+`"}`)
	task := tagged("task", `{"id":"T1","criteria":["`+escaped+`"]}`)
	s.supervised("run").starts("worker", "Fix "+acting, task).returns("async_launched")
	printed := map[string]string{"the gateway's log": s.read("log")}
	for _, line := range []string{
		"approvals", "approvals --json", "approvals " + id, "log", "log --json", "status", "status --json", "why T1",
		"list --defs defs", "list --defs defs --json", "show price --defs defs",
	} {
		printed[line] = s.run(strings.Fields(line)...)
	}
	for name, out := range printed {
		if strings.ContainsAny(out, acting+"\x1b") || !strings.Contains(out, `\u202e`) {
			t.Errorf("%s has %q", name, out)
		}
	}
}
