package source

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/conductor/conductor/runtime/document/table"
	"github.com/conductor/conductor/runtime/value"
)

// column is one that fills a field.
type column struct {
	index int
	name  string
	field *field

	numbers, dates convention
	// yearFirst is set by --dates ymd.
	yearFirst bool
	// yearDoubt is the first cell that needs to be told where its year is.
	yearDoubt error
	// filled counts its cells that are not empty, and refused those that cannot be converted.
	filled, refused int
	firstFault      error
}

// convention is how a column means such as 1.250 or 03/04/2025. Its indexes are those of table.Readings.
type convention struct {
	// shown marks each one that some cell allows alone.
	shown [2]bool
	// settled is set once chosen is known.
	settled bool
	chosen  int
	// flag is the one that chose it, such as --dates mdy.
	flag string
	// doubt is the first cell that allows both.
	doubt error
	// noDecimals is set if the column shows that it writes whole numbers without zeros after them, so 1,000 is not 1.
	noDecimals bool
}

var (
	decimalChoices = [2]string{table.DecimalPoint: "point", table.DecimalComma: "comma"}
	dateChoices    = [2]string{table.DayFirst: "dmy", table.MonthFirst: "mdy"}
)

// follow takes the conventions that the flags give.
func (c *column) follow(o Options) {
	if i := slices.Index(decimalChoices[:], o.Decimal); i >= 0 {
		c.numbers = convention{settled: true, chosen: i, flag: "--decimal " + o.Decimal}
	}
	if i := slices.Index(dateChoices[:], o.Dates); i >= 0 {
		c.dates = convention{settled: true, chosen: i, flag: "--dates " + o.Dates}
	}
	c.yearFirst = o.Dates == "ymd"
}

// errYearFirst is the fault of a date whose year may be at either end.
var errYearFirst = errors.New("may start or end with its year; add --dates ymd, dmy or mdy")

// ambiguity is the fault of a cell that has two readings.
type ambiguity struct {
	text     string
	readings table.Readings
	of       *convention
}

func (a ambiguity) Error() string {
	return fmt.Sprintf("%s may be %s or %s", value.Brief(a.text), a.readings[0], a.readings[1])
}

// choose returns a cell's one reading, or "" if it has none. If the column has not settled it, likely may: it is the
// index of a reading, or -1.
func (c *convention) choose(text string, r table.Readings, likely int) (string, error) {
	switch {
	case r[0] == r[1]:
		return r[0], nil
	case c.flag != "" && r[c.chosen] == "":
		return "", fmt.Errorf("%s does not fit %s; correct the cell or the flag", value.Brief(text), c.flag)
	case r[0] == "" || r[1] == "":
		c.shown[1-slices.Index(r[:], "")] = true
		return r[0] + r[1], nil
	case c.settled:
		return r[c.chosen], nil
	case likely >= 0:
		return r[likely], nil
	}
	return "", ambiguity{text, r, c}
}

// note learns from a cell.
func (c *column) note(line int, cell table.Cell) {
	if cell.Text == "" {
		return
	}
	c.filled++
	_, _, err := c.convert(cell)
	a, ambiguous := errors.AsType[ambiguity](err)
	switch {
	case errors.Is(err, errYearFirst):
		c.yearDoubt = cmp.Or(c.yearDoubt, fmt.Errorf("in the column %q, row %d, %w", c.name, line, err))
	case ambiguous && a.of.doubt == nil:
		a.of.doubt = fmt.Errorf("in the column %q, row %d, %w", c.name, line, err)
	case !ambiguous && err != nil:
		if c.refused++; c.refused == 1 {
			c.firstFault = fmt.Errorf("in row %d, %w", line, err)
		}
	}
}

// settle chooses each column's conventions, where no flag has: by its own cells, or else by the other columns'.
func settle(columns []*column) error {
	var numbers, dates []*convention
	for _, c := range columns {
		if c.yearDoubt != nil {
			return c.yearDoubt
		}
		if c.refused > 1 && c.refused == c.filled {
			return fmt.Errorf("no cell of the column %q fits the field %s: %w; correct it, or name another with %s",
				c.name, c.field.name(), c.firstFault, mapFlag(c.field, "COLUMN"))
		}
		numbers, dates = append(numbers, &c.numbers), append(dates, &c.dates)
	}
	return errors.Join(settleKind(numbers, "--decimal", decimalChoices), settleKind(dates, "--dates", dateChoices))
}

func settleKind(conventions []*convention, flag string, choices [2]string) error {
	var inFile [2]bool
	for _, c := range conventions {
		inFile = [2]bool{inFile[0] || c.shown[0], inFile[1] || c.shown[1]}
	}
	for _, c := range conventions {
		for _, shown := range [][2]bool{c.shown, inFile} {
			if shown[0] != shown[1] && !c.settled {
				c.settled, c.chosen = true, slices.Index(shown[:], true)
			}
		}
		if !c.settled && c.doubt != nil && !c.noDecimals {
			return fmt.Errorf("%w; add %s %s for the first, or %[2]s %[4]s for the second",
				c.doubt, flag, choices[0], choices[1])
		}
	}
	return nil
}
