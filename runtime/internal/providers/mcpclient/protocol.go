package mcpclient

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/jsonrpc"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/value"
)

// This file has what the two generations of the protocol say differently.

// Roots are left out, since one user's would change a server that all share.
const ownCapabilities = `{"elicitation":{"form":{},"url":{}},"sampling":{}}`

func (l *link) capabilities() *value.Object { return l.hello.Load().Object("capabilities") }

func (l *link) identity() *value.Object {
	return value.NewObject("name", "conductor", "version", l.env.Version)
}

// initialize begins a session.
func (l *link) initialize(ctx context.Context) error {
	params := value.NewObject(
		"capabilities", json.RawMessage(ownCapabilities),
		"clientInfo", l.identity(),
		"protocolVersion", mcp.LATEST_LEGACY_PROTOCOL_VERSION,
	)
	raw, err := l.request(ctx, mcp.MethodInitialize, params, nil)
	if err != nil {
		return err
	}
	l.hello.Store(value.Shallow(raw))
	initialized := jsonrpc.Message{Method: string(mcp.MethodNotificationInitialized)}
	if err := l.transport.send(ctx, initialized, nil); err != nil {
		return err
	}
	if l.capabilities().Has("logging") {
		// Each client's own level is applied later. A server may refuse this and still work.
		l.tasks.Go(func() { _, _ = l.request(l.ctx, mcp.MethodSetLogLevel, value.NewObject("level", "debug"), nil) })
	}
	return nil
}

// discover makes the link a stateless one.
func (l *link) discover(ctx context.Context) error {
	const version = mcp.ProtocolVersion20260728
	l.stateless = true
	raw, err := l.request(ctx, mcp.MethodServerDiscover, nil, nil)
	if err != nil {
		return err
	}
	hello := value.Shallow(raw)
	isOurs := func(supported json.RawMessage) bool { return value.Unquote(supported) == version }
	if !slices.ContainsFunc(hello.RawList("supportedVersions"), isOurs) {
		const format = "it speaks the versions %s, and not %s; upgrade conductor"
		return fmt.Errorf(format, hello.Raw("supportedVersions"), version)
	}
	l.hello.Store(hello.With("serverInfo", hello.Object("_meta").Raw(mcp.MetaKeyServerInfo)))
	return nil
}

func (l *link) ping(ctx context.Context) error {
	method := mcp.MethodPing
	if l.stateless {
		method = mcp.MethodServerDiscover
	}
	_, err := l.request(ctx, method, nil, nil)
	return err
}

// forward makes a client's request the gateway's own.
func (l *link) forward(ctx context.Context, r *provider.Request) (json.RawMessage, error) {
	method := mcp.MCPMethod(r.Method)
	params := objectOf(r.Params)
	if !l.stateless {
		params = params.Without("inputResponses", "requestState")
	}
	params.Set("arguments", r.Arguments)
	switch method {
	case mcp.MethodToolsCall, mcp.MethodPromptsGet:
		params.Set("name", r.Name)
	case mcp.MethodCompletionComplete: // its ref has the name
	default:
		params.Set("uri", r.Name)
	}
	raw, err := l.request(ctx, method, params, r)
	if err != nil || !l.stateless {
		return raw, err
	}
	result := withoutProtocolMeta(value.Shallow(raw))
	if result.Text("resultType") == "complete" {
		result = result.Without("resultType")
	}
	return result.JSON(), nil
}

func objectOf(members map[string]json.RawMessage) *value.Object {
	o := &value.Object{}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		o.Set(key, members[key])
	}
	return o
}

// withoutProtocolMeta removes the keys that speak of one hop.
func withoutProtocolMeta(o *value.Object) *value.Object {
	meta := o.Object("_meta").Without(mcp.MetaKeyServerInfo, mcp.MetaKeySubscriptionID)
	if meta.Len() == 0 {
		return o.Without("_meta")
	}
	return o.With("_meta", meta)
}

// meta returns a request's _meta, or nil if it needs none.
func (l *link) meta(id json.RawMessage, from *provider.Request) json.RawMessage {
	meta := &value.Object{}
	var client provider.ClientInfo
	if from != nil {
		meta = objectOf(from.Meta)
		client = from.Client.Info()
	}
	if meta.Has("progressToken") {
		meta.Set("progressToken", id) // two clients may have chosen the same
	}
	if l.stateless {
		meta.Set(mcp.MetaKeyProtocolVersion, mcp.ProtocolVersion20260728)
		meta.Set(mcp.MetaKeyClientInfo, l.identity())
		meta.Set(mcp.MetaKeyClientCapabilities, value.Shallow(client.Capabilities).Without("extensions", "tasks"))
		if client.LogLevel != "" {
			meta.Set(mcp.MetaKeyLogLevel, client.LogLevel)
		}
	}
	if meta.Len() == 0 {
		return nil
	}
	return meta.JSON()
}
