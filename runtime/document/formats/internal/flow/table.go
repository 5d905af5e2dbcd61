// Package flow has what the formats without fixed pages share. Table, in this file, sets rows on their lines, and
// Builder, in builder.go, joins a document with the files inside it.
package flow

import (
	"maps"
	"slices"
	"strings"
	"unicode"
)

// Cell is the text of a table's cell, and the first column that it covers.
type Cell struct {
	Column int
	Text   string
}

// MaxSpan is the most columns that a merged cell counts for.
const MaxSpan = 64

// A cell of more lines than this is a column of the page, and no value.
const longestCell = 20

// Table gives each row one line, with a tab before each further column. Empty rows and columns are left out. A row
// that only lays out the page gives its cells one after the other, with their own lines.
func Table(rows [][]Cell) string {
	used := map[int]bool{}
	for i := range rows {
		rows[i] = slices.DeleteFunc(rows[i], func(c Cell) bool { return strings.TrimSpace(c.Text) == "" })
		for _, c := range rows[i] {
			used[c.Column] = true
		}
	}
	columns := slices.Sorted(maps.Keys(used))
	var out strings.Builder
	for _, row := range rows {
		if len(row) == 0 {
			continue
		}
		if IsLayout(row) {
			for _, c := range row {
				out.WriteString(strings.Trim(c.Text, "\n") + "\n")
			}
			continue
		}
		at := 0
		for _, c := range row {
			column, _ := slices.BinarySearch(columns, c.Column)
			out.WriteString(strings.Repeat("\t", column-at) + oneLine(c.Text))
			at = column
		}
		out.WriteString("\n")
	}
	return out.String()
}

// IsLayout reports whether a row has a table inside it, a very long cell, or only one cell with several lines.
func IsLayout(row []Cell) bool {
	return slices.ContainsFunc(row, func(c Cell) bool {
		text := strings.TrimSpace(c.Text)
		lines := 1 + strings.Count(text, "\n") - strings.Count(text, "\n\n")
		return lines > longestCell || lines > 1 && (len(row) == 1 || strings.Contains(text, "\t"))
	})
}

// oneLine keeps the tabs of a table of one row inside the cell.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(strings.TrimSpace(text), func(r rune) bool { return r == '\n' }), " ")
}

// Struck stands on both sides of text that is struck out, as in Markdown.
const Struck = "~~"

// Raised returns what to put between a text and a superscript, so that 10² does not become 102.
func Raised(before, raised string) string {
	number := strings.TrimLeft(raised, "-−")
	if before != "" && number != "" && unicode.IsDigit(rune(before[len(before)-1])) && unicode.IsDigit(rune(number[0])) {
		return "^"
	}
	return ""
}
