// Package provider is the interface between the gateway and a source of tools.
// Definitions, arguments and results are MCP's own JSON, so that nothing is lost on the way. Start at Provider.
package provider

import (
	"context"
	"encoding/json"
	"fmt"
)

// Provider is a source of tools, and perhaps of prompts and resources.
type Provider interface {
	// Run publishes what is on offer, and returns when ctx ends or the source is
	// lost, having released all that it holds. After a loss it is called again.
	Run(ctx context.Context, host Host) error
	// Call returns the result of a request, which the gateway has permitted. It is called
	// concurrently. An *Error reaches the client as a JSON-RPC error, and any other as a failed call.
	// Unless that is an Unsent, the call may have run; a failure that is sure is a result with isError.
	Call(ctx context.Context, r *Request) (json.RawMessage, error)
}

// Host is the gateway, as a provider sees it.
type Host interface {
	// Publish replaces what the provider offers.
	Publish(Catalog)
	// ResourceUpdated passes on the parameters of a notifications/resources/updated.
	ResourceUpdated(params json.RawMessage)
}

// Catalog is what a provider offers.
type Catalog struct {
	Description, Instructions string
	// These hold a definition each, as tools/list and its like give them.
	Tools, Prompts, Resources, Templates []json.RawMessage
	// Targets may give a tool's name a text that changes when the same arguments would be sent
	// elsewhere or otherwise, such as its method and path. An approval holds only while that stays.
	Targets map[string]string
	// Readable is set if the provider serves resources, even those that it does not list.
	Readable bool
	// Confidential keeps the text of arguments and errors out of the audit.
	Confidential bool
	// Changed names the list that the source says has changed: tools, prompts or resources.
	Changed string
}

// Request is a client's request.
type Request struct {
	// Method is tools/call, unless the catalog has prompts or resources.
	Method string
	// Name is the tool's or prompt's own, without a prefix, or the resource's URI.
	Name      string
	Arguments json.RawMessage
	// Params has the other parameters, and Meta what _meta holds beside the protocol's own keys.
	Params, Meta map[string]json.RawMessage
	Client       Client
}

// Client is the caller of a request, for as long as the request lasts.
type Client interface {
	// Info describes the caller.
	Info() ClientInfo
	// Notify sends progress or a log message. It never waits.
	Notify(method string, params json.RawMessage)
	// Ask sends an elicitation or sampling request, and waits for its result.
	Ask(ctx context.Context, method string, params json.RawMessage) (json.RawMessage, error)
}

// ClientInfo describes a caller.
type ClientInfo struct {
	// User is the same for the calls of one person, and differs between people.
	User string
	// Stateless is set for the 2026-07-28 revision, and not for those that begin with initialize.
	Stateless    bool
	Capabilities json.RawMessage
	// LogLevel is the least that the client wants to hear of, or "" for nothing.
	LogLevel string
}

// Error is a JSON-RPC error.
type Error struct {
	Code    int64           `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`
}

func (e *Error) Error() string { return fmt.Sprintf("MCP error %d: %s", e.Code, e.Message) }

// Unsent is the error of a call that is sure not to have run. It is audited as denied, and a command may try its
// fallback.
type Unsent string

func (u Unsent) Error() string { return string(u) }

// Text returns the result of a tool call that has one block of text.
func Text(text string, isError bool) json.RawMessage {
	type block struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}
	result, _ := json.Marshal(struct { // strings always encode
		Content []block `json:"content"`
		IsError bool    `json:"isError,omitempty"`
	}{[]block{{"text", text}}, isError})
	return result
}
