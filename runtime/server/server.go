// Package server offers a runtime's commands as MCP tools.
package server

import (
	"sync/atomic"

	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/goal"
	"github.com/conductor/conductor/runtime/internal/offer"
)

// Server speaks the 2026-07-28 revision of MCP and the earlier ones that begin with initialize.
type Server struct {
	mcp     *mcpserver.MCPServer
	agent   *goal.Agent
	current atomic.Pointer[served]
}

type served struct {
	*runtime.Runtime
	tools map[string]offer.Tool
}

// Options configures a Server.
type Options struct {
	// Version is what clients are told.
	Version string
	// Agent, if set, serves the tools that route and plan.
	Agent *goal.Agent
}

// New returns a server of rt's commands.
func New(rt *runtime.Runtime, o Options) *Server {
	s := &Server{agent: o.Agent, mcp: mcpserver.NewMCPServer("conductor", o.Version,
		mcpserver.WithToolCapabilities(true), mcpserver.WithRecovery(), mcpserver.WithInstructions(offer.Instructions))}
	s.Replace(rt)
	return s
}

// Replace serves rt from now on, and tells the clients. Calls in flight finish on the runtime that began them.
func (s *Server) Replace(rt *runtime.Runtime) {
	var tools []mcpserver.ServerTool
	next := &served{rt, map[string]offer.Tool{}}
	for _, t := range append(offer.Own(rt, s.agent), offer.Commands(rt)...) {
		next.tools[t.Name], tools = t, append(tools, mcpserver.ServerTool{Tool: t.Tool, Handler: handler(t)})
	}
	s.current.Store(next)
	s.mcp.SetTools(tools...)
}
