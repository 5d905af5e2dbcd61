package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/conductor/conductor/runtime/local"

	"golang.org/x/term"

	"github.com/conductor/conductor/runtime/value"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func jsonEncoder(w io.Writer) *json.Encoder {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	return enc
}

// printJSON indents for a terminal, and gives a program one line.
func printJSON(v any) error {
	if isTerminal(os.Stdout) {
		return printIndented(v, "  ")
	}
	return printIndented(v, "")
}

// printIndented escapes what could act on a terminal, which may be at the end of a pipe too.
func printIndented(v any, indent string) error {
	var out strings.Builder
	enc := jsonEncoder(&out)
	enc.SetIndent("", indent)
	if err := enc.Encode(v); err != nil {
		return err
	}
	_, err := os.Stdout.WriteString(value.Inert(out.String()))
	return err
}

func printResult(result local.Result, err error) error {
	if err == nil {
		err = printJSON(result)
	}
	if err == nil && !result.OK {
		return errFailed
	}
	return err
}

func printTable(rows [][]string) error {
	var table, trimmed strings.Builder
	w := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = oneLine(cell)
		}
		_, _ = fmt.Fprintln(w, strings.Join(row, "\t")) // a builder takes all
	}
	_ = w.Flush()
	for line := range strings.Lines(table.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	_, err := os.Stdout.WriteString(trimmed.String())
	return err
}

// oneLine also spells out the characters that would not show, or that act on a terminal.
func oneLine(s string) string {
	return value.Visible(strings.Join(strings.Fields(s), " "))
}

// summary returns the first sentence of a description.
func summary(description string) string {
	text := oneLine(description)
	for at := 0; ; {
		i := strings.Index(text[at:], ". ")
		if i < 0 {
			return text
		}
		if at += i + len(". "); unicode.IsUpper(rune(text[at])) {
			return text[:at-1]
		}
	}
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func abridged(text string, longest int) string {
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return text
}
