package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/call"
	"github.com/conductor/conductor/runtime/internal/catalog"
	"github.com/conductor/conductor/runtime/internal/goal"
	"github.com/conductor/conductor/runtime/internal/jsonrpc"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/value"
)

// callTool answers tools/call. A call that fails is a result with isError, which a model gets to read. Only a
// provider's own JSON-RPC error stays one.
func (x *exchange) callTool(ctx context.Context) (*value.Object, error) {
	c, err := x.permit(x.subject(), x.params.Raw("arguments"))
	if err != nil {
		return x.failed(err)
	}
	if err := x.checkMirroredHeaders(c); err != nil {
		return nil, err
	}
	result, err := x.invoke(ctx, c)
	if err != nil && !errors.As(err, new(*provider.Error)) {
		return x.failed(err)
	}
	return result, err
}

// failed words an error for a model. Without providers a failed call has a command's result, so what is left is a
// fault of the request or of the program.
func (x *exchange) failed(err error) (*value.Object, error) {
	if x.options.CommandsOnly {
		return nil, err
	}
	return value.Shallow(provider.Text(err.Error(), true)), nil
}

// permit puts the call that conductor__call_tool names in its place, so that it is limited and audited as that.
func (x *exchange) permit(name string, arguments json.RawMessage) (*call.Call, error) {
	if string(arguments) == "null" {
		arguments = nil
	}
	if x.options.CommandsOnly {
		return x.caller.Permit(name, arguments)
	}
	var err error
	switch {
	case arguments != nil && arguments[0] != '{':
		err = catalog.InvalidArguments("the arguments must be an object")
	case name == catalog.CallToolName:
		var inner string
		inner, arguments, err = x.caller.View.Unwrap(value.Shallow(arguments))
		if err == nil {
			return x.permit(inner, arguments)
		}
	default:
		return x.caller.Permit(name, arguments)
	}
	x.caller.Deny(name, nil, err.Error())
	return nil, err
}

// checkMirroredHeaders holds a stateless client to the headers that a tool's schema asks for.
func (x *exchange) checkMirroredHeaders(c *call.Call) error {
	if c.Route.Mirrored == nil || x.header == nil || !x.info.Stateless || x.subject() == catalog.CallToolName {
		return nil
	}
	lookup := func(key string) (string, bool) { return x.header.Get(key), len(x.header.Values(key)) > 0 }
	if err := mcp.ValidateParamHeadersWithBindings(lookup, c.Route.Mirrored, x.params.JSON()); err != nil {
		x.caller.Deny(x.subject(), c.Request.Arguments, "a header does not match the arguments")
		return jsonrpc.Errorf(mcp.HEADER_MISMATCH, "%v", err)
	}
	return nil
}

// invoke runs a permitted call, or goes on with the parked one that it answers; see parking.go.
func (x *exchange) invoke(ctx context.Context, c *call.Call) (*value.Object, error) {
	if x.options.CommandsOnly { // nothing asks the client anything
		return run(ctx, c, newClient(x))
	}
	x.passParams(c)
	key := callKey{x.caller.User.ID, c.Request.Method, c.Route.Provider.Name, c.Route.Name}
	if ticket := x.params.Text("requestState"); strings.HasPrefix(ticket, ticketPrefix) {
		return x.resume(ctx, ticket, key, c.Route.Provider.Timeout)
	}
	to := newClient(x)
	if !x.info.Stateless {
		to.ask = x.ask
	} else if x.takesQuestions() {
		if entered := x.caller.Enter(); entered { // a parked call counts as a request of its own
			return x.await(ctx, x.detach(c, key, to))
		}
	}
	return run(ctx, c, to)
}

// passParams gives a provider only the parameters that are known here, since an upstream that ignores case might
// take another for the name that was permitted.
func (x *exchange) passParams(c *call.Call) {
	if c.Request.Params == nil {
		c.Request.Params = map[string]json.RawMessage{}
	}
	for _, key := range []string{"inputResponses", "requestState", "argument", "context"} {
		if raw := x.params.Raw(key); raw != nil {
			c.Request.Params[key] = raw
		}
	}
	if x.meta == nil {
		return
	}
	meta := x.meta.Without(
		mcp.MetaKeyProtocolVersion, mcp.MetaKeyClientInfo, mcp.MetaKeyClientCapabilities, mcp.MetaKeyLogLevel)
	c.Request.Meta = map[string]json.RawMessage{}
	for key := range meta.All() {
		c.Request.Meta[key] = meta.Raw(key)
	}
}

// run takes a call down the path, and writes its result in MCP's form.
func run(ctx context.Context, c *call.Call, to *client) (*value.Object, error) {
	c.Client = to
	stop := reportProgress(c, to)
	result, err := c.Run(ctx)
	stop()
	switch {
	case err != nil:
		return nil, err
	case result.HeldUp && to.approvalQuestion != nil:
		return to.approvalQuestion, nil
	case result.Command == nil:
		return result.Reply, nil
	}
	data := encodeResult(result.Command)
	block := value.NewObject("type", "text", "text", string(data))
	reply := value.NewObject("content", []value.Value{block})
	if !result.Command.OK {
		reply.Set("isError", true)
	}
	if !result.TextOnly {
		reply.Set("structuredContent", data)
	}
	return reply, nil
}

// encodeResult uses the result up.
func encodeResult(result *goal.Result) json.RawMessage {
	// Some clients take these two for the end of a line.
	output := escape(escape(result.Output, "\u2028", `\u2028`), "\u2029", `\u2029`)
	const long = 1 << 10
	if len(output) < long {
		result.Output = output
		return value.Encode(result)
	}
	// The encoder would read through the output again, which is compact already.
	result.Output = json.RawMessage("null")
	members := value.Shallow(value.Encode(result))
	members.Set("output", output)
	return members.JSON()
}

func escape(data json.RawMessage, character, escaped string) json.RawMessage {
	if !bytes.Contains(data, []byte(character)) {
		return data
	}
	return bytes.ReplaceAll(data, []byte(character), []byte(escaped))
}
