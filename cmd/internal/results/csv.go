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
	columns := f.header(f.layout.lists != nil, f.places.filled, f.output.flatten(expand))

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
	return each(ctx, from, func(r record) error { return f.writeRow(w, columns, r) })
}

// writeRow gives each element's line the places of the row's own values, and those of that element.
func (f csvFile) writeRow(w io.Writer, columns []*column, r record) error {
	sources := map[string][]source{}
	for _, s := range r.Sources {
		sources[s.Element] = append(sources[s.Element], s)
	}
	if r.Items == nil {
		return writeRecord(w, columns, r, cell{Column: f.places.id, Text: summarize(r.Sources)})
	}
	counts := map[int]int{}
	for _, item := range r.Items {
		counts[item.List]++
		own := sources[elementName(f.columns[item.List].path, counts[item.List])]
		places := cell{Column: f.places.id, Text: summarize(slices.Concat(sources[""], own))}
		if err := writeRecord(w, columns, item, append(r.Cells, places)...); err != nil {
			return err
		}
	}
	return nil
}

// writeRecord takes the cells of the records above this one.
func writeRecord(w io.Writer, columns []*column, r record, above ...cell) error {
	cells := slices.Concat(above, r.Cells)
	if r.Items == nil {
		return writeCSVLine(w, columns, cells)
	}
	for _, item := range r.Items {
		if err := writeRecord(w, columns, item, cells...); err != nil {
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
