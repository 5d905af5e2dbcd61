// Package runtime runs a registry's commands. Solve and Verify are the only ways to an answer, and neither returns
// one that the command's rules have not passed.
//
// Start at solve.go, which has the loop: the input check (task.go), a body (ask.go, steps.go or tool.go), the checks
// (verify.go and supported.go), and then a retry or the next fallback.
package runtime

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	goruntime "runtime"
	"slices"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/rule"
	"github.com/conductor/conductor/runtime/value"
)

// The largest input and answer, in bytes of JSON. Encoding an input makes it larger.
const (
	MaxInput  = 16 << 20
	MaxAnswer = 4 * MaxInput
)

// DefaultModelCalls is how many model calls may be in flight, unless Options says otherwise.
const DefaultModelCalls = 4

// Options configures a Runtime.
type Options struct {
	// Registries are layers. A command hides one of its name in an earlier
	// layer, but earlier layers keep referring to their own.
	Registries []*registry.Registry
	// Functions are added to the rule library.
	Functions []rule.Function
	// Model answers model bodies. Without it they fail with the code Backend.
	Model model.Backend
	// ModelName, if set, is asked in place of the model that each body names. Judges keep their own.
	ModelName string
	// Checker is the model that supported rules ask, or CheckerOff. The default is haiku, or the command's own model
	// where the back end has none of that name.
	Checker string
	// Repeatable is set if Model records or replays. The same call then makes the same requests on any machine.
	Repeatable bool
	// MaxModelCalls caps the model calls in flight. The default is DefaultModelCalls.
	MaxModelCalls int
	// Budget bounds each call that may ask a model.
	Budget Budget
	// ReadDocument, if set, lets a document field be given as a file in base64. With ReadFile it may be a path.
	ReadDocument document.Reader
	ReadFile     func(path string) ([]byte, error)
	// Follows is a runtime that this one replaces. They share one cap on model calls.
	Follows *Runtime
	// Record is told of every attempt, and must not block for long.
	Record func(ledger.Attempt)
	// KeepTrace, if set, is given the trace of each call that has asked a model. It does not have its Expires yet.
	KeepTrace func(ledger.Trace)
}

// Runtime runs commands. It is safe for concurrent use.
type Runtime struct {
	commands map[string]*command
	slots    slots
	cache    *cache
	options  Options
}

// slots cap what runs at once: model calls, and small and large pure calls.
type slots struct{ model, small, large chan struct{} }

// New returns a runtime. Schemas and rules are compiled on first use.
func New(o Options) (*Runtime, error) {
	library, err := rule.NewLibrary(o.Functions...)
	if err != nil {
		return nil, err
	}
	cores := goruntime.GOMAXPROCS(0)
	rt := &Runtime{commands: map[string]*command{}, cache: newCache(), options: o, slots: slots{
		model: make(chan struct{}, cmp.Or(max(o.MaxModelCalls, 0), DefaultModelCalls)),
		small: make(chan struct{}, 2*cores),
		large: make(chan struct{}, cores),
	}}
	if o.Follows != nil {
		rt.slots = o.Follows.slots
		rt.options.Follows = nil // or no replaced runtime would ever be freed
	}
	for _, layer := range o.Registries {
		if layer == nil {
			continue
		}
		rt.commands = maps.Clone(rt.commands)
		for _, def := range layer.Commands {
			rt.commands[def.Name] = newCommand(def, rt.commands, library.Functions)
		}
	}
	return rt, nil
}

// With returns a runtime that also has a layer of commands, and functions for
// those alone. It shares this one's model, caps and ledger.
func (rt *Runtime) With(layer *registry.Registry, functions ...rule.Function) (*Runtime, error) {
	library, err := rule.NewLibrary(slices.Concat(rt.options.Functions, functions)...)
	if err != nil {
		return nil, err
	}
	more := *rt
	more.commands, more.cache = maps.Clone(rt.commands), newCache()
	more.options.Registries = append(slices.Clone(rt.options.Registries), layer)
	for _, def := range layer.Commands {
		more.commands[def.Name] = newCommand(def, more.commands, library.Functions)
	}
	return &more, nil
}

// Select returns a runtime that serves only the commands that keep allows. They still
// reach their own steps and fallbacks. Of commands with one name, the first runtime's is served.
func Select(runtimes []*Runtime, keep func(rt *Runtime, name string) bool) *Runtime {
	chosen := *runtimes[0]
	chosen.commands, chosen.cache = map[string]*command{}, newCache()
	for _, rt := range slices.Backward(runtimes) {
		for name, c := range rt.commands {
			if keep(rt, name) {
				chosen.commands[name] = c
			}
		}
	}
	chosen.options.Registries = []*registry.Registry{{Commands: chosen.Commands()}}
	return &chosen
}

// MaxModelCalls returns how many model calls may be in flight.
func (rt *Runtime) MaxModelCalls() int { return cap(rt.slots.model) }

// Registries returns the layers that the runtime serves.
func (rt *Runtime) Registries() []*registry.Registry { return slices.Clone(rt.options.Registries) }

// Accepts reports whether an input passes a command's schema and require rules. Nothing is run or recorded.
func (rt *Runtime) Accepts(ctx context.Context, name string, input value.Value, size int) bool {
	c := rt.commands[name]
	if c == nil {
		return false
	}
	t, _, _ := rt.admit(ctx, c, input, size)
	return t != nil
}

// Commands returns the commands that are served, by name.
func (rt *Runtime) Commands() []*registry.Command {
	var all []*registry.Command
	for _, name := range rt.names() {
		all = append(all, rt.commands[name].Command)
	}
	return all
}

func (rt *Runtime) names() []string { return slices.Sorted(maps.Keys(rt.commands)) }

// Command returns one command, or an error that names the nearest.
func (rt *Runtime) Command(name string) (*registry.Command, error) {
	c, err := rt.find(name)
	if err != nil {
		return nil, err
	}
	return c.Command, nil
}

func (rt *Runtime) find(name string) (*command, error) {
	if c := rt.commands[name]; c != nil {
		return c, nil
	}
	advice := cmp.Or(registry.Suggest(name, rt.names()), "; `conductor list` shows them all")
	return nil, fmt.Errorf("unknown command %q%s", name, advice)
}

// Pure reports whether the command exists and never reaches a model, a tool or an effect.
func (rt *Runtime) Pure(name string) bool {
	c := rt.commands[name]
	return c != nil && c.pure()
}

// Determinism returns pure, stochastic or effectful.
func (rt *Runtime) Determinism(name string) string {
	switch {
	case rt.Pure(name):
		return "pure"
	case rt.Action(name).Effectful:
		return "effectful"
	}
	return "stochastic"
}
