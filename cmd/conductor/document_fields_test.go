package main

import (
	"encoding/base64"
	"fmt"
	"os"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
	"github.com/conductor/conductor/testdata/support/pdfs"
	"github.com/conductor/conductor/testdata/support/peer"
)

const billDefs = `
commands:
  last_amount: &last
    description: Give the last amount.
    input: {bill: document}
    output: {amount: number}
    run: {expr: '{amount: last(numbers(input.bill))}'}
    verify: {printed: 'grounded(output.amount, input.bill)'}
  look_at_bill: {<<: *last, run: {model: {prompt: Read the total., images: true}}}
`

func TestAValueIsTracedToItsPageInAPDF(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("bills.yaml", billDefs)
	s.write("a.pdf", string(pdfs.Write(pdfs.Lines("Fern Books"), pdfs.Lines("Tea\t4.00", "Total\t12.50"))))
	got := s.run("run", "last_amount", "--defs", "bills.yaml", "--set", "bill=@a.pdf", "--explain")
	expect.Has(t, got, `"text":"12.50","file":"a.pdf","places":[{"page":2,"line":2,"box":[272`)
	got = s.run("run", "look_at_bill", "--defs", "bills.yaml", "--set", "bill=@a.pdf", "--dry-run")
	expect.Has(t, got, "stream-json", `image/jpeg`)
}

func TestAPathIsReadOnlyInsideTheRoot(t *testing.T) {
	t.Parallel()
	skipOnWindows(t, "links need a privilege")
	s := newSandbox(t)
	s.write("bills.yaml", billDefs)
	s.write("inbox/2026/a.txt", "Total 12.50")
	s.write("inbox-not/b.txt", "Total 99")
	for link, target := range map[string]string{
		"inbox/near.txt": "2026/a.txt", "inbox/absolute.txt": s.path("inbox/2026/a.txt"),
		"inbox/out.txt": "../inbox-not/b.txt", "inbox/folder": s.path("inbox-not"), "alias": "inbox",
	} {
		expect.NoError(t, os.Symlink(target, s.path(link)))
	}
	call := func(path string) string {
		return peer.Call(1, "last_amount", fmt.Sprintf(`{"bill":{"path":%q}}`, path))
	}
	const list = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`

	c := s.mcp("--defs", "bills.yaml", "--root", "alias")
	c.Ask(list).Has(`"required":["base64"]`, `"required":["path"]`)
	for _, path := range []string{"2026/a.txt", "near.txt", "absolute.txt", s.path("alias/2026/a.txt")} {
		c.Ask(call(path)).Says(`"amount":12.5`)
	}
	for _, path := range []string{
		"../inbox-not/b.txt", s.path("inbox-not/b.txt"), "out.txt", "folder/b.txt", "folder/../bills.yaml", "2026", "c.txt",
	} {
		c.Ask(call(path)).Fails("is not a file inside")
	}
	c.end()

	c = s.mcp("--defs", "bills.yaml")
	c.Ask(list).Has(`"required":["base64"]`).Lacks(`"required":["path"]`)
	c.Ask(call(s.path("inbox/2026/a.txt"))).Fails("--root")
	c.end()
	expect.Has(t, s.attempt("mcp", "--root", "bills.yaml"), "--root must name a folder")
}

func TestTheGatewayTakesAFileInBase64AndNoPath(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.write("bills.yaml", billDefs)
	s.write("a.txt", "Total 99")
	s.write("conductor.yaml", mock.TeamWith(mock.Commands))
	ada := s.gateway("serve", "--defs", "bills.yaml").Older("ada")
	encoded := base64.StdEncoding.EncodeToString([]byte("<p title=7>Total 12.50<!-- 8 -->"))
	ada.Call("cmd__last_amount", `{"bill":{"name":"a.html","base64":"`+encoded+`"}}`).Says(`"amount":12.5`)
	ada.Call("cmd__last_amount", `{"bill":{"path":"a.txt"}}`).Fails("--root")
}
