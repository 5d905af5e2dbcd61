package layout

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/document"
)

const softHyphen = "\u00ad"

type writer struct {
	*document.Builder
	page    []Word
	started bool
	// known has the page's words in lower case, once a hyphen needs them.
	known map[string]bool
}

func (w *writer) block(rows []row) {
	lines := make([][][]item, len(rows))
	for i, r := range rows {
		lines[i] = r.cells()
		for _, cell := range lines[i] {
			order(cell)
		}
	}
	for i, cells := range lines {
		if len(cells[0]) == 0 {
			continue // its only word ended the line above
		}
		if w.started && (i == 0 || apart(rows[i-1], rows[i])) {
			w.Write("\n")
		}
		w.started = true
		last := cells[len(cells)-1]
		var rest *item
		if i+1 < len(rows) && len(cells) == 1 && len(lines[i+1]) == 1 && !apart(rows[i], rows[i+1]) {
			next := lines[i+1][0]
			if start, broken := w.unbreak(last[len(last)-1].Text, next[0].Text); broken {
				whole := *last[len(last)-1].Word
				whole.Text = start
				last[len(last)-1].Word, rest, lines[i+1][0] = &whole, &next[0], next[1:]
			}
		}
		w.line(cells)
		if rest != nil {
			w.word(*rest)
		}
		w.EndLine()
	}
}

func apart(above, below row) bool {
	return below.top-above.bottom > 0.9*min(above.size(), below.size())
}

func (w *writer) line(cells [][]item) {
	for i, cell := range cells {
		if i > 0 {
			w.Write("\t")
		}
		for j, it := range cell {
			switch {
			case j == 0:
			case exponent(cell[j-1], cell[j:]):
				w.Write("^")
			case spaced(cell[j-1], it):
				w.Write(" ")
			}
			w.word(it)
		}
	}
}

// exponent reports whether the first of some words is a raised number that follows a digit, and not part of a fraction.
func exponent(before item, rest []item) bool {
	it := rest[0]
	last, _ := utf8.DecodeLastRuneInString(before.Text)
	first, _ := utf8.DecodeRuneInString(strings.TrimLeft(it.Text, "+-−–"))
	if !unicode.IsDigit(last) || !unicode.IsDigit(first) || it.OCR {
		return false
	}
	fraction := strings.ContainsAny(it.Text, "/⁄") || len(rest) > 1 && strings.IndexAny(rest[1].Text, "/⁄") == 0
	raised := it.Size < 0.9*before.Size && before.bottom-it.bottom > 0.2*before.Size
	return raised && !fraction && math.Abs(it.left-before.right) < 0.15*before.Size
}

// spaced is false between the parts of one word, such as a unit and its exponent, and between the characters of Chinese
// or Japanese, which OCR gives as words.
func spaced(a, b item) bool {
	last, _ := utf8.DecodeLastRuneInString(a.Text)
	first, _ := utf8.DecodeRuneInString(b.Text)
	gap := max(b.left-a.right, a.left-b.right) / max(a.Size, b.Size)
	switch {
	case unspaced(last) && unspaced(first):
		return gap > 0.4
	case a.OCR || b.OCR || gap < -0.1 || direction(a.Text)*direction(b.Text) < 0:
		return true
	case math.Abs(a.Size-b.Size) > 0.1*a.Size:
		return gap > 0.01 && (gap > 0.1 || !unicode.IsPunct(first)) || unicode.IsDigit(last) && unicode.IsDigit(first)
	}
	return gap > 0.01 || unicode.IsDigit(last) || unicode.IsDigit(first) // cells that touch
}

func (w *writer) word(it item) {
	box := it.Box
	for i, edge := range box {
		box[i] = float32(math.Round(float64(edge)*10) / 10)
	}
	// A soft hyphen that is drawn is a hyphen: many fonts give both the same glyph.
	w.Word(strings.ReplaceAll(it.Text, softHyphen, "-"), document.Word{Box: box, OCR: it.OCR})
}

// unbreak reports whether a line's last word goes on in the next line, and returns it as it stands before its rest.
// The hyphen stays if it looks like the word's own.
func (w *writer) unbreak(end, next string) (string, bool) {
	last, size := utf8.DecodeLastRuneInString(end)
	start := end[:len(end)-size]
	before, _ := utf8.DecodeLastRuneInString(start)
	first, _ := utf8.DecodeRuneInString(next)
	if !strings.ContainsRune("-\u2010"+softHyphen, last) || !unicode.IsLetter(before) || !unicode.IsLetter(first) {
		return "", false
	}
	if w.known == nil {
		w.known = map[string]bool{}
		for _, word := range w.page {
			w.known[bare(word.Text)] = true
		}
	}
	a, b := bare(start), bare(next)
	switch {
	case w.known[a+b]:
		return start, true
	case b == "and" || b == "or" || b == "und" || b == "oder": // as in "pre- and post-war"
		return "", false
	case w.known[a+"-"+b], strings.ContainsAny(a+b, "-@/.0123456789"), unicode.IsUpper(first) != unicode.IsUpper(before):
		return end, true
	}
	return start, true
}

func bare(word string) string {
	return strings.ToLower(strings.TrimFunc(word, func(r rune) bool {
		return unicode.IsPunct(r) && r != '-'
	}))
}

// order puts a cell's words in the order in which they were typed: by the direction that most of them have, and with
// each run of the other direction reversed.
func order(cell []item) {
	if cell[0].mirrored {
		slices.Reverse(cell)
	}
	lean := 0
	for _, it := range cell {
		lean += direction(it.Text)
	}
	against := -1
	if lean < 0 || lean == 0 && cell[0].mirrored && slices.ContainsFunc(cell, rightToLeft) {
		slices.Reverse(cell)
		against = 1
	}
	for start := 0; start < len(cell); start++ {
		if direction(cell[start].Text) != against {
			continue
		}
		last := start
		for i := start; i < len(cell) && direction(cell[i].Text) != -against; i++ {
			if direction(cell[i].Text) == against {
				last = i
			}
		}
		slices.Reverse(cell[start : last+1])
		start = last
	}
}

func rightToLeft(it item) bool { return direction(it.Text) < 0 }

// direction is -1 for a word that is written from right to left, 1 for another, and 0 for one without letters.
func direction(word string) int {
	for _, r := range word {
		switch {
		case RightToLeft(r):
			return -1
		case unicode.IsLetter(r):
			return 1
		}
	}
	return 0
}

// RightToLeft reports whether a character is a letter of a script that is written from right to left.
func RightToLeft(r rune) bool {
	return r >= 0x590 && unicode.IsLetter(r) &&
		unicode.In(r, unicode.Hebrew, unicode.Arabic, unicode.Syriac, unicode.Thaana, unicode.Nko)
}
