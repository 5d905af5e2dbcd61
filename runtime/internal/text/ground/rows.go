package ground

import (
	"slices"
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
)

// Together returns a place for each value in one row, which is that of the first value. Given a number of lines, it
// takes any places within that many lines instead. ambiguous says that another row has them too.
func (src *Source) Together(values []*Value, lines int) (found []text.Span, ambiguous bool) {
	places := make([][]text.Span, len(values))
	for i, v := range values {
		places[i] = src.places(v)
	}
	page := src.layout()
	// Starting from the rarest value keeps a list of like rows linear.
	rarest := slices.MinFunc(places, func(a, b []text.Span) int { return len(a) - len(b) })
	for _, anchor := range rarest {
		for _, row := range page.rowsNear(anchor, places[0], lines) {
			switch in := row.holds(places); {
			case in == nil:
			case found == nil:
				found = in
			case in[0] != found[0]:
				return found, true
			}
		}
	}
	return found, false
}

// row is the place of a first value, and the parts of the text that go with it, the nearest first.
type row struct {
	first text.Span
	parts []text.Span
}

// rowsNear returns the rows of the first value's places that may hold the anchor.
func (l *layout) rowsNear(anchor text.Span, firsts []text.Span, lines int) []row {
	at := l.lineAt(anchor.Start)
	near := overlapping(firsts, anchor)
	if len(near) == 0 {
		near = overlapping(firsts, l.between(at-max(lines, tallestStack), at+max(lines, 1)))
	}
	var rows []row
	for _, first := range near[:min(len(near), 2*tallestStack)] {
		if lines == 0 {
			rows = append(rows, row{first, l.rowOf(first)})
			continue
		}
		last := l.lineAt(first.End - 1)
		for top := last - lines + 1; top <= l.lineAt(first.Start); top++ {
			rows = append(rows, row{first, []text.Span{l.window(first, top, top+lines-1)}})
		}
	}
	return rows
}

// between returns the lines from one to another, as far as the text has them.
func (l *layout) between(first, last int) text.Span {
	return text.Span{Start: l.lines[max(first, 0)].Start, End: l.lines[min(last, len(l.lines)-1)].End}
}

// window returns the lines from top to bottom, but for those that a divider parts from a place.
func (l *layout) window(at text.Span, top, bottom int) text.Span {
	first, last := l.lineAt(at.Start), l.lineAt(at.End-1)
	for first > top && l.shape(first-1) > divider {
		first--
	}
	for last < bottom && l.shape(last+1) > divider {
		last++
	}
	return l.between(first, last)
}

// holds returns a place in the row for each value, or nil. A value is not found inside the first one.
func (r row) holds(places [][]text.Span) []text.Span {
	found := []text.Span{r.first}
	apart := func(at text.Span) bool { return at.End <= r.first.Start || at.Start >= r.first.End }
	for i, all := range places[1:] {
		for _, part := range r.parts {
			in := overlapping(all, part)
			if j := slices.IndexFunc(in, apart); j >= 0 {
				found = append(found, in[j])
				break
			}
		}
		if len(found) < i+2 {
			return nil
		}
	}
	return found
}

// rowOf returns a place's own lines, and those that complete them. A name without an amount takes the nearest line
// with one, and any line takes the lines of bare figures next to it.
func (l *layout) rowOf(at text.Span) []text.Span {
	const tallest = 3
	first, last := l.lineAt(at.Start), l.lineAt(at.End-1)
	parts := []text.Span{l.between(first, last)}
	_, after := l.beside(at)
	isComplete := endsInAmount().MatchString(after)
	if !isComplete {
		if stack, found := l.stack(last); found {
			if parts = append(parts, stack.Span); stack.sure && l.shape(last+1) == caption {
				return parts
			}
		}
		// Where prices are whole numbers, a line that ends in one is complete beside another of its kind.
		wantsAmount := !endsInNumber().MatchString(after)
		for i := last + 1; i <= last+tallest && l.shape(i) > divider; i++ {
			if endsInAmount().MatchString(l.line(i)) || wantsAmount && l.shape(i) == figures {
				parts, last = append(parts, l.between(last+1, i)), i
				break
			}
		}
		if endsInAmount().MatchString(l.line(first-1)) && !isNamed(l.line(first-1)) {
			parts = append(parts, l.lines[first-1])
		}
	}
	if l.shape(last+1) == figures {
		parts = append(parts, l.lines[last+1])
	}
	if l.shape(first-1) == figures {
		parts = append(parts, l.lines[first-1])
	}
	return parts
}

var (
	// A short mark of the tax rate may follow the amount.
	endsInAmount = text.Pattern(`(?:\d[.,]\d\d|\p{Sc} ?\d[\d.,]*|\d ?[\p{Sc}円元원])` +
		`[-)]? ?\p{Sc}?(?: ?[\p{Lu}*#]{1,3}\d?)?[\s|]*$`)
	endsInNumber = text.Pattern(`\d[\s|]*$`)
)

// isNamed reports whether a line has a name of its own, and not only codes, counts and units.
func isNamed(line string) bool {
	return slices.ContainsFunc(strings.Fields(line), func(word string) bool {
		return len(word) > len("UNIT") && !strings.ContainsFunc(word, unicode.IsDigit)
	})
}
