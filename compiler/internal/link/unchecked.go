package link

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler/internal/define"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/rule"
)

// inheritUnchecked marks the fields of pipelines that rest on what a step leaves unchecked.
func (l *linker) inheritUnchecked(defs []*define.Definition) {
	for again := true; again; {
		again = false
		for _, d := range defs {
			doubtful := func(s registry.Step) bool { return l.scope[s.Command] != nil && len(l.scope[s.Command].Unchecked) > 0 }
			if before := len(d.Unchecked); !d.Faulty && !d.Judged() && slices.ContainsFunc(d.Run.Steps, doubtful) {
				l.traceDoubts(d)
				again = again || len(d.Unchecked) > before
			}
		}
	}
}

// doubts follows unchecked values through one pipeline. Each map has the reason, by step.
type doubts struct {
	*linker
	rule.Scope
	// All the output of a fed step rests on such a value, and of a gated one even whether and how often it ran.
	fed, gated map[string]string
}

func (l *linker) traceDoubts(d *define.Definition) {
	t := doubts{l, l.scopeOf(d), map[string]string{}, map[string]string{}}
	for _, s := range d.Run.Steps {
		t.Steps = append(t.Steps, rule.Step{Step: s, Output: l.scope[s.Command].Output})
	}
	for _, s := range d.Run.Steps { // each comes after those that it needs
		own := t
		own.Each = s.Each
		t.gated[s.As] = cmp.Or(own.reason(s.When), t.reason(s.Each))
		if t.fed[s.As] = own.reason(s.Input); s.Optional {
			t.gated[s.As] = cmp.Or(t.gated[s.As], t.fed[s.As])
		}
	}
	for name, reason := range t.marks(d) {
		if d.Unchecked == nil {
			d.Unchecked = map[string]string{}
		}
		d.Unchecked[name] = cmp.Or(d.Unchecked[name], reason)
	}
}

// marks returns the parts of a pipeline's result that are unchecked, with the reasons.
func (t doubts) marks(d *define.Definition) map[string]string {
	marks := map[string]string{}
	fields, isObject := t.library.Copies(d.Run.Result)
	if !isObject { // the whole result is as one field with no name
		fields, _ = t.library.Copies(`{"": (` + d.Run.Result + "\n)}")
	}
	for _, f := range fields {
		reason := t.reason(f.Source)
		if reason == "" {
			continue
		}
		switch parts := t.partsOf(f); {
		case parts != nil:
			maps.Copy(marks, parts)
		case isObject:
			marks[f.Field] = reason
		case d.Output.Get("additionalProperties") != false || d.Output.Has("patternProperties"):
			marks[registry.AllFields] = reason
		default:
			for _, name := range d.Output.Object("properties").Keys() {
				marks[name] = reason
			}
		}
	}
	return marks
}

// partsOf returns the unchecked parts within a value that is copied from a step, or nil if all of it may be.
func (t doubts) partsOf(f rule.Copy) map[string]string {
	i := slices.IndexFunc(t.Steps, func(s rule.Step) bool { return len(f.From) > 1 && f.From[0] == "steps" && s.As == f.From[1] })
	if i < 0 || t.fed[f.From[1]]+t.gated[f.From[1]] != "" || t.Steps[i].Each != "" {
		return nil
	}
	parts, path := map[string]string{}, strings.Join(f.From[2:], ".")
	for name, reason := range t.scope[t.Steps[i].Command].Unchecked {
		if registry.Covers(name, path) {
			return nil
		} else if rest, below := strings.CutPrefix(name, path); path == "" {
			parts[strings.TrimPrefix(f.Field+"."+name, ".")] = reason
		} else if below && strings.ContainsAny(rest[:1], ".[") {
			parts[strings.TrimPrefix(f.Field+rest, ".")] = reason
		}
	}
	return parts
}

// reason returns why the value of an expression is unchecked, or "".
func (t doubts) reason(source string) string {
	for _, read := range t.library.StepReads(source, t.Scope) {
		path := strings.Split(strings.ReplaceAll(read.Path, "[]", ""), ".")
		for _, s := range t.Steps {
			if len(path) == 1 || path[1] == s.As {
				if reason := t.reasonAt(s, path[min(len(path), 2):], read.Use == rule.Outline); reason != "" {
					return reason
				}
			}
		}
	}
	return ""
}

// reasonAt takes a path into a step's output. To look at a value's outline shows nothing of what is within it.
func (t doubts) reasonAt(s rule.Step, path []string, outline bool) string {
	if t.gated[s.As] != "" || outline && len(path) == 0 {
		return t.gated[s.As]
	} else if t.fed[s.As] != "" {
		return t.fed[s.As]
	}
	c := t.scope[s.Command]
	for _, name := range slices.Sorted(maps.Keys(c.Unchecked)) {
		if registry.Covers(name, strings.Join(path, ".")) || !outline && name == c.UncheckedAt(path) {
			return c.Unchecked[name]
		}
	}
	return ""
}
