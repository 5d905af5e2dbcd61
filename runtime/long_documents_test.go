package runtime_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/value"
	"github.com/conductor/conductor/testdata/support/expect"
)

// manual returns a question about some pages. Its answer crosses the break after the page at seven tenths.
func manual(pages int) []byte {
	var text strings.Builder
	for page := 1; page <= pages; page++ {
		text.WriteString("Plant manual\n")
		if page == pages*7/10+1 {
			text.WriteString("changed every 90 days.\n")
		}
		for line := range 40 {
			fmt.Fprintf(&text, "Valve %d of unit %d is opened by hand, and its seal is checked in spring.\n", line, page)
		}
		if page == pages*7/10 {
			text.WriteString("The coolant filter must be\n")
		}
		fmt.Fprintf(&text, "Page %d\n\f", page)
	}
	return value.Marshal(value.NewObject("text", text.String(), "question", "How often are coolant filters replaced?"))
}

const filterClaim = `{"claims": [{"text": "Every 90 days.",
	"quotes": [{"text": "The coolant filter must be changed every 90 days.", "pages": [1]}]}]}`

func TestALongDocumentIsAskedByItsBestPassages(t *testing.T) {
	asked := &scripted{answers: []string{filterClaim}}
	rt := start(t, runtime.Options{Model: asked, Checker: runtime.CheckerOff}, "")
	got, err := rt.Solve(t.Context(), "answer_question", manual(100), runtime.Explain())
	if err != nil {
		t.Fatal(err)
	}
	expect.Has(t, string(got.Output), `"pages":[70,71]`, `"outcome":"answered"`)
	expect.Equal(t, "what is unchecked", fmt.Sprint(got.Unchecked), "[claims[].text outcome]")
	prompt := expect.One(t, asked.requests).Prompt
	expect.Has(t, prompt, `The coolant filter must be\nPage 70\n\fPlant manual\nchanged every 90 days.`)
	expect.Equal(t, "whether the prompt is much shorter than the text", len(prompt) < 90_000, true)
	var pieces []string
	for _, span := range got.Evidence.Spans {
		pieces = append(pieces, span.Path+": "+span.Text)
	}
	expect.Equal(t, "the evidence", strings.Join(pieces, "\n"),
		"output.claims[0].quotes[0].text: The coolant filter must be\noutput.claims[0].quotes[0].text: changed every 90 days")
}

func TestFindingNothingClaimsNoMoreThanWasRead(t *testing.T) {
	for pages, want := range map[int]string{10: "not in the document", 100: "not in the passages read"} {
		asked := &reader{scripted: scripted{answers: []string{`{"claims": [], "outcome": "not in the document"}`}}}
		got := solve(t, start(t, runtime.Options{Model: asked}, ""), "answer_question", string(manual(pages)))
		expect.Equal(t, "the output", string(got.Output), `{"claims":[],"outcome":"`+want+`"}`)
		expect.Equal(t, "the number of unchecked fields", len(got.Unchecked), 0)
		expect.Has(t, expect.One(t, asked.checks).Prompt, "The coolant filter must be",
			`"field":"answer to the question: How often are coolant filters replaced?","value":null`)
	}
}

func TestARepeatedQuoteIsPlacedByItsClaim(t *testing.T) {
	const reply = `{"claims": [{"text": "The sauna is closed on Mondays.", "quotes": [{"text": "closed on Mondays"}]}]}`
	text := "The pool is closed on Mondays.\n" + strings.Repeat("Bring a towel. ", 60) + "\fThe sauna is closed on Mondays."
	rt := start(t, runtime.Options{Model: &scripted{answers: []string{reply}}, Checker: runtime.CheckerOff}, "")
	got := solve(t, rt, "answer_question", string(value.Marshal(value.NewObject("text", text, "question", "When?"))))
	expect.Has(t, string(got.Output), `"pages":[2]`)
}

func TestEachValueOfAnInvoiceHasItsPlace(t *testing.T) {
	const input = `{"text": "Oak Tools\nClaw  2  4.50  9.00\nhammer\nGlue  1  3.00  3.00\nVoucher 2.00\nVAT 1.00\nTotal £11.00"}`
	const reply = `{"seller": "Oak Tools", "number": null, "date": null, "currency": "GBP", "subtotal": null, "total": 11,
		"lines": [{"description": "Claw hammer", "quantity": 2, "unit_price": 4.5, "amount": 9},
			{"description": "Glue", "quantity": 1, "unit_price": 3, "amount": 3}],
		"adjustments": [{"kind": "discount", "label": "Voucher", "amount": -2}, {"kind": "tax", "label": "VAT", "amount": 1}]}`
	rt := start(t, runtime.Options{Model: &scripted{answers: []string{reply}}, Checker: runtime.CheckerOff}, "")
	got, err := rt.Solve(t.Context(), "read_invoice", []byte(input), runtime.Explain())
	if err != nil {
		t.Fatal(err)
	}
	expect.Has(t, string(got.Output), `"tax":1`)
	var places []string
	for _, span := range got.Evidence.Spans {
		places = append(places, fmt.Sprint(strings.TrimPrefix(span.Path, "output."), " ", span.Start))
	}
	expect.Equal(t, "the places", strings.Join(places, ", "), "seller 0, currency 85, "+
		"lines[0].description 10, lines[0].description 30, lines[0].quantity 16, lines[0].unit_price 19, "+
		"lines[0].amount 25, lines[1].description 37, lines[1].quantity 43, lines[1].unit_price 46, lines[1].amount 52, "+
		"adjustments[0].label 57, adjustments[0].amount 65, adjustments[1].label 70, adjustments[1].amount 74, total 86")
}

func BenchmarkAnswerQuestion(b *testing.B) {
	rt := start(b, runtime.Options{Model: &scripted{answers: []string{filterClaim}}, Checker: runtime.CheckerOff}, "")
	for _, pages := range []int{100, 1000} {
		input := string(manual(pages))
		b.Run(fmt.Sprint(pages, "pages"), func(b *testing.B) {
			for b.Loop() {
				if got := solve(b, rt, "answer_question", input); !got.OK {
					b.Fatal(got.Verdict.Feedback)
				}
			}
		})
	}
}
