package table

import (
	"bytes"
	"context"
	"io"
	"strings"

	"github.com/conductor/conductor/runtime/document"
)

// widestGap bounds the tabs that stand for a run of empty cells.
const widestGap = 64

// PlaceCells adds the place of each cell to a CSV file that was read as plain text. Past a fault in its quoting, the
// text has only lines.
func PlaceCells(d *document.Document) {
	page := 0
	for row := range CSV(func() io.Reader { return strings.NewReader(d.Text) }, nil).Rows {
		for _, c := range row.Cells {
			for page+1 < len(d.Pages) && d.Pages[page+1].Start <= c.start {
				page++
			}
			d.Pages[page].Words = append(d.Pages[page].Words, document.Word{Start: c.start, End: c.end, Cell: row.Address(c)})
		}
	}
}

// XLSXDocument gives each sheet a page and each row a line, with tabs between the cells. If there are several sheets,
// each page starts with its sheet's name.
func XLSXDocument(ctx context.Context, data []byte) (*document.Document, error) {
	sheets, err := XLSX(ctx, bytes.NewReader(data), int64(len(data)), nil)
	if err != nil {
		return nil, err
	}
	var b document.Builder
	for _, sheet := range sheets {
		b.Page(document.Page{Sheet: sheet.Name})
		needsName := len(sheets) > 1
		for row, err := range sheet.Rows {
			if err != nil {
				return nil, err
			}
			if needsName {
				b.Write(heading(sheet))
				needsName = false
			}
			if writeRow(&b, row); b.Err() != nil {
				return nil, b.Err()
			}
		}
	}
	return b.Document()
}

func heading(sheet Sheet) string {
	if sheet.Hidden {
		return sheet.Name + " (hidden)\n"
	}
	return sheet.Name + "\n"
}

func writeRow(b *document.Builder, row Row) {
	column := 0
	for _, c := range row.Cells {
		if c.merged { // an amount must not seem to be there twice
			continue
		}
		b.Write(strings.Repeat("\t", min(c.Column-column, widestGap)))
		b.Word(strings.Join(strings.FieldsFunc(c.Text, breaksCell), " "), document.Word{Cell: row.Address(c)})
		column = c.Column
	}
	b.EndLine()
}

func breaksCell(r rune) bool { return r == '\n' || r == '\t' || r == '\f' }
