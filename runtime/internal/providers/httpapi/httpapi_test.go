package httpapi

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/conductor/conductor/runtime/internal/providers/providertest"
)

const endpoints = `[
	{"name": "get", "path": "/items/{id}", "input": {"type": "object", "required": ["id"],
		"properties": {"id": {"type": "string"}, "days": {"type": "integer", "default": 3}}}},
	{"name": "post", "method": "POST", "path": "/items", "query": ["dry"], "input": {"type": "object",
		"properties": {"title": {"type": "string"}, "dry": {"type": "boolean"}}}},
	{"name": "form", "method": "PUT", "path": "/items", "body": "form", "input": {"type": "object",
		"properties": {"title": {"type": "string"}}}}
]`

func TestEachArgumentGoesToItsOnePlace(t *testing.T) {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = fmt.Fprintf(w, "%s %s %s", r.Method, r.RequestURI, body)
	}))
	defer api.Close()
	p := providertest.Start(t, Kind, fmt.Sprintf(`{"base_url": "%s/v1?k=1", "endpoints": %s}`, api.URL, endpoints))

	const refused = "error: invalid arguments, so nothing was sent: "
	cases := []struct{ tool, arguments, want string }{
		{"get", `{"id": "a/b?c"}`, "GET /v1/items/a%2Fb%3Fc?k=1&days=3 "},
		{"post", `{"title": "x", "dry": true}`, `POST /v1/items?k=1&dry=true {"title":"x"}`},
		{"form", `{"title": "a&b"}`, "PUT /v1/items?k=1 title=a%26b"},
		{"get", `{"id": ""}`, refused + "id is a part of the path, and cannot be empty"},
		{"get", `{"id": ".."}`, refused + "an argument makes a . or .. in the path, which would lead elsewhere"},
	}
	for _, c := range cases {
		if got := p.Text(c.tool, c.arguments); got != c.want {
			t.Errorf("%s %s: got %q, want %q", c.tool, c.arguments, got, c.want)
		}
	}
}
