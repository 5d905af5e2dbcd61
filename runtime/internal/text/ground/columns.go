package ground

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
)

// cellPatterns match one cell of a row, for each way to part cells. The surest way comes first.
var cellPatterns = []func() *regexp.Regexp{
	text.Pattern(`([^\t]*)(?:\t|$)`),
	text.Pattern(`([^|]*)(?:\||$)`),
	spacedCell,
	text.Pattern(`("[^"]*"|[^;]*)(?:;|$)`),
	text.Pattern(`( ?"[^"]*"|[^,]*)(?:,|$)`),
	text.Pattern(`(\S+)`),
}

var spacedCell = text.Pattern(`(\S+(?: \S+)*)`)

func (l *layout) cells(i int, cell *regexp.Regexp) []text.Span {
	var spans []text.Span
	for _, m := range cell.FindAllStringSubmatchIndex(l.line(i), -1) {
		spans = append(spans, text.Span{Start: l.lines[i].Start + m[2], End: l.lines[i].Start + m[3]})
	}
	return spans
}

// column returns the cells below a heading, down to the line before limit. The column is sure if the heading is a whole
// cell, and a divider or a number follows: else its line may be a label and a value, as in "Name | Anna".
func (l *layout) column(heading text.Span, limit int) (cells []text.Span, sure bool) {
	top := l.lineAt(heading.Start)
	if l.shape(top) != caption {
		return nil, false
	}
	first := top + 1
	if l.shape(first) == divider {
		first++
	}
	for kind, cell := range cellPatterns {
		headings := l.cells(top, cell())
		own := slices.IndexFunc(headings, func(h text.Span) bool { return h.End > heading.Start })
		if len(headings) < 2 || own < 0 {
			continue
		}
		for i := first; i < limit && l.shape(i) != divider && (i == first || !l.followsBlank(i)); i++ {
			row := l.cells(i, cell())
			if len(row) == len(headings) {
				cells = append(cells, row[own])
			} else if len(row) < 2 || cell() != spacedCell() {
				break
			} else if below, ok := l.below(headings[own], row); ok {
				cells = append(cells, below)
			}
		}
		if len(cells) == 0 {
			return nil, false
		}
		isWhole := len(wordsIn(headings[own].Of(l.text))) == len(wordsIn(heading.Of(l.text)))
		isTable := first > top+1 || len(headings) > 2 || strings.ContainsFunc(l.line(first), unicode.IsDigit) && own > 0
		// Single spaces also part the words of one label, so they show a table only above bare figures.
		bySpaces := kind == len(cellPatterns)-1
		return cells, isWhole && isTable && (!bySpaces || len(headings) > 2 && isNumbers(l.line(first)))
	}
	return nil, false
}

func isNumbers(line string) bool { return !strings.ContainsFunc(line, unicode.IsLetter) }

// below returns the cell of a row that is printed under a heading, for rows with empty cells.
func (l *layout) below(heading text.Span, row []text.Span) (text.Span, bool) {
	indent := func(at int) int { return at - l.lines[l.lineAt(at)].Start }
	for _, cell := range row {
		if indent(cell.Start) < indent(heading.End) && indent(heading.Start) < indent(cell.End) {
			return cell, true
		}
	}
	return text.Span{}, false
}

// isPair reports whether a line has two cells, as the line before or after it has.
func (l *layout) isPair(i int) bool {
	pair := func(i int) bool { return twoCells().MatchString(l.line(i)) }
	return pair(i) && (pair(i-1) || pair(i+1))
}

var twoCells = text.Pattern(`^[\s|]*[^\s|]+(?: [^\s|]+)*(?: *[|\t]\s*|  +)[^\s|]+(?: [^\s|]+)*[\s|]*$`)
