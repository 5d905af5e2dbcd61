// Package local is the door for one person's commands: the command line, and `conductor mcp` without providers.
// Its calls take the same path as the gateway's, with no one to sign in and nothing to audit. Start at Door.Run.
package local

import (
	"context"
	"encoding/json"
	"io"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/internal/auth"
	"github.com/conductor/conductor/runtime/internal/call"
	"github.com/conductor/conductor/runtime/internal/catalog"
	"github.com/conductor/conductor/runtime/internal/goal"
	server "github.com/conductor/conductor/runtime/internal/mcp"
	"github.com/conductor/conductor/runtime/internal/providers/commands"
	"github.com/conductor/conductor/runtime/internal/redact"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/registry"
)

const providerName = "commands"

// Options is what a door needs beside its runtime.
type Options struct {
	// Ledger has the records that a route goes by, and keeps plans.
	Ledger *ledger.Ledger
	// CompilePlan compiles a JSON definition file against layers. Without a registry it gives the faults.
	CompilePlan func(definition []byte, layers []*registry.Registry) (_ *registry.Registry, faults []string)
	// Host, if set, gives commands their tools and approvals.
	Host runtime.Host
	// Version is what MCP clients are told.
	Version string
}

// Door runs a runtime's commands. It is safe for concurrent use.
type Door struct {
	host   runtime.Host
	agent  goal.Agent
	path   *call.Path
	server *server.Server
}

// Result is that of a command, with how it was chosen if a route or a plan did so.
type Result struct {
	runtime.Result
	Route *goal.Route `json:"route,omitempty"`
	Plan  *goal.Plan  `json:"plan,omitempty"`
	// Command repeats Via, under the name that the TypeScript conductor has for it.
	Command string `json:"command"`
}

// Open returns the door to rt's commands.
func Open(rt *runtime.Runtime, o Options) *Door {
	d := &Door{host: o.Host, agent: goal.Agent{Store: o.Ledger, Compile: o.CompilePlan}, path: call.New(call.Options{})}
	d.server = server.New(d.path, server.Options{Version: o.Version, CommandsOnly: true})
	d.Replace(rt)
	return d
}

// Replace serves rt from now on, and tells MCP clients. Calls in flight finish on the runtime that began them.
func (d *Door) Replace(rt *runtime.Runtime) {
	listing := catalog.OfCommands(rt, redact.Filter{}) // there are no credentials here
	offering := &catalog.Offering{Settings: catalog.Settings{Name: providerName}, Listing: listing}
	d.path.Install(&call.State{Catalog: catalog.New(catalog.Options{Agent: &d.agent, CommandsOnly: true}, offering)})
	d.server.NotifyClients(server.Change{Provider: providerName, List: "tools"})
}

// ServeStdio serves MCP to one client, with a message on each line. At the end of in it finishes the calls in
// flight; when ctx ends it cancels them.
func (d *Door) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	return d.server.ServeStdio(ctx, in, out)
}

// Run runs a command on a JSON input. A failure is a Result; the error is for a command that is unknown or unusable.
func (d *Door) Run(ctx context.Context, name string, input []byte, options ...runtime.Option) (Result, error) {
	c, err := d.caller().Permit(name, input)
	if err != nil {
		return Result{}, err
	}
	c.Options = options
	return run(ctx, c)
}

// Verify holds an answer that was made elsewhere to a command's contract.
func (d *Door) Verify(ctx context.Context, name string, input, output []byte, o ...runtime.Option) (Result, error) {
	verify := func(ctx context.Context, rt *runtime.Runtime, _ goal.Request, _ ...runtime.Option) (goal.Result, error) {
		result, err := rt.Verify(ctx, name, input, output, o...)
		return goal.Result{Result: result}, err
	}
	return d.runOwn(ctx, commands.VerifyName, verify, goal.Request{})
}

// Route runs the command that fits a goal and takes the input.
func (d *Door) Route(ctx context.Context, words string, input []byte) (Result, error) {
	return d.runOwn(ctx, goal.RouteName, d.agent.Route, goal.Request{Goal: words, Input: input})
}

// Plan has a model compose a pipeline for a goal, and runs it. With keepInput, a plan that succeeds is kept with its
// input and output as an example.
func (d *Door) Plan(ctx context.Context, words string, input []byte, keepInput bool) (Result, error) {
	return d.runOwn(ctx, goal.PlanName, d.agent.Plan, goal.Request{Goal: words, Input: input, KeepInput: keepInput})
}

func (d *Door) caller() *call.Caller {
	c := d.path.Caller(auth.Local)
	c.Host = d.host
	return c
}

// runOwn calls one of Conductor's own tools, whose arguments the door has typed and not as JSON.
func (d *Door) runOwn(ctx context.Context, name string, method goal.Method, r goal.Request) (Result, error) {
	caller := d.caller()
	rt := caller.State.Catalog.Offering(providerName).Runtime
	route := catalog.OwnRoute(commands.Tool{
		Name: name,
		Pure: func(json.RawMessage) bool { return false },
		Run: func(ctx context.Context, _ json.RawMessage, options ...runtime.Option) (goal.Result, error) {
			return method(ctx, rt, r, options...)
		},
	})
	return run(ctx, caller.Call(route, string(mcp.MethodToolsCall), nil))
}

func run(ctx context.Context, c *call.Call) (Result, error) {
	result, err := c.Run(ctx)
	if err != nil {
		return Result{}, err
	}
	r := result.Command
	return Result{Result: r.Result, Route: r.Route, Plan: r.Plan, Command: r.Via}, nil
}
