package runtime

import (
	"maps"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/expr/functions"
	"github.com/conductor/conductor/runtime/internal/expr/typecheck"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

// Evidence is what the rules did with the last answer. Of an answer that failed
// it has only the rules, as the rest would show that answer.
type Evidence struct {
	Rules  []RuleOutcome    `json:"rules"`
	Spans  []functions.Span `json:"spans,omitempty"`
	Fields []FieldOutcome   `json:"fields,omitempty"`
}

// RuleOutcome is the result of one rule.
type RuleOutcome struct {
	Name     string `json:"name"`
	OK       bool   `json:"ok"`
	Feedback string `json:"feedback,omitempty"`
}

// FieldOutcome says how a field of the output was checked.
type FieldOutcome struct {
	// Path has [] for each element of a list.
	Path string `json:"path"`
	// Check is the strongest of "recomputed", "grounded", "supported", "ruled" and "shape".
	Check string   `json:"check"`
	Rules []string `json:"rules,omitempty"`
	// Unchecked is the definition's reason why code cannot check it.
	Unchecked string `json:"unchecked,omitempty"`
}

// field gathers the values that stand at one path of an answer.
type field struct {
	path  string
	typed string // as the checker names it, with [] for the keys of an open object too
	// searchable counts the strings and numbers, and found those that have a span.
	values, searchable, found int
}

func (c *command) findReads() [][]typecheck.Read {
	scope := typecheck.Scope{Vars: map[string]*schema.Schema{"input": c.Input, "output": c.Output, "steps": nil}}
	reads := make([][]typecheck.Read, len(c.Verify))
	for i, r := range c.Verify {
		if !r.NeedsModel() {
			reads[i] = typecheck.Rule(c.library, r.Expr, scope).Reads
		}
	}
	return reads
}

// explainFields adds to the evidence of an answer that passed.
func (t *task) explainFields(answer value.Value) {
	reads := t.reads()
	g := newGatherer(slices.Concat(reads...), t.evidence.Spans)
	g.walk("output", field{path: "output", typed: "output"}, answer, t.Output)
	t.evidence.Spans = g.spans
	for _, f := range g.fields {
		t.evidence.Fields = append(t.evidence.Fields, t.withSupport(f.outcome(t.Verify, reads)))
	}
}

// withSupport adds the supported rules that ran on a field.
func (t *task) withSupport(f FieldOutcome) FieldOutcome {
	name := strings.TrimPrefix(f.Path[len("output"):], ".")
	checks := func(field string) bool { return registry.Covers(field, name) }
	for _, r := range t.Verify {
		ran := slices.Contains(t.evidence.Rules, RuleOutcome{Name: r.Name, OK: true})
		if !ran || !slices.ContainsFunc(r.Fields, checks) {
			continue
		}
		f.Rules = append(f.Rules, r.Name)
		if f.Check == "ruled" || f.Check == "shape" {
			f.Check = "supported"
		}
	}
	return f
}

// outcome takes what each of the rules reads.
func (f *field) outcome(rules []registry.Rule, reads [][]typecheck.Read) FieldOutcome {
	var names []string
	recomputed := false
	for i, r := range rules {
		for _, read := range reads[i] {
			covers := read.Covers(f.typed) || read.Covers(f.path)
			if covers && (read.Use != typecheck.Grounded || f.searchable > 0) {
				names = append(names, r.Name)
				recomputed = recomputed || read.Use == typecheck.Recomputed
			}
		}
	}
	outcome := FieldOutcome{Path: f.path, Check: "shape", Rules: slices.Compact(names)}
	switch {
	case recomputed:
		outcome.Check = "recomputed"
	case f.found > 0 && f.found == f.values:
		outcome.Check = "grounded"
	case names != nil:
		outcome.Check = "ruled"
	}
	return outcome
}

// explainUnchecked gives each unchecked field its reason.
func (e *Evidence) explainUnchecked(reasons map[string]string) {
	names := slices.Sorted(maps.Keys(reasons))
	for i, f := range e.Fields {
		field := strings.TrimPrefix(f.Path[len("output"):], ".")
		if at := slices.IndexFunc(names, func(name string) bool { return registry.Covers(name, field) }); at >= 0 {
			e.Fields[i].Unchecked = reasons[names[at]]
		}
	}
}

// gatherer walks an answer, and sorts its values into fields.
type gatherer struct {
	reads   []typecheck.Read
	spans   []functions.Span
	spanned map[string]bool
	keeping bool
	// indirect holds, by value, the spans of what reached grounded through a let, a list or a map.
	indirect map[string]functions.Span
	byPath   map[string]*field
	fields   []*field
}

func newGatherer(reads []typecheck.Read, spans []functions.Span) *gatherer {
	g := &gatherer{
		reads: reads, spanned: map[string]bool{}, indirect: map[string]functions.Span{}, byPath: map[string]*field{},
	}
	for _, s := range spans {
		switch {
		case s.Statement != "":
			g.spans = append(g.spans, s)
		case strings.HasPrefix(s.Path, "output"):
			g.addSpan(s)
		case !s.Continues:
			g.indirect[string(value.Marshal(s.Value))] = s
		}
	}
	return g
}

// addSpan keeps the first for each path, with its further pieces.
func (g *gatherer) addSpan(s functions.Span) {
	if !s.Continues {
		g.keeping = !g.spanned[s.Path]
	}
	if g.keeping {
		g.spanned[s.Path] = true
		g.spans = append(g.spans, s)
	}
}

func (g *gatherer) walk(exact string, at field, v value.Value, s *schema.Schema) {
	object, _ := v.(*value.Object)
	list, _ := v.([]value.Value)
	for key, member := range object.All() {
		below := field{path: value.Member(at.path, key), typed: at.typed + "[]"}
		if s.Declares(key) || s.Ref() != "" || s.AnyOf() != nil {
			below.typed = at.typed + "." + key
		}
		g.walk(value.Member(exact, key), below, member, s.Property(key))
	}
	for i, item := range list {
		g.walk(value.Item(exact, i), field{path: at.path + "[]", typed: at.typed + "[]"}, item, s.Items())
	}
	if object.Len()+len(list) > 0 {
		return
	}
	f := g.byPath[at.path]
	if f == nil {
		f = &at
		g.byPath[at.path] = f
		g.fields = append(g.fields, f)
	}
	if kind := value.TypeName(v); kind == "string" || kind == "number" {
		f.searchable++
	}
	if v != nil {
		f.values++
	}
	grounds := func(r typecheck.Read) bool { return r.Use == typecheck.Grounded && r.Covers(at.typed) }
	if s, found := g.indirect[string(value.Marshal(v))]; found && slices.ContainsFunc(g.reads, grounds) {
		s.Path = exact
		g.addSpan(s)
	}
	if g.spanned[exact] {
		f.found++
	}
}
