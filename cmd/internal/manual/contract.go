package manual

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/registry"
)

// Contract describes a command for a terminal.
func Contract(c *registry.Command, determinism string, calls runtime.ModelCalls) string {
	var out strings.Builder
	w := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	section := func(title string, rows ...[]string) {
		if len(rows) > 0 {
			_, _ = fmt.Fprintf(w, "\n%s\n", title)
		}
		for _, row := range rows {
			_, _ = fmt.Fprintln(w, "  "+strings.TrimRight(strings.Join(row, "\t"), "\t"))
		}
	}
	_, _ = fmt.Fprintf(w, "%s (%s, %s)\n%s\n", c.Name, determinism, c.Trust, c.Description)
	section("Input", fieldRows(fields("", c.Input))...)
	section("Output", fieldRows(fields("", c.Output))...)
	section("Requires", ruleRows(c.Require)...)
	section("Runs", []string{ladder(c)})
	section("Model calls", []string{fmt.Sprintf("usually %d, at most %d", calls.Usual, calls.Most)})
	section("Verifies", ruleRows(c.Verify)...)
	var unchecked [][]string
	for _, name := range slices.Sorted(maps.Keys(c.Unchecked)) {
		unchecked = append(unchecked, []string{name, c.Unchecked[name]})
	}
	section("Unchecked", unchecked...)
	section("Example", []string{Invocation(c)})
	_ = w.Flush() // a strings.Builder cannot fail
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return '\uFFFD'
		}
		return r
	}, out.String())
}

func fieldRows(all []field) [][]string {
	var rows [][]string
	for _, f := range all {
		rows = append(rows, []string{f.path, f.kind, f.description})
	}
	return rows
}

func ruleRows(rules []registry.Rule) [][]string {
	var rows [][]string
	for _, r := range rules {
		name := r.Name
		if r.Judge != "" {
			r.Expr = "judged by " + r.Model + ": " + r.Judge
		}
		if r.Covers != nil {
			r.Expr += "\ncovers " + strings.Join(r.Covers, ", ")
		}
		for line := range strings.Lines(r.Expr) {
			rows, name = append(rows, []string{name, strings.TrimSpace(line)}), ""
		}
	}
	return rows
}
