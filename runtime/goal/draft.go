package goal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/rule"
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
	library, _ := rule.NewLibrary() // only parses
	copies, isObject := library.Copies(p.Result)
	if !isObject || len(copies) == 0 {
		return []string{"result must be one object with fixed keys, such as {name: steps.contact.name}"}
	}
	var steps, keys []value.Value
	effects := 0
	for _, s := range p.Steps {
		// A call that waits for an approval is made again, which would repeat an earlier effect.
		if d.rt.Action(s.Command).Effectful {
			if effects++; effects > 1 || s.Each != "" {
				return []string{"step " + s.As + ": a plan may have only one step that changes the world, without each"}
			}
		}
		step := value.NewObject("as", s.As, "command", s.Command, "input", s.Input)
		for _, part := range [][2]value.Value{{"when", s.When}, {"each", s.Each}, {"optional", s.Optional}} {
			if part[1] != "" && part[1] != false {
				step.Set(part[0].(string), part[1])
			}
		}
		steps = append(steps, step)
	}
	properties, rules, unchecked := &value.Object{}, &value.Object{}, &value.Object{}
	d.verified = map[string]string{}
	for _, c := range copies {
		schema, reason := d.trace(c.From, p.Steps, library)
		properties.Set(c.Field, schema)
		if keys = append(keys, c.Field); reason != "" {
			unchecked.Set(c.Field, reason)
			continue
		}
		d.verified[c.Field] = strings.Join(c.From, ".")
		rules.Set(c.Field+"_from_"+c.From[1], fmt.Sprintf("%s == %s", value.Member("output", c.Field), c.Source))
	}
	if rules.Len() == 0 {
		if !strings.Contains(p.Result, "steps") {
			return []string{"result reads no step; build it from their outputs"}
		}
		rules.Set("as_planned", fmt.Sprintf("%s == (%s)", value.Member("output", copies[0].Field), copies[0].Source))
	}
	d.definition = value.NewObject("description", d.goal, "trust", "unverified", "input", d.input,
		"output", value.NewObject("type", "object", "properties", properties, "required", keys, "additionalProperties", false),
		"run", value.NewObject("steps", steps, "result", p.Result), "verify", rules)
	if unchecked.Len() > 0 {
		d.definition.Set("unchecked", unchecked)
	}
	var faults []string
	d.compiled, faults = d.agent.Compile(value.Marshal(value.NewObject("commands", value.NewObject(planned, d.definition))), d.rt.Registries())
	return faults
}

// trace returns the schema of what a path leads to, and why that is not verified, or "".
func (d *draft) trace(path []string, steps []registry.Step, library *rule.Library) (schema *value.Object, unchecked string) {
	i := slices.IndexFunc(steps, func(s registry.Step) bool { return len(path) > 1 && path[0] == "steps" && s.As == path[1] })
	if i < 0 {
		return &value.Object{}, "The plan computes it, and no step's rules have seen it."
	}
	s := steps[i]
	c, err := d.rt.Command(s.Command)
	if err != nil {
		return &value.Object{}, "" // the compiler names the fault
	}
	if schema = c.Output; s.When != "" || s.Each != "" || s.Optional || schema.Has("$defs") {
		schema = nil
	}
	for _, key := range path[2:] {
		optional := !slices.Contains(schema.List("required"), value.Value(key))
		if schema = schema.Object("properties").Object(key); optional {
			schema = nil
		}
	}
	return schema.Without(), d.doubt(path, steps, library, map[string]bool{})
}

const notFromInput = "Its step works on values that the plan wrote or changed, and not on the input alone."

// doubt returns why the value at a path into the steps is not verified, or "". Doubt passes from a step to those that read it.
func (d *draft) doubt(path []string, steps []registry.Step, library *rule.Library, seen map[string]bool) string {
	i := slices.IndexFunc(steps, func(s registry.Step) bool { return s.As == path[1] })
	if i < 0 {
		return ""
	}
	s := steps[i]
	c, err := d.rt.Command(s.Command)
	if err != nil {
		return ""
	}
	if name := c.UncheckedAt(path[2:]); name != "" {
		return fmt.Sprintf("%s does not check %s. %s", c.Name, name, c.Unchecked[name])
	} else if seen[s.As] {
		return ""
	}
	seen[s.As] = true
	subject := append(c.Input.Object("properties").Keys(), "")[0]
	fields, isObject := library.Copies(s.Input)
	if !isObject {
		fields, _ = library.Copies(fmt.Sprintf("{%q: (%s)}", subject, s.Input))
	}
	list, _ := library.Copies("{list: (" + s.Each + ")}")
	scope, read := rule.Scope{Vars: map[string]*value.Object{"input": nil, "steps": nil}, Each: s.Each}, false
	for _, f := range fields {
		uses := library.CheckList(f.Source, scope).Uses
		if slices.Contains(uses, "item") && len(list) == 1 {
			f.From, f.Rewrites = list[0].From, f.Rewrites || list[0].Rewrites
			uses = append(slices.DeleteFunc(uses, func(use string) bool { return use == "item" }), library.CheckList(s.Each, scope).Uses...)
		}
		// A constant is a setting, such as a language, unless it is what the command works on.
		if len(uses) > 0 && f.Rewrites || len(uses) == 0 && f.Field == subject || slices.Contains(uses, "steps") {
			return notFromInput
		}
		for _, use := range uses {
			from := strings.Split(use, ".")
			if read = read || use != "index"; from[0] != "steps" {
				continue
			} else if len(f.From) > 1 && f.From[0] == "steps" {
				from = f.From
			}
			if reason := d.doubt(from, steps, library, seen); reason != "" {
				return reason
			}
		}
	}
	if !read {
		return notFromInput
	}
	return ""
}
