package define

import (
	"slices"

	"github.com/conductor/conductor/compiler/internal/diag"
	"github.com/conductor/conductor/compiler/internal/load"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/supervisor"
	"github.com/conductor/conductor/runtime/value"
)

// Gate is a gate with its places.
type Gate struct {
	registry.Gate
	// Holder has the gate's place and expressions, so that they are checked as a command's are.
	Holder *Definition
	// Facts is the schema of what it sees, or nil after a fault.
	Facts    *schema.Schema
	Examples []GateExample
}

// GateExample is some facts, and whether they should pass.
type GateExample struct {
	Pos    diag.Pos
	Facts  value.Value
	Passes bool
}

func (r *reader) supervision(root *load.Node, all *Declared) {
	if gates := root.Get("gates"); gates != nil && !gates.IsNull() && r.isMap(gates, "gates") {
		r.refuseDroppedNames(gates)
		for _, m := range gates.Members {
			if slices.ContainsFunc(all.Gates, func(g *Gate) bool { return g.Name == m.Key }) {
				r.diags.Errorf(m.Pos, "repeated-key", "two gates are named %s; rename one", m.Key)
			}
			all.Gates = append(all.Gates, r.gate(m))
		}
	}
	if messages := root.Get("messages"); messages != nil && len(messages.Members) > 0 {
		all.Messages = map[string]*schema.Schema{}
		for _, m := range messages.Members {
			all.Messages[m.Key] = r.schemas.Convert(m.Node, m.Key)
		}
	}
}

func (r *reader) gate(m load.Member) *Gate {
	mark := r.diags.Mark()
	r.def = &Definition{Command: &registry.Command{Name: m.Key}, Pos: m.Pos}
	g := &Gate{Gate: registry.Gate{Rule: registry.Rule{Name: m.Key}}, Holder: r.def}
	if !r.keys(m.Node, m.Pos, "the gate "+m.Key, gateKeys, "on", "rule") {
		return g
	}
	g.On = r.text(m.Get("on"), "on")
	if slices.Contains(supervisor.Moments(), g.On) {
		g.Facts = supervisor.Facts(g.On)
	} else if g.On != "" {
		hint := registry.Suggest(g.On, supervisor.Moments())
		r.diags.Errorf(m.Get("on").Pos, "bad-value", "a gate cannot be on %q%s", g.On, hint)
	}
	g.Description = r.description(m.Node)
	g.Expr = r.expression(Expression{Node: m.Get("rule"), Role: Rule}, "a rule")
	g.Feedback = r.expression(Expression{Node: m.Get("feedback"), Role: Template}, "feedback")
	for _, n := range r.items(m.Get("examples"), "examples") {
		if !r.keys(n, n.Pos, "a gate's example", gateExampleKeys, gateExampleKeys...) || n.Get("facts") == nil {
			continue
		}
		g.Examples = append(g.Examples, GateExample{
			Pos:    n.Pos,
			Facts:  n.Get("facts").Data(g.Facts, r.diags),
			Passes: r.flag(n.Get("passes"), "passes"),
		})
	}
	g.Holder.Faulty = m.IsBroken() || r.diags.ErrorsSince(mark)
	return g
}
