package layout

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"
	"unicode"
	"unicode/utf8"
)

const (
	// narrowestGutter is in font sizes.
	narrowestGutter = 0.7
	// These keep the work in proportion to the number of words.
	mostGutters, deepest = 8, 8
)

// blocks returns the rows in reading order. Rows stay whole unless there is prose on both sides of a gutter, since
// a table that is read by columns gives its amounts to the wrong items.
func blocks(rows []row, depth int) [][]row {
	if len(rows) == 0 {
		return nil
	}
	if depth == deepest {
		return [][]row{rows}
	}
	var best gutter
	var spans []span
	for _, g := range gutters(rows) {
		if found := g.columns(rows); height(found) > height(spans) {
			best, spans = g, found
		}
	}
	if spans == nil {
		return [][]row{rows}
	}
	var ordered [][]row
	done := 0
	for _, s := range spans {
		left, right := best.sides(rows[s.start:s.end])
		for _, part := range [][]row{rows[done:s.start], left, right} {
			ordered = append(ordered, blocks(part, depth+1)...)
		}
		done = s.end
	}
	return append(ordered, blocks(rows[done:], depth+1)...)
}

// span is a range of rows.
type span struct{ start, end int }

func height(spans []span) int {
	rows := 0
	for _, s := range spans {
		rows += s.end - s.start
	}
	return rows
}

// gutter is an upright strip that may part two columns.
type gutter struct{ left, right float64 }

// gutters returns the strips before the places where most lines start.
func gutters(rows []row) []gutter {
	size := Median(rows, row.size)
	step := size / 2
	starts := map[int][]float64{}
	margin := math.Inf(1)
	for _, r := range rows {
		margin = min(margin, r.items[0].left)
	}
	for _, r := range rows {
		for i, it := range r.items {
			if it.left > margin+6*size && (i == 0 || it.left-r.items[i-1].right > narrowestGutter*size) {
				starts[int(it.left/step)] = append(starts[int(it.left/step)], it.left)
			}
		}
	}
	places := slices.SortedFunc(maps.Keys(starts), func(a, b int) int {
		return cmp.Or(len(starts[b])-len(starts[a]), a-b)
	})
	var found []gutter
	for _, place := range places[:min(len(places), mostGutters)] {
		edge := slices.Min(starts[place])
		found = append(found, gutter{edge - narrowestGutter*size, edge - 0.3*size})
	}
	return found
}

func (g gutter) crosses(r row) bool {
	return slices.ContainsFunc(r.items, func(it item) bool { return it.left < g.right && it.right > g.left })
}

// sides makes rows anew for each side, since two columns need not have their lines at the same heights.
func (g gutter) sides(rows []row) (left, right []row) {
	var before, after []item
	for _, r := range rows {
		at := sort.Search(len(r.items), func(i int) bool { return r.items[i].left >= g.right })
		before, after = append(before, r.items[:at]...), append(after, r.items[at:]...)
	}
	return rowsOf(before), rowsOf(after)
}

// columns returns the ranges of rows in which the gutter parts two columns of prose. It judges a band at a time, so
// that a table above or below them stays whole even if it leaves the gutter free.
func (g gutter) columns(rows []row) []span {
	var spans []span
	open := false // whether the last span may go on
	for start := 0; start < len(rows); {
		if g.crosses(rows[start]) {
			start, open = start+1, false
			continue
		}
		end := start + 1
		for end < len(rows) && !g.crosses(rows[end]) && rows[end].top-rows[end-1].bottom < rows[end].size() {
			end++
		}
		left, right := g.sides(rows[start:end])
		onLeft, onRight := proseOf(left), proseOf(right)
		both := onLeft.flows(2) && onRight.flows(2) && len(left)+len(right) >= 6 ||
			onLeft.flows(8) && onRight.ends() || onRight.flows(8) && onLeft.ends() || runsOn(left, right)
		switch {
		case open && (both || onLeft.flows(2) && len(right) == 0 || onRight.flows(2) && len(left) == 0):
			spans[len(spans)-1].end = end
		case both:
			spans, open = append(spans, span{start, end}), true
		case len(left) > 1 && len(right) > 1 && !onLeft.flows(4) && !onRight.flows(4):
			open = false
		}
		start = end
	}
	for i, s := range spans {
		spans[i].end = s.start + g.foot(rows[s.start:s.end])
	}
	return spans
}

// foot returns how many rows belong to two columns. If both end at about one height, a heading or a paragraph below
// them is not more of the first, though it may be short enough to leave the gutter free.
func (g gutter) foot(rows []row) int {
	end := len(rows)
	for end > 1 && rows[end-1].items[len(rows[end-1].items)-1].left < g.right {
		end--
	}
	for at := end; at < min(end+2, len(rows)); at++ {
		left, _ := g.sides(rows[:at])
		heading := rows[at].size() > 1.15*rows[at-1].size()
		if len(left) > 0 && (heading || apart(rows[at-1], rows[at])) && breaksOff(left[len(left)-1]) ||
			heading && !proseOf(rows[at:]).flows(2) {
			return at
		}
	}
	return len(rows)
}

// runsOn reports whether a sentence goes from the foot of one column to the head of the next, however short they are.
func runsOn(left, right []row) bool {
	if len(left) < 2 || len(right) == 0 || len(right) > len(left) || proseOf(right[:1]).continued == 0 {
		return false
	}
	return breaksOff(left[len(left)-1]) && breaksOff(left[len(left)-2]) && proseOf(left[len(left)-1:]).continued == 1
}

// breaksOff reports whether a row is a full line of prose that ends in the middle of a sentence.
func breaksOff(r row) bool {
	last, _ := utf8.DecodeLastRuneInString(r.items[len(r.items)-1].Text)
	return len(r.items) >= 6 && len(r.cells()) == 1 && (unicode.IsLower(last) || last == ',' || last == '-')
}

// prose counts what tells running text from a table's cells.
type prose struct {
	// long lines have several words in each cell. Of those, continued ones start in the middle of a sentence.
	lines, long, continued int
}

func proseOf(rows []row) prose {
	p := prose{lines: len(rows)}
	for _, r := range rows {
		cells := r.cells()
		if utf8.RuneCountInString(cells[0][0].Text) <= 4 && len(cells[0]) == 1 && len(cells) > 1 {
			cells = cells[1:] // a bullet, or the number of a clause
		}
		if slices.ContainsFunc(cells, short) {
			continue
		}
		p.long++
		if first, _ := utf8.DecodeRuneInString(cells[0][0].Text); unicode.IsLetter(first) && !unicode.IsUpper(first) {
			p.continued++
		}
	}
	return p
}

func (p prose) flows(lines int) bool {
	return p.long >= lines && 5*p.long >= 2*p.lines && 4*p.continued >= p.long
}

// ends reports whether the lines could be the last of a paragraph.
func (p prose) ends() bool { return p.lines <= 3 && p.continued > 0 }

func short(cell []item) bool {
	words, letters := len(cell), 0
	for _, it := range cell {
		for _, r := range it.Text {
			switch {
			case unspaced(r):
				words, letters = words+1, letters+2
			case unicode.IsLetter(r):
				letters++
			}
		}
	}
	return words < 3 || letters < 16
}

// unspaced reports whether a character is of a script that has no spaces between words.
func unspaced(r rune) bool {
	return r >= 0xE00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}
