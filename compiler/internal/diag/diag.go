// Package diag collects faults in definitions, each with its place. Start at List. format.go writes a
// diagnostic for a terminal or for GitHub.
package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Diagnostic is one fault. Line and Column count from 1, the column in code
// points; both are 0 for a fault of a whole file.
type Diagnostic struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Column   int    `json:"column"`
	Severity string `json:"severity"`
	Code     string `json:"code"`
	Message  string `json:"message"`
	// Source is the line, or the part of a long one that begins at SourceColumn.
	Source       string `json:"source,omitempty"`
	SourceColumn int    `json:"sourceColumn,omitempty"`
}

// The severities.
const (
	Error   = "error"
	Warning = "warning"
)

// File is a definition file as text, with LF line ends.
type File struct {
	Path  string
	Text  string
	lines []int
}

// Pos is a byte offset in a file. A negative one stands for the whole file.
type Pos struct {
	File   *File
	Offset int
}

// Whole returns the place of a fault that has no line.
func Whole(path string) Pos { return Pos{&File{Path: path}, -1} }

func (f *File) lineStarts() []int {
	if f.lines == nil {
		f.lines = []int{0}
		for i := range len(f.Text) {
			if f.Text[i] == '\n' {
				f.lines = append(f.lines, i+1)
			}
		}
	}
	return f.lines
}

// At returns the place of a line and a column in code points.
func (f *File) At(line, column int) Pos {
	starts := f.lineStarts()
	offset := starts[max(1, min(line, len(starts)))-1]
	for ; column > 1 && offset < len(f.Text) && f.Text[offset] != '\n'; column-- {
		_, size := utf8.DecodeRuneInString(f.Text[offset:])
		offset += size
	}
	return Pos{f, offset}
}

// Rest returns the text from p to the end of its line.
func (p Pos) Rest() string {
	rest, _, _ := strings.Cut(p.File.Text[max(0, min(p.Offset, len(p.File.Text))):], "\n")
	return rest
}

func (p Pos) line() int {
	line, _ := slices.BinarySearch(p.File.lineStarts(), p.Offset+1)
	return line
}

// String returns file:line, for a message that points at a second place.
func (p Pos) String() string { return fmt.Sprintf("%s:%d", p.File.Path, p.line()) }

// List holds diagnostics.
type List []Diagnostic

// Errorf adds a fault that stops compilation.
func (l *List) Errorf(at Pos, code, format string, args ...any) {
	l.add(at, Error, code, fmt.Sprintf(format, args...))
}

// Warnf adds a fault that only --strict stops at.
func (l *List) Warnf(at Pos, code, format string, args ...any) {
	l.add(at, Warning, code, fmt.Sprintf(format, args...))
}

func (l *List) add(at Pos, severity, code, message string) {
	d := Diagnostic{File: at.File.Path, Severity: severity, Code: code, Message: message}
	if at.Offset >= 0 {
		const before, after = 100, 60
		offset := min(at.Offset, len(at.File.Text))
		d.Line = at.line()
		left := []rune(at.File.Text[at.File.lineStarts()[d.Line-1]:offset])
		right := at.Rest()
		if len(left)+len(right) > 2*(before+after) {
			right = strings.ToValidUTF8(right[:min(len(right), after)], "")
			d.SourceColumn = max(0, len(left)-before)
		}
		d.Column = len(left) + 1
		d.Source = string(left[d.SourceColumn:]) + right
		d.SourceColumn++
	}
	*l = append(*l, d)
}

// Errors returns how many of the diagnostics are errors.
func (l List) Errors() int {
	n := 0
	for _, d := range l {
		if d.Severity == Error {
			n++
		}
	}
	return n
}

// Mark returns the present end of the list, for ErrorsSince.
func (l List) Mark() int { return len(l) }

// ErrorsSince reports whether an error was added after a Mark.
func (l List) ErrorsSince(mark int) bool { return l[mark:].Errors() > 0 }

// Strict returns the diagnostics with each warning made an error.
func (l List) Strict() List {
	strict := slices.Clone(l)
	for i := range strict {
		strict[i].Severity = Error
	}
	return strict
}

// Sorted returns the diagnostics by place, once each. A shared rule is
// checked with each command that uses it.
func (l List) Sorted() List {
	sorted := slices.Clone(l)
	slices.SortStableFunc(sorted, func(a, b Diagnostic) int {
		return cmp.Or(
			cmp.Compare(a.File, b.File),
			cmp.Compare(a.Line, b.Line),
			cmp.Compare(a.Column, b.Column),
			cmp.Compare(a.Message, b.Message),
		)
	})
	return slices.Compact(sorted)
}
