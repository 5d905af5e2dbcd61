package supervisor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/conductor/conductor/runtime/internal/check"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/rule"
	"github.com/conductor/conductor/runtime/value"
)

// given has the facts of a moment, by name.
type given map[string]any

// refusal is the gates that said no.
type refusal struct {
	On       string   `json:"on"`
	Gates    []string `json:"gates"`
	Feedback string   `json:"feedback"`
}

// ask runs the gates of a moment. One that cannot be worked out is a fault, and refuses nothing.
func (h *hook) ask(on string, a *Agent, known given) (r refusal) {
	library, err := rule.NewLibrary(h.Functions...)
	h.must(err)
	env := &rule.Env{Vars: map[string]value.Value{}}
	var messages []string
	for _, g := range slices.Concat(h.Definitions.Gates, h.Gates) {
		if fault, _ := known["fault"].(string); g.On != on || fault != "" && !slices.Contains(strings.FieldsFunc(g.Expr, func(r rune) bool { return !unicode.IsLetter(r) }), "fault") {
			continue
		}
		// Only what a gate names is gathered, so that a tool call costs little.
		for _, f := range facts {
			if _, has := env.Vars[f.name]; !has && strings.Contains(g.Expr+g.Feedback, f.name) && strings.Contains(f.on, on) {
				data, err := jsonv2.Marshal(h.fact(f.name, a, known), jsontext.AllowInvalidUTF8(true))
				h.must(err)
				env.Vars[f.name], err = value.Parse(data)
				h.must(err)
				env.Size += len(data)
			}
		}
		if passes, why, err := Test(h.ctx, library, g, env); err != nil {
			h.noteFault(a.ID, fmt.Errorf("the gate %s could not be worked out: %w", g.Name, err))
		} else if !passes {
			r.Gates, messages = append(r.Gates, g.Name), append(messages, why)
		}
	}
	r.On, r.Feedback = on, strings.Join(messages, "\n")
	return r
}

// Test reports whether some facts pass a gate, and gives its feedback if they do not.
func Test(ctx context.Context, library *rule.Library, g registry.Gate, env *rule.Env) (passes bool, feedback string, _ error) {
	gate, err := check.Compile(library, registry.Rule{Name: g.Name, Expr: g.Expr, Feedback: g.Feedback})
	if err != nil {
		return false, "", err
	}
	outcome := gate.Run(ctx, check.Subject{Env: env})
	if !outcome.Authored {
		outcome.Feedback = g.Name + ": " + outcome.Feedback
	}
	return outcome.OK, outcome.Feedback, outcome.Err
}

func (h *hook) fact(name string, a *Agent, known given) any {
	if v, has := known[name]; has {
		return v
	}
	switch name {
	case "agent":
		return agentFacts{a.ID, a.Type, a.Role, a.Depth}
	case "children":
		var all []childFacts
		for _, c := range h.children(a) {
			all = append(all, childFacts{c.ID, c.Role, c.Subject(), h.isRunning(c), c.Label})
		}
		return all
	case "touched":
		return h.touched(a)
	}
	return cmp.Or(a.Task, &Task{})
}

func (h *hook) touched(a *Agent) []touch {
	changed := map[string]bool{}
	for _, e := range h.events(ledger.EventFilter{Agents: h.lineage(a), Kinds: []string{fileRead, fileChanged}}) {
		if e.Name != "" {
			changed[e.Name] = changed[e.Name] || e.Kind == fileChanged
		}
	}
	var all []touch
	for _, path := range slices.Sorted(maps.Keys(changed)) {
		all = append(all, touch{relative(h.project, path), changed[path]})
	}
	return all
}

// relative returns a path from a folder, if it is in there.
func relative(folder, path string) string {
	if short, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(short) {
		return filepath.ToSlash(short)
	}
	return path
}

func isWithin(path, folder string) bool {
	return folder != "" && path != "" && !filepath.IsAbs(relative(folder, path))
}
