package mcp

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/auth"
	"github.com/conductor/conductor/runtime/internal/call"
	"github.com/conductor/conductor/runtime/internal/jsonrpc"
	"github.com/conductor/conductor/runtime/internal/providers/source"
	"github.com/conductor/conductor/runtime/internal/telemetry"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/value"
)

// exchange is one request of a client's, on its way to a reply.
type exchange struct {
	*Server
	caller     *call.Caller
	credential auth.Credential
	// header is nil on standard input, and session for a stateless request over HTTP.
	header  http.Header
	session *session
	out     *outbox
	// inputEnded is closed when the client can answer no more.
	inputEnded <-chan struct{}

	message      jsonrpc.Message
	method       mcp.MCPMethod
	params, meta *value.Object
	info         provider.ClientInfo
}

// read takes the message in, and settles which revision it is of. It returns what is wrong with it for that revision.
func (x *exchange) read(m jsonrpc.ClientMessage) *provider.Error {
	x.message = m.Message
	x.method = mcp.MCPMethod(m.Method)
	x.params = m.Params
	x.meta = x.params.Object("_meta")
	x.caller.Method = m.Method
	if x.meta.Has("traceparent") {
		x.caller.Trace = telemetry.Context{Parent: x.meta.Text("traceparent"), State: x.meta.Text("tracestate")}
	}

	inMeta, inHeader := x.meta.Text(mcp.MetaKeyProtocolVersion), x.header.Get(mcp.HeaderProtocolVersion)
	// initialize belongs to the older revisions, whatever its header says.
	newInHeader := !isOlder(inHeader) && x.method != mcp.MethodInitialize
	// Within a session, a version that no one knows is a fault of the older client's.
	unknownInSession := x.session != nil && newInHeader && !mcp.IsValidProtocolVersion(inHeader)
	stateless := !isOlder(inMeta) || newInHeader && !unknownInSession
	x.info = provider.ClientInfo{User: x.caller.User.ID, Stateless: stateless}
	switch {
	case x.info.Stateless:
		return x.readStateless(inMeta, inHeader)
	case unknownInSession:
		return jsonrpc.Errorf(mcp.INVALID_REQUEST, "Bad Request: Unsupported protocol version: %.40s", inHeader)
	case x.session != nil:
		x.info.Capabilities, x.info.LogLevel = x.session.declared()
	}
	return nil
}

func isOlder(version string) bool {
	return version == "" || slices.Contains(mcp.LegacyProtocolVersions(), version)
}

func (x *exchange) readStateless(version, inHeader string) *provider.Error {
	switch {
	case x.message.ID == nil:
		return nil
	case version == "" || x.meta.Object(mcp.MetaKeyClientCapabilities) == nil:
		return jsonrpc.Errorf(mcp.INVALID_PARAMS,
			"_meta needs %s and %s", mcp.MetaKeyProtocolVersion, mcp.MetaKeyClientCapabilities)
	case x.header != nil && inHeader != version:
		return jsonrpc.Errorf(mcp.HEADER_MISMATCH,
			"Header mismatch: %s must be the version in _meta", mcp.HeaderProtocolVersion)
	case version != mcp.ProtocolVersion20260728:
		data := value.NewObject("requested", version, "supported", value.Encode(mcp.ValidProtocolVersions)).JSON()
		return &provider.Error{Code: mcp.UNSUPPORTED_PROTOCOL_VERSION, Message: "Unsupported protocol version", Data: data}
	}
	x.info.Capabilities = x.meta.Raw(mcp.MetaKeyClientCapabilities)
	x.info.LogLevel = x.meta.Text(mcp.MetaKeyLogLevel)
	if x.header == nil {
		return nil
	}
	subject := func() (string, bool) { return x.subject(), x.subject() != "" }
	if err := mcp.ValidateStandardHeadersFunc(x.header.Get, version, x.method, subject); err != nil {
		return jsonrpc.Errorf(mcp.HEADER_MISMATCH, "%v", err)
	}
	return nil
}

// subject returns the name or URI that the request is about.
func (x *exchange) subject() string {
	if strings.HasPrefix(string(x.method), "resources/") {
		return x.params.Text("uri")
	}
	return x.params.Text("name")
}

// answer returns the reply to the request.
func (x *exchange) answer(ctx context.Context) jsonrpc.Message {
	result, err := x.dispatchSafely(ctx)
	if err != nil {
		return jsonrpc.Reply(x.message.ID, nil, err)
	}
	if result == nil {
		result = &value.Object{}
	}
	if x.info.Stateless {
		x.fitToStateless(result)
	} else {
		fitToOlder(result)
	}
	return jsonrpc.Reply(x.message.ID, result.JSON(), nil)
}

func (x *exchange) dispatchSafely(ctx context.Context) (_ *value.Object, err error) {
	defer source.Recover(&err)
	return x.dispatch(ctx)
}

// absent removes the member that it is set as.
var absent json.RawMessage

// fitToOlder takes out what a stateless provider's result has, and an older client would refuse.
func fitToOlder(result *value.Object) {
	result.Set("ttlMs", absent)
	result.Set("cacheScope", absent)
	if structured := result.Raw("structuredContent"); structured != nil && structured[0] != '{' {
		result.Set("structuredContent", absent)
	}
}

// fitToStateless adds what the 2026-07-28 revision requires of a result.
func (x *exchange) fitToStateless(result *value.Object) {
	result.Set("_meta", result.Object("_meta").With(mcp.MetaKeyServerInfo, x.identity))
	if result.Has("resultType") {
		return
	}
	result.Set("resultType", "complete")
	isList := strings.HasSuffix(string(x.method), "/list")
	if isList || x.method == mcp.MethodResourcesRead || x.method == mcp.MethodServerDiscover {
		// What a user sees is theirs alone, and may change with the config at any time.
		result.Set("cacheScope", "private")
		if !result.Has("ttlMs") {
			result.Set("ttlMs", 0)
		}
	}
}
