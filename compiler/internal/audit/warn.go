package audit

import (
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler/internal/define"
	"github.com/conductor/conductor/runtime/rule"
	"github.com/conductor/conductor/runtime/schema"
)

func (t *audit) warn() {
	d := t.def
	rules := map[string]rule.Findings{}
	scope := rule.Scope{Vars: map[string]*schema.Schema{"input": d.Input, "output": d.Output, "steps": nil}}
	for _, r := range d.Verify {
		rules[r.Name] = t.Library.CheckRule(r.Expr, scope)
	}
	t.warnOfRepeats(rules)
	before := len(*t.diags)
	t.warnOfFields(rules)
	if len(*t.diags) == before && t.score.Caught == 0 && t.score.Corruptions > 0 {
		t.diags.Warnf(d.OutputPos, "unchecked-field", "no rule of %s caught any corruption, such as %s; %s",
			d.Name, t.score.Survivors[0], addRule(t.def))
	}
	if len(t.Good) == 0 {
		t.diags.Warnf(d.Pos, "no-examples",
			"%s has no example with a right answer, so its rules are untested; add one with input and output", d.Name)
		return
	}
	for _, e := range t.silent(underVerify) {
		t.diags.Warnf(e.Node.Pos, "rule-never-fails", "the rule %s of %s refused no corruption; "+
			"add a wrong answer that it refuses under rejects, or mend the rule", e.Name, d.Name)
	}
	for _, e := range t.silent(underRequire) {
		t.diags.Warnf(e.Node.Pos, "rule-never-fails", "the rule %s of %s refused no input; "+
			"add an example that it refuses, with fails: true", e.Name, d.Name)
	}
}

// warnOfRepeats allows a comparison with the command's own answer where another rule looks at the same fields.
func (t *audit) warnOfRepeats(rules map[string]rule.Findings) {
	type repeat struct {
		define.Expression
		paths    []string
		verbatim bool
	}
	var repeats []repeat
	var independent []rule.Findings
	for _, e := range t.def.Expressions {
		if e.Role != define.Rule || !e.SeesOutput {
			continue
		}
		if paths, verbatim := t.Library.Repeats(e.Source, t.def.Command); paths != nil {
			repeats = append(repeats, repeat{e, paths, verbatim})
		} else {
			independent = append(independent, rules[e.Name])
		}
	}
	for _, r := range repeats {
		alone := slices.ContainsFunc(r.paths, func(path string) bool { return !reaches(independent, path) })
		if r.verbatim || alone {
			t.diags.Warnf(r.Node.Pos, "repeats-body",
				"the rule %s only repeats the body for %s, so it cannot find a fault in it; "+
					"state a property such as a round trip, "+
					"and beside that you may pin the answer with output == recompute(%q, input)",
				r.Name, strings.Join(r.paths, ", "), t.def.Name)
		}
	}
}
