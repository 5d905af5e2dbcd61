// Package jsonrpc reads and writes JSON-RPC without decoding what it only passes on. mcp-go's types round large
// numbers and drop the fields that they do not know. Start at Message.
package jsonrpc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime/provider"
	"github.com/conductor/conductor/runtime/value"
)

// MaxMessage is the largest message or reply that is read from an upstream, in bytes.
const MaxMessage = 64 << 20

// The official SDKs give these codes to faults of the HTTP transport.
const (
	BadRequest     = -32000
	UnknownSession = -32001
)

// Message is a request, a notification (no ID) or a reply (no Method).
type Message struct {
	ID, Params, Result json.RawMessage
	Method             string
	Error              *provider.Error
}

// IsRequest reports whether the message awaits a reply.
func (m Message) IsRequest() bool { return m.ID != nil && m.Method != "" }

// Errorf returns a JSON-RPC error.
func Errorf(code int64, format string, args ...any) *provider.Error {
	return &provider.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// ClientMessage is a message from a client. Its parameters may be long, so they are read in the same pass.
type ClientMessage struct {
	// Message has no Params.
	Message
	Params *value.Object
}

// FromClient reads a client's message. Where there is an audit, a repeated key must be refused, because the audit and
// the upstream might each take another of its values. With a fault, the message has its ID if one could be found.
func FromClient(data []byte, allowRepeatedKeys bool) (ClientMessage, *provider.Error) {
	var m ClientMessage
	o, err := value.ParseShallow(data, jsontext.AllowDuplicateNames(allowRepeatedKeys), "params")
	if errors.Is(err, value.ErrNotObject) {
		return m, Errorf(mcp.INVALID_REQUEST, "a message must be one JSON object; send the requests of a batch one by one")
	}
	if err != nil {
		outline := outlineOf(data)
		if outline.deepest > value.MaxDepth {
			err = value.ErrTooDeep
		}
		m.ID = outline.ID()
		return m, Errorf(mcp.PARSE_ERROR, "Parse error: %v", value.Explain(err))
	}
	m = ClientMessage{Message: envelopeOf(o), Params: o.Object("params")}
	switch {
	case o.Text("jsonrpc") != mcp.JSONRPC_VERSION:
		return m, Errorf(mcp.INVALID_REQUEST, `a message needs "jsonrpc": "2.0"`)
	case m.Method == "" && m.Result == nil && m.Error == nil:
		return m, Errorf(mcp.INVALID_REQUEST, "a message needs a method, which is a string")
	case m.Method != "" && o.Has("id") && m.ID == nil:
		return m, Errorf(mcp.INVALID_REQUEST, "the id must be a string or a number")
	case m.Params == nil && o.Has("params") && string(o.Raw("params")) != "null":
		return m, Errorf(mcp.INVALID_PARAMS, "params must be an object")
	}
	return m, nil
}

// FromServer reads an upstream's message, and reports whether it is one.
func FromServer(data []byte) (Message, bool) {
	o := value.Shallow(data)
	m := envelopeOf(o)
	m.Params = o.Raw("params")
	return m, m.Method != "" || m.Result != nil || m.Error != nil
}

// envelopeOf returns all of a message but its parameters.
func envelopeOf(o *value.Object) Message {
	m := Message{ID: idOf(o), Method: o.Text("method"), Result: o.Raw("result")}
	if raw := o.Raw("error"); raw != nil && o.Text("jsonrpc") != "" {
		m.Error = errorOf(raw)
	}
	return m
}

// idOf returns the id if it is a string or a number.
func idOf(o *value.Object) json.RawMessage {
	id := o.Raw("id")
	if kind := jsontext.Value(id).Kind(); kind == '"' || kind == '0' {
		return id
	}
	return nil
}

func errorOf(raw json.RawMessage) *provider.Error {
	var fault *provider.Error
	if err := json.Unmarshal(raw, &fault); err != nil {
		return &provider.Error{Code: mcp.INTERNAL_ERROR, Message: "the error is malformed", Data: raw}
	}
	return fault
}

// Reply returns the reply to the request of that id.
func Reply(id, result json.RawMessage, err error) Message {
	if err == nil {
		return Message{ID: id, Result: result}
	}
	if fault, ok := errors.AsType[*provider.Error](err); ok {
		return Message{ID: id, Error: fault}
	}
	return Message{ID: id, Error: Errorf(mcp.INTERNAL_ERROR, "%v", err)}
}

// JSON returns the message on one line.
func (m Message) JSON() []byte { return m.Framed("", "") }

// Framed returns the message on one line, between two strings. It copies a long result only once.
func (m Message) Framed(before, after string) []byte {
	const envelope = 96
	out := make([]byte, 0, len(before)+len(m.ID)+len(m.Params)+len(m.Result)+len(after)+envelope)
	out = append(append(out, before...), `{"jsonrpc":"2.0"`...)
	add := func(key string, raw []byte) {
		if raw != nil {
			out = append(append(out, key...), raw...)
		}
	}
	add(`,"id":`, m.ID)
	switch {
	case m.Method != "":
		add(`,"method":`, value.Marshal(m.Method))
		add(`,"params":`, m.Params)
	case m.Error != nil && m.ID == nil:
		add(`,"id":null,"error":`, value.Encode(m.Error))
	case m.Error != nil:
		add(`,"error":`, value.Encode(m.Error))
	default:
		add(`,"result":`, m.Result)
	}
	joinLines(out[len(before):])
	return append(append(out, '}'), after...)
}

// joinLines turns line breaks into spaces. In JSON they can only be spacing.
func joinLines(data []byte) {
	if bytes.IndexByte(data, '\n') < 0 && bytes.IndexByte(data, '\r') < 0 {
		return
	}
	for i, c := range data {
		if c == '\n' || c == '\r' {
			data[i] = ' '
		}
	}
}
