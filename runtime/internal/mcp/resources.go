package mcp

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/catalog"
	"github.com/conductor/conductor/runtime/internal/jsonrpc"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/value"
)

// Of prompts and resources, what is forbidden gets the same answer as what does not exist.

func (x *exchange) getPrompt(ctx context.Context) (*value.Object, error) {
	name, arguments := x.subject(), x.params.Raw("arguments")
	route := x.caller.View.Prompt(name)
	if route == nil {
		unknown := jsonrpc.Errorf(mcp.INVALID_PARAMS, "Prompt %.200s not found", name)
		x.caller.Deny(name, arguments, unknown.Message)
		return nil, unknown
	}
	result, err := x.invoke(ctx, x.caller.Call(route, x.message.Method, arguments))
	return result, x.inRevision(err)
}

// passOn sends a request about a resource to its provider. The route is nil if there is none.
func (x *exchange) passOn(ctx context.Context, route *catalog.Route) (*value.Object, error) {
	if route == nil {
		const message = "Resource not found"
		x.caller.Deny(x.subject(), nil, message)
		data := value.NewObject("uri", x.params.Raw("uri")).JSON()
		return nil, x.inRevision(&provider.Error{Code: mcp.RESOURCE_NOT_FOUND, Message: message, Data: data})
	}
	result, err := x.invoke(ctx, x.caller.Call(route, x.message.Method, nil))
	return result, x.inRevision(err)
}

// inRevision follows the change of a code in the 2026-07-28 revision.
func (x *exchange) inRevision(err error) error {
	if e, is := errors.AsType[*provider.Error](err); is && x.info.Stateless && e.Code == mcp.RESOURCE_NOT_FOUND {
		return &provider.Error{Code: mcp.INVALID_PARAMS, Message: e.Message, Data: e.Data}
	}
	return err
}

func (x *exchange) complete(ctx context.Context) (*value.Object, error) {
	ref := x.params.Object("ref")
	key, find := "uri", x.caller.View.Resource
	if ref.Text("type") == "ref/prompt" {
		key, find = "name", x.caller.View.Prompt
	}
	route := find(ref.Text(key))
	if route == nil {
		x.caller.Deny(ref.Text(key), nil, "not found")
		return nil, jsonrpc.Errorf(mcp.INVALID_PARAMS, "%.200s not found", ref.Text(key))
	}
	c := x.caller.Call(route, x.message.Method, nil)
	c.Request.Params = map[string]json.RawMessage{"ref": value.NewObject("type", ref.Raw("type"), key, route.Name).JSON()}
	result, err := x.invoke(ctx, c)
	if refusal, is := errors.AsType[*provider.Error](err); is && refusal.Code == mcp.METHOD_NOT_FOUND {
		return value.NewObject("completion", value.NewObject("values", []value.Value{})), nil
	}
	return result, err
}

// subscribe is permitted and audited as a resources/subscribe, whichever request asks for it.
func (x *exchange) subscribe(ctx context.Context, l *listener, uri string) error {
	route := x.caller.View.Resource(uri)
	if route != nil {
		if hadRoom := x.listeners.watch(l, uri, route.Provider.Name); !hadRoom {
			return jsonrpc.Errorf(mcp.INVALID_PARAMS, "%d resources are followed already; unsubscribe from some", mostWatched)
		}
	}
	own := *x
	own.method = mcp.MethodResourcesSubscribe
	own.message.Method = string(own.method)
	own.params = value.NewObject("uri", uri)
	own.caller = new(*x.caller)
	own.caller.Method = own.message.Method
	_, err := own.passOn(ctx, route)
	if err != nil {
		x.unwatch(l, uri)
	}
	return err
}

// listen holds a stateless client's subscription open until it, a revoked key or a shutdown ends it.
func (x *exchange) listen(ctx context.Context) *value.Object {
	wanted, agreed := x.params.Object("notifications"), &value.Object{}
	l := &listener{seen: x.caller.View, subscription: x.message.ID}
	for _, list := range x.lists() {
		if key := list + "ListChanged"; wanted.True(key) {
			l.wants = append(l.wants, list)
			agreed.Set(key, true)
		}
	}
	x.listeners.add(l)
	defer x.dismiss(l)

	var followed []json.RawMessage
	uris := wanted.RawList("resourceSubscriptions")
	for _, uri := range uris[:min(len(uris), mostWatched)] {
		if err := x.subscribe(ctx, l, value.Unquote(uri)); err == nil {
			followed = append(followed, uri)
		}
	}
	if followed != nil {
		agreed.Set("resourceSubscriptions", followed)
	}
	meta := value.NewObject(mcp.MetaKeySubscriptionID, x.message.ID)
	x.out.send(jsonrpc.Message{
		Method: mcp.MethodNotificationSubscriptionsAcknowledged,
		Params: value.NewObject("_meta", meta, "notifications", agreed).JSON(),
	})
	x.stream(ctx, l)
	return value.NewObject("_meta", meta)
}

// stream returns when the listener's stream is to end.
func (x *exchange) stream(ctx context.Context, l *listener) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	detach := x.attach(l, x.credential, x.out, hangUp)
	defer detach()
	select {
	case <-ctx.Done():
	case <-x.out.gone:
	case <-x.path.Open.Done():
	}
}
