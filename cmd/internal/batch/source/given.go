package source

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/conductor/conductor/runtime/document/table"
	"github.com/conductor/conductor/runtime/value"
)

// given returns some of a row's cells by the names of their columns, or nil for none.
func (b *body) given(row table.Row, columns []int) *value.Object {
	if len(columns) == 0 {
		return nil
	}
	cells := &value.Object{}
	for _, index := range columns {
		cells.Set(b.nameOf(index), storedValue(cellAt(row, index), b.codes[index]))
	}
	return cells
}

// storedValue returns what a cell holds, however it is rounded for show. Only a code is what it shows.
func storedValue(c table.Cell, amongCodes bool) value.Value {
	switch {
	case c.Kind == table.Boolean:
		return c.Value == "true"
	case c.Kind == table.Date:
		return strings.TrimSuffix(c.Value, midnight)
	case c.Kind != table.Number, amongCodes && isDigits(c.Value):
		return c.Text
	case clockShown().MatchString(c.Text):
		return clockOf(c)
	}
	if number, err := value.ParseNumber(c.Value); err == nil {
		return number
	}
	return c.Text
}

var (
	codeShown  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\D*0\d|[\pL\d]-\d`) })
	clockShown = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d:\d\d`) })
)

// isCode recognizes a whole number that its format makes an id, such as 007, INV-120 or 555-0123.
func isCode(c table.Cell) bool {
	return c.Kind == table.Number && isDigits(c.Value) && codeShown().MatchString(c.Text) &&
		!clockShown().MatchString(c.Text)
}

func isDigits(s string) bool { return strings.Trim(s, "0123456789") == "" }

// clockOf writes out a time of day or a duration, which a workbook counts in days.
func clockOf(c table.Cell) string {
	days, _ := strconv.ParseFloat(c.Value, 64)
	milliseconds := int64(math.Round(days * 24 * 60 * 60 * 1000))
	if milliseconds < 0 {
		return c.Text
	}
	seconds := milliseconds / 1000
	clock := fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	if fraction := milliseconds % 1000; fraction > 0 {
		return fmt.Sprintf("%s.%03d", clock, fraction)
	}
	return clock
}
