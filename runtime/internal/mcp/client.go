package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/internal/call"
	"github.com/conductor/conductor/runtime/internal/jsonrpc"
	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/value"
)

const (
	// A stateless client sends its answer back under this, with the approval's id, to any replica.
	approvalPrefix = "conductor-approval:"
	approvalForm   = `{"type":"object","properties":{"approve":{"type":"boolean","title":"Approve this call",` +
		`"default":false}},"required":["approve"]}`
)

// client is the call.Client of one call.
type client struct {
	// first is the request that began the call, and current the one that awaits its result. A stateless client
	// makes a new one for each answer.
	first   *exchange
	current atomic.Pointer[exchange]
	// ask is nil if the client cannot be asked in the middle of the call.
	ask func(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error)
	// approvalQuestion is the result that puts an approval's question to a stateless client, once there is one.
	approvalQuestion *value.Object
}

func newClient(x *exchange) *client {
	c := &client{first: x}
	c.current.Store(x)
	return c
}

func (c *client) Info() provider.ClientInfo { return c.first.info }

func (c *client) Notify(method string, raw json.RawMessage) {
	x, params := c.current.Load(), value.Shallow(raw)
	switch mcp.MCPMethod(method) {
	case mcp.MethodNotificationProgress:
		if !x.meta.Has("progressToken") {
			return
		}
		raw = params.With("progressToken", x.meta.Raw("progressToken")).JSON()
	case mcp.MethodNotificationMessage:
		least := x.info.LogLevel
		if least == "" || slices.Index(logLevels, params.Text("level")) < slices.Index(logLevels, least) {
			return
		}
	default:
		if x.info.Stateless {
			return
		}
	}
	x.out.send(jsonrpc.Message{Method: method, Params: raw})
}

func (c *client) Can(method string, params json.RawMessage) bool {
	return c.ask != nil && c.declares(method, params)
}

func (c *client) declares(method string, params json.RawMessage) bool {
	declared := value.Shallow(c.Info().Capabilities)
	switch mcp.MCPMethod(method) {
	case mcp.MethodElicitationCreate:
		modes := declared.Object("elicitation")
		mode := cmp.Or(value.Shallow(params).Text("mode"), "form")
		namesNoMode := modes != nil && !modes.Has("url") // which stands for forms
		return modes.Has(mode) || mode == "form" && namesNoMode
	case mcp.MethodSamplingCreateMessage:
		return declared.Has("sampling")
	case mcp.MethodListRoots:
		return declared.Has("roots")
	}
	return false
}

// Ask is called only for what Can allows.
func (c *client) Ask(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error) {
	return c.ask(ctx, method, params)
}

// Confirm elicits. A stateless client gets the question as the call's result, and answers by calling again.
func (c *client) Confirm(ctx context.Context, approvalID, question string) call.Answer {
	const method = string(mcp.MethodElicitationCreate)
	params := value.NewObject("message", question, "requestedSchema", json.RawMessage(approvalForm)).JSON()
	var reply *value.Object
	switch state := approvalPrefix + approvalID; {
	case !c.declares(method, params):
	case !c.Info().Stateless:
		raw, _ := c.ask(ctx, method, params) // without a reply the approval stays pending
		reply = value.Shallow(raw)
	case c.first.params.Text("requestState") == state:
		reply = c.first.params.Object("inputResponses").Object("approval")
	default:
		c.approvalQuestion = inputRequired(state, "approval", value.NewObject("method", method, "params", params))
	}
	action := reply.Text("action")
	return call.Answer{
		Given: action == "accept" || action == "decline",
		Yes:   action == "accept" && reply.Object("content").True("approve"),
		Via:   "elicitation",
	}
}

// inputRequired is the result that asks a stateless client one question, under a key.
func inputRequired(state, key string, request *value.Object) *value.Object {
	return value.NewObject(
		"inputRequests", value.NewObject(key, request), "requestState", state, "resultType", "input_required")
}
