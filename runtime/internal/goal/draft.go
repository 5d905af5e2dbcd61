package goal

import (
	"fmt"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/internal/expr/dataflow"
	"github.com/conductor/conductor/runtime/internal/expr/functions"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// draft makes a definition of a plan. The model writes its expressions, and nothing else of it.
type draft struct {
	agent Agent
	rt    *runtime.Runtime
	goal  string
	input *value.Object

	// These are of the last plan that was compiled.
	definition *value.Object
	compiled   *registry.Registry
	verified   map[string]string
}

// compile returns the faults of a plan.
func (d *draft) compile(p Plan) []string {
	library := functions.Standard() // only parses
	fields, isObject := dataflow.Copies(library.Parser, p.Result)
	if !isObject || len(fields) == 0 {
		return []string{"result must be one object with fixed keys, such as {name: steps.contact.name}"}
	}
	steps, err := d.defineSteps(p)
	if err != nil {
		return []string{err.Error()}
	}
	t := tracer{rt: d.rt, library: library, steps: p.Steps}
	properties, rules, unchecked := &value.Object{}, &value.Object{}, &value.Object{}
	d.verified = map[string]string{}
	for _, f := range fields {
		schema, reason := t.trace(f.From)
		properties.Set(f.Field, schema)
		if reason != "" {
			unchecked.Set(f.Field, reason)
			continue
		}
		d.verified[f.Field] = strings.Join(f.From, ".")
		rules.Set(f.Field+"_from_"+f.From[1], fmt.Sprintf("%s == %s", value.Member("output", f.Field), f.Source))
	}
	if rules.Len() == 0 {
		if !strings.Contains(p.Result, "steps") {
			return []string{"result reads no step; build it from their outputs"}
		}
		rules.Set("as_planned", fmt.Sprintf("%s == (%s)", value.Member("output", fields[0].Field), fields[0].Source))
	}
	d.definition = value.NewObject(
		"description", d.goal,
		"trust", "unverified",
		"input", d.input,
		"output", closedObject(properties),
		"run", value.NewObject("steps", steps, "result", p.Result),
		"verify", rules,
	)
	if unchecked.Len() > 0 {
		d.definition.Set("unchecked", unchecked)
	}
	file := value.Marshal(value.NewObject("commands", value.NewObject(planned, d.definition)))
	var faults []string
	d.compiled, faults = d.agent.Compile(file, d.rt.Registries())
	return faults
}

func (d *draft) defineSteps(p Plan) ([]value.Value, error) {
	var steps []value.Value
	hasEffect := false
	for _, s := range p.Steps {
		// A call that waits for an approval is made again, which would repeat an earlier effect.
		if d.rt.Action(s.Command).Effectful {
			if hasEffect || s.Each != "" {
				return nil, fmt.Errorf("step %s: a plan may have only one step that changes the world, without each", s.As)
			}
			hasEffect = true
		}
		step := value.NewObject("as", s.As, "command", s.Command, "input", s.Input)
		if s.When != "" {
			step.Set("when", s.When)
		}
		if s.Each != "" {
			step.Set("each", s.Each)
		}
		if s.Optional {
			step.Set("optional", true)
		}
		steps = append(steps, step)
	}
	return steps, nil
}
