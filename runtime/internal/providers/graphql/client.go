package graphql

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/conductor/conductor/runtime/internal/jsonrpc"
	"github.com/conductor/conductor/runtime/internal/providers/remote"
	"github.com/conductor/conductor/runtime/internal/providers/toolset"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/value"
)

type client struct {
	remote.API
	endpoint string
}

func (c client) introspect(ctx context.Context) (*typeSystem, error) {
	c.MaxReply = jsonrpc.MaxMessage // on this copy alone: the config's limit is for what a model reads
	data, failure, err := c.post(ctx, value.NewObject("query", introspection))
	if err != nil {
		return nil, err
	}
	s := readTypes(value.Shallow(data).Raw("__schema"))
	if s == nil {
		const advice = "check endpoint, or use expose: raw for an API that has it turned off"
		reason := cmp.Or(c.Mask(failure), "the reply has no schema")
		return nil, fmt.Errorf("introspection failed: %.300s; %s", reason, advice)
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
	if err != nil {
		return nil, "", err
	}
	answer := value.Shallow(reply.Body)
	data = answer.Raw("data")
	hasErrors := len(answer.RawList("errors")) > 0
	switch {
	case reply.GaveUp():
		return nil, "", errors.New(c.Failure(reply))
	case !reply.OK() || answer.Object("data") == nil && !hasErrors:
		return nil, c.Failure(reply), nil
	case hasErrors:
		return data, string(value.NewObject("data", data, "errors", answer.Raw("errors")).JSON()), nil
	}
	return data, "", nil
}

// call returns the reply as the result of a tool.
func (c client) call(ctx context.Context, body *value.Object) (json.RawMessage, error) {
	data, failure, err := c.post(ctx, body)
	if err != nil || failure != "" {
		return provider.Text(failure, true), err
	}
	return toolset.Structured(data, false), nil
}
