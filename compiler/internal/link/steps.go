package link

import (
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler/internal/define"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/rule"
)

// pipeline checks the steps, notes what each needs, and puts them in that order. It returns their shapes.
func (l *linker) pipeline(d *define.Definition, p *define.Pipeline) []rule.Step {
	steps := p.Body.Steps
	commands, shapes := make([]*registry.Command, len(steps)), make([]rule.Step, len(steps))
	for i := range steps {
		s, source := &steps[i], p.Steps[i]
		c, err := l.find(s.Command)
		if err != nil {
			c = &registry.Command{Name: s.Command}
			l.diags.Errorf(source.CommandPos, "unknown-command", "%v", err)
		}
		l.edges[d.Name] = append(l.edges[d.Name], edge{s.Command, source.CommandPos})
		if s.Each != "" && s.When != "" {
			scope := l.scopeOf(d)
			scope.Each, scope.Vars["steps"] = s.Each, nil
			uses := l.library.CheckRule(s.When, scope).Uses
			s.PerItem = slices.Contains(uses, "item") || slices.Contains(uses, "index")
		}
		commands[i], shapes[i] = c, rule.Step{Step: *s, Output: c.Output}
	}
	scope := l.scopeOf(d)
	scope.Steps = shapes
	for i, source := range p.Steps {
		s, own := &steps[i], scope
		if !s.PerItem {
			own.Given = s.When
		}
		uses := l.expression(d, source.Each, own, nil)
		own.Each, own.Given = s.Each, ""
		uses = append(uses, l.expression(d, source.When, own, nil)...)
		own.Given = s.When
		s.Needs = stepsIn(append(uses, l.expression(d, source.Input, own, commands[i])...), shapes[:i], shapes[i:]...)
	}
	l.expression(d, p.Result, scope, nil)
	p.Body.Steps = l.inOrder(p)
	return shapes
}

// stepsIn returns the steps among uses. A use of all steps means the earlier ones; the later must be named.
func stepsIn(uses []string, earlier []rule.Step, later ...rule.Step) []string {
	var names []string
	for i, s := range slices.Concat(earlier, later) {
		if slices.Contains(uses, "steps."+s.As) || i < len(earlier) && slices.Contains(uses, "steps") {
			names = append(names, s.As)
		}
	}
	return names
}

func (l *linker) inOrder(p *define.Pipeline) []registry.Step {
	var ordered []registry.Step
	placed := map[string]bool{}
	var place func(path []string)
	place = func(path []string) {
		i := slices.IndexFunc(p.Body.Steps, func(s registry.Step) bool { return s.As == path[len(path)-1] })
		s := p.Body.Steps[i]
		if placed[s.As] {
			return
		}
		for _, need := range s.Needs {
			if from := slices.Index(path, need); from >= 0 {
				l.diags.Errorf(p.Steps[i].Pos, "cycle", "these steps wait for each other: %s -> %s; remove one of the references", strings.Join(path[from:], " -> "), need)
			} else {
				place(append(path, need))
			}
		}
		ordered, placed[s.As] = append(ordered, s), true
	}
	for _, s := range p.Body.Steps {
		place([]string{s.As})
	}
	return ordered
}
