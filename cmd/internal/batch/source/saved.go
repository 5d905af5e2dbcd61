package source

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/exit"
	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/document/table"
)

// isResults recognizes the header of a CSV file that --out wrote. In any other, an apostrophe may be part of the text.
func isResults(header table.Row) bool {
	has := func(name string) bool {
		return slices.ContainsFunc(header.Cells, func(c table.Cell) bool { return c.Text == name })
	}
	return header.Width > 0 && has("ok") && has("reason")
}

// unguard drops the apostrophes that keep a spreadsheet from taking a text for a formula.
func unguard(row table.Row) {
	for i, c := range row.Cells {
		text, guarded := strings.CutPrefix(c.Text, "'")
		if guarded && strings.IndexAny(strings.TrimLeft(text, " \x00\n"), "=+-@\t\r＝＋－＠") == 0 {
			row.Cells[i].Text = text
		}
	}
}

func unguarded(rows iter.Seq2[table.Row, error]) iter.Seq2[table.Row, error] {
	return func(yield func(table.Row, error) bool) {
		for row, err := range rows {
			if unguard(row); !yield(row, err) {
				return
			}
		}
	}
}

// checkEncoding finds the lines in UTF-8 of a file that is read as Windows-1252, which would turn ü into Ã¼.
func checkEncoding(name string, file *io.SectionReader) error {
	var valid, broken struct{ count, first int }
	lines := bufio.NewScanner(document.NewReader(fromStart(file)))
	lines.Buffer(nil, document.MaxText) // reading the rows reports a longer one
	for number := 1; lines.Scan(); number++ {
		switch line := lines.Bytes(); {
		case !utf8.Valid(line):
			broken.count, broken.first = broken.count+1, cmp.Or(broken.first, number)
		case utf8.RuneCount(line) < len(line):
			valid.count, valid.first = valid.count+1, cmp.Or(valid.first, number)
		}
	}
	if valid.count == 0 || broken.count == 0 {
		return nil
	}
	size, _ := io.Copy(io.Discard, document.NewTextReader(fromStart(file)))
	if asUTF8, _ := io.Copy(io.Discard, document.NewReader(fromStart(file))); size == asUTF8 {
		return nil // a broken cell fails its own row
	}
	mixed := fmt.Sprintf("%s: line %d is in UTF-8 and line %d is not", name, valid.first, broken.first)
	if valid.count < broken.count { // a few may look like UTF-8 by chance
		console.Warnf("%s; all are read as Windows-1252, so check the first of these", mixed)
		return nil
	}
	return exit.Usagef("%s; correct the second, and save the file as UTF-8", mixed)
}
