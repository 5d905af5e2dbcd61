package server

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/conductor/conductor/runtime/internal/offer"
	"github.com/conductor/conductor/runtime/internal/wire"
)

// call carries a tool's arguments and result past the library, which would round their numbers.
type call struct {
	arguments json.RawMessage
	result    wire.Object
}

type callKey struct{}

func handler(t offer.Tool) mcpserver.ToolHandlerFunc {
	return func(ctx context.Context, _ mcp.CallToolRequest) (_ *mcp.CallToolResult, err error) {
		c := ctx.Value(callKey{}).(*call)
		c.result, err = t.Call(ctx, c.arguments)
		return &mcp.CallToolResult{}, err
	}
}

// answer returns the line that replies to a request, or nil. The library has nothing to add to a plain call, and is a quarter of its cost.
func (s *Server) answer(ctx context.Context, m message) []byte {
	if t, known := s.current.Load().tools[m.tool]; known && m.plain {
		result, err := guarded(ctx, t, m.arguments)
		return wire.Reply([]byte(m.id), result.JSON(), err).Framed("", "\n")
	}
	c := &call{arguments: m.arguments}
	reply := s.mcp.HandleMessage(context.WithValue(ctx, callKey{}, c), m.envelope())
	if reply == nil {
		return nil
	}
	line := wire.JSON(reply)
	if c.result == nil {
		return append(line, '\n')
	}
	written, _ := wire.FromServer(line)
	result := wire.Object{}
	maps.Copy(result, wire.ObjectOf(written.Result))
	maps.Copy(result, c.result)
	written.Result = result.JSON()
	return written.Framed("", "\n")
}

func guarded(ctx context.Context, t offer.Tool, arguments json.RawMessage) (_ wire.Object, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%s panicked: %v", t.Name, fault)
		}
	}()
	return t.Call(ctx, arguments)
}
