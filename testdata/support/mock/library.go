package mock

import (
	"errors"
	"strings"
	"testing"

	"github.com/graph-gophers/graphql-go"
	"github.com/graph-gophers/graphql-go/relay"
)

// Library starts a GraphQL API, on a server that shares no code with the gateway.
func (n Network) Library(t testing.TB) *API {
	schema := graphql.MustParseSchema(librarySchema, &library{}, graphql.UseFieldResolvers())
	return n.API(t, (&relay.Handler{Schema: schema}).ServeHTTP)
}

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
