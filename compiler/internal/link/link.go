// Package link checks what one definition alone cannot show: the types in its
// expressions, and the commands that it refers to.
package link

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler/internal/define"
	"github.com/conductor/conductor/compiler/internal/diag"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/rule"
	"github.com/conductor/conductor/runtime/schema"
)

type linker struct {
	library *rule.Library
	diags   *diag.List
	scope   map[string]*registry.Command
	// layer gives the names that each command's references are looked up in.
	layer map[*registry.Command]map[string]*registry.Command
	edges map[string][]edge
	tools map[string]Tool
}

// edge is a reference from one of the definitions to a command.
type edge struct {
	to  string
	pos diag.Pos
}

// Check reports the faults of what is declared, which may refer to the commands of base.
func Check(all define.Declared, base []*registry.Registry, tools map[string]Tool, library *rule.Library, diags *diag.List) {
	l := &linker{tools: tools, library: library, diags: diags, scope: map[string]*registry.Command{}, layer: map[*registry.Command]map[string]*registry.Command{}, edges: map[string][]edge{}}
	defs, own := all.Commands, &registry.Registry{}
	for _, d := range defs {
		own.Commands = append(own.Commands, d.Command)
	}
	for _, layer := range append(slices.Clone(base), own) {
		l.scope = maps.Clone(l.scope)
		for _, c := range layer.Commands {
			l.scope[c.Name], l.layer[c] = c, l.scope
		}
	}
	for _, d := range defs {
		faults := len(*diags)
		var steps []rule.Step
		for _, p := range d.Pipelines {
			if shapes := l.pipeline(d, p); p.Body == &d.Run {
				steps = shapes
			}
		}
		for _, w := range d.Wrappers {
			l.wrapper(d, w)
		}
		for _, e := range d.Expressions {
			l.ownExpression(d, e, steps)
		}
		for i, f := range d.Fallbacks {
			l.fallback(d, f.Command, d.FallbackPos[i])
		}
		d.Faulty = d.Faulty || (*diags)[faults:].Errors() > 0
	}
	for _, g := range all.Gates {
		l.gate(g)
	}
	l.cycles(defs)
	l.inheritEffects(defs)
	l.inheritUnchecked(defs)
}

func (l *linker) gate(g *define.Gate) {
	none := func(string) (*registry.Command, error) { return nil, errors.New("a gate cannot call on a command") }
	scope, faults := rule.Scope{Vars: map[string]*schema.Schema{}, Command: none, Contract: none}, len(*l.diags)
	for _, fact := range g.Facts.Properties() {
		scope.Vars[fact.Name] = fact.Schema
	}
	for i := 0; i < len(g.Holder.Expressions) && g.Facts != nil; i++ {
		l.expression(g.Holder, &g.Holder.Expressions[i], scope, nil)
	}
	g.Holder.Faulty = g.Holder.Faulty || (*l.diags)[faults:].Errors() > 0
}

func (l *linker) find(name string) (*registry.Command, error) {
	if c := l.scope[name]; c != nil {
		return c, nil
	}
	return nil, fmt.Errorf("unknown command %q%s", name, registry.Suggest(name, append(slices.Sorted(maps.Keys(l.scope)), registry.Freeform)))
}

func (l *linker) pure(c *registry.Command, seen map[*registry.Command]bool) bool {
	if c == nil || seen[c] {
		return true // reported elsewhere
	}
	seen[c] = true
	impure := func(name string) bool { return name == registry.Freeform || !l.pure(l.layer[c][name], seen) }
	return !c.Judged() && !c.Effectful && !slices.ContainsFunc(c.Fallbacks, func(f registry.Fallback) bool { return impure(f.Command) }) &&
		!slices.ContainsFunc(c.Bodies(), func(b *registry.Body) bool {
			return b.Model != nil || b.Tool != "" || slices.ContainsFunc(b.Steps, func(s registry.Step) bool { return impure(s.Command) })
		})
}

func (l *linker) scopeOf(d *define.Definition) rule.Scope {
	return rule.Scope{
		Vars: map[string]*schema.Schema{"input": d.Input},
		Command: func(name string) (*registry.Command, error) {
			c, err := l.find(name)
			if err == nil && !l.pure(c, map[*registry.Command]bool{}) {
				err = fmt.Errorf("recompute runs pure commands only, and %s may ask a model or call a tool", name)
			}
			return c, err
		},
		Contract: func(name string) (*registry.Command, error) {
			c, err := l.find(name)
			if err == nil && (name == d.Name || c.Judged() || slices.ContainsFunc(c.Verify, func(r registry.Rule) bool { return r.ReadsSteps })) {
				err = fmt.Errorf("satisfies needs another command whose rules code alone can check, which %s is not", name)
			}
			return c, err
		},
	}
}

