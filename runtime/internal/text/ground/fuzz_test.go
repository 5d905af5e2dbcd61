package ground

import (
	"math/rand/v2"
	"testing"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/text/corpus"
)

func FuzzWhatIsGroundedLiesInTheSource(f *testing.F) {
	f.Add("Dr. Rao paid $1,250.50 on 5 March 2025 at 2:30 pm; call +44 (0)20 7946 0321 or kai at example dot org.",
		"2025-03-05T14:30")
	f.Add("市議会は2025年3月5日に3万円を承認。AB-12-9 wrap-\nped fe80::1:5 /etc/a.b", "thirty thousand Q3 ال")
	f.Add("Name | Total\n--\nAnna | 12\nTotal:\n - (12.00)\nName: Anna Total: 3-\nName\nTotal\n12\n1/2", "name")
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		f.Add(corpus.Text(random), corpus.Text(random))
	}
	f.Fuzz(func(t *testing.T, text, wanted string) {
		if !utf8.ValidString(text) || !utf8.ValidString(wanted) { // JSON has no other text
			return
		}
		src, other := New(text), New(wanted)
		if span, found := src.Find(wanted); found && (span.Start < 0 || span.End <= span.Start || span.End > len(text)) {
			t.Errorf("%q is at %v in %q", wanted, span, text)
		}
		value := Text(wanted)
		src.Contradiction(value, "total")
		src.Contradiction(Text("12"), wanted)
		places, _ := src.Together([]*Value{value, Text("12")}, len(text)%3)
		best, _ := src.Best(value, Hints{Labels: []string{"total"}})
		for _, span := range append(append(places, best), src.ValuesUnder(wanted)...) {
			if span.Start < 0 || span.End < span.Start || span.End > len(text) {
				t.Errorf("%q has the place %v", text, span)
			}
		}
		if share := other.Overlap(src); share < 0 || share > 1 {
			t.Errorf("the overlap is %v", share)
		}
		other.NamesNotIn(src)
		other.NumbersNotIn(src)
		if missing := append(src.DatesNotIn(src), src.NumbersNotIn(src)...); missing != nil {
			t.Errorf("%q lacks its own %q", text, missing)
		}
	})
}
