// Package link checks what one definition alone cannot show: the types in its
// expressions, and the commands that it refers to. Start at Check.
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
func Check(
	all define.Declared, base []*registry.Registry, tools map[string]Tool, library *rule.Library, diags *diag.List,
) {
	l := &linker{
		library: library,
		diags:   diags,
		scope:   map[string]*registry.Command{},
		layer:   map[*registry.Command]map[string]*registry.Command{},
		edges:   map[string][]edge{},
		tools:   tools,
	}
	for _, r := range base {
		l.addLayer(r.Commands)
	}
	var own []*registry.Command
	for _, d := range all.Commands {
		own = append(own, d.Command)
	}
	l.addLayer(own)
	for _, d := range all.Commands {
		l.command(d)
	}
	for _, g := range all.Gates {
		l.gate(g)
	}
	l.cycles(all.Commands)
	l.inheritEffects(all.Commands)
	l.inheritUnchecked(all.Commands)
}

// addLayer brings commands into scope. They hide those of earlier layers, which still see their own.
func (l *linker) addLayer(commands []*registry.Command) {
	l.scope = maps.Clone(l.scope)
	for _, c := range commands {
		l.scope[c.Name] = c
		l.layer[c] = l.scope
	}
}

func (l *linker) command(d *define.Definition) {
	mark := l.diags.Mark()
	var steps []registry.Step
	for _, p := range d.Pipelines {
		written := l.pipeline(d, p)
		if p.Body == &d.Run {
			steps = written
		}
	}
	for _, w := range d.Wrappers {
		l.wrapper(d, w)
	}
	for _, e := range d.Expressions {
		l.ownExpression(d, e, steps)
	}
	if !d.Faulty && !l.diags.ErrorsSince(mark) {
		l.supportedRules(d)
	}
	for i, f := range d.Fallbacks {
		l.fallback(d, f.Command, d.FallbackPos[i])
	}
	d.Faulty = d.Faulty || l.diags.ErrorsSince(mark)
}

func (l *linker) gate(g *define.Gate) {
	if g.Facts == nil {
		return
	}
	none := func(string) (*registry.Command, error) { return nil, errors.New("a gate cannot call on a command") }
	scope := rule.Scope{Vars: map[string]*schema.Schema{}, Command: none, Contract: none}
	for _, fact := range g.Facts.Properties() {
		scope.Vars[fact.Name] = fact.Schema
	}
	mark := l.diags.Mark()
	for _, e := range g.Holder.Expressions {
		l.expression(g.Holder, &e, scope, nil)
	}
	g.Holder.Faulty = g.Holder.Faulty || l.diags.ErrorsSince(mark)
}

func (l *linker) find(name string) (*registry.Command, error) {
	if c := l.scope[name]; c != nil {
		return c, nil
	}
	known := append(slices.Sorted(maps.Keys(l.scope)), registry.Freeform)
	return nil, fmt.Errorf("unknown command %q%s", name, registry.Suggest(name, known))
}

// pure reports whether a command, and all that it reaches, works without a model or a tool.
func (l *linker) pure(c *registry.Command, seen map[*registry.Command]bool) bool {
	if c == nil || seen[c] {
		return true // reported elsewhere
	}
	seen[c] = true
	reachesOut := func(b *registry.Body) bool { return b.Model != nil || b.Tool != "" }
	if c.ChecksWithModel() || c.Effectful || slices.ContainsFunc(c.Bodies(), reachesOut) {
		return false
	}
	for _, name := range commandsRunBy(c) {
		if name == registry.Freeform || !l.pure(l.layer[c][name], seen) {
			return false
		}
	}
	return true
}

// commandsRunBy returns the names of a command's fallbacks, and then those of its steps' commands.
func commandsRunBy(c *registry.Command) []string {
	var names []string
	for _, f := range c.Fallbacks {
		names = append(names, f.Command)
	}
	for _, body := range c.Bodies() {
		for _, s := range body.Steps {
			names = append(names, s.Command)
		}
	}
	return names
}

func (l *linker) scopeOf(d *define.Definition) rule.Scope {
	return rule.Scope{
		Vars:     map[string]*schema.Schema{"input": d.Input},
		Commands: l.scope,
		Command: func(name string) (*registry.Command, error) {
			c, err := l.find(name)
			if err == nil && !l.pure(c, map[*registry.Command]bool{}) {
				err = fmt.Errorf("recompute runs pure commands only, and %s may ask a model or call a tool", name)
			}
			return c, err
		},
		Contract: func(name string) (*registry.Command, error) {
			c, err := l.find(name)
			readsSteps := func(r registry.Rule) bool { return r.ReadsSteps }
			if err == nil && (name == d.Name || c.Judged() || slices.ContainsFunc(c.Verify, readsSteps)) {
				const message = "satisfies needs another command whose rules code alone can check, which %s is not"
				err = fmt.Errorf(message, name)
			}
			return c, err
		},
	}
}

// ownExpression checks an expression that is not a part of a pipeline, though a rule may read the body's steps.
func (l *linker) ownExpression(d *define.Definition, e define.Expression, steps []registry.Step) {
	scope := l.scopeOf(d)
	if e.SeesOutput {
		scope.Vars["output"] = d.Output
	}
	if e.SeesReply {
		scope.Vars["reply"] = d.Output
	}
	isJudge := e.Role == define.Template && e.Name != "" // which sees the input and the answer alone
	if e.SeesOutput && !isJudge {
		scope.Steps = steps
	}
	uses := l.expression(d, &e, scope, nil)
	i := slices.IndexFunc(d.Verify, func(r registry.Rule) bool { return r.Name == e.Name })
	if i < 0 || !e.SeesOutput || len(stepsIn(uses, steps)) == 0 {
		return
	}
	d.Verify[i].ReadsSteps = true
	if len(d.Fallbacks) > 0 {
		l.diags.Errorf(e.Node.Pos, "incompatible-fallback", "this rule reads steps, "+
			"which a fallback's answer does not have; remove the fallbacks, or check the output without them")
	}
}

// expression checks e, which may be nil, and returns what it uses. A step's input is for the given command.
func (l *linker) expression(
	d *define.Definition, e *define.Expression, scope rule.Scope, given *registry.Command,
) []string {
	if e == nil {
		return nil
	}
	check := func(source string) rule.Findings {
		switch e.Role {
		case define.Body:
			return l.library.CheckBody(source, scope, d.Output)
		case define.Rule:
			return l.library.CheckRule(source, scope)
		case define.Value:
			return l.library.CheckValue(source, scope)
		case define.List:
			return l.library.CheckList(source, scope)
		case define.StepInput:
			return l.library.CheckInput(source, scope, given)
		}
		return l.library.CheckTemplate(source, scope)
	}
	found := check(e.Source)
	if l.checkQuoting(e, found, check) || l.checkComments(e, found, check) {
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
	faults := rule.Misfits("input", d.Input, other.Input)
	faults = append(faults, rule.Misfits("output", other.Output, d.Output)...)
	if len(faults) > 0 {
		l.diags.Errorf(at, "incompatible-fallback",
			"%s must take the input of %s and give its output, but %s", name, d.Name, strings.Join(faults, "; "))
	}
}

// refuseCycle reports a chain of names of which the last leads back to the first.
func (l *linker) refuseCycle(at diag.Pos, lead string, chain []string) {
	round := strings.Join(chain, " -> ") + " -> " + chain[0]
	l.diags.Errorf(at, "cycle", "%s: %s; remove one of the references", lead, round)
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
				l.refuseCycle(e.pos, "this goes round in a cycle", path[i:])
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
