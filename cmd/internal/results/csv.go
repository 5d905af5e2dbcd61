package results

import (
	"context"
	"io"
	"slices"
	"strings"
)

// csvFile has a line for each row, or for each element of a row's lists, with the row's own values repeated.
type csvFile struct{ *table }

func (f csvFile) write(ctx context.Context, from *spool, w io.Writer) error {
	var expand func(list *column) []*column
	expand = func(list *column) []*column { return list.item.flatten(expand) }
	var last []*column
	if f.places.filled {
		last = append(last, f.places)
	}
	columns := f.header(f.layout.lists != nil, f.output.flatten(expand), last...)

	// Without the byte-order mark, Excel takes the file to be in the system's old encoding.
	if _, err := io.WriteString(w, "\uFEFF"); err != nil {
		return err
	}
	titles := make([]cell, len(columns))
	for i, c := range columns {
		titles[i] = cell{Column: c.id, Text: c.name}
	}
	if err := writeCSVLine(w, columns, titles); err != nil {
		return err
	}
	return each(ctx, from, func(r record) error { return f.writeRecord(w, columns, r, nil, nil) })
}

// writeRecord takes the cells and the sources of the records above this one.
func (f csvFile) writeRecord(w io.Writer, columns []*column, r record, cells []cell, sources []source) error {
	cells, sources = slices.Concat(cells, r.Cells), slices.Concat(sources, r.Sources)
	if r.Items == nil {
		return writeCSVLine(w, columns, append(cells, cell{Column: f.places.id, Text: summarize(sources)}))
	}
	for _, item := range r.Items {
		if err := f.writeRecord(w, columns, item, cells, sources); err != nil {
			return err
		}
	}
	return nil
}

func writeCSVLine(w io.Writer, columns []*column, cells []cell) error {
	held := byColumn(cells)
	fields := make([]string, len(columns))
	for i, c := range columns {
		fields[i] = csvField(held[c.id])
	}
	_, err := io.WriteString(w, strings.Join(fields, ",")+"\r\n")
	return err
}

// csvField does its own quoting. encoding/csv would change the line ends within a cell, and leave semicolons and
// tabs bare, at which LibreOffice splits too.
func csvField(c cell) string {
	if c.blank() {
		return ""
	}
	text := c.Text
	if c.Kind == isText && mayBeFormula(text) {
		text = "'" + text
	}
	if strings.ContainsAny(text, "\",;\t\r\n") {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

// mayBeFormula lets a negative number pass however it is written, and a dash that stands for nothing.
func mayBeFormula(text string) bool {
	if rest, negative := strings.CutPrefix(text, "-"); negative && strings.Trim(rest, "0123456789.,") == "" {
		return false
	}
	return strings.IndexAny(strings.TrimLeft(text, " \x00\n"), "=+-@\t\r＝＋－＠") == 0
}
