// Package mcp is the one MCP server: a door onto package call, over standard input (stdio.go) and HTTP (http.go).
// It speaks the stateless revision of 2026-07-28, and the older ones that begin with initialize.
//
// Each request becomes an exchange (exchange.go). Start at exchange.dispatch, and follow a tool's call in tools.go.
package mcp

import (
	"cmp"
	"sync"

	"github.com/conductor/conductor/runtime/internal/call"
	"github.com/conductor/conductor/runtime/internal/catalog"
	"github.com/conductor/conductor/runtime/value"
)

// Options configures a Server.
type Options struct {
	// Version is what clients are told.
	Version string
	// CommandsOnly is for a path that has no provider but one runtime, and no ledger. The server then declares
	// tools alone, and leaves faulty arguments for the command's input check to name.
	CommandsOnly bool
}

// Server serves a path's catalog. It is safe for concurrent use.
type Server struct {
	options   Options
	path      *call.Path
	identity  *value.Object
	sessions  sessions
	listeners listeners
	// parked has the questions that wait for a stateless client's answer, by their tickets.
	parked sync.Map
}

// New returns a server. Tell it of each new state of the path with NotifyClients.
func New(path *call.Path, o Options) *Server {
	s := &Server{options: o, path: path}
	s.identity = value.NewObject("name", catalog.OwnName, "version", cmp.Or(o.Version, "unknown"))
	s.listeners.all = map[*listener]struct{}{}
	s.sessions.byID = map[string]*session{}
	return s
}
