package graphql

import (
	"testing"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

func FuzzASelectionStaysInsideItsField(f *testing.F) {
	f.Add(`{"queryType":{"name":"Q"},"types":[
{"kind":"OBJECT","name":"Q","fields":[{"name":"b","type":{"kind":"LIST","ofType":{"name":"B"}},
	"args":[{"name":"f","type":{"kind":"NON_NULL","ofType":{"name":"F"}}}]}]},
{"kind":"INPUT_OBJECT","name":"F","inputFields":[{"name":"f","type":{"name":"F"}},{"name":"e","type":{"name":"E"}}]},
{"kind":"ENUM","name":"E","enumValues":[{"name":"A"}]},
{"kind":"OBJECT","name":"B","fields":[
	{"name":"id","type":{"name":"ID"}},{"name":"b","type":{"name":"B"}},{"name":"q","type":{"name":"Q"}}]}]}`,
		`id x: b(a: "}") { ... on B { id } } # }`)
	f.Fuzz(func(t *testing.T, introspected, given string) {
		s := readTypes([]byte(introspected))
		if s == nil {
			return
		}
		for _, root := range s.named(s.QueryType.Name).Fields {
			if tool := (client{}).tool(s, "query", root); tool.Input.Text("type") != "object" {
				t.Errorf("the tool %q is malformed", tool.Name)
			}
			selection, err := s.chosen("query", s.of(root.Type), given)
			if err != nil {
				continue
			}
			doc, err := parser.ParseQuery(&ast.Source{Input: "{ own " + selection + " }"})
			if err != nil || len(doc.Operations) != 1 || len(doc.Operations[0].SelectionSet) != 1 {
				t.Errorf("%q became %q: %v", given, selection, err)
			}
		}
	})
}
