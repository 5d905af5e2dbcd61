package redact

import (
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
)

// table is a table with a column of passwords, in CSV, TSV or Markdown. Its zero value is none.
type table struct {
	separator byte
	width     int
	columns   []int
}

// readRow adds the passwords of a table's row, or else sees whether the line is the head of a table.
func (f *finder) readRow(speaksOfPassword bool) {
	if f.table.width > 0 {
		if cells := f.cells(f.table.separator); len(cells) == f.table.width {
			for _, column := range f.table.columns {
				f.readCell(cells[column])
			}
			return
		}
		f.table = table{}
	}
	if !speaksOfPassword {
		return
	}
	for _, separator := range []byte("|\t;,") {
		cells := f.cells(separator)
		if columns := f.passwordColumns(cells); len(cells) > 1 && columns != nil {
			f.table = table{separator, len(cells), columns}
			return
		}
	}
}

func (f *finder) readCell(cell text.Span) {
	// With a space after each comma, the lines may be prose. A first column may hold the names of fields.
	isProse := (f.table.separator == ',' || f.table.separator == ';') && text.RuneBefore(f.text, cell.Start) == ' '
	mayBeField := !hasLetter(f.text[f.start:cell.Start])
	f.add(cell.Start, cell.End, false)
	f.addValue(cell, func(value string) bool {
		return len(value) >= shortest && strings.Trim(value, ":-") != "" && (looksChosen(value) || !isProse && !mayBeField)
	})
}

// passwordColumns returns the cells that end in "password", if all of them could be headings.
func (f *finder) passwordColumns(cells []text.Span) (columns []int) {
	const longestHeading = 32
	for i, cell := range cells {
		heading := strings.Trim(f.lower(cell), "*")
		if len(heading) > longestHeading || hasSign(heading) && hasLetter(heading) {
			return nil
		}
		words := wordsOf(strings.Trim(f.bare(cell).Of(f.text), "*"))
		if slices.Contains(passwordWords, heading) && heading != "pass" || len(words) == 2 && namesPassword(heading) {
			columns = append(columns, i)
		}
	}
	return columns
}

// cells splits the line at each separator that is not in quotes, and leaves out the spaces around each cell.
func (f *finder) cells(separator byte) (cells []text.Span) {
	isSpace := func(r rune) bool { return r == ' ' }
	start, inQuotes := f.start, false
	for at := f.start; at <= f.lineEnd(); at++ {
		if at == f.lineEnd() || f.text[at] == separator && !inQuotes {
			start = text.Skip(f.text[:at], start, isSpace)
			cells = append(cells, text.Span{Start: start, End: text.SkipBack(f.text, start, at, isSpace)})
			start = at + 1
		} else if f.text[at] == '"' {
			inQuotes = !inQuotes
		}
	}
	return cells
}
