package ground

import (
	"iter"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/conductor/conductor/runtime/internal/text"
)

// Row is an entry of a listing, such as a line of an invoice.
type Row struct {
	Name, Amount *Value
	// Details are such as a count and a price for each.
	Details []*Value
}

// RowPlaces says where a row stands. A detail that need not be printed may have an empty span.
type RowPlaces struct {
	// Name has several pieces if other cells interrupt it.
	Name    []text.Span
	Amount  text.Span
	Details []text.Span
}

// Listing finds rows in the order of the text, and stops before the first that is not there.
//
// A row's figures may stand above or below its name, so nearness alone would give it those of its neighbour too.
// The order settles that: names and amounts must both run down the text.
func (src *Source) Listing(rows []Row) []RowPlaces {
	l := rowFinder{Source: src, page: src.layout(), cells: sync.OnceValue(src.indexCells), lastName: -1, lastAmount: -1}
	l.count, l.reach = len(rows), tallestStack+3*min(len(rows), 50)
	found := l.all(rows)
	// Where each cell has a line of its own, the first amount may have been taken from the column of prices.
	if len(found) > 0 && len(found) < len(rows) && l.isCell(l.page.lineAt(found[0].Amount.Start)) {
		l.amountEnd = found[0].Amount.End
		if again := l.all(rows); len(again) > len(found) {
			return again
		}
	}
	return found
}

// all works on a copy of the finder, which can therefore start again.
func (l rowFinder) all(rows []Row) []RowPlaces {
	var found []RowPlaces
	for _, row := range rows {
		at, ok := l.next(row)
		if !ok {
			break
		}
		found = append(found, at)
		l.done++
		l.nameEnd, l.amountEnd = at.Name[len(at.Name)-1].End, at.Amount.End
		l.lastName, l.lastAmount = l.page.lineAt(l.nameEnd-1), l.page.lineAt(at.Amount.Start)
	}
	return found
}

type rowFinder struct {
	*Source
	page  *layout
	cells func() index
	// count is the number of rows, and done that of those which were found.
	count, done int
	// reach is how many lines may part a column of names from the column of their amounts.
	reach int
	// These are the bytes at which the row before ends, and their lines.
	nameEnd, amountEnd   int
	lastName, lastAmount int
}

// placesIn returns the places of a value in a part of the text.
func (l *rowFinder) placesIn(v *Value, part text.Span) []text.Span {
	if places := overlapping(l.places(v), part); len(places) > 0 || !v.key.isNumber {
		return places
	}
	return overlapping(l.cells()[v.key.text], part)
}

// indexCells reads the likes of 6 145,00 as a count and a price, which in a row they may be.
func (src *Source) indexCells() index {
	x := index{}
	for _, n := range src.Numbers() {
		count, _, isSpaced := strings.Cut(n.Of(src.Text), " ")
		if !isSpaced || n.Spelled {
			continue
		}
		space := n.Start + len(count)
		for _, cell := range []text.Span{{Start: n.Start, End: space}, {Start: space + 1, End: n.End}} {
			if written := cell.Of(src.Text); !isPadded(written) {
				for _, key := range New(written).Quantities() {
					x.add(key, cell)
				}
			}
		}
	}
	return x
}

// tallestRow is the most lines that one row is taken to have.
const tallestRow = 8

func (l *rowFinder) next(row Row) (RowPlaces, bool) {
	for name := range l.names(row.Name) {
		first, last := l.page.lineAt(name[0].Start), l.page.lineAt(name[len(name)-1].End-1)
		// A name comes before the last row's amount only where OCR has read a column of names first.
		if first < l.lastAmount && l.amountLines(l.lastName, first) > 0 {
			continue
		}
		for _, amount := range l.amounts(row.Amount, name, first, last) {
			if details, ok := l.details(row.Details, name, amount); ok {
				return RowPlaces{name, amount, details}, true
			}
		}
	}
	return RowPlaces{}, false
}

