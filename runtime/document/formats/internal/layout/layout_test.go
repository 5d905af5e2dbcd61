package layout

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/document"
)

// typed sets lines as a typewriter would, from left to right. A line that starts with ^ stands half a line higher, as
// do those after it.
func typed(page string) []Word {
	var words []Word
	y := float32(0)
	for line := range strings.Lines(page) {
		line, raised := strings.CutPrefix(strings.TrimRight(line, "\n"), "^")
		if y += 12; raised {
			y -= 6
		}
		x := float32(10)
		for text := range strings.SplitSeq(line, " ") {
			end := x + 5*float32(utf8.RuneCountInString(text))
			if text != "" {
				box := document.Box{x, y - 8, end, y + 2}
				words = append(words, Word{Text: text, Box: box, X: float64(x), Y: float64(y), Size: 10})
			}
			x = end + 5
		}
	}
	return words
}

func written(t *testing.T, words []Word) *document.Document {
	var b document.Builder
	Write(&b, words)
	d, err := b.Document()
	if err != nil {
		t.Fatal(err)
	}
	return d
}

const (
	columns = `Payment is due within thirty      until they are paid for in
days of the date of this          full, and any complaint must
invoice, and the goods remain     be made in writing within
the property of the seller        seven days of delivery.
`
	columnsRead = "Payment is due within thirty\ndays of the date of this\ninvoice, and the goods remain\n" +
		"the property of the seller\n\nuntil they are paid for in\nfull, and any complaint must\n" +
		"be made in writing within\nseven days of delivery.\n"
)

var pages = map[string]struct{ page, want string }{
	"columns of prose": {columns, columnsRead},
	"a title, a table that leaves the gutter free, and columns": {
		"The terms of this invoice are those of the order of May\n\n" +
			"Steel bracket                     12     54.00\nCable ties                        1      7.25\n\n" + columns,
		"The terms of this invoice are those of the order of May\n\n" +
			"Steel bracket\t12\t54.00\nCable ties\t1\t7.25\n\n" + columnsRead,
	},
	"short columns": {
		"Payment is due within thirty days of    until they are paid for in full.\nthe date, and the goods remain ours\n",
		"Payment is due within thirty days of\nthe date, and the goods remain ours\n\nuntil they are paid for in full.\n",
	},
	"long descriptions with amounts": {
		"moving of the billing system      1,200.00\ntraining of all the staff         300.00\n" +
			"support for the first year        90.00\n",
		"moving of the billing system\t1,200.00\ntraining of all the staff\t300.00\nsupport for the first year\t90.00\n",
	},
	"a table of sentences": {
		strings.Repeat("The server does not start     Check the port in the config\n", 4),
		strings.Repeat("The server does not start\tCheck the port in the config\n", 4),
	},
	"amounts centred beside two lines": {
		"Moving of the\n^                  3    1,200.00\n^billing system\nCable ties        1    7.25",
		"Moving of the\t3\t1,200.00\nbilling system\nCable ties\t1\t7.25\n",
	},
	"numbers close together": {"Bolts  1  200.00 of 1 000", "Bolts 1\t200.00 of 1 000\n"},
	"hyphens": {
		"a well-known exam-\nple is well-\nknown to ada-\nl@example.com in pre-\nand post-war Rhine-\nMain",
		"a well-known example\nis well-known\nto ada-l@example.com\nin pre-\nand post-war Rhine-Main\n",
	},
	"a dash between rows":        {"Refund-    5.00\nfee        1.00", "Refund-\t5.00\nfee\t1.00\n"},
	"right to left":              {"12.50    גג Acme Tools בב אא", "אא בב Acme Tools גג\t12.50\n"},
	"a phrase of another script": {"we say בב אא to all", "we say אא בב to all\n"},
}

func TestReadingOrder(t *testing.T) {
	for name, c := range pages {
		for quarters := range 4 {
			words := typed(c.page)
			for i, w := range words {
				words[i] = w.Turned(quarters, 600, 800)
			}
			if got := written(t, words).Text; got != c.want {
				t.Errorf("%s, turned by %d: got %q", name, quarters, got)
			}
		}
	}
}

func TestAHeadingBelowColumnsFollowsBoth(t *testing.T) {
	heading := Word{Text: "Total", Box: document.Box{10, 58, 60, 74}, X: 10, Y: 71, Size: 16}
	if got := written(t, append(typed(columns), heading)).Text; got != columnsRead+"\nTotal\n" {
		t.Errorf("got %q", got)
	}
}

func TestAWordThatIsDrawnTwiceIsGivenOnce(t *testing.T) {
	if got := written(t, append(typed("Total 11 11"), typed("Total")...)).Text; got != "Total 11 11\n" {
		t.Errorf("got %q", got)
	}
}

func FuzzNoWordIsLost(f *testing.F) {
	for _, c := range pages {
		f.Add(c.page)
	}
	f.Fuzz(func(t *testing.T, page string) {
		words := typed(page)
		if d := written(t, words); len(d.Pages[0].Words) != len(words) {
			t.Errorf("%d words became %q", len(words), d.Text)
		}
	})
}
