package openapi

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/internal/providers/providertest"
)

const description = `openapi: 3.0
info: {title: Shop}
servers: [{url: '%s'}]
paths:
  /items/{id}:
    get:
      operationId: get item
      parameters: [{name: id, in: query, schema: {type: integer}}, {name: Host, in: header}]
    put:
      requestBody: {content: {text/csv: {}, application/json: {schema: {type: object}}}}
    delete:
      parameters: [{$ref: '#/components/parameters/missing'}]
`

// serve returns the settings for an API that repeats each request, and whose description names a server.
func serve(t *testing.T, server string) string {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api.yaml" {
			_, _ = fmt.Fprintf(w, description, server)
			return
		}
		body, _ := io.ReadAll(r.Body)
		_, _ = fmt.Fprintf(w, "%s %s %s", r.Method, r.RequestURI, body)
	}))
	t.Cleanup(api.Close)
	return fmt.Sprintf(`{"spec_url": "%s/api.yaml"}`, api.URL)
}

func TestEachSoundOperationIsATool(t *testing.T) {
	p := providertest.Start(t, Kind, serve(t, "/v1"))
	if got := providertest.ToolNames(p.Catalog); !slices.Equal(got, []string{"get_item", "put_items_id"}) {
		t.Fatalf("the tools are %q", got)
	}
	if strings.Contains(string(p.Catalog.Tools[0]), "Host") {
		t.Errorf("a caller may set Host: %s", p.Catalog.Tools[0])
	}
	if got := p.Text("get_item", `{"id": 7, "path_id": "a b"}`); got != "GET /v1/items/a%20b?id=7 " {
		t.Errorf("get_item sent %q", got)
	}
	if got := p.Text("put_items_id", `{"id": "a", "body": {"n": 1}}`); got != `PUT /v1/items/a {"n":1}` {
		t.Errorf("put_items_id sent %q", got)
	}
}

func TestAFetchedDescriptionCannotNameAnotherOrigin(t *testing.T) {
	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	_, err := providertest.TryStart(t, Kind, serve(t, other.URL))
	if err == nil || !strings.HasPrefix(err.Error(), "the description puts the API at another origin") {
		t.Errorf("got %v", err)
	}
}
