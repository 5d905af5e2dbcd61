// Package layout puts the words of a page in reading order, whether a PDF has them or OCR found them. Start at Write.
//
//	rows.go     groups words into rows, and a row's words into cells
//	columns.go  tells columns of prose from those of a table
//	write.go    writes rows as lines, with words in the order of their script and whole again after a hyphen
package layout

import (
	"cmp"
	"math"
	"slices"

	"github.com/conductor/conductor/runtime/document"
)

// Word is a word on a page, whose y axis points down.
type Word struct {
	Text string
	Box  document.Box
	// X and Y are a point on its baseline, and Size is that of its font.
	X, Y, Size float64
	// Angle is the direction of the baseline, in degrees clockwise.
	Angle float64
	OCR   bool
	// Field says that it is a form's value, which is a cell of its own.
	Field bool
}

// Turned returns the word as it stands once its page, of the given size, is turned clockwise by quarters.
func (w Word) Turned(quarters int, width, height float32) Word {
	for range quarters {
		w.Box = document.Box{height - w.Box[3], w.Box[0], height - w.Box[1], w.Box[2]}
		w.X, w.Y, w.Angle = float64(height)-w.Y, w.X, w.Angle+90
		width, height = height, width
	}
	return w
}

// Write adds words to the builder's current page. A tab parts the cells of a row, and an empty line parts blocks.
func Write(b *document.Builder, words []Word) {
	w := writer{Builder: b, page: words}
	for _, group := range byDirection(words) {
		for _, block := range blocks(rowsOf(level(group)), 0) {
			w.block(block)
		}
	}
}

// byDirection groups the words that run the same way, the largest group first. So a stamp or a note along the margin
// does not break into the lines that it crosses.
func byDirection(words []Word) [][]*Word {
	const tolerance = 6 // degrees
	var groups [][]*Word
	for i := range words {
		at := slices.IndexFunc(groups, func(group []*Word) bool {
			return math.Abs(math.Remainder(group[0].Angle-words[i].Angle, 360)) <= tolerance
		})
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], &words[i])
	}
	slices.SortStableFunc(groups, func(a, b []*Word) int { return len(b) - len(a) })
	return groups
}

// item is a word on a page that was turned until the word is level. A page that is mostly in a right-to-left script is
// mirrored too, so that what is read first is always on the left.
type item struct {
	*Word
	left, right, top, bottom float64
	mirrored                 bool
}

func level(words []*Word) []item {
	first := words[0].Angle
	angle := first + Median(words, func(w *Word) float64 { return math.Remainder(w.Angle-first, 360) })
	sin, cos := math.Sincos(angle * math.Pi / 180)
	lean := 0
	for _, w := range words {
		lean += direction(w.Text)
	}
	items := make([]item, len(words))
	for i, w := range words {
		width, height := float64(w.Box[2]-w.Box[0]), float64(w.Box[3]-w.Box[1])
		middle := (float64(w.Box[0])+width/2)*cos + (float64(w.Box[1])+height/2)*sin
		half := (width*math.Abs(cos) + height*math.Abs(sin)) / 2
		if lean < 0 {
			middle = -middle
		}
		base := w.Y*cos - w.X*sin
		items[i] = item{w, middle - half, middle + half, base - 0.8*w.Size, base + 0.2*w.Size, lean < 0}
	}
	return items
}

// Median returns the middle one of the values that a list has, or 0 if it is empty.
func Median[T any](list []T, value func(T) float64) float64 {
	if len(list) == 0 {
		return 0
	}
	values := make([]float64, len(list))
	for i, entry := range list {
		values[i] = value(entry)
	}
	slices.SortFunc(values, cmp.Compare)
	return values[len(values)/2]
}
