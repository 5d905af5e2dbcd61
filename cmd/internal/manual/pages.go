package manual

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/rule"
)

const generated = "<!-- Written by `go generate ./...`; do not edit. -->\n\n"

func table(out *strings.Builder, rows [][]string) {
	escape := strings.NewReplacer("|", `\|`, "\n", " ")
	for i, row := range rows {
		for _, cell := range row {
			out.WriteString("| " + escape.Replace(cell) + " ")
		}
		out.WriteString("|\n")
		if i == 0 {
			out.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
	out.WriteString("\n")
}

// Commands returns the reference page of a registry.
func Commands(r *registry.Registry) string {
	var out strings.Builder
	out.WriteString(generated + "# Built-in commands\n\n" +
		"Each is one file in [`defs/`](../defs). " +
		"`conductor show NAME` prints its rules as they are written.\n\n")
	index := [][]string{{"Command", "Answered by"}}
	for _, c := range r.Commands {
		index = append(index, []string{fmt.Sprintf("[`%s`](#%[1]s)", c.Name), answeredBy(c)})
	}
	table(&out, index)
	for _, c := range r.Commands {
		command(&out, c)
	}
	return strings.TrimSpace(out.String()) + "\n"
}

func command(out *strings.Builder, c *registry.Command) {
	fmt.Fprintf(out, "## %s\n\n%s\n\n", c.Name, c.Description)
	rows := [][]string{{"Field", "Type", "Meaning"}}
	for _, f := range slices.Concat(fields("input", c.Input), fields("output", c.Output)) {
		rows = append(rows, []string{"`" + f.path + "`", f.kind, f.description})
	}
	table(out, rows)
	rows = [][]string{{"Rule", "What is checked"}}
	for _, r := range slices.Concat(c.Require, c.Verify) {
		rows = append(rows, []string{"`" + r.Name + "`", cmp.Or(r.Description, "`` "+r.Expr+" ``")})
	}
	table(out, rows)
	for _, name := range slices.Sorted(maps.Keys(c.Unchecked)) {
		fmt.Fprintf(out, "Not checked, `%s`: %s\n\n", name, c.Unchecked[name])
	}
	_, output := sample(c)
	fmt.Fprintf(out, "```sh\n%s\n# output: %s\n```\n\n", Invocation(c), output)
}

// Functions returns the reference page of the rule library.
func Functions(library *rule.Library) string {
	var out strings.Builder
	out.WriteString(generated + "# Functions\n\n" +
		"Bodies, rules and `{{ }}` holes can call these. `x | f(y)` means `f(x, y)`. " +
		"An argument with `?` is optional. [Rules](rules.md) describes the language around them.\n\n")
	var groups []string
	rows := map[string][][]string{}
	for _, f := range library.Functions.All() {
		if rows[f.Group] == nil {
			groups = append(groups, f.Group)
			rows[f.Group] = [][]string{{"Function", "Gives", "Meaning"}}
		}
		rows[f.Group] = append(rows[f.Group], []string{"`" + f.Signature() + "`", f.GeneralResult().String(), f.Doc})
	}
	for _, group := range groups {
		fmt.Fprintf(&out, "## %s\n\n", group)
		table(&out, rows[group])
	}
	return strings.TrimSpace(out.String()) + "\n"
}
