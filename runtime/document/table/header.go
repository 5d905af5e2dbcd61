package table

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/document"
)

const (
	// rowsToHeader is how far down the header may be, not counting empty rows.
	rowsToHeader = 50
	// rowsOfLabels is how many rows are taken for labels. More of them may be a table.
	rowsOfLabels = 10
)

// Header is the row that names a sheet's columns.
type Header struct {
	Row
	// Names counts the expected names in it.
	Names int
	// UnderData is set if what is above it may be more than a title.
	UnderData bool
	// Mention is the line of a row that has an expected name and was taken for data, if no header has one.
	Mention int
	// Doubt is set if another row could as well be the header.
	Doubt error
}

// FindHeader takes the first row that has an expected name and starts a table. A later such row takes its place if it
// is wider or has more names, as a table has under a title or labels. If neither is clearly the one, that is a Doubt.
// Without any, it takes the first wide row, so that a message can list the columns.
//
// The error is one that ended the rows before a name was found.
func FindHeader(all iter.Seq2[Row, error], isName func(string) bool) (h Header, fault error) {
	var rows []Row
	for row, err := range all {
		if fault = err; err != nil || len(rows) == 2*rowsToHeader { // the rows below a header tell, too
			break
		}
		rows = append(rows, row)
	}
	at := 0
	for i, row := range rows[:min(len(rows), rowsToHeader)] {
		c := candidate{Row: row, above: rows[:i], below: rows[i+1:], names: countNames(row, isName)}
		switch {
		case h.Names == 0 && c.names > 0 && c.startsTable():
			h, at = Header{Row: row, Names: c.names, UnderData: !c.isWider(c.above)}, i
		case h.Names == 0:
			if c.names > 0 {
				h.Mention = cmp.Or(h.Mention, row.Line)
			} else if len(row.Cells) >= 2*len(h.Cells) {
				h.Row = row
			}
		case i-at <= rowsOfLabels && c.followsLabels():
			h, at = Header{Row: row, Names: c.names, UnderData: true}, i
		case !c.rivals(h):
		case c.outdoes(h, i-at):
			h, at = Header{Row: row, Names: c.names, UnderData: true}, i
		default:
			h.Row, h.Doubt = row, fmt.Errorf("row %d or row %d could be the header; leave one table, "+
				"with nothing above its header and no empty rows", h.Line, row.Line)
			return h, nil
		}
	}
	if h.Names == 0 {
		return h, fault
	}
	for _, row := range rows[at+1:] {
		if !slices.ContainsFunc(row.Cells, func(c Cell) bool { return h.reachesInto(c) && isName(c.Text) }) {
			break
		}
		h.Row = overlay(h.Row, row)
	}
	h.Names = max(h.Names, countNames(h.Row, isName))
	return h, nil
}

func countNames(row Row, isName func(string) bool) int {
	keys := map[string]bool{}
	for _, c := range row.Cells {
		if isName != nil && isName(c.Text) {
			keys[Key(c.Text)] = true
		}
	}
	return len(keys)
}

// candidate is a row that may be the header.
type candidate struct {
	Row
	above, below []Row
	names        int
}

// startsTable tells a header from a row of data in which a name is only a value, as "text" may be. A header is the
// first row, or is set off from those above, or has several names, or has a word where the rows below have numbers.
func (c candidate) startsTable() bool {
	if len(c.above) == 0 {
		return true
	}
	top := len(c.above) - 1 // the first of the rows above that no empty one parts
	for top > 0 && c.above[top-1].Number == c.above[top].Number-1 {
		top--
	}
	isSetOff := c.isWider(c.above[top:]) || c.followsGap() && !c.hasNumber()
	return c.continues(min(c.Width, 2)) && (isSetOff || c.names > 1 || slices.ContainsFunc(c.Cells, c.headsNumbers))
}

// rivals reports whether the row starts another table than an earlier header does, which fits at least as well.
func (c candidate) rivals(h Header) bool {
	if c.names < h.Names || c.Repeats(h.Row) || slices.ContainsFunc(c.Cells, h.reachesInto) {
		return false
	}
	isData := c.names == h.Names && c.hasNumber() && !c.followsGap()
	return !isData && c.startsTable() && (c.names > h.Names || c.continues(c.Width))
}

// outdoes reports whether an earlier header, some rows up, is only a title or a label.
func (c candidate) outdoes(h Header, distance int) bool {
	mayBeColumn := len(h.Cells) == 1 && distance > 1 && !c.followsGap()
	return distance <= rowsOfLabels && (c.names > h.Names || c.isWider(c.above) && !mayBeColumn)
}

// followsLabels reports whether a wider table starts here after an empty row, whatever names it has.
func (c candidate) followsLabels() bool {
	return c.followsGap() && !c.hasNumber() && c.isWider(c.above) && c.continues(c.Width) &&
		candidate{Row: c.below[0]}.isWider(c.above)
}

// followsGap is false in a file that has an empty row after each one.
func (c candidate) followsGap() bool {
	return len(c.below) > 0 && c.Number-c.above[len(c.above)-1].Number > c.below[0].Number-c.Number
}

func (c candidate) isWider(others []Row) bool {
	return !slices.ContainsFunc(others, func(other Row) bool { return len(other.Cells) >= len(c.Cells) })
}

// continues reports whether most rows below, up to an empty one, have a width. They lack it if a comma of a text has
// split this row.
func (c candidate) continues(width int) bool {
	rows, wide := 0, 0
	for i, row := range c.below {
		if i > 0 && row.Number-c.below[i-1].Number > c.below[0].Number-c.Number {
			break
		}
		if rows++; row.Width >= width {
			wide++
		}
	}
	return wide > 0 && 2*wide >= rows
}

func (c candidate) hasNumber() bool { return slices.ContainsFunc(c.Cells, Cell.IsNumeric) }

// headsNumbers reports whether a cell is the last word above a column of numbers.
func (c candidate) headsNumbers(cell Cell) bool {
	isNumber := func(row Row) bool { return row.At(cell.Column).IsNumeric() }
	isWord := func(row Row) bool { return row.At(cell.Column).Text != "" && !isNumber(row) }
	if len(c.above) > 1 && slices.ContainsFunc(c.above, isNumber) { // one may be the year in a title
		return false
	}
	upperHalf := c.below[:len(c.below)/2+1] // since a table may end with a total or a note
	return isWord(c.Row) && slices.ContainsFunc(upperHalf, isNumber) && !slices.ContainsFunc(upperHalf, isWord)
}

// reachesInto reports whether a cell of a lower row is one of the header's, merged over both.
func (h Header) reachesInto(c Cell) bool { return c.merged && h.At(c.Column).Text == c.Text }

// overlay makes one header of two rows. A column has its lower name, if there is one.
func overlay(upper, lower Row) Row {
	cells := slices.Concat(lower.Cells, upper.Cells)
	slices.SortStableFunc(cells, byColumn)
	lower.Cells = slices.CompactFunc(cells, func(a, b Cell) bool { return a.Column == b.Column })
	return lower
}

// Repeats reports whether a row is a copy of a header, as files that were joined have.
func (r Row) Repeats(header Row) bool {
	return slices.EqualFunc(r.Cells, header.Cells, func(a, b Cell) bool {
		return a.Column == b.Column && strings.EqualFold(document.TrimMark(a.Text), b.Text)
	})
}
