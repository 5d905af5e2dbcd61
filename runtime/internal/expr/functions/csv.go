package functions

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/internal/expr/budget"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/value"
)

// Spreadsheets write and obey this line.
var separatorLine = text.Pattern(`^sep=([^\r\n])\r?\n`)

func fromCSV(c *Call, s string, separator ...string) (list, error) {
	if strings.Contains(s, "\x00") {
		return nil, errors.New("fromCSV: the text holds NUL bytes, as UTF-16 that was read as UTF-8 does; " +
			"save the file as UTF-8")
	}
	s = document.TrimMark(s)
	if endsRowWithCR(s) {
		s = text.CRAsLF(s)
	}
	if declared := separatorLine().FindStringSubmatch(s); declared != nil {
		return readRows(c, s[len(declared[0]):], declared[1])
	}
	if len(separator) > 0 {
		return readRows(c, s, separator[0])
	}
	if other := otherSeparator(s); other != "" {
		return nil, fmt.Errorf("fromCSV: the cells seem to be parted by %q, not by commas; "+
			"give the separator as the second argument, or save the file with commas", other)
	}
	return readRows(c, s, ",")
}

func readRows(c *Call, s, separator string) (list, error) {
	if utf8.RuneCountInString(separator) != 1 {
		return nil, errors.New("fromCSV: the separator must be one character")
	}
	reader := csv.NewReader(strings.NewReader(s))
	reader.Comma = text.RuneAt(separator, 0)
	reader.FieldsPerRecord = -1 // rows may differ in length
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
		isBlank := len(row) == 1 && strings.TrimSpace(s[from:reader.InputOffset()]) == ""
		if isBlank {
			continue
		}
		if err := c.Charge(2 * budget.SlotBytes * len(row)); err != nil {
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

// otherSeparator returns a semicolon or a tab if that splits the first two rows evenly, into at least as many cells as
// commas do.
func otherSeparator(s string) string {
	cells := func(sign rune) int {
		reader := csv.NewReader(strings.NewReader(s))
		reader.Comma = sign
		first, _ := reader.Read()
		if _, err := reader.Read(); err != nil { // a second row of another length is an error too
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
