package graphql

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/internal/providers/providertest"
	"github.com/conductor/conductor/runtime/value"
)

const library = `{"data": {"__schema": {"queryType": {"name": "Q"}, "mutationType": {"name": "M"}, "types": [
	{"kind": "OBJECT", "name": "Q", "fields": [
		{"name": "book", "type": {"name": "Book"}, "args": [{"name": "id", "type": {"name": "ID"}}]}]},
	{"kind": "OBJECT", "name": "M", "fields": [{"name": "book", "type": {"name": "Actions"}}]},
	{"kind": "OBJECT", "name": "Actions", "fields": [{"name": "delete", "type": {"name": "Boolean"}}]},
	{"kind": "OBJECT", "name": "Book", "fields": [
		{"name": "title", "type": {"name": "String"}}, {"name": "root", "type": {"name": "Q"}}]}
]}}}`

// start serves an API that answers with the query that it was sent.
func start(t *testing.T, expose string) *providertest.Running {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		query := strings.Join(strings.Fields(value.Shallow(body).Text("query")), " ")
		if strings.Contains(query, "__schema") {
			_, _ = io.WriteString(w, library)
			return
		}
		_, _ = fmt.Fprintf(w, `{"data": {"q":%q}}`, query)
	}))
	t.Cleanup(api.Close)
	return providertest.Start(t, Kind, fmt.Sprintf(`{"endpoint": %q, "expose": %q}`, api.URL, expose))
}

func TestExposeChoosesTheTools(t *testing.T) {
	for expose, want := range map[string][]string{
		"":          {"book", "mutation_book"},
		"queries":   {"book"},
		"mutations": {"mutation_book"},
		"raw":       {"graphql"},
	} {
		if got := providertest.ToolNames(start(t, expose).Catalog); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", expose, got, want)
		}
	}
}

func TestWhatACallSelects(t *testing.T) {
	p := start(t, "both")
	const refused = "error: invalid arguments, so nothing was sent: "
	cases := []struct{ tool, arguments, want string }{
		{"book", `{"id": 1}`, `{"q":"query($id: ID) { book(id: $id) { title } }"}`},
		{"mutation_book", `{}`, `{"q":"mutation { book { __typename } }"}`},
		{"mutation_book", `{"select": "delete"}`, `{"q":"mutation { book { delete } }"}`},
		{"book", `{"select": "titel"}`, refused + `select: Book has no field "titel"; did you mean "title"?`},
		{"book", `{"select": "root { book }"}`, refused + "select cannot reach into Q; call the tool for that field"},
	}
	for _, c := range cases {
		if got := p.Text(c.tool, c.arguments); got != c.want {
			t.Errorf("%s %s: got %s, want %s", c.tool, c.arguments, got, c.want)
		}
	}
}
