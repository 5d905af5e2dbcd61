package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/cmd/internal/input"
	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/document/table"
	"github.com/conductor/conductor/runtime/value"
)

// body is the rows below a header.
type body struct {
	*header
	fields *fields
	// count is the number of rows, and totals the line of a last one that only sums up the others.
	count, totals int
	// used marks the columns that have a header or a value.
	used map[int]bool
	// even is set if some row of a CSV file has as many cells as the header.
	even bool
	// short counts the rows of a CSV file that end before its last name, and long those with a value past that.
	short, long int
	// columns are those that are used, in order, and passing those of them that fill no field.
	columns, passing []int
	// codes marks the columns whose numbers are shown as codes.
	codes map[int]bool
}

func (s *Source) openTable(ctx context.Context, file *io.SectionReader, isWorkbook bool, o Options, f *fields) error {
	var sheets []table.Sheet
	var err error
	if isWorkbook {
		sheets, err = table.XLSX(ctx, file, file.Size(), &scratch{source: s})
	} else {
		if o.Sheet != "" {
			return errNoSheets(s.Name)
		}
		text := func() io.Reader { return document.NewTextReader(fromStart(file)) }
		head, _ := io.ReadAll(io.LimitReader(text(), 256))
		firstLine, _, _ := bytes.Cut(head, []byte("\n"))
		if err := input.CheckText(s.Name, firstLine); err != nil {
			return err
		}
		if err := checkEncoding(s.Name, file); err != nil {
			return err
		}
		sheets = []table.Sheet{table.CSV(text, f.isColumn)}
	}
	b := &body{fields: f, used: map[int]bool{}, codes: map[int]bool{}}
	if err == nil {
		b.header, err = chooseSheet(sheets, o.Sheet, f)
	}
	if err == nil {
		err = b.survey(ctx, o)
	}
	if ctx.Err() != nil {
		return exit.ErrSilent
	}
	if err != nil {
		return exit.Usagef("%s: %w", s.Name, err)
	}
	if b.underData {
		console.Warnf("%s:%d: this row is taken as the header, and those above it are left out", s.Name, b.row.Line)
	}
	if 2*b.short > b.count {
		console.Warnf("%s: most rows have fewer cells than the header; their last cells are taken to be empty", s.Name)
	}
	if b.totals > 0 {
		console.Warnf("%s:%d: this row of totals is left out", s.Name, b.totals)
	}
	s.Noun, s.Size = "row", int64(b.count)
	for _, index := range b.columns {
		s.Columns = append(s.Columns, b.nameOf(index))
	}
	s.Rows = func(yield func(Row, error) bool) {
		for row, err := range b.rows() {
			if err != nil {
				yield(Row{}, fmt.Errorf("%s: %w", s.Name, err))
			} else if row.Line != b.totals && !yield(b.checked(row), nil) {
				return
			}
		}
	}
	return nil
}

// scratch is a temporary file that is made when it is first written, which a small workbook never does.
type scratch struct {
	source *Source
	table.Scratch
}

func (s *scratch) Write(p []byte) (int, error) {
	if s.Scratch == nil {
		file, err := s.source.temporaryFile()
		if err != nil {
			return 0, err
		}
		s.Scratch = file
	}
	return s.Scratch.Write(p)
}

// rows leaves out the copies of the header, which files that were joined have.
func (b *body) rows() iter.Seq2[table.Row, error] {
	return func(yield func(table.Row, error) bool) {
		below := false
		for row, err := range b.sheet.Rows {
			repeats := len(row.Cells) > 1 && row.Repeats(b.row)
			if (err != nil || below && !repeats) && !yield(row, err) {
				return
			}
			below = below || row.Line == b.row.Line
		}
	}
}

// survey reads all rows once, to learn how their numbers and dates are written, and what is wrong with all of them.
func (b *body) survey(ctx context.Context, o Options) error {
	for _, c := range b.row.Cells {
		b.used[c.Column] = true
	}
	for _, c := range b.bound {
		c.follow(o)
	}
	var last table.Row
	for row, err := range b.rows() {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		b.note(last)
		last = row
	}
	if b.isTotals(last) {
		b.totals = last.Line
	} else {
		b.note(last)
	}
	b.columns = slices.Sorted(maps.Keys(b.used))
	for _, index := range b.columns {
		if !slices.ContainsFunc(b.bound, func(c *column) bool { return c.index == index }) {
			b.passing = append(b.passing, index)
		}
	}
	return settle(b.bound)
}

