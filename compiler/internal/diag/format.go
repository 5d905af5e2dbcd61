package diag

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// String returns the diagnostic for a terminal: its place and message, then
// the source line with a caret.
func (d Diagnostic) String() string {
	place := d.File
	if d.Line > 0 {
		place = fmt.Sprintf("%s:%d:%d", d.File, d.Line, d.Column)
	}
	summary, detail, _ := strings.Cut(printable(d.Message), "\n")
	var out strings.Builder
	fmt.Fprintf(&out, "%s: %s: %s [%s]\n", printable(place), d.Severity, summary, d.Code)
	if strings.TrimSpace(d.Source) != "" {
		number := strconv.Itoa(d.Line)
		fmt.Fprintf(&out, "  %s | %s\n", number, printable(d.Source))
		fmt.Fprintf(&out, "  %s | %s^\n", strings.Repeat(" ", len(number)), d.indent())
	}
	for line := range strings.Lines(detail) {
		out.WriteString("    " + strings.TrimSuffix(line, "\n") + "\n")
	}
	return out.String()
}

// indent is as wide on a terminal as the source before the column.
func (d Diagnostic) indent() string {
	var out strings.Builder
	source := []rune(d.Source)
	for _, r := range source[:max(0, min(len(source), d.Column-d.SourceColumn))] {
		switch kind := width.LookupRune(r).Kind(); {
		case r == '\t':
			out.WriteByte('\t')
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			out.WriteString("  ")
		case !unicode.Is(unicode.Mn, r):
			out.WriteByte(' ')
		}
	}
	return out.String()
}

// printable keeps a definition's control characters from acting on the terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return '\uFFFD'
		}
		return r
	}, s)
}

// GitHub returns the diagnostic as a command of GitHub Actions, which annotates its line.
func (d Diagnostic) GitHub() string {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := func(s string) string { return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(data.Replace(s)) }
	place := "file=" + property(filepath.ToSlash(d.File))
	if d.Line > 0 {
		place += fmt.Sprintf(",line=%d,col=%d", d.Line, d.Column)
	}
	return fmt.Sprintf("::%s %s,title=%s::%s\n", d.Severity, place, property(d.Code), data.Replace(printable(d.Message)))
}
