// Package manual describes commands, gates and functions to people. Start at Contract, which is what `conductor show`
// prints. pages.go and gates.go write the generated pages of docs/.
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
	"github.com/conductor/conductor/runtime/value"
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
	section("Runs", []string{answeredBy(c)})
	for _, b := range c.Bodies() {
		if b.Model != nil {
			section("System prompt", textRows(b.Model.System)...)
			section("Prompt", textRows(b.Model.Prompt)...)
		}
	}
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

func textRows(text string) [][]string {
	var rows [][]string
	for line := range strings.Lines(text) {
		rows = append(rows, []string{strings.TrimRight(line, "\r\n")})
	}
	return rows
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
		text := r.Condition()
		if r.Judge != "" && r.Covers != nil {
			text += "\ncovers " + strings.Join(r.Covers, ", ")
		}
		name := r.Name
		for line := range strings.Lines(text) {
			rows = append(rows, []string{name, strings.TrimSpace(line)})
			name = "" // it stands before the first line only
		}
	}
	return rows
}

// answeredBy says how a command gets its answer: its body, and then each fallback.
func answeredBy(c *registry.Command) string {
	ways := []string{describeBody(c.Run)}
	for _, f := range c.Fallbacks {
		if f.Run != nil {
			ways = append(ways, describeBody(*f.Run))
		} else {
			ways = append(ways, f.Command)
		}
	}
	return strings.Join(ways, ", then ")
}

func describeBody(b registry.Body) string {
	switch {
	case len(b.Steps) > 0:
		var steps []string
		for _, s := range b.Steps {
			steps = append(steps, fmt.Sprintf("%s (%s)", s.As, s.Command))
		}
		return "the steps " + strings.Join(steps, ", ")
	case b.Tool != "":
		return "the tool " + b.Tool
	case b.Model != nil:
		return fmt.Sprintf("the model %s (attempts: %d%s)", b.Model.Name, b.Model.MaxAttempts, settings(b.Model))
	}
	return "an expression"
}

func settings(s *registry.Model) (text string) {
	if s.Images {
		text += ", with images"
	}
	if s.Temperature != nil {
		text += fmt.Sprint(", temperature: ", *s.Temperature)
	}
	if s.Seed != nil {
		text += fmt.Sprint(", seed: ", *s.Seed)
	}
	if s.Effort != "" {
		text += ", effort: " + s.Effort
	}
	return text
}

// Invocation returns a shell command that runs c.
func Invocation(c *registry.Command) string {
	input, _ := sample(c)
	return fmt.Sprintf("conductor run %s '%s'", c.Name, strings.ReplaceAll(input, "'", `'\''`))
}

// sample returns the first example that succeeds, or an input made of the required fields.
func sample(c *registry.Command) (input, output string) {
	compact := func(data []byte) string {
		v, _ := value.Parse(data)
		return string(value.Marshal(v))
	}
	for _, e := range c.Examples {
		if e.Output != nil {
			return compact(e.Input), compact(e.Output)
		}
	}
	blank := &value.Object{}
	for _, name := range c.Input.Required() {
		blank.Set(name, "...")
	}
	return string(value.Marshal(blank)), ""
}
