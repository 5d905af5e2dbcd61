package quote

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/ground"
	"github.com/conductor/conductor/testdata/support/expect"
)

const report = "Harbour report\nThe bridge was built in 1962. It is not safe for lorries, but the council\n" +
	"Do not distribute\nPage 1 of 4\n" +
	"\fHarbour report\nhas kept it open. Repairs need an adminis-\nDo not distribute\nPage 2 of 4\n" +
	"\fHarbour report\nChapter Two\ntrator and 1.5 million pounds. The ferry can't run. Tolls are\n" +
	"not likely to be\nDo not distribute\nPage 3 of 4\n\f" +
	"\fHarbour report\nraised this year.\n"

func TestFind(t *testing.T) {
	const absent, apart = "is not in the text", "out of order or over 400 characters apart"
	far := "The gate is red. " + strings.Repeat("Sheep graze there. ", 30) + "The barn is old."
	for _, c := range []struct{ source, quote, want string }{
		{report, "the Bridge was built in 1962", "The bridge was built in 1962"},
		{report, "the council has kept it open.", "the council|has kept it open"},
		{report, "need an administrator and 1.5 million", "need an adminis-|trator and 1.5 million"},
		{report, "Tolls are not likely to be raised", "Tolls are\nnot likely to be|raised"},
		{report, "The bridge … in 1962", "The bridge|in 1962"},
		{report, "The bridge [...] in 1962", "The bridge|in 1962"},
		{report, "but the . . . kept it open", "but the|kept it open"},
		{report, "Tolls are raised this year", absent},
		{report, "5 million pounds", absent},
		{report, "The ferry can", absent},
		{report, "...", absent},
		{report, "in 1962 ... The bridge", apart},
		{report, "It is ... safe for lorries", `leaves out "not"`},
		{report, "The ferry ... run", `leaves out "can't"`},
		{report, "... safe for lorries", `leaves out the "not" before it`},
		{far, "The gate is ... old", apart},
		{"It is not open. The shop is now open.", "is ... open", "is|open"},
		{"Die Brücke ist nicht sicher.", "Die Brücke ist … sicher", `leaves out "nicht"`},
		{"这座桥不安全。", "这座桥……安全", `leaves out "不"`},
		{"保修期为二十\n第1页\n\f四个月。", "保修期为二十四个月", "保修期为二十|四个月"},
		{"O pagamento deve ser feito no prazo de trinta dias, após a entrega das mercadorias.", "prazo de", "prazo de"},
		{"Deposit:\nEUR 500.00\nMonthly rent\n\fEUR 900.00", "Deposit: EUR 900.00", absent},
		{"Deposit:\nEUR 500.00\n\fMonthly rent\nEUR 900.00", "Deposit: EUR 900.00", absent},
		{"Deposit:\n500\n\f900\nis the rent", "Deposit: 900", absent},
		{"The tenant is\nAnna Berg\n\fThe landlord is\nTom Hill", "The tenant is Tom Hill", absent},
		{"Zone 1 10.00\nZone 2 20.00\n\fZone 3 30.00\nZone 4 40.00", "Zone 1 10.00 Zone 4 40.00", absent},
		{"It is paid to\nLease v1.20, sheet 41.\n\fAnna Berg.\nLease v1.20, sheet 42.", "paid to Anna", "paid to|Anna"},
		{"It is paid to\n- 212 -\n\fAnna Berg.\n- 213 -", "paid to Anna", "paid to|Anna"},
		{"Order No. 5 was sent.", "Order ... was sent", "Order|was sent"},
		{"Pets  No\nSmoking is allowed", "Smoking is allowed", "Smoking is allowed"},
	} {
		places, err := NewFinder(ground.New(c.source)).Find(c.quote)
		if err != nil {
			if !strings.Contains(err.Error(), c.want) {
				t.Errorf("%q %v, want %q", c.quote, err, c.want)
			}
			continue
		}
		expect.Equal(t, c.quote, strings.Join(text.Texts(c.source, places[0]), "|"), c.want)
	}
}

func FuzzFind(f *testing.F) {
	f.Add(report, "the council has ... open")
	f.Add("é\f\f1\né", "é é")
	f.Fuzz(func(t *testing.T, source, quote string) {
		finder := NewFinder(ground.New(source))
		places, _ := finder.Find(quote)
		for _, p := range places {
			end := 0
			for _, span := range p {
				if span.Start < end || span.End <= span.Start {
					t.Fatalf("the spans %v are not in order", p)
				}
				end = span.End
			}
			if utf8.ValidString(source) && utf8.ValidString(quote) && !utf8.ValidString(finder.Context(p)) {
				t.Fatalf("the context of %v cuts a character", p)
			}
		}
	})
}
