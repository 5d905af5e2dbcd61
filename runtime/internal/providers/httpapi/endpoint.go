package httpapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/providers/remote"
	"github.com/conductor/conductor/runtime/internal/providers/rest"
	"github.com/conductor/conductor/runtime/internal/providers/toolset"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// endpoint is an operation that the config declares.
type endpoint struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Method      string          `json:"method"`
	Path        string          `json:"path"`
	Input       json.RawMessage `json:"input"`
	Query       []string        `json:"query"`
	Body        string          `json:"body"`
	ReadOnly    *bool           `json:"readOnly"`
}

func (e endpoint) input() *schema.Schema {
	parsed, _ := value.Parse(e.Input)
	if given, ok := parsed.(*value.Object); ok {
		return schema.New(given)
	}
	return schema.New(toolset.Closed(&value.Object{}, nil))
}

// check returns what is wrong with the endpoint, or nil.
func (e endpoint) check() error {
	if !strings.HasPrefix(e.Path, "/") || strings.ContainsAny(e.Path, "?#") {
		return errors.New("its path must start with /, and have no ? or #; " +
			"a query's arguments belong under input, and a fixed query in base_url")
	}
	input := e.input()
	for _, name := range rest.Placeholders(e.Path) {
		if !slices.Contains(input.Required(), name) && !input.Property(name).Has("default") {
			hint := registry.Suggest(name, input.Names())
			return fmt.Errorf("its path has {%s}, so its input needs that as a required field%s", name, hint)
		}
	}
	for _, name := range e.Query {
		if !input.Declares(name) {
			hint := registry.Suggest(name, input.Names())
			return fmt.Errorf("its query names %q, which is not a field of its input%s", name, hint)
		}
	}
	return nil
}

func (e endpoint) tool(api remote.API, base *url.URL) toolset.Tool {
	input := e.input()
	o := e.operation(base, input)
	description := cmp.Or(e.Description, o.Method+" "+e.Path)
	t := o.Tool(api, toolset.Tool{Name: e.Name, Description: description, Input: input.Doc()})
	run := t.Run
	t.Run = func(ctx context.Context, arguments *value.Object) (json.RawMessage, error) {
		filled, _ := input.WithDefaults(arguments).(*value.Object)
		return run(ctx, filled)
	}
	return t
}

// operation sends each field to the path if that names it, else to the body if there is one, and else to the query.
func (e endpoint) operation(base *url.URL, input *schema.Schema) rest.Operation {
	o := rest.Operation{Base: base, Method: cmp.Or(e.Method, http.MethodGet), Path: e.Path, ReadOnly: e.ReadOnly}
	hasBody := e.Body != "" || slices.Contains([]string{http.MethodPost, http.MethodPut, http.MethodPatch}, o.Method)
	var outsideBody []string
	for _, name := range input.Names() {
		p := rest.Parameter{Key: name, Name: name, In: "query", Explode: true}
		switch {
		case strings.Contains(e.Path, "{"+name+"}"):
			p = rest.Parameter{Key: name, Name: name, In: "path"}
		case hasBody && !slices.Contains(e.Query, name):
			continue
		case input.Property(name).Type() == "object":
			p.Style = "deepObject"
		}
		outsideBody = append(outsideBody, name)
		if p.In == "path" || !base.Query().Has(name) {
			o.Parameters = append(o.Parameters, p)
		}
	}
	if !hasBody {
		return o
	}
	o.Body = &rest.Body{
		MediaType: "application/json",
		Of:        func(arguments *value.Object) value.Value { return arguments.Without(outsideBody...) },
	}
	if e.Body == "form" {
		o.Body.MediaType = rest.Form
	}
	return o
}
