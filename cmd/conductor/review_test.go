package main

import (
	"os"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/pdfs"
)

const readBill = `
commands:
  read_bill:
    description: Read a bill's number and total.
    input: {text: string}
    output: {number: string, total: string}
    run:
      expr: |
        {number: findAll(input.text, "R-[0-9]+")[0], total: last(findAll(input.text, "[0-9]+[.][0-9]+"))}
    verify:
      in_the_text: grounded(output, input.text)
      not_free: output.total != "0.00"
`

// With CONDUCTOR_SCREENSHOTS naming a folder, it keeps pictures of the page there.
func TestTheReviewPageInABrowser(t *testing.T) {
	browser := needBrowser(t)
	t.Parallel()
	s := newSandbox(t)
	s.write("defs/read_bill.yaml", readBill)
	last := pdfs.Page{Texts: []pdfs.Text{{X: 100, Y: 700, Text: "Total"}, {X: 400, Y: 700, Text: "12.50"}}}
	s.write("bills/a.pdf", string(pdfs.Write(pdfs.Lines("Bill R-1"), pdfs.Lines("Terms"), last)))
	s.write("bills/b.txt", "Bill R-2 "+hostile+"\nTotal 7.25")
	s.write("bills/c.pdf", string(pdfs.Write(pdfs.Lines("Bill R-3", "Total\t0.00"))))
	said := s.attempt("run", "--defs", "defs", "read_bill", "--batch", "bills", "--out", "review.html", "--out", "a.csv")
	expect.Has(t, said, "1 of 3 files failed")
	expect.Has(t, s.read("a.csv"), `a.pdf,R-1,12.50,true,,,"number: page 1, line 1; total: page 3, line 1"`)
	script, screenshots := repository("testdata", "clients", "review.js"), os.Getenv("CONDUCTOR_SCREENSHOTS")
	expect.Has(t, s.output("node", script, browser, s.path("review.html"), screenshots), "the page holds")
}
