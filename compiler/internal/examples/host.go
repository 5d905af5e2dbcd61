package examples

import (
	"context"
	"encoding/json"
	"sync/atomic"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/value"
)

// stubHost is the host of an example. Its tools give the example's reply, so nothing real needs an approval.
type stubHost struct {
	reply  json.RawMessage
	called atomic.Bool
}

func (r *stubHost) Approve(context.Context, runtime.Action) (runtime.Grant, error) { return r, nil }

func (*stubHost) End(runtime.Result) {}

func (r *stubHost) CallTool(context.Context, runtime.ToolCall) (json.RawMessage, error) {
	r.called.Store(true)
	if r.reply == nil {
		return nil, &runtime.Refusal{Code: runtime.Backend, Message: "the example has no reply"}
	}
	structured, _ := value.Parse(r.reply)
	text, isText := structured.(string)
	if isText {
		structured = nil
	} else {
		text = string(r.reply)
	}
	content := []value.Value{value.NewObject("type", "text", "text", text)}
	return value.NewObject("content", content, "structuredContent", structured).JSON(), nil
}
