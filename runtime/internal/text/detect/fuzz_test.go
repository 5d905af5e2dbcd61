package detect

import (
	"testing"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/lang"
)

func FuzzWhatIsFoundLiesInTheText(f *testing.F) {
	f.Add("Dr. Ruiz paid $1,250.50 (twenty-one items) on 5 March 2025 at 3pm. " +
		"Call +1 (202) 555-0100 x12, or see <https://example.com/a_(b)>.")
	f.Add("2025年3月5日に三千円。kai at example dot com, {{name}} %s 1.250,50 € le 1er mars, 03/04/25, ３４")
	f.Fuzz(func(t *testing.T, s string) {
		if !utf8.ValidString(s) {
			return // the input check refuses it
		}
		profile := lang.Read(s)
		dates := Dates(s, profile)
		numbers, _ := Numbers(s, profile, Locale{})
		spans := append(append(Emails(s), URLs(s)...), Sentences(s, profile)...)
		for _, d := range dates {
			spans = append(spans, d.Span)
		}
		for _, n := range numbers {
			spans = append(spans, n.Span)
		}
		for _, p := range Phones(s, dates) {
			spans = append(spans, p.Span)
		}
		for _, e := range SpelledEmails(s) {
			spans = append(spans, e.Span)
		}
		for _, found := range text.Texts(s, spans) {
			if found == "" || !utf8.ValidString(found) {
				t.Errorf("%q was found in %q", found, s)
			}
		}
	})
}
