package rest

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
	"github.com/conductor/conductor/runtime/internal/providers/toolset"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// Endpoint is an operation that the config declares.
type Endpoint struct {
	Name, Description, Method, Path string
	Input                           json.RawMessage
	Query                           []string
	Body                            string
	ReadOnly                        *bool
}

func (e Endpoint) input() *value.Object {
	parsed, _ := value.Parse(e.Input)
	given, _ := parsed.(*value.Object)
	return cmp.Or(given, toolset.Closed(&value.Object{}, nil))
}

// Check returns what is wrong with the endpoint, or nil.
func (e Endpoint) Check() error {
	input := e.input()
	fields := input.Object("properties")
	if !strings.HasPrefix(e.Path, "/") || strings.ContainsAny(e.Path, "?#") {
		return errors.New("its path must start with /, and have no ? or #; a query's arguments belong under input, and a fixed query in base_url")
	}
	for _, m := range Placeholder().FindAllStringSubmatch(e.Path, -1) {
		if !slices.Contains(input.List("required"), value.Value(m[1])) && !fields.Object(m[1]).Has("default") {
			return fmt.Errorf("its path has %s, so its input needs that as a required field%s", m[0], registry.Suggest(m[1], fields.Keys()))
		}
	}
	for _, name := range e.Query {
		if !fields.Has(name) {
			return fmt.Errorf("its query names %q, which is not a field of its input%s", name, registry.Suggest(name, fields.Keys()))
		}
	}
	return nil
}

// Tool sends each field to the path if that names it, else to the body if the method has one, and else to the query.
func (e Endpoint) Tool(api *remote.API, base *url.URL) toolset.Tool {
	input, o := e.input(), Operation{Base: base, Method: cmp.Or(e.Method, http.MethodGet), Path: e.Path, ReadOnly: e.ReadOnly}
	hasBody := e.Body != "" || slices.Contains([]string{http.MethodPost, http.MethodPut, http.MethodPatch}, o.Method)
	var placed []string
	for _, name := range input.Object("properties").Keys() {
		p := Parameter{Key: name, Name: name, In: "query", Explode: true}
		switch {
		case strings.Contains(e.Path, "{"+name+"}"):
			p.In, p.Explode = "path", false
		case hasBody && !slices.Contains(e.Query, name):
			continue
		case input.Object("properties").Object(name).Text("type") == "object":
			p.Style = "deepObject"
		}
		if placed = append(placed, name); p.In == "path" || !base.Query().Has(name) {
			o.Parameters = append(o.Parameters, p)
		}
	}
	if hasBody {
		o.Body = &Body{MediaType: cmp.Or(map[string]string{"form": Form}[e.Body], "application/json"), Of: func(arguments *value.Object) value.Value { return arguments.Without(placed...) }}
	}
	t := o.Tool(api, toolset.Tool{Name: e.Name, Description: cmp.Or(e.Description, o.Method+" "+e.Path), Input: input})
	run := t.Run
	t.Run = func(ctx context.Context, arguments *value.Object) (json.RawMessage, error) {
		filled, _ := schema.WithDefaults(input, arguments).(*value.Object)
		return run(ctx, filled)
	}
	return t
}

// Endpoints returns the loader of the endpoints below an address.
func Endpoints(address string, o remote.Options, endpoints []Endpoint) func(context.Context) (toolset.Set, error) {
	return func(context.Context) (set toolset.Set, _ error) {
		api, err := o.Open(address)
		if err != nil {
			return set, err
		}
		base, _ := url.Parse(address) // Open has read it
		for _, e := range endpoints {
			set.Tools = append(set.Tools, e.Tool(api, base))
		}
		return set, nil
	}
}