// names yields the places of a name after the row before: first those that have it whole.
func (l *rowFinder) names(name *Value) iter.Seq[[]text.Span] {
	return func(yield func([]text.Span) bool) {
		rest := text.Span{Start: l.nameEnd, End: len(l.Text)}
		whole := overlapping(l.places(name), rest)
		words := slices.Collect(wordTokens(name.key.text))
		for token, at := range text.Tokens(rest.Of(l.Text)) {
			start := rest.Start + at.Start
			for ; len(whole) > 0 && whole[0].Start <= start; whole = whole[1:] {
				if whole[0].Start >= rest.Start && !yield([]text.Span{whole[0]}) {
					return
				}
			}
			if len(words) == 0 || token != words[0] {
				continue
			}
			if pieces := l.interrupted(words, start); pieces != nil && !yield(pieces) {
				return
			}
		}
	}
}

func wordTokens(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for token := range text.Tokens(s) {
			if strings.ContainsFunc(token, text.IsWordRune) && !yield(token) {
				return
			}
		}
	}
}

// interrupted finds the words of a name that wraps in its cell, so that the row's figures stand in between.
func (l *rowFinder) interrupted(words []string, start int) []text.Span {
	first := l.page.lineAt(start)
	end := min(l.page.between(first, first+tallestRow).End, start+tallestRow*reach)
	var pieces []text.Span
	adjoins := false
	for token, at := range text.Tokens(l.Text[start:end]) {
		switch {
		case token != words[0]:
			adjoins = adjoins && !strings.ContainsFunc(token, text.IsWordRune)
			continue
		case adjoins:
			pieces[len(pieces)-1].End = start + at.End
		default:
			pieces = append(pieces, text.Span{Start: start + at.Start, End: start + at.End})
		}
		if words, adjoins = words[1:], true; len(words) == 0 {
			if len(pieces) > 1 && l.amountLines(first-1, l.page.lineAt(start+at.Start)+1) > 1 {
				return nil // these are the words of two rows
			}
			return pieces
		}
	}
	return nil
}

// amountLines counts the lines between two others that end in an amount.
func (l *rowFinder) amountLines(above, below int) int {
	n := 0
	for i := above + 1; i < below; i++ {
		if endsInAmount().MatchString(l.page.line(i)) {
			n++
		}
	}
	return n
}

// amounts returns the places that a name's amount may have: on its own lines, and then on others.
func (l *rowFinder) amounts(amount *Value, name []text.Span, first, last int) []text.Span {
	const mostTried = 64
	around := l.page.between(first-l.reach, last+l.reach)
	around.Start = min(max(around.Start, l.amountEnd), around.End)
	places := l.placesIn(amount, around)
	if unsigned, isNegative := strings.CutPrefix(amount.key.text, "-"); isNegative && amount.key.isNumber {
		places = slices.Concat(places, l.placesIn(&Value{key: valueKey{unsigned, true}}, around))
		slices.SortFunc(places, byStart)
	}
	places = places[:min(len(places), mostTried)]
	inName := text.Overlapping(name)
	var own, others []text.Span
	for i, at := range places {
		line := l.page.lineAt(at.Start)
		// The amount follows the price for each, which is often the same.
		again := i+1 < len(places) && l.page.lineAt(places[i+1].Start) == line &&
			!isNamed(l.Text[at.End:max(at.End, places[i+1].Start)])
		switch {
		case again || inName(at) || strings.HasPrefix(strings.TrimLeft(l.Text[at.End:], " "), "%"):
		case first <= line && line <= last:
			own = append(own, at)
		case line > l.lastAmount && l.completes(line, name, first, last):
			others = append(others, at)
		}
	}
	return append(own, others...)
}

var startsWithWord = text.Pattern(`^\pL{3,}(?:[\s:]|$)`)

// completes reports whether another line may hold the amount of a name.
func (l *rowFinder) completes(line int, name []text.Span, first, last int) bool {
	written := strings.TrimSpace(l.page.line(line))
	bare := !isNamed(written) && (l.page.shape(line) == figures || !startsWithWord().MatchString(written))
	if _, after := l.page.beside(name[0]); endsInAmount().MatchString(after) {
		return bare && line == last+1
	}
	// In a column that was read on its own, each amount follows the one before.
	if inColumn := l.lastAmount >= 0 && (line < l.lastName || first < l.lastAmount); inColumn && l.isCell(line) {
		return l.amountLines(l.lastAmount, line) == 0 && (l.done > 1 || l.startsColumn(l.lastAmount))
	}
	if line < first {
		return line > l.lastName && (l.isCell(line) || first-line <= 2 && l.amountLines(line, first) == 0)
	}
	return bare || line-last < tallestRow && l.amountLines(last, line) == 0
}

