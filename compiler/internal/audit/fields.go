package audit

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/conductor/conductor/compiler/internal/define"
	"github.com/conductor/conductor/compiler/internal/diag"
	"github.com/conductor/conductor/compiler/internal/mutate"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/rule"
	"github.com/conductor/conductor/runtime/value"
)

// declaredUnchecked reports whether the command says that code cannot check a field.
func declaredUnchecked(def *define.Definition, field string) bool {
	for name := range def.Unchecked {
		if registry.Covers(name, field) || registry.Covers(value.Member("", name), field) {
			return true
		}
	}
	return false
}

// addRule is the remedy for a field that nothing checks.
func addRule(def *define.Definition) string {
	if def.Judged() {
		return "add a rule, list the field under a judge's covers, or say under unchecked why code cannot check it"
	}
	return "add a rule, or say under unchecked why code cannot check it"
}

// warnOfFields names each output field of which the examples did not show that a wrong value is refused.
func (t *audit) warnOfFields(rules map[string]rule.Findings) {
	var tested, skipped []rule.Findings
	for name, own := range rules {
		if slices.Contains(t.score.Skipped, name) {
			skipped = append(skipped, own)
		} else {
			tested = append(tested, own)
		}
	}
	valued, rejected := t.valuedFields(), t.rejectedFields()
	caught := slices.Collect(maps.Keys(t.caught))
	survivors := slices.Sorted(maps.Keys(t.survivor))
	for _, field := range mutate.Fields(t.def.Output) {
		if declaredUnchecked(t.def, field) || t.def.ModelChecks(field) {
			continue
		}
		within := func(other string) bool { return mutate.Within(other, field) }
		hasValue := slices.ContainsFunc(valued, within)
		wasCaught := slices.ContainsFunc(caught, within)
		survivor := slices.IndexFunc(survivors, within)
		at := t.place(field)
		name, path := t.def.Name, outputPath(field)
		switch {
		case hasValue && wasCaught:
		case !wasCaught && reaches(skipped, path) && (survivor >= 0 || !reaches(tested, path)):
			t.diags.Warnf(at, "untested", "%s of %s rests on a rule that reads steps, which check cannot run; "+
				"add a rule over input and output alone, such as satisfies(...), or declare the field unchecked",
				path, name)
		case !wasCaught && survivor >= 0:
			t.diags.Warnf(at, "unchecked-field", "no rule of %s caught a corruption of %s, such as %s; %s",
				name, path, t.survivor[survivors[survivor]], addRule(t.def))
		case !wasCaught && !reaches(tested, outputPath(topOf(field))):
			t.diags.Warnf(at, "unchecked-field", "no rule of %s reads %s; %s", name, path, addRule(t.def))
		case len(t.Good) == 0: // which has a warning of its own
		case !hasValue:
			t.diags.Warnf(at, "untested", "no example of %s has a value for %s, so its rules are untested; "+
				"add an example whose output has one", name, path)
		case !slices.ContainsFunc(rejected, within):
			t.diags.Warnf(at, "untested", "no corruption of %s of %s fits the schema, so its rules are untested; under "+
				"rejects, add an answer that fits and is wrong in this field alone, or declare it unchecked", path, name)
		}
	}
}

// valuedFields returns the fields for which some right answer has a value.
func (t *audit) valuedFields() []string {
	var fields []string
	for _, good := range t.Good {
		fields = slices.AppendSeq(fields, maps.Keys(t.values(good.Output)))
	}
	return fields
}

// rejectedFields returns each field in which alone a refused entry of rejects differs from a right answer.
func (t *audit) rejectedFields() []string {
	var fields []string
	for _, reject := range t.Refused {
		for _, good := range t.Good {
			if string(good.Input) != string(reject.Input) {
				continue
			}
			if changed := differences(t.values(good.Output), t.values(reject.Output)); len(changed) == 1 {
				fields = append(fields, changed[0])
			}
		}
	}
	return fields
}

func (t *audit) values(output json.RawMessage) map[string][]value.Value {
	parsed, _ := value.Parse(output)
	return mutate.Values(t.def.Output.WithDefaults(parsed), t.def.Output)
}

func differences(a, b map[string][]value.Value) []string {
	both := maps.Clone(a)
	maps.Copy(both, b)
	var fields []string
	for field := range both {
		if !value.Equal(a[field], b[field]) {
			fields = append(fields, field)
		}
	}
	return fields
}

// reaches reports whether any of the rules reads a path, a part of it, or a whole that holds it.
func reaches(rules []rule.Findings, path string) bool {
	for _, found := range rules {
		for _, read := range found.Reads {
			if read.Covers(path) || mutate.Within(read.Path, path) {
				return true
			}
		}
	}
	return false
}

func outputPath(field string) string {
	if field == "" || strings.HasPrefix(field, "[") {
		return "output" + field
	}
	return "output." + field
}

// topOf returns the output's own field that holds a field.
func topOf(field string) string {
	top, _, _ := strings.Cut(strings.ReplaceAll(field, "[", "."), ".")
	return top
}

func (t *audit) place(field string) diag.Pos {
	if at, known := t.def.FieldPos[topOf(field)]; known {
		return at
	}
	return t.def.OutputPos
}
