package link

import (
	"cmp"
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

// doubts follows unchecked values through one pipeline.
type doubts struct {
	*linker
	rule.Scope
	// fed has the reason for each step whose input is such a value, which makes all of its output one.
	fed map[string]string
}

func (l *linker) traceDoubts(d *define.Definition) {
	t := doubts{l, l.scopeOf(d), map[string]string{}}
	for _, s := range d.Run.Steps {
		t.Steps = append(t.Steps, rule.Step{Step: s, Output: l.scope[s.Command].Output})
	}
	for _, s := range d.Run.Steps { // each comes after those that it needs
		own := t
		own.Each = s.Each
		t.fed[s.As] = cmp.Or(own.reason(s.Input), t.reason(s.Each))
	}
	fields, isObject := l.library.Copies(d.Run.Result)
	if !isObject {
		for _, name := range d.Output.Object("properties").Keys() {
			fields = append(fields, rule.Copy{Field: name, Source: d.Run.Result})
		}
	}
	for _, f := range fields {
		if reason := t.reasonFor(f, isObject); reason != "" && d.UncheckedAt([]string{f.Field}) == "" {
			if d.Unchecked == nil {
				d.Unchecked = map[string]string{}
			}
			d.Unchecked[f.Field] = reason
		}
	}
}

// reasonFor tells the fields apart where the whole result is one step's output.
func (t doubts) reasonFor(f rule.Copy, isObject bool) string {
	if whole, _ := t.library.Copies("{all: (" + f.Source + "\n)}"); !isObject && len(whole) == 1 && len(whole[0].From) > 1 && whole[0].From[0] == "steps" {
		return t.reasonAt(append(whole[0].From, f.Field))
	}
	return t.reason(f.Source)
}

// reason returns why the value of an expression is unchecked, or "".
func (t doubts) reason(source string) string {
	for _, read := range t.library.StepReads(source, t.Scope) {
		path := strings.Split(strings.ReplaceAll(read.Path, "[]", ""), ".")
		// Whether a step ran, and how often, is no word of its model's.
		if reason := t.reasonAt(path); reason != "" && (read.Use != rule.Outline || len(path) > 2) {
			return reason
		}
	}
	return ""
}

func (t doubts) reasonAt(path []string) string {
	for _, s := range t.Steps {
		if len(path) > 1 && s.As != path[1] {
			continue
		} else if t.fed[s.As] != "" {
			return t.fed[s.As]
		}
		c := t.scope[s.Command]
		if name := c.UncheckedAt(path[min(len(path), 2):]); name != "" {
			return c.Unchecked[name]
		}
	}
	return ""
}