// startsColumn reports whether the amounts just above a line make whole columns, so that it is not within one.
func (l *rowFinder) startsColumn(line int) bool {
	top := line
	for l.isCell(top-1) && endsInAmount().MatchString(l.page.line(top-1)) {
		top--
	}
	return (line-top)%l.count == 0
}

// isCell reports whether a line has one figure, and nothing else but its unit.
func (l *rowFinder) isCell(line int) bool {
	return l.page.shape(line) == figures && len(number().FindAllString(l.page.line(line), 2)) == 1
}

var timesPrice = text.Pattern(`^\D{0,10}[\d.,]+ ?\pL{0,6} ?[xX×*@] ?\PL?[A-Z]{0,3} ?\d`)

// isRow reports whether a line has a name and an amount of its own, which "0.5 kg x 1.99 EUR/kg" has not.
func isRow(line string) bool {
	return isNamed(line) && endsInAmount().MatchString(line) && !timesPrice().MatchString(line)
}

// details finds each value on the lines from a row's name to its amount, or on a line next to those that is no row.
func (l *rowFinder) details(values []*Value, name []text.Span, amount text.Span) ([]text.Span, bool) {
	line := l.page.lineAt(amount.Start)
	first, last := l.page.lineAt(name[0].Start), l.page.lineAt(name[len(name)-1].End-1)
	top, bottom := min(first, line), max(last, line)
	parts := []text.Span{l.page.lines[line], l.page.between(top, bottom)}
	for _, i := range []int{bottom + 1, top - 1} {
		// Where names and amounts have lines of their own, the next line with an amount is another row's.
		isOthers := (line < first || line > last) && endsInAmount().MatchString(l.page.line(i))
		if l.page.shape(i) > divider && !isRow(l.page.line(i)) && !isOthers && i != l.lastAmount {
			parts = append(parts, l.page.lines[i])
		}
	}
	if line < first-1 && l.isCell(line) { // the columns came before the names
		parts = parts[:1]
		for i := line - l.count; i > line-l.reach && l.isCell(i); i -= l.count {
			parts = append(parts, l.page.lines[i])
		}
	}
	found := make([]text.Span, len(values))
	for i, v := range values {
		var in []text.Span
		for _, part := range parts {
			places := l.placesIn(v, part)
			in = append(in, places[:min(len(places), tallestStack)]...)
		}
		// A place of its own is the likeliest, but a name may hold the count, and one figure be price and amount.
		taken := func(at text.Span) bool {
			return at == amount || text.Overlapping(name)(at) || slices.Contains(found, at)
		}
		switch free := slices.DeleteFunc(slices.Clone(in), taken); {
		case len(free) > 0:
			found[i] = free[0]
		case l.isProduct(amount, name) && (len(in) == 0 || in[0] == amount):
			return nil, false
		case v.key == valueKey{"1", true}: // a count of one is seldom printed
		case len(in) > 0:
			found[i] = in[0]
		default:
			return nil, false
		}
	}
	return found, true
}

// isProduct reports whether an amount follows a count other than one and a price that make it, as in "12 15.00 180.00".
func (l *rowFinder) isProduct(amount text.Span, name []text.Span) bool {
	before, _ := l.page.beside(amount)
	start, inName := amount.Start-len(before), text.Overlapping(name)
	whole, _ := l.figureIn(amount)
	var factors []float64
	for _, m := range number().FindAllStringIndex(before, -1) {
		at := text.Span{Start: start + m[0], End: start + m[1]}
		figure, ok := l.figureIn(at)
		if !ok || inName(at) || math.Abs(figure) == 1 || figure == 0 {
			continue
		}
		makesIt := func(other float64) bool { return math.Abs(math.Abs(other*figure)-math.Abs(whole)) < 0.01 }
		if slices.ContainsFunc(factors, makesIt) {
			return true
		}
		factors = append(factors, figure)
	}
	return false
}
