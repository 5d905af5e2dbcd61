package link

import (
	"cmp"

	"github.com/conductor/conductor/compiler/internal/define"
)

// inheritUnchecked marks the fields that rest on what another command always leaves unchecked. What a fallback
// adds to that, only a run can show.
func (l *linker) inheritUnchecked(defs []*define.Definition) {
	byName := map[string]*define.Definition{}
	for _, d := range defs {
		byName[d.Name] = d
	}
	// A definition is traced after those that it refers to. One on a cycle is faulty.
	var trace func(d *define.Definition)
	trace = func(d *define.Definition) {
		if d == nil || d.Faulty {
			return
		}
		delete(byName, d.Name)
		inherits := false
		for _, e := range l.edges[d.Name] {
			trace(byName[e.to])
			other := l.scope[e.to]
			inherits = inherits || other != nil && len(other.Unchecked) > 0
		}
		if !inherits {
			return
		}
		for field, reason := range l.library.Inherited(d.Command, l.scope) {
			if d.Unchecked == nil {
				d.Unchecked = map[string]string{}
			}
			d.Unchecked[field] = cmp.Or(d.Unchecked[field], reason)
		}
	}
	for _, d := range defs {
		trace(byName[d.Name])
	}
}
