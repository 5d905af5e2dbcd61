package rule

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/value"
)

const fromCSVDoc = "The rows of a CSV text, each a list of strings. Rows end in LF, CRLF or CR and may differ in " +
	"length, and blank lines are passed over. A first line such as `sep=;` sets the separator. Fails on a NUL byte, " +
	"and if no separator is given for a table that semicolons or tabs part."

// Spreadsheets write and obey this line.
var separatorLine = text.Pattern(`^sep=([^\r\n])\r?\n`)

func fromCSV(r *run, s string, separator ...string) (list, error) {
	if strings.Contains(s, "\x00") {
		return nil, errors.New("fromCSV: the text holds NUL bytes, as UTF-16 that was read as UTF-8 does; " +
			"save the file as UTF-8")
	}
	s = document.TrimMark(s)
	if endsRowWithCR(s) {
		s = text.CRAsLF(s)
	}
	if declared := separatorLine().FindStringSubmatch(s); declared != nil {
		return readRows(r, s[len(declared[0]):], declared[1])
	}
	if len(separator) > 0 {
		return readRows(r, s, separator[0])
	}
	if other := otherSeparator(s); other != "" {
		return nil, fmt.Errorf("fromCSV: the cells seem to be parted by %q, not by commas; "+
			"give the separator as the second argument, or save the file with commas", other)
	}
	return readRows(r, s, ",")
}

func readRows(r *run, s, separator string) (list, error) {
	if utf8.RuneCountInString(separator) != 1 {
		return nil, errors.New("fromCSV: the separator must be one character")
	}
	reader := csv.NewReader(strings.NewReader(s))
	reader.Comma, reader.FieldsPerRecord = text.RuneAt(separator, 0), -1
	var rows list
	for {
		from := reader.InputOffset()
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if err != nil {
			return nil, fmt.Errorf("not valid CSV: %w", err)
		}
		if len(row) == 1 && strings.TrimSpace(s[from:reader.InputOffset()]) == "" {
			continue
		}
		if err := r.charge(2 * slotBytes * len(row)); err != nil {
			return nil, err
		}
		rows = append(rows, value.Value(fromStrings(row)))
	}
}

// endsRowWithCR looks outside quotes. Where no row ends so, a CR in a quoted cell is data.
func endsRowWithCR(s string) bool {
	quoted := false
	for i := range len(s) {
		if s[i] == '"' {
			quoted = !quoted
		}
		if !quoted && text.EndsLineAlone(s, i) {
			return true
		}
	}
	return false
}

// otherSeparator returns the sign that parts the first two rows evenly, into as many cells as commas do or more.
func otherSeparator(s string) string {
	cells := func(sign rune) int {
		reader := csv.NewReader(strings.NewReader(s))
		reader.Comma = sign
		first, _ := reader.Read()
		if _, err := reader.Read(); err != nil { // a row of another length is one
			return 0
		}
		return len(first)
	}
	for _, sign := range ";\t" {
		if n := cells(sign); n > 1 && n >= cells(',') {
			return string(sign)
		}
	}
	return ""
}
