package goal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/internal/expr/dataflow"
	"github.com/conductor/conductor/runtime/internal/expr/functions"
	"github.com/conductor/conductor/runtime/internal/expr/typecheck"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// tracer follows a field of a plan's result back through the steps, to see whether their rules have verified it.
type tracer struct {
	rt      *runtime.Runtime
	library *functions.Library
	steps   []registry.Step
}

// stepAt returns the step that a path such as steps.contact.name starts with. The command is nil if it is unknown,
// which the compiler reports.
func (t tracer) stepAt(path []string) (s registry.Step, c *registry.Command, found bool) {
	for _, s := range t.steps {
		if len(path) > 1 && path[0] == "steps" && s.As == path[1] {
			c, _ := t.rt.Command(s.Command)
			return s, c, true
		}
	}
	return s, nil, false
}

// trace returns the schema of what a path leads to, and why that is not verified, or "".
func (t tracer) trace(path []string) (doc *value.Object, unchecked string) {
	s, c, found := t.stepAt(path)
	if !found {
		return &value.Object{}, "The plan computes it, and no step's rules have seen it."
	}
	if c == nil {
		return &value.Object{}, ""
	}
	alwaysOne := s.When == "" && s.Each == "" && !s.Optional
	var part *schema.Schema
	if alwaysOne && !c.Output.Has("$defs") {
		part = c.Output
	}
	for _, key := range path[2:] {
		if !slices.Contains(part.Required(), key) {
			part = nil
		}
		part = part.Property(key)
	}
	return part.Without().Doc(), t.doubt(path, map[string]bool{})
}

const notFromInput = "Its step works on values that the plan wrote or changed, and not on the input alone."

// doubt returns why the value at a path into the steps is not verified, or "". Doubt passes from a step to those
// that read it.
func (t tracer) doubt(path []string, seen map[string]bool) string {
	s, c, _ := t.stepAt(path)
	if c == nil {
		return ""
	}
	if name := dataflow.UncheckedAt(c.Unchecked, path[2:]...); name != "" {
		return fmt.Sprintf("%s does not check %s. %s", c.Name, name, c.Unchecked[name])
	}
	if seen[s.As] {
		return ""
	}
	seen[s.As] = true
	readsData := false
	for _, f := range t.inputFields(s, c) {
		// A constant is a setting, such as a language, unless it is what the command works on.
		invented := len(f.uses) == 0 && f.isSubject
		if invented || len(f.uses) > 0 && f.rewrites || slices.Contains(f.uses, "steps") {
			return notFromInput
		}
		for _, use := range f.uses {
			readsData = readsData || use != "index"
			if reason := t.doubt(f.origin(use), seen); reason != "" {
				return reason
			}
		}
	}
	if !readsData {
		return notFromInput
	}
	return ""
}

// inputField is how a step fills one field of its command's input.
type inputField struct {
	// isSubject is set for the command's first field, which is what it works on.
	isSubject bool
	// uses names what its expression reads, and from is the path that it copies, if it only copies.
	uses, from []string
	rewrites   bool
}

// origin returns the path of one of the field's uses, as exactly as that is known.
func (f inputField) origin(use string) []string {
	path := strings.Split(use, ".")
	if path[0] == "steps" && len(f.from) > 1 && f.from[0] == "steps" {
		return f.from
	}
	return path
}

func (t tracer) inputFields(s registry.Step, c *registry.Command) []inputField {
	subject := ""
	if names := c.Input.Names(); len(names) > 0 {
		subject = names[0]
	}
	copies, isObject := dataflow.Copies(t.library.Parser, s.Input)
	if !isObject {
		copies, _ = dataflow.Copies(t.library.Parser, fmt.Sprintf("{%q: (%s)}", subject, s.Input))
	}
	list, _ := dataflow.Copies(t.library.Parser, "{list: ("+s.Each+")}")
	scope := typecheck.Scope{Vars: map[string]*schema.Schema{"input": nil, "steps": nil}, Each: s.Each}
	var fields []inputField
	for _, one := range copies {
		f := inputField{isSubject: one.Field == subject, from: one.From, rewrites: one.Rewrites}
		f.uses = typecheck.List(t.library, one.Source, scope).Uses
		if slices.Contains(f.uses, "item") && len(list) == 1 { // an item stands for its list
			f.from = list[0].From
			f.rewrites = f.rewrites || list[0].Rewrites
			f.uses = slices.DeleteFunc(f.uses, func(use string) bool { return use == "item" })
			f.uses = append(f.uses, typecheck.List(t.library, s.Each, scope).Uses...)
		}
		fields = append(fields, f)
	}
	return fields
}
