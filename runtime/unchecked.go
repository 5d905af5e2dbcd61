package runtime

import (
	"maps"
	"sync"

	"github.com/conductor/conductor/runtime/internal/expr/dataflow"
	"github.com/conductor/conductor/runtime/registry"
)

// inherited gathers what the commands that a task drew on have left unchecked. Only a run shows that, since it
// depends on which of their fallbacks answered.
type inherited struct {
	mu sync.Mutex
	// ofStep is by the step's name, and ofCommand by the name that recompute or satisfies was given.
	ofStep, ofCommand map[string]map[string]string
}

func (i *inherited) noteStep(name string, unchecked map[string]string) {
	i.note(&i.ofStep, name, unchecked)
}

func (i *inherited) noteCommand(name string, unchecked map[string]string) {
	i.note(&i.ofCommand, name, unchecked)
}

func (i *inherited) note(into *map[string]map[string]string, name string, unchecked map[string]string) {
	if len(unchecked) == 0 {
		return
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	if *into == nil {
		*into = map[string]map[string]string{}
	}
	(*into)[name] = joined((*into)[name], unchecked)
}

// joined returns the fields of both, with a's reason where both have one. Neither is changed.
func joined(a, b map[string]string) map[string]string {
	if len(b) == 0 {
		return a
	}
	all := maps.Clone(b)
	maps.Copy(all, a)
	return all
}

// uncheckedIn returns the fields that are unchecked in an answer of t's command that body gave, with the reasons.
func (t *task) uncheckedIn(body *registry.Body) map[string]string {
	if t.inherited.ofStep == nil && t.inherited.ofCommand == nil {
		return t.Unchecked
	}
	return joined(t.Unchecked, dataflow.Unchecked(t.library, t.Command, body, dataflow.Sources{
		Find: func(name string) *registry.Command {
			if c := t.scope[name]; c != nil {
				return c.Command
			}
			return nil
		},
		OfStep:    func(s registry.Step) map[string]string { return t.inherited.ofStep[s.As] },
		OfCommand: func(name string) map[string]string { return t.inherited.ofCommand[name] },
	}))
}

// unchecked returns the fields that are unchecked in an answer that has passed. A named fallback has its own task.
func (c *call) unchecked(t *task, body *registry.Body) map[string]string {
	fields := t.uncheckedIn(body)
	if t == c.task {
		return fields
	}
	return joined(c.task.uncheckedIn(&registry.Body{}), c.command.Unjudged(fields))
}
