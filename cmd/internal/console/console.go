// Package console prints to standard output and standard error: JSON, tables, warnings and a progress bar. What it
// prints cannot act on a terminal. Start at JSON and Table; text.go has the helpers for wording.
package console

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"golang.org/x/term"

	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime/value"
)

// IsTerminal reports whether a file is a terminal.
func IsTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// Interactive reports whether a person can be asked a question.
func Interactive() bool { return IsTerminal(os.Stdin) && IsTerminal(os.Stderr) }

// Warnf prints a warning to standard error.
func Warnf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "conductor: warning: "+format+"\n", args...)
}

// Diagnostics prints the compiler's diagnostics as text.
func Diagnostics(w io.Writer, diags compiler.Diagnostics) {
	for _, d := range diags {
		_, _ = fmt.Fprint(w, d)
	}
}

// Encoder returns a JSON encoder that leaves <, > and & as they are.
func Encoder(w io.Writer) *json.Encoder {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	return enc
}

// JSON prints v indented for a terminal, and on one line for a program.
func JSON(v any) error {
	if IsTerminal(os.Stdout) {
		return printJSON(v, "  ")
	}
	return JSONLine(v)
}

// JSONLine prints v on one line.
func JSONLine(v any) error { return printJSON(v, "") }

// printJSON escapes what could act on a terminal, which may be at the end of a pipe too.
func printJSON(v any, indent string) error {
	var out strings.Builder
	enc := Encoder(&out)
	enc.SetIndent("", indent)
	if err := enc.Encode(v); err != nil {
		return err
	}
	_, err := os.Stdout.WriteString(value.Inert(out.String()))
	return err
}

// Table prints rows in aligned columns.
func Table(rows [][]string) error {
	var table strings.Builder
	w := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = OneLine(cell)
		}
		_, _ = fmt.Fprintln(w, strings.Join(cells, "\t")) // writing to a builder cannot fail
	}
	_ = w.Flush()

	var trimmed strings.Builder
	for line := range strings.Lines(table.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	_, err := os.Stdout.WriteString(trimmed.String())
	return err
}
