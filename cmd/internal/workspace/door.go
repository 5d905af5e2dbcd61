package workspace

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/cmd/internal/config"
	"github.com/conductor/conductor/cmd/internal/console"
	"github.com/conductor/conductor/cmd/internal/input"
	"github.com/conductor/conductor/compiler"
	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/gateway"
	"github.com/conductor/conductor/runtime/local"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// Door returns the door through which rt's commands are called. Without a host they reach no tool.
func (w *Workspace) Door(rt *runtime.Runtime, host runtime.Host) *local.Door {
	return local.Open(rt, local.Options{Ledger: w.Ledger, CompilePlan: w.compilePlan, Host: host, Version: Version()})
}

// compilePlan needs no process of its own: a plan is JSON with JSON Schemas, so it evaluates no CUE.
func (w *Workspace) compilePlan(definition []byte, layers []*registry.Registry) (*registry.Registry, []string) {
	files := []compiler.File{{Path: "plan.json", Data: definition}}
	compiled, diags := compiler.Compile(files, compiler.Options{Base: layers, Functions: w.Functions})
	var faults []string
	for _, d := range diags {
		if d.Severity != "error" {
			continue
		}
		source := []rune(d.Source)
		from := min(len(source), max(0, d.Column-d.SourceColumn))
		faults = append(faults, fmt.Sprintf("at `%.40s`: %s", string(source[from:]), d.Message))
	}
	return compiled, faults
}

// Host lets rt's commands reach the config's providers, which start when the first command needs a tool or an
// approval. With mayAsk set, a person at the terminal is asked for approvals.
func (w *Workspace) Host(rt *runtime.Runtime, mayAsk bool) runtime.Host {
	h := host{w: w, rt: rt}
	if mayAsk && console.Interactive() {
		h.ask = w.confirm
	}
	return h
}

func (w *Workspace) confirm(ctx context.Context, question string) (bool, error) {
	w.asking.Lock()
	defer w.asking.Unlock()
	return input.Confirm(ctx, question)
}

type host struct {
	w  *Workspace
	rt *runtime.Runtime
	// ask is nil if no one can be asked.
	ask func(ctx context.Context, question string) (bool, error)
}

func (h host) Approve(ctx context.Context, action runtime.Action) (runtime.Grant, error) {
	if !action.Effectful && action.Tools() == nil {
		return nil, nil
	}
	g, err := h.start(ctx)
	if err != nil {
		return nil, err
	}
	return g.Host(h.ask).Approve(ctx, action)
}

// start starts, once, the providers whose tools any command uses.
func (h host) start(ctx context.Context) (*gateway.Gateway, error) {
	w := h.w
	w.starting.Lock()
	defer w.starting.Unlock()
	if w.gateway != nil {
		return w.gateway, nil
	}
	c, err := w.ReadConfig(ctx, config.ForProviders)
	if err != nil {
		return nil, err
	}
	c.Lock, err = LockOf(c)
	if err != nil {
		return nil, err
	}
	var tools []string
	for _, command := range h.rt.Commands() {
		tools = append(tools, h.rt.Action(command.Name).Tools()...)
	}
	needed := func(p gateway.ProviderConfig) bool {
		ofProvider := func(tool string) bool { return strings.HasPrefix(tool, p.Name+"__") }
		return p.Type == "commands" || slices.ContainsFunc(tools, ofProvider)
	}
	return w.startProviders(ctx, c, w.GatewayOptions(), needed)
}

// Fingerprint stands for all that makes and checks a command's answers: this program, the definitions, the model's
// settings, and the providers of any tools.
func (w *Workspace) Fingerprint(ctx context.Context, rt *runtime.Runtime, name string) (string, error) {
	var providers []byte
	if rt.Action(name).Tools() != nil {
		c, err := w.ReadConfig(ctx, config.ForProviders)
		if err != nil {
			return "", err
		}
		providers, _ = json.Marshal(c.Providers) // they were read from JSON
		for _, p := range c.Providers {
			// That JSON lacks the type's own keys, whose order makes no difference.
			settings, _ := value.Parse(p.Settings)
			providers = append(providers, value.Encode(value.Plain(settings))...)
		}
	}
	sum := sha256.Sum256(fmt.Append(providers, Version(), rt.Fingerprint(name)))
	return fmt.Sprintf("%.16x", sum), nil
}
