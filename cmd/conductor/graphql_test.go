package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/graph-gophers/graphql-go"
	"github.com/graph-gophers/graphql-go/relay"
)

const librarySchema = `
type Query { book(id: ID!): Book, count(filter: Filter, select: Int = 3): Int!, secret: String!, again: Query! }
type Mutation { book(title: String!): Book! }
type Book { id: ID!, title: String!, author: Author!, excerpt(words: Int!): String!, root: Query! }
type Author { name: String!, best: Book }
enum Shelf { NEW OLD }
input Filter { shelf: Shelf, any: [Filter!] }`

type (
	library struct{}
	queries struct{}
	edits   struct{}
	book    struct {
		ID    graphql.ID
		Title string
	}
	author struct {
		Name string
		Best *book
	}
	filter struct {
		Shelf *string
		Any   *[]filter
	}
)

func (library) Query() *queries  { return &queries{} }
func (library) Mutation() *edits { return &edits{} }
func (queries) Secret() string   { return "the secret" }
func (queries) Again() queries   { return queries{} }

func (queries) Book(args struct{ ID graphql.ID }) (*book, error) {
	if args.ID == "0" {
		return nil, errors.New("no such book")
	}
	return &book{args.ID, "Tides"}, nil
}

func (queries) Count(args struct {
	Filter *filter
	Select int32
}) int32 {
	return args.Select + int32(len(*args.Filter.Any))
}

func (edits) Book(args struct{ Title string }) book { return book{"2", args.Title} }
func (book) Author() author                         { return author{Name: "Kai"} }
func (book) Root() queries                          { return queries{} }
func (book) Excerpt(args struct{ Words int32 }) string {
	return strings.Repeat("wave ", int(args.Words))
}

func TestGraphQL(t *testing.T) {
	t.Parallel()
	a := newAPI(t, (&relay.Handler{Schema: graphql.MustParseSchema(librarySchema, &library{}, graphql.UseFieldResolvers())}).ServeHTTP)
	provider := func(name, more string) string {
		return fmt.Sprintf("\n- {name: %s, type: graphql, endpoint: %q, %s}", name, a.URL, more)
	}
	p := gatewayOf(t, team+"providers:"+provider("all", "exclude_tools: [secret]")+provider("read", "expose: queries")+provider("any", "expose: raw")).as("ada", "older")
	if got := fmt.Sprint(slices.Sorted(maps.Keys(p.listedTools("all__"))), slices.Sorted(maps.Keys(p.listedTools("read__")))); got != "[book count mutation_book] [book count secret]" {
		t.Errorf("the tools are %s", got)
	}
	for _, c := range [][3]string{
		{"all__book", `{"id":"7"}`, `{"book":{"id":"7","title":"Tides","author":{"name":"Kai"}}}`},
		{"all__book", `{"id":"7","select":"short: excerpt(words: 1) ... on Book { author { name } } # a note"}`, `{"book":{"short":"wave ","author":{"name":"Kai"}}}`},
		{"all__book", `{"id":"0"}`, `{"data":{"book":null},"errors":[{"message":"no such book","path":["book"]}]}`},
		{"all__count", `{"filter":{"any":[{"shelf":"NEW"},{"any":[]}]}}`, `{"count":5}`},
		{"all__mutation_book", `{"title":"\") { id } secret #","select":"{title}"}`, `{"book":{"title":"\") { id } secret #"}}`},
		{"any__graphql", `{"query":"query($i: ID!) { book(id: $i) { id } }","variables":{"i":"1"}}`, `{"book":{"id":"1"}}`},
	} {
		if got := p.text(c[0], c[1]); got != c[2] {
			t.Errorf("%s %s gave %s", c[0], c[1], got)
		}
	}
	a.heard()
	for selection, want := range map[string]string{
		"id } secret x: book(id: 1) { id": "one list of fields", "{ id } mutation { book(title: 1) { id } }": "one list of fields", "root { secret }": "cannot reach into Query",
		"... on Query { secret }": "cannot reach into Query", "titel": `did you mean "title"`, "...F": "named fragment",
	} {
		mustHold(t, p.text("all__book", `{"id":"1","select":`+quoted(selection)+`}`), want)
	}
	if mustHold(t, p.text("all__count", `{"filter":{"any":[{"shelf":"LOST"}]}}`), "invalid arguments"); a.heard() != "" {
		t.Error("a refused call was sent")
	}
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
	t.Parallel()
	introspection, err := graphql.MustParseSchema(groupedSchema, nil).ToJSON()
	if err != nil {
		t.Fatal(err)
	}
	sent := make(chan string, 1)
	a := newAPI(t, func(w http.ResponseWriter, r *http.Request) {
		var body struct{ Query string }
		_ = json.NewDecoder(r.Body).Decode(&body)
		if !strings.Contains(body.Query, "__schema") {
			sent <- strings.Join(strings.Fields(body.Query), " ")
		}
		_, _ = fmt.Fprintf(w, `{"data":%s}`, introspection)
	})
	p := gatewayOf(t, team+"providers: [{name: g, type: graphql, endpoint: '"+a.URL+"'}]").as("ada", "older")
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
		mustLack(t, p.call("g__"+c.tool, `{"select":`+quoted(c.selection)+`}`), "isError")
		if got, want := <-sent, "mutation { "+strings.TrimPrefix(c.tool, "mutation_")+" { "+c.want+" } }"; got != want {
			t.Errorf("select %q sent %s, want %s", c.selection, got, want)
		}
	}
	mustHold(t, p.ask("tools/list", ""), "only __typename, unless select names",
		"Admin has wipe: Boolean!, cache: Cache!. Cache has purge(all: Boolean): Boolean!.")
}
