package gateway_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/graph-gophers/graphql-go"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
	"github.com/conductor/conductor/testdata/support/peer"
)

// serveLibrary serves one API three times, each with other tools.
func serveLibrary(t *testing.T) (peer.Client, *mock.API) {
	api := network.Library(t)
	endpoint := "endpoint: " + api.URL
	g := serve(t, mock.TeamWith(
		mock.Provider("all", "graphql", endpoint, "exclude_tools: [secret]"),
		mock.Provider("read", "graphql", endpoint, "expose: queries"),
		mock.Provider("any", "graphql", endpoint, "expose: raw"),
	))
	return g.Older("ada"), api
}

func TestGraphQL(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		ada, _ := serveLibrary(t)
		expect.Equal(t, "all tools", fmt.Sprint(toolsOf(t, ada, "all")), "[book count mutation_book]")
		expect.Equal(t, "the queries", fmt.Sprint(toolsOf(t, ada, "read")), "[book count secret]")
		for _, c := range []struct{ tool, arguments, want string }{
			{"all__book", `{"id":"7"}`, `{"book":{"id":"7","title":"Tides","author":{"name":"Kai"}}}`},
			{"all__book", `{"id":"7","select":"short: excerpt(words: 1) ... on Book { author { name } } # a note"}`,
				`{"book":{"short":"wave ","author":{"name":"Kai"}}}`},
			{"all__book", `{"id":"0"}`, `{"data":{"book":null},"errors":[{"message":"no such book","path":["book"]}]}`},
			{"all__count", `{"filter":{"any":[{"shelf":"NEW"},{"any":[]}]}}`, `{"count":5}`},
			{"all__mutation_book", `{"title":"\") { id } secret #","select":"{title}"}`,
				`{"book":{"title":"\") { id } secret #"}}`},
			{"any__graphql", `{"query":"query($i: ID!) { book(id: $i) { id } }","variables":{"i":"1"}}`,
				`{"book":{"id":"1"}}`},
		} {
			expect.Equal(t, c.tool+" "+c.arguments, ada.Call(c.tool, c.arguments).Text(), c.want)
		}
	})
}

func TestGraphQLArgumentsThatAreNotSent(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		ada, api := serveLibrary(t)
		api.Heard()
		for _, c := range []struct{ selection, reason string }{
			{"id } secret x: book(id: 1) { id", "one list of fields"},
			{"{ id } mutation { book(title: 1) { id } }", "one list of fields"},
			{"root { secret }", "cannot reach into Query"},
			{"... on Query { secret }", "cannot reach into Query"},
			{"titel", `did you mean "title"`},
			{"...F", "named fragment"},
		} {
			ada.Call("all__book", `{"id":"1","select":`+mock.Quote(c.selection)+"}").Says(c.reason)
		}
		ada.Call("all__count", `{"filter":{"any":[{"shelf":"LOST"}]}}`).Says("invalid arguments")
		api.ExpectNothing(t)
	})
}

// Its mutations are grouped under names that say nothing of it.
const groupedSchema = `
type Query { books: [Book], find: Found, cart: Cart }
type Mutation { admin: Admin!, add: Added!, latest: Book!, note: Note!, cart: Cart! }
type Cart { empty: Boolean! }
type Admin { wipe: Boolean!, cache: Cache! }
type Cache { purge(all: Boolean = true): Boolean! }
type Added { book: Book!, undo: Boolean! }
type Book { title: String!, cart: Cart }
type Note { id: ID!, text: String! }
union Found = Note`

func TestAGraphQLCallRunsNoMutationThatItDidNotName(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		introspection, err := graphql.MustParseSchema(groupedSchema, nil).ToJSON()
		expect.NoError(t, err)
		sent := make(chan string, 1)
		api := network.API(t, func(w http.ResponseWriter, r *http.Request) {
			var body struct{ Query string }
			_ = json.NewDecoder(r.Body).Decode(&body)
			if !strings.Contains(body.Query, "__schema") {
				sent <- strings.Join(strings.Fields(body.Query), " ")
			}
			_, _ = fmt.Fprintf(w, `{"data":%s}`, introspection)
		})
		ada := serve(t, mock.TeamWith(mock.Provider("g", "graphql", "endpoint: "+api.URL))).Older("ada")
		for _, c := range []struct{ tool, selection, want string }{
			{"admin", "", "__typename"},
			{"admin", "cache", "cache { __typename }"},
			{"admin", "... on Admin { cache }", "... on Admin { cache { __typename } }"},
			{"admin", "cache { purge }", "cache { purge }"},
			{"add", "", "__typename"},
			{"add", "book", "book { title }"},
			{"latest", "", "title"},
			{"note", "", "id text"},
			{"mutation_cart", "", "__typename"},
		} {
			ada.Call("g__"+c.tool, `{"select":`+mock.Quote(c.selection)+"}").Succeeds()
			want := fmt.Sprintf("mutation { %s { %s } }", strings.TrimPrefix(c.tool, "mutation_"), c.want)
			expect.Equal(t, "the query for "+mock.Quote(c.selection), <-sent, want)
		}
		ada.Tools().Has("only __typename, unless select names",
			"Admin has wipe: Boolean!, cache: Cache!. Cache has purge(all: Boolean): Boolean!.")
	})
}
