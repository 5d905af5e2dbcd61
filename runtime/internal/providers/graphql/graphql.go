// Package graphql makes a tool of each query and mutation that an API's introspection shows.
package graphql

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/providers/remote"
	"github.com/conductor/conductor/runtime/internal/providers/toolset"
	"github.com/conductor/conductor/runtime/internal/wire"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/value"
)

// Options names an API.
type Options struct {
	remote.Options
	Endpoint string
	// Expose is queries, mutations, both, or raw for one tool that takes any document.
	Expose string
	Log    *slog.Logger
}

type client struct {
	*remote.API
	endpoint string
}

// Load asks the API for its types.
func (o Options) Load(ctx context.Context) (set toolset.Set, _ error) {
	api, err := o.Open(o.Endpoint)
	if err != nil {
		return set, err
	}
	c := client{api, o.Endpoint}
	if o.Expose == "raw" {
		return toolset.Set{Tools: []toolset.Tool{c.raw()}}, nil
	}
	s, err := c.introspect(ctx)
	if err != nil {
		return set, err
	}
	for _, root := range [][3]string{{"query", "queries", s.QueryType.Name}, {"mutation", "mutations", s.MutationType.Name}} {
		if o.Expose != root[1] && cmp.Or(o.Expose, "both") != "both" {
			continue
		}
		for _, f := range s.named(root[2]).Fields {
			if s.isRoot(s.of(f.Type)) {
				o.Log.Warn("an operation is skipped", "operation", f.Name, "error", "it gives a root type, whose fields are tools already")
				continue
			}
			t := c.tool(s, root[0], f)
			if root[0] == "mutation" && slices.Contains(s.named(s.QueryType.Name).fieldNames(), f.Name) {
				t.Name = "mutation_" + t.Name
			}
			set.Tools = append(set.Tools, t)
		}
	}
	return set, nil
}

func (c client) introspect(ctx context.Context) (*typeSystem, error) {
	c.API = &remote.API{Client: c.Client, Options: c.Options}
	c.MaxReply = wire.MaxMessage
	data, failure, err := c.post(ctx, value.NewObject("query", introspection))
	if err != nil {
		return nil, err
	}
	s := readTypes(wire.ObjectOf(data)["__schema"])
	if s == nil {
		return nil, fmt.Errorf("introspection failed: %.300s; check endpoint, "+
			"or use expose: raw for an API that has it turned off", cmp.Or(c.Mask(failure), "the reply has no schema"))
	}
	return s, nil
}

// post returns the data of a reply, and the text of its failure if it has errors.
func (c client) post(ctx context.Context, body *value.Object) (data json.RawMessage, failure string, _ error) {
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint, bytes.NewReader(value.Marshal(body)))
	if err != nil {
		return nil, "", err
	}
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Accept", "application/graphql-response+json, application/json;q=0.9")
	reply, err := c.Send(r, false)
	switch answer := wire.ObjectOf(reply.Body); {
	case err != nil:
		return nil, "", err
	case reply.GaveUp():
		return nil, "", errors.New(c.Failure(reply))
	case reply.Code/100 != 2 || answer.Object("data") == nil && len(answer.List("errors")) == 0:
		return nil, c.Failure(reply), nil
	case len(answer.List("errors")) > 0:
		return answer["data"], string(wire.Object{"errors": answer["errors"], "data": answer["data"]}.JSON()), nil
	default:
		return answer["data"], "", nil
	}
}

func (c client) result(ctx context.Context, body *value.Object) (json.RawMessage, error) {
	data, failure, err := c.post(ctx, body)
	if err != nil || failure != "" {
		return provider.Text(failure, true), err
	}
	return toolset.Structured(data, false), nil
}

func (c client) tool(s *typeSystem, operation string, f field) toolset.Tool {
	defs, gives, selectKey, usual := &value.Object{}, s.of(f.Type), "select", ""
	t := toolset.Tool{Name: f.Name, Description: cmp.Or(f.Description, "The "+operation+" "+f.Name+", which gives "+f.Type.String()+"."), Input: s.object(f.Args, defs)}
	if t.ReadOnly, t.Idempotent = operation == "query", operation == "query"; defs.Len() > 0 {
		t.Input.Set("$defs", defs)
	}
	for t.Input.Object("properties").Has(selectKey) {
		selectKey = "_" + selectKey
	}
	if !gives.isLeaf() {
		usual = "{ " + s.usual(operation, gives) + " }"
		t.Input.Object("properties").Set(selectKey, value.NewObject("type", "string", "description",
			"The fields to return, in GraphQL's syntax, in place of the usual ones. "+gives.Name+" has "+s.outline(gives)+"."))
	}
	if !gives.isLeaf() && operation == "mutation" && !s.offers(operation, gives) {
		t.Description += "\n\n" + s.choices(gives)
	}
	t.Run = func(ctx context.Context, arguments *value.Object) (_ json.RawMessage, err error) {
		selection := usual
		if given := arguments.Text(selectKey); strings.TrimSpace(given) != "" {
			if selection, err = s.chosen(operation, gives, given); err != nil {
				return nil, err
			}
		}
		var declared, passed []string
		for _, arg := range f.Args {
			if arguments.Has(arg.Name) {
				declared, passed = append(declared, "$"+arg.Name+": "+arg.Type.String()), append(passed, arg.Name+": $"+arg.Name)
			}
		}
		query := fmt.Sprintf("%s%s { %s%s %s }", operation, parenthesized(declared), f.Name, parenthesized(passed), selection)
		return c.result(ctx, value.NewObject("query", query, "variables", arguments.Without(selectKey)))
	}
	return t
}

func parenthesized(parts []string) string {
	if parts == nil {
		return ""
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

func (c client) raw() toolset.Tool {
	text := func(description string) *value.Object {
		return value.NewObject("type", "string", "description", description)
	}
	return toolset.Tool{
		Name: "graphql", Description: "Run a GraphQL query or mutation.",
		Input: toolset.Closed(value.NewObject("query", text("The document."), "variables", value.NewObject("type", "object"),
			"operationName", text("The operation to run, if the document has several.")), []value.Value{"query"}),
		Run: c.result,
	}
}
