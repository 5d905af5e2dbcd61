package supervision

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/conductor/conductor/runtime/internal/check"
	"github.com/conductor/conductor/runtime/internal/expr/eval"
	"github.com/conductor/conductor/runtime/internal/expr/functions"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/rule"
	"github.com/conductor/conductor/runtime/value"
)

// runGates asks the gates of a moment about an agent. One that cannot be worked out is a fault, and refuses nothing.
func (h *hook) runGates(moment string, a *Agent, known factValues) refusalData {
	library, err := rule.NewLibrary(h.Functions...)
	must(err)
	env := &eval.Env{Vars: map[string]value.Value{}}
	fault, _ := known["fault"].(string)
	var refusing, messages []string
	for _, gate := range slices.Concat(h.Definitions.Gates, h.Gates) {
		// A message that cannot be read would fail every gate, so only those about that fault are asked.
		applies := gate.On == moment && (fault == "" || readsFault(gate))
		if !applies {
			continue
		}
		h.addFacts(env, gate, a, known)
		passes, feedback, err := Test(h.ctx, library.Functions, gate, env)
		if err != nil {
			h.noteFault(a.ID, fmt.Errorf("the gate %s could not be worked out: %w", gate.Name, err))
		} else if !passes {
			refusing = append(refusing, gate.Name)
			messages = append(messages, feedback)
		}
	}
	return refusalData{On: moment, Gates: refusing, Feedback: strings.Join(messages, "\n")}
}

func readsFault(gate registry.Gate) bool {
	words := strings.FieldsFunc(gate.Expr, func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.Contains(words, "fault")
}

// addFacts gathers only the facts that a gate names, so that a tool call costs little.
func (h *hook) addFacts(env *eval.Env, gate registry.Gate, a *Agent, known factValues) {
	source := gate.Expr + gate.Feedback
	for _, f := range facts {
		_, gathered := env.Vars[f.name]
		if gathered || !slices.Contains(f.moments, gate.On) || !strings.Contains(source, f.name) {
			continue
		}
		data, err := jsonv2.Marshal(h.gatherFact(f.name, a, known), jsontext.AllowInvalidUTF8(true))
		must(err)
		env.Vars[f.name], err = value.Parse(data)
		must(err)
		env.Size += len(data)
	}
}

// Test reports whether some facts pass a gate, and gives its feedback if they do not.
func Test(
	ctx context.Context, library *functions.Library, gate registry.Gate, env *eval.Env,
) (passes bool, feedback string, _ error) {
	compiled, err := check.Compile(library, registry.Rule{Name: gate.Name, Expr: gate.Expr, Feedback: gate.Feedback})
	if err != nil {
		return false, "", err
	}
	outcome := compiled.Run(ctx, check.Subject{Env: env})
	if !outcome.Authored {
		outcome.Feedback = gate.Name + ": " + outcome.Feedback
	}
	return outcome.OK, outcome.Feedback, outcome.Err
}

// sendBack records a refusal, and answers with it.
func (h *hook) sendBack(refusal refusalData) Answer {
	e := ledger.Event{Kind: kindRefusal}
	if refusal.On == onReport || refusal.On == onVerdict {
		e.Name = h.AgentID // by which refusalsSinceReport counts them
	}
	stored := refusal
	stored.Feedback = h.excerpt(refusal.Feedback, maxProse)
	h.add(e, stored)
	return h.refuse(refusal.Feedback)
}
