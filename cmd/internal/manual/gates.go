package manual

import (
	"strings"

	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/supervisor"
	"github.com/conductor/conductor/runtime/value"
)

// Gates returns the reference page of the supervisor's gates and their facts.
func Gates(gates []registry.Gate) string {
	var out strings.Builder
	out.WriteString("# Gates and facts\n\nThis page is written by `go generate ./...`. " +
		"[The supervisor](supervisor.md#your-own-gates) says how to add a gate.\n\n## The built-in gates\n")
	rows := [][]string{{"Gate", "On", "What it requires"}}
	for _, g := range gates {
		rows = append(rows, []string{"`" + g.Name + "`", g.On, g.Description})
	}
	table(&out, rows)
	out.WriteString("\n## Facts\n\nEvery fact is present, and empty where it does not apply. " +
		"An example gives only those that matter to it.\n")
	table(&out, factRows())
	return out.String()
}

// factRows lists each fact once, with the moments at which a gate sees it.
func factRows() [][]string {
	all := &value.Object{}
	moments := map[string][]string{}
	for _, on := range supervisor.Moments() {
		for _, fact := range supervisor.Facts(on).Properties() {
			all.Set(fact.Name, fact.Schema.Doc())
			moments[fact.Name] = append(moments[fact.Name], on)
		}
	}
	rows := [][]string{{"Fact", "Type", "On", "Meaning"}}
	for _, f := range fields("", schema.Of("properties", all)) {
		kind, _, _ := strings.Cut(f.kind, ", default")
		rows = append(rows, []string{"`" + f.path + "`", kind, strings.Join(moments[f.path], ", "), f.description})
	}
	return rows
}