func (b *body) note(row table.Row) {
	if row.Cells == nil {
		return
	}
	b.count++
	b.even = b.even || row.Width == b.row.Width
	if b.overflows(row) {
		return
	}
	if b.isShort(row) {
		b.short++
	} else if b.isLong(row) {
		b.long++
	}
	for _, c := range row.Cells {
		b.used[c.Column] = true
		b.codes[c.Column] = b.codes[c.Column] || isCode(c)
	}
	for _, c := range b.bound {
		c.note(row.Line, cellAt(row, c.index))
	}
}

// overflows reports whether a row of a CSV file has a value to the right of the header.
func (b *body) overflows(row table.Row) bool {
	return row.Width > 0 && row.Cells[len(row.Cells)-1].Column >= b.row.Width
}

func (b *body) isShort(row table.Row) bool { return row.Width > 0 && row.Width < len(b.names) }

func (b *body) isLong(row table.Row) bool {
	return row.Width > 0 && row.Cells[len(row.Cells)-1].Column >= len(b.names)
}

// checked converts a row, and fails it if its cells may have moved. A shape that most rows have is taken as meant.
func (b *body) checked(row table.Row) Row {
	out := b.convert(row)
	switch {
	case row.Swallows > 0:
		out.Fault = fmt.Errorf("a quote joins the lines %d to %d, which each look like a row; "+
			`write a quote in a cell as "" and put quotes around the cell, or save the file as .xlsx`,
			row.Line, row.Line+row.Swallows)
	case b.isShort(row) && 2*b.short <= b.count:
		out.Fault = fmt.Errorf("it has only %d of the header's %d cells; add a separator for each empty one",
			row.Width, len(b.names))
	case b.isLong(row) && !b.overflows(row) && 2*b.long <= b.count:
		out.Fault = fmt.Errorf("it has a value in %s, which has no name; "+
			"put quotes around a cell that holds the separator, or name that column",
			unnamed(row.Cells[len(row.Cells)-1].Column))
	default:
		return out
	}
	out.Input = nil
	return out
}

// isTotals recognizes a word such as Total with only numbers beside it, and gaps.
func (b *body) isTotals(row table.Row) bool {
	const words = "total totals grandtotal sum summe gesamt gesamtsumme totaal totale summa suma итого 合計 合计"
	if b.count < 2 || len(row.Cells) < 2 || len(row.Cells) >= len(b.row.Cells) {
		return false
	}
	isText := func(c table.Cell) bool { return !c.IsNumeric() }
	return slices.Contains(strings.Fields(words), table.Key(row.Cells[0].Text)) &&
		!slices.ContainsFunc(row.Cells[1:], isText)
}

func (b *body) nameOf(index int) string {
	if index < len(b.names) {
		return b.names[index]
	}
	return unnamed(index)
}

func cellAt(row table.Row, index int) table.Cell { return row.At(index) }

func (b *body) convert(row table.Row) Row {
	out := Row{Line: row.Line, Number: row.Number, Size: 1}
	out.Given, out.Columns = b.given(row, b.columns), b.given(row, b.passing)
	if b.overflows(row) || b.even && row.Width > b.row.Width { // its cells may have moved to other columns
		out.Fault = fmt.Errorf("it has %d cells and the header has %d; put quotes around a cell that holds the separator",
			row.Width, b.row.Width)
		return out
	}
	in := &value.Object{}
	if b.fields.input == nil {
		in = value.NewObject("input", &value.Object{}, "output", &value.Object{})
	}
	for _, c := range b.bound {
		v, present, err := c.convert(cellAt(row, c.index))
		if err != nil {
			out.Fault = fmt.Errorf("column %q: %w", c.name, err)
			return out
		}
		if present {
			put(in, c.field.path, v)
		}
	}
	out.Input = value.Marshal(in)
	return out
}
