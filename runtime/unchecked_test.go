package runtime_test

import (
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime"
)

const uncheckedDefs = `
x-dish: &dish
  description: d
  input: {text: string}
  output: {label: string, size: int}
  verify: {known: 'output.label != ""'}
x-table: &table {expr: 'input.text == "nut" ? {label: "unsafe", size: 1} : fail("not in the table")'}
x-piped: &piped {steps: [{as: a, command: guess, input: input}], result: steps.a}
commands:
  guess: {<<: *dish, run: {expr: '{label: "safe", size: 1}'}, unchecked: {label: It is a guess.}}
  label: {<<: *dish, run: *table, fallbacks: [guess]}
  far: {<<: *dish, run: *table, fallbacks: [label]}
  inline: {<<: *dish, run: *table, fallbacks: [*piped]}
  step:
    <<: *dish
    run:
      steps: [{as: a, command: label, input: input}]
      result: '{label: upper(steps.a.label), size: steps.a.size}'
  whole: {<<: *dish, run: {expr: 'recompute("guess", input)'}}
  part: {<<: *dish, run: {expr: 'let g = recompute("guess", input); {label: input.text, size: len(g.label) + g.size}'}}
  sure_part: {<<: *dish, run: {expr: '{label: input.text, size: recompute("guess", input).size}'}}
  recomputed_fallback: {<<: *dish, run: {expr: 'recompute("label", input)'}}
  fed:
    <<: *dish
    run:
      steps: [{as: a, command: slugify, input: '{text: recompute("guess", input).label}'}]
      result: '{label: steps.a.slug, size: 1}'
  by_rule:
    <<: *dish
    run: {model: {prompt: p}}
    verify: {same: 'output.label == recompute("guess", input).label && output.size > 0'}
  by_whole_rule: {<<: *dish, run: {model: {prompt: p}}, verify: {same: 'output == recompute("guess", input)'}}
  by_contract:
    <<: *dish
    run: {model: {prompt: p}}
    verify: {fits: 'satisfies("guess", input, {label: output.label, size: output.size})'}
  by_trimmed:
    <<: *dish
    run: {model: {prompt: p}}
    verify: {fits: 'satisfies("guess", input, {label: trim(output.label), size: output.size})'}
  by_loop:
    <<: *dish
    run: {model: {prompt: p}}
    verify: {fits: 'all([output.label], satisfies("guess", input, {label: #, size: 1}))'}
  by_grounding:
    <<: *dish
    run: {model: {prompt: p}}
    verify: {found: 'grounded(output.label, recompute("guess", input).label)'}
  judged: {<<: *dish, run: *piped, verify: {good: {judge: It is good.}}}
  judged_size: {<<: *dish, run: *piped, verify: {good: {judge: It is good., covers: [size]}}}
  judged_label: {<<: *dish, run: *piped, verify: {good: {judge: It is good., covers: [label]}}}
  judged_fallback: {<<: *dish, run: *table, fallbacks: [guess], verify: {good: {judge: It is good., covers: [label]}}}
`

func TestUncheckedTellsTheTruth(t *testing.T) {
	for _, c := range []struct{ command, text, want string }{
		{"label", "nut", ""}, {"label", "rice", "label"},
		{"far", "nut", ""}, {"far", "rice", "label"},
		{"inline", "nut", ""}, {"inline", "rice", "label"},
		{"step", "nut", ""}, {"step", "rice", "label"},
		{"whole", "rice", "label"}, {"part", "rice", "size"}, {"sure_part", "rice", ""},
		{"recomputed_fallback", "nut", ""}, {"recomputed_fallback", "rice", "label"},
		{"fed", "rice", "label"},
		{"by_rule", "rice", "label"}, {"by_whole_rule", "rice", "label"}, {"by_contract", "rice", "label"},
		{"by_trimmed", "rice", "label"}, {"by_loop", "rice", "label"}, {"by_grounding", "rice", "label"},
		{"judged", "rice", "label"}, {"judged_size", "rice", "label"},
		{"judged_label", "rice", ""}, {"judged_fallback", "rice", ""},
	} {
		answer := `{"label":"safe","size":1}`
		if strings.HasPrefix(c.command, "judged") {
			answer = `{"reason":"fine","pass":true}`
		}
		rt := start(t, runtime.Options{Model: &scripted{answers: []string{answer}}}, uncheckedDefs)
		for range 2 { // the second answer may come from the cache
			got := solve(t, rt, c.command, `{"text":"`+c.text+`"}`)
			if !got.OK || strings.Join(got.Unchecked, " ") != c.want {
				t.Errorf("%s on %s: want %q unchecked: %+v", c.command, c.text, c.want, got)
			}
		}
	}
}

func TestEvidenceHasAFallbacksReason(t *testing.T) {
	rt := start(t, runtime.Options{}, uncheckedDefs)
	got, err := rt.Solve(t.Context(), "label", []byte(`{"text":"rice"}`), runtime.Explain())
	if err != nil || got.Evidence.Fields[0].Unchecked != "It is a guess." || got.Evidence.Fields[1].Unchecked != "" {
		t.Errorf("%+v, %v", got.Evidence, err)
	}
}
