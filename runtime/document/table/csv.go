package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/conductor/conductor/runtime/document"
)

var errOpenQuote = errors.New(`a cell starts with a quote and does not end with one; ` +
	`close it, and write each quote inside it as ""`)

// CSV returns the rows of a file of separated values. open gives its text from the start, as UTF-8. isName, if set,
// recognizes the columns that the caller expects, which is the surest sign of what separates them.
func CSV(open func() io.Reader, isName func(string) bool) Sheet {
	d := findDialect(open, isName)
	return Sheet{Rows: func(yield func(Row, error) bool) { d.read(open(), yield) }}
}

// dialect is how a file is written.
type dialect struct {
	separator rune
	// announced is set if the first line is such as sep=;
	announced bool
	// unquoted is set if a quote is a character like any other.
	unquoted bool
}

func (d dialect) read(text io.Reader, yield func(Row, error) bool) {
	next := d.records(text)
	if d.unquoted {
		next = d.lines(text)
	}
	for {
		row, err := next()
		switch {
		case errors.Is(err, io.EOF):
			return
		case err != nil:
			yield(Row{}, err)
			return
		case d.announced:
			row.Number--
		}
		if row.Number > 0 && len(row.Cells) > 0 && !yield(row, nil) {
			return
		}
	}
}

// records returns a function that reads the next row.
func (d dialect) records(text io.Reader) func() (Row, error) {
	source := &recorder{from: bufio.NewReader(text), line: 1}
	reader := csv.NewReader(source)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = d.separator, -1, true
	reader.LazyQuotes = true // for 5" nails
	reader.TrimLeadingSpace = d.separator != '\t'
	quotedBreaks := 0
	return func() (Row, error) {
		fields, err := reader.Read()
		if err != nil {
			return Row{}, err
		}
		line, _ := reader.FieldPos(0)
		row := Row{Number: line - quotedBreaks, Line: line, Width: len(fields)}
		start := source.offsetOf(reader.FieldPos(0))
		row.Swallows = d.swallowed(source.between(start, int(reader.InputOffset())), row.Width)
		for i, field := range fields {
			end := int(reader.InputOffset())
			if i+1 < len(fields) {
				end = source.offsetOf(reader.FieldPos(i + 1))
			}
			written := source.between(start, end)
			if i+1 < len(fields) {
				written = written[:max(0, bytes.LastIndexByte(written, byte(d.separator)))]
			}
			written = bytes.TrimRight(written, " \r\n")
			if !bytes.HasPrefix(written, []byte(`"`)) {
				field = strings.TrimSpace(field)
			} else if !isQuoted(written) { // the reader would let it swallow the cells and rows that follow
				return Row{}, fmt.Errorf("line %d: %w", line, errOpenQuote)
			}
			if strings.TrimSpace(field) != "" {
				row.Cells = append(row.Cells, Cell{Column: i, Text: field, start: start, end: start + len(written)})
			}
			quotedBreaks += strings.Count(field, "\n")
			start = end
		}
		source.forget(int(reader.InputOffset()))
		return row, nil
	}
}

// swallowed counts the lines after the first, if each line of a row is a whole row when its quotes are ignored. A
// text may have a comma on each line, so there the lines must also start with a number, as numbered rows do.
func (d dialect) swallowed(written []byte, width int) int {
	inProse := d.separator == ',' || d.separator == ';'
	lines := 0
	for line := range bytes.Lines(written) {
		first, _, found := bytes.Cut(line, []byte{byte(d.separator)})
		if !found || len(first) == 0 || bytes.Count(line, []byte{byte(d.separator)}) != width-1 ||
			inProse && len(bytes.Trim(first, "0123456789")) > 0 {
			return 0
		}
		lines++
	}
	return max(0, lines-1)
}

// isQuoted reports whether a cell ends with its closing quote, and has each other one doubled.
func isQuoted(written []byte) bool {
	inner, closed := bytes.CutSuffix(written[1:], []byte(`"`))
	return closed && bytes.Count(inner, []byte(`"`)) == 2*bytes.Count(inner, []byte(`""`))
}

// lines is records for a file without quoting.
func (d dialect) lines(text io.Reader) func() (Row, error) {
	source := &recorder{from: bufio.NewReader(text), line: 1}
	reader := bufio.NewReader(source)
	return func() (Row, error) {
		line, err := reader.ReadString('\n')
		if err != nil && (line == "" || !errors.Is(err, io.EOF)) {
			return Row{}, err
		}
		row, start := Row{Number: source.line, Line: source.line}, source.start
		source.forget(start + len(line))
		for field := range strings.SplitSeq(strings.TrimRight(line, "\r\n"), string(d.separator)) {
			if text := strings.TrimSpace(field); text != "" {
				row.Cells = append(row.Cells, Cell{Column: row.Width, Text: text, start: start, end: start + len(field)})
			}
			row.Width++
			start += len(field) + 1
		}
		return row, nil
	}
}

// recorder passes a text on with each lone CR as an LF, and keeps the row that is being read as it was written.
type recorder struct {
	from *bufio.Reader
	kept []byte
	// start is the offset of what is kept.
	start int
	// lineStart is the offset of the line with the number line. Both only go forward.
	line, lineStart int
}

func (r *recorder) Read(p []byte) (int, error) {
	if len(r.kept) > document.MaxText {
		return 0, fmt.Errorf("line %d: the row is longer than the limit of %d MiB; look for a quote that is not closed",
			r.line, document.MaxText>>20)
	}
	n, err := r.from.Read(p)
	for i, b := range p[:n] {
		if b != '\r' {
			continue
		}
		following := p[i+1 : n]
		if len(following) == 0 {
			following, _ = r.from.Peek(1)
		}
		if len(following) == 0 || following[0] != '\n' {
			p[i] = '\n'
		}
	}
	r.kept = append(r.kept, p[:n]...)
	return n, err
}

func (r *recorder) between(start, end int) []byte {
	return r.kept[min(start, end)-r.start : end-r.start]
}

func (r *recorder) offsetOf(line, column int) int {
	for ; r.line < line; r.line++ {
		r.lineStart += bytes.IndexByte(r.kept[r.lineStart-r.start:], '\n') + 1
	}
	return r.lineStart + column - 1
}

// forget drops what comes before the start of a line.
func (r *recorder) forget(offset int) {
	r.line += bytes.Count(r.between(r.lineStart, offset), []byte("\n"))
	r.kept = r.kept[offset-r.start:]
	r.start, r.lineStart = offset, offset
}
