package ground

import (
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/detect"
)

// layout is the lines of a text that are not blank, and what each of them holds.
type layout struct {
	text   string
	lines  []text.Span
	shapes []shape // each is found when first asked for
}

type shape byte

const (
	unread shape = iota
	// outside is before the first line and after the last.
	outside
	// divider has no letter or digit.
	divider
	// unit has only a currency.
	unit
	// caption has words, and no value.
	caption
	// figures has numbers, and no words but units.
	figures
	mixed
)

const (
	// reach is how many bytes on each side of a place are read to tell how it stands.
	reach = 200
	// tallestStack is the most labels that are taken to stand above their values.
	tallestStack = 16
)

func newLayout(s string) *layout {
	l := &layout{text: s}
	start := 0
	for line := range strings.Lines(s) {
		if body := strings.TrimRightFunc(line, unicode.IsSpace); body != "" {
			l.lines = append(l.lines, text.Span{Start: start, End: start + len(body)})
		}
		start += len(line)
	}
	l.shapes = make([]shape, len(l.lines))
	return l
}

// lineAt returns the index of the line that holds a byte.
func (l *layout) lineAt(offset int) int {
	return max(0, sort.Search(len(l.lines), func(i int) bool { return l.lines[i].Start > offset })-1)
}

// line returns the start of a line, or "" outside the text.
func (l *layout) line(i int) string {
	if i < 0 || i >= len(l.lines) {
		return ""
	}
	return l.text[l.lines[i].Start:min(l.lines[i].End, l.lines[i].Start+5*reach)]
}

// beside returns what stands before a place on its first line, and after it on its last.
func (l *layout) beside(at text.Span) (before, after string) {
	before = l.text[max(0, at.Start-reach):at.Start]
	after, _, _ = strings.Cut(l.text[at.End:min(len(l.text), at.End+reach)], "\n")
	return before[strings.LastIndexByte(before, '\n')+1:], strings.TrimRightFunc(after, unicode.IsSpace)
}

// followsBlank reports whether there is a blank line before line i.
func (l *layout) followsBlank(i int) bool {
	return i > 0 && i < len(l.lines) && l.lines[i].Start-l.lines[i-1].End > 1 &&
		strings.Count(l.text[max(l.lines[i-1].End, l.lines[i].Start-reach):l.lines[i].Start], "\n") > 1
}

func (l *layout) shape(i int) shape {
	if i < 0 || i >= len(l.lines) {
		return outside
	}
	if l.shapes[i] == unread {
		l.shapes[i] = shapeOf(l.line(i))
	}
	return l.shapes[i]
}

var (
	// A rate or an aside belongs to a label, as in "Total (2 items) incl. 6% tax".
	rateOrAside = text.Pattern(`\d[\d.,]* ?%|\([^()]*\pL{2}[^()]*\)`)
	// An amount has decimals or a currency's sign. A measure such as 1.5L is none.
	amount = text.Pattern(`\d[.,]\d\d(?:$|[^\d%.,/]|[.,](?:$|\D))|\p{Sc} ?\d|\d ?[\p{Sc}円元원]`)
)

func shapeOf(line string) shape {
	switch {
	case !strings.ContainsFunc(line, text.IsWordRune):
		return divider
	case isFigures(line):
		return figures
	case detect.IsCurrency(strings.Trim(line, " \t():")):
		return unit
	}
	label := rateOrAside().ReplaceAllString(line, "")
	_, afterColon, _ := strings.Cut(strings.ReplaceAll(label, "：", ":"), ":")
	if strings.ContainsFunc(label, unicode.IsDigit) || hasValue(afterColon) {
		return mixed
	}
	return caption
}

func hasValue(s string) bool { return len(wordsIn(s)) > 0 }

// isFigures reports whether s has numbers and no words, apart from currencies and the likes of "2 x" and "4.40 kg".
func isFigures(s string) bool {
	numbers := 0
	for run, span := range text.Runs(s) {
		first, size := text.RuneAt(run, 0), utf8.RuneCountInString(run)
		switch {
		case unicode.IsDigit(first):
			numbers++
		case detect.IsCurrency(span.Of(s)):
		case numbers == 0, size > 3, size > 1 && text.Unspaced(first):
			return false
		case size == 3 && !amount().MatchString(s[:span.Start]) && strings.ContainsFunc(s[span.End:], unicode.IsDigit):
			return false // as in "2 Tea 4.00"
		}
	}
	return numbers > 0
}

// wordsIn returns the folded words of s, apart from currencies.
func wordsIn(s string) []string {
	var words []string
	for run, span := range text.Runs(s) {
		if !unicode.IsDigit(text.RuneAt(run, 0)) && !detect.IsCurrency(span.Of(s)) {
			words = append(words, run)
		}
	}
	return words
}

// isProse reports whether a clause reads as a part of a sentence, and not as a label with its value.
func isProse(clause string) bool {
	lower, unspaced := 0, 0
	for run, span := range text.Runs(clause) {
		switch first := text.RuneAt(clause, span.Start); {
		case text.Unspaced(first):
			unspaced += utf8.RuneCountInString(run)
		case unicode.IsLetter(first) && !unicode.IsUpper(first):
			lower++
		}
	}
	endsSentence := strings.ContainsRune(".!?。", text.RuneBefore(clause, len(clause)))
	return lower >= 4 || unspaced >= 10 || endsSentence && (lower >= 2 || unspaced >= 4)
}

// stack is the lines that may hold the value of a caption. OCR often reads a column of labels first, and then their
// values. Where the two differ in height, they may meet at the top or at the bottom.
type stack struct {
	text.Span
	// sure says that only one line can be meant, and filled that there are values enough for the caption to have one.
	sure, filled bool
}

func (l *layout) stack(i int) (s stack, found bool) {
	if l.shape(i) != caption {
		return s, false
	}
	past := func(from, step int, same shape) int {
		line := from
		for l.shape(line) == same && max(line-from, from-line) < tallestStack {
			line += step
		}
		return line
	}
	top, bottom := past(i, -1, caption)+1, past(i, 1, caption)
	values := past(bottom, 1, unit)
	end := past(values, 1, figures)
	if end == values {
		return s, false
	}
	within := func(line int) int { return max(values, min(line, end-1)) }
	fromTop, fromBottom := within(values+i-top), within(end-(bottom-i))
	return stack{
		Span:   l.between(min(fromTop, fromBottom), max(fromTop, fromBottom)),
		sure:   bottom-top == end-values || i == bottom-1 && end-values == 1,
		filled: end-values >= min(bottom-i, 3),
	}, true
}