// ownExpression checks an expression that is not a part of a pipeline, though a rule may read the body's steps.
func (l *linker) ownExpression(d *define.Definition, e define.Expression, steps []rule.Step) {
	scope := l.scopeOf(d)
	if e.SeesOutput {
		scope.Vars["output"] = d.Output
	}
	if e.SeesOutput && (e.Role == define.Rule || e.Name == "") { // not a judge, which sees the input and the answer alone
		scope.Steps = steps
	}
	uses := l.expression(d, &e, scope, nil)
	if i := slices.IndexFunc(d.Verify, func(r registry.Rule) bool { return r.Name == e.Name }); i >= 0 && e.SeesOutput && len(stepsIn(uses, steps)) > 0 {
		if d.Verify[i].ReadsSteps = true; len(d.Fallbacks) > 0 {
			l.diags.Errorf(e.Node.Pos, "incompatible-fallback", "this rule reads steps, which a fallback's answer does not have; remove the fallbacks, or check the output without them")
		}
	}
}

// expression checks e, which may be nil, and returns what it uses. A step's input is for the given command.
func (l *linker) expression(d *define.Definition, e *define.Expression, scope rule.Scope, given *registry.Command) []string {
	if e == nil {
		return nil
	}
	check := func(source string) rule.Findings {
		switch e.Role {
		case define.Body:
			return l.library.CheckBody(source, scope, d.Output)
		case define.Rule:
			return l.library.CheckRule(source, scope)
		case define.List:
			return l.library.CheckList(source, scope)
		case define.StepInput:
			return l.library.CheckInput(source, scope, given)
		}
		return l.library.CheckTemplate(source, scope)
	}
	if at := strings.IndexRune(e.Source, '\b'); at >= 0 {
		l.diags.Errorf(e.Node.Within(len([]rune(e.Source[:at]))), "changed-by-quoting", `the quotes turned \b into a backspace; use single quotes in YAML, #"..."# in CUE, or \\b in JSON`)
		return nil
	}
	found := check(e.Source)
	if e.Node.Comment != "" && e.Role != define.Template && (parses(check(e.Source+e.Node.Comment)) || !parses(found) && !strings.Contains(e.Node.Comment, "# ")) {
		l.diags.Errorf(e.Node.Pos, "changed-by-quoting", "YAML ends this expression at the #, taking the rest for a comment; %s", e.Node.Quoted())
		return nil
	}
	if l.checkComments(e, check) {
		return nil
	}
	for _, p := range found.Problems {
		l.diags.Errorf(e.Node.Within(p.Offset), p.Code, "%s", p.Message)
	}
	for _, name := range found.Recomputes {
		// In a verify rule, a command's own name means its expression.
		if name != d.Name || !e.SeesOutput || len(d.Run.Steps) > 0 {
			l.edges[d.Name] = append(l.edges[d.Name], edge{name, e.Node.Pos})
		}
	}
	return found.Uses
}

func parses(found rule.Findings) bool {
	return !slices.ContainsFunc(found.Problems, func(p rule.Problem) bool { return p.Code == "expr-syntax" })
}

func (l *linker) fallback(d *define.Definition, name string, at diag.Pos) {
	if name == "" || name == registry.Freeform {
		return
	}
	other, err := l.find(name)
	if err != nil {
		l.diags.Errorf(at, "unknown-command", "%v", err)
		return
	}
	l.edges[d.Name] = append(l.edges[d.Name], edge{name, at})
	if faults := slices.Concat(rule.Misfits("input", d.Input, other.Input), rule.Misfits("output", other.Output, d.Output)); len(faults) > 0 {
		l.diags.Errorf(at, "incompatible-fallback", "%s must take the input of %s and give its output, but %s", name, d.Name, strings.Join(faults, "; "))
	}
}

// cycles reports each chain of references that comes back to its start, and
// marks what refers to a faulty command as faulty too.
func (l *linker) cycles(defs []*define.Definition) {
	done, faulty := map[string]bool{}, map[string]bool{}
	for _, d := range defs {
		faulty[d.Name] = d.Faulty
	}
	var visit func(path []string)
	visit = func(path []string) {
		name := path[len(path)-1]
		for _, e := range l.edges[name] {
			if i := slices.Index(path, e.to); i >= 0 {
				l.diags.Errorf(e.pos, "cycle", "this goes round in a cycle: %s -> %s; remove one of the references", strings.Join(path[i:], " -> "), e.to)
				faulty[name] = true
			} else if !done[e.to] {
				visit(append(path, e.to))
			}
			faulty[name] = faulty[name] || faulty[e.to]
		}
		done[name] = true
	}
	for _, d := range defs {
		if !done[d.Name] {
			visit([]string{d.Name})
		}
		d.Faulty = faulty[d.Name]
	}
}
