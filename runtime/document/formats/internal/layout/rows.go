package layout

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// row is the words at one height, from left to right.
type row struct {
	items       []item
	top, bottom float64
}

func rowsOf(items []item) []row {
	usual := Median(items, func(it item) float64 { return it.Size })
	slices.SortStableFunc(items, func(a, b item) int { return cmp.Compare(a.top+a.bottom, b.top+b.bottom) })
	var rows []row
	for _, it := range items {
		if len(rows) == 0 || !rows[len(rows)-1].takes(it) {
			rows = append(rows, row{top: it.top, bottom: it.bottom})
		}
		r := &rows[len(rows)-1]
		r.items = append(r.items, it)
		// The word of the most usual size sets the row's height, so that a large one cannot join two rows.
		if math.Abs(it.Size-usual) < math.Abs(r.size()-usual)-0.01 {
			r.top, r.bottom = it.top, it.bottom
		}
	}
	for i := range rows {
		slices.SortStableFunc(rows[i].items, leftToRight)
		rows[i].items = slices.CompactFunc(rows[i].items, overprinted)
	}
	return joinStaggered(rows)
}

func leftToRight(a, b item) int { return cmp.Compare(a.left, b.left) }

// joinStaggered gives a row to the one above if it stands half a line lower and in other columns, as do the amounts
// that are centred beside a description of two lines.
func joinStaggered(rows []row) []row {
	var joined []row
	for i, r := range rows {
		if last := len(joined) - 1; last >= 0 {
			shared := joined[last].overlap(r)
			nearerBelow := i+1 < len(rows) && r.overlap(rows[i+1]) > shared+0.15 && beside(r, rows[i+1])
			if shared > 0.12 && !nearerBelow && beside(joined[last], r) {
				joined[last].items = append(joined[last].items, r.items...)
				slices.SortStableFunc(joined[last].items, leftToRight)
				continue
			}
		}
		joined = append(joined, r)
	}
	return joined
}

// overlap is the share of the taller row's height that the two have in common.
func (r row) overlap(other row) float64 {
	return (min(r.bottom, other.bottom) - max(r.top, other.top)) / max(r.size(), other.size())
}

// beside reports whether the words of two rows keep clear of each other from left to right.
func beside(a, b row) bool {
	gap := a.size() / 2
	for i, j := 0, 0; i < len(a.items) && j < len(b.items); {
		switch {
		case a.items[i].right+gap < b.items[j].left:
			i++
		case b.items[j].right+gap < a.items[i].left:
			j++
		default:
			return false
		}
	}
	return true
}

func (r row) size() float64 { return r.bottom - r.top }

func (r row) takes(it item) bool {
	return min(r.bottom, it.bottom)-max(r.top, it.top) >= 0.45*min(r.size(), it.Size)
}

// overprinted reports whether a word is drawn again, for a shadow or to look bold.
func overprinted(a, b item) bool {
	near := min(0.15*a.Size, (a.right-a.left)/2)
	return a.Text == b.Text && math.Abs(a.left-b.left) < near && math.Abs(a.top-b.top) < near
}

// cells splits the row where the gap between two words is wider than a space.
func (r row) cells() [][]item {
	var cells [][]item
	start, reach := 0, math.Inf(-1)
	for i, it := range r.items {
		if i > 0 && it.left-reach > widestSpace(r.items[i-1], it) {
			cells, start = append(cells, r.items[start:i]), i
		}
		reach = max(reach, it.right)
	}
	return append(cells, r.items[start:])
}

// widestSpace is narrow between two numbers, which must not read as one. Justified prose has far wider spaces.
func widestSpace(a, b item) float64 {
	size := max(a.Size, b.Size)
	last, _ := utf8.DecodeLastRuneInString(a.Text)
	first, _ := utf8.DecodeRuneInString(b.Text)
	switch {
	case a.Field || b.Field:
		return math.Inf(-1)
	case strings.ContainsRune(".,;?!", last) && unicode.IsLetter(first):
		return 2.2 * size
	case unicode.IsDigit(last) && unicode.IsDigit(first):
		return 0.65 * size
	}
	return 1.15 * size
}
