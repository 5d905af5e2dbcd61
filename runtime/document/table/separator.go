package table

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
)

const (
	// Of two separators that fit equally well, the earlier is less likely to be there by chance.
	separators = "\t;|,"
	// oneColumn is a separator that no text has.
	oneColumn = '\x1f'

	sampleBytes = 256 << 10
	sampleRows  = 100
)

var announcement = text.Pattern(`^"?(?i:sep)=([\t!#-/:-@^|~])"?[,;\t]*[\r\n]`)

func findDialect(open func() io.Reader, isName func(string) bool) dialect {
	sample, _ := io.ReadAll(io.LimitReader(open(), sampleBytes)) // reading the rows reports a fault
	if match := announcement().FindSubmatch(sample); match != nil {
		return dialect{separator: rune(match[1][0]), announced: true}
	}
	d, best := dialect{separator: ','}, fit{}
	for _, separator := range separators {
		if f := fitOf(sample, separator, isName); f.beats(best) {
			d.separator, best = separator, f
		}
	}
	if best.names > 0 && best.headerWidth == 1 { // the commas below such a header are part of the text
		d.separator = oneColumn
	}
	if d.separator == '\t' || d.separator == oneColumn {
		d.unquoted = d.lacksQuoting(open)
	}
	return d
}

// fit is how well a separator explains the start of a file.
type fit struct {
	// names counts the expected names in the header, and headerWidth its cells, if it has any such name.
	names, headerWidth int
	// alike counts the rows that have the commonest width above 1.
	alike int
}

func (f fit) beats(other fit) bool {
	return slices.Compare(
		[]int{f.names, min(f.headerWidth, 2), f.alike},
		[]int{other.names, min(other.headerWidth, 2), other.alike}) > 0
}

func fitOf(sample []byte, separator rune, isName func(string) bool) (f fit) {
	rows := func(yield func(Row, error) bool) { dialect{separator: separator}.read(bytes.NewReader(sample), yield) }
	if h, _ := FindHeader(rows, isName); h.Names > 0 {
		f.names, f.headerWidth = h.Names, h.Width
	}
	widths, count := map[int]int{}, 0
	for row, err := range rows {
		if row.Width > 1 {
			widths[row.Width]++
			f.alike = max(f.alike, widths[row.Width])
		}
		if count++; err != nil || count == sampleRows {
			break
		}
	}
	return f
}

// lacksQuoting recognizes the files of programs that join cells with tabs and never quote them. Such a file has a cell
// like `"No," she said`, and all its lines are whole rows.
func (d dialect) lacksQuoting(open func() io.Reader) bool {
	var fault error
	d.read(open(), func(_ Row, err error) bool {
		fault = err
		return true
	})
	if !errors.Is(fault, errOpenQuote) {
		return false
	}
	d.unquoted = true
	width, whole := 0, true
	d.read(open(), func(row Row, _ error) bool {
		leftOpen := func(c Cell) bool { return c.Text[0] == '"' && strings.Count(c.Text, `"`)%2 == 1 }
		whole = row.Width >= width && !slices.ContainsFunc(row.Cells, leftOpen)
		width = row.Width
		return whole
	})
	return whole
}
