package rule

import (
	"github.com/conductor/conductor/runtime/internal/expr/dataflow"
	"github.com/conductor/conductor/runtime/internal/expr/typecheck"
	"github.com/conductor/conductor/runtime/internal/types"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/schema"
)

// Scope is what an expression may refer to.
type Scope typecheck.Scope

// Findings is what checking an expression shows.
type Findings typecheck.Findings

// CheckRule finds every fault in an expression that must be true or false.
func (l *Library) CheckRule(source string, scope Scope) Findings {
	return Findings(typecheck.Rule(l.Functions, source, typecheck.Scope(scope)))
}

// CheckBody finds every fault in an expression whose value must fit the output schema.
func (l *Library) CheckBody(source string, scope Scope, output *schema.Schema) Findings {
	target := typecheck.Target{
		Schema: output, Path: "output", Code: "body-type", Lead: "the body does not fit the output schema",
	}
	return Findings(typecheck.Fit(l.Functions, source, typecheck.Scope(scope), target))
}

// CheckInput finds every fault in an expression whose value a step gives to a command.
func (l *Library) CheckInput(source string, scope Scope, c *registry.Command) Findings {
	target := typecheck.Target{
		Schema: c.Input, Path: "input", Code: "step-input", Lead: c.Name + " cannot take this input",
	}
	return Findings(typecheck.Fit(l.Functions, source, typecheck.Scope(scope), target))
}

// CheckList finds every fault in an expression that must give a list.
func (l *Library) CheckList(source string, scope Scope) Findings {
	return Findings(typecheck.List(l.Functions, source, typecheck.Scope(scope)))
}

// CheckValue finds every fault in an expression of any type.
func (l *Library) CheckValue(source string, scope Scope) Findings {
	return Findings(typecheck.Value(l.Functions, source, typecheck.Scope(scope)))
}

// FieldsIn returns the fields of c's output that an expression looks into. whole is set if it is just their path.
func (l *Library) FieldsIn(source string, c *registry.Command) (fields []string, whole bool) {
	return dataflow.FieldsIn(l.Functions, source, c)
}

// CheckTemplate finds every fault in the {{ expressions }} of a text.
func (l *Library) CheckTemplate(source string, scope Scope) Findings {
	return Findings(typecheck.Template(l.Functions, source, typecheck.Scope(scope)))
}

// Repeats returns the parts of the output that a rule of c only compares with the body's own expression for them, or
// with c's own answer. It gives nil if the rule says anything else too. verbatim is set in the first case.
func (l *Library) Repeats(source string, c *registry.Command) (paths []string, verbatim bool) {
	return dataflow.Repeats(l.Functions.Parser, source, c.Run.Expr, c.Name)
}

// Inherited returns the fields of c's output that rest on what one of the other commands always leaves unchecked.
func (l *Library) Inherited(c *registry.Command, others map[string]*registry.Command) map[string]string {
	uncheckedOf := func(name string) map[string]string {
		if other := others[name]; other != nil {
			return other.Unchecked
		}
		return nil
	}
	return dataflow.Unchecked(l.Functions, c, &c.Run, dataflow.Sources{
		Find:      func(name string) *registry.Command { return others[name] },
		OfStep:    func(s registry.Step) map[string]string { return uncheckedOf(s.Command) },
		OfCommand: uncheckedOf,
	})
}

// Misfits returns the reasons why values of one schema cannot serve under another. Each names a path below root.
func Misfits(root string, given, wanted *schema.Schema) []string {
	return types.Misfits(root, types.FromSchema(given), types.FromSchema(wanted))
}
