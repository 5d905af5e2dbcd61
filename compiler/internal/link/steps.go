package link

import (
	"slices"

	"github.com/conductor/conductor/compiler/internal/define"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/rule"
)

// pipeline checks the steps, notes what each needs, and puts them in that order. It returns them as written.
func (l *linker) pipeline(d *define.Definition, p *define.Pipeline) []registry.Step {
	steps := p.Body.Steps
	commands := make([]*registry.Command, len(steps))
	for i := range steps {
		s, source := &steps[i], p.Steps[i]
		c, err := l.find(s.Command)
		if err != nil {
			c = &registry.Command{Name: s.Command}
			l.diags.Errorf(source.CommandPos, "unknown-command", "%v", err)
		}
		l.edges[d.Name] = append(l.edges[d.Name], edge{s.Command, source.CommandPos})
		s.PerItem = l.asksPerItem(d, s)
		commands[i] = c
	}
	scope := l.scopeOf(d)
	scope.Steps = steps
	for i, source := range p.Steps {
		uses := l.step(d, &steps[i], source, scope, commands[i])
		steps[i].Needs = stepsIn(uses, steps[:i], steps[i:]...)
	}
	l.expression(d, p.Result, scope, nil)
	p.Body.Steps = l.inOrder(p)
	return steps
}

// asksPerItem reports whether a step's when reads the element of its each.
func (l *linker) asksPerItem(d *define.Definition, s *registry.Step) bool {
	if s.Each == "" || s.When == "" {
		return false
	}
	scope := l.scopeOf(d)
	scope.Each = s.Each
	scope.Vars["steps"] = nil
	uses := l.library.CheckRule(s.When, scope).Uses
	return slices.Contains(uses, "item") || slices.Contains(uses, "index")
}

// step checks the expressions of a step that runs c, each with what is known when it is evaluated.
// It returns what they use.
func (l *linker) step(
	d *define.Definition, s *registry.Step, source define.StepSource, scope rule.Scope, c *registry.Command,
) []string {
	ofEach, ofWhen, ofInput := scope, scope, scope
	if !s.PerItem {
		ofEach.Given = s.When
	}
	ofWhen.Each = s.Each
	ofInput.Each, ofInput.Given = s.Each, s.When
	return slices.Concat(
		l.expression(d, source.Each, ofEach, nil),
		l.expression(d, source.When, ofWhen, nil),
		l.expression(d, source.Input, ofInput, c),
	)
}

// stepsIn returns the steps among uses. A use of all steps means the earlier ones; the later must be named.
func stepsIn(uses []string, earlier []registry.Step, later ...registry.Step) []string {
	var names []string
	for i, s := range slices.Concat(earlier, later) {
		if slices.Contains(uses, "steps."+s.As) || i < len(earlier) && slices.Contains(uses, "steps") {
			names = append(names, s.As)
		}
	}
	return names
}

// inOrder returns the steps with each after those that it needs, and otherwise as they were written.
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
				l.refuseCycle(p.Steps[i].Pos, "these steps wait for each other", path[from:])
			} else {
				place(append(path, need))
			}
		}
		ordered = append(ordered, s)
		placed[s.As] = true
	}
	for _, s := range p.Body.Steps {
		place([]string{s.As})
	}
	return ordered
}
