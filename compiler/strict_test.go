package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/conductor/conductor/compiler"
)

const (
	byModel  = "run: {model: {prompt: p}}"
	byStep   = "run: {steps: [{as: a, command: summarize, input: input}], result: '{s: steps.a.summary}'}"
	oneField = "output: {s: string}"
	grounds  = "verify: {g: 'grounded(output, input.text)'}"
	judged   = "verify: {g: 'grounded(output, input.text)', j: {judge: It is apt.}}"
	paid     = "{input: {text: Anna paid 12}, output: {s: Anna paid}"
)

// checked runs check on a command with these keys, beside a description and an input.
func checked(t *testing.T, keys ...string) compiler.Report {
	t.Helper()
	text := "commands:\n  c:\n    description: d\n    input: {text: string}\n    " + strings.Join(keys, "\n    ")
	report, err := compiler.Check(t.Context(), []compiler.File{{Path: "a.yaml", Data: []byte(text)}}, builtIn(t))
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func answering(outputs ...string) string {
	var examples []string
	for _, output := range outputs {
		examples = append(examples, "{input: {text: Anna paid 12}, output: "+output+"}")
	}
	return "examples: [" + strings.Join(examples, ", ") + "]"
}

// expectOnly wants one diagnostic that holds the words, or none if there are no words.
func expectOnly(t *testing.T, report compiler.Report, words string) {
	t.Helper()
	diags := report.Diagnostics
	if words == "" && len(diags) > 0 || words != "" && (len(diags) != 1 || !strings.Contains(diags[0].Message, words)) {
		t.Errorf("want %q, got %v", words, diags)
	}
}

func TestAFieldWithoutAValueIsUntestedUntilAnExampleHasOne(t *testing.T) {
	for _, c := range []struct{ field, without, with, path string }{
		{`x: '[...string]'`, "x: []", "x: [paid]", "x[]"},
		{`x: '[...{n: int}]'`, "x: []", "x: [{n: 12}]", "x[].n"},
		{`x: '[...[...int]]'`, "x: [[]]", "x: [[12]]", "x[][]"},
		{`x: '[...{s: string, n?: int}]'`, "x: [{s: paid}]", "x: [{s: paid, n: 12}]", "x[].n"},
		{`'x?': int`, "", "x: 12", "x"},
		{`x: int | null`, "x: null", "x: 12", "x"},
		{`x: '{n: int} | null'`, "x: null", "x: {n: 12}", "x.n"},
		{`x: '{s: string, n?: int} | null'`, "x: {s: paid}", "x: {s: paid, n: 12}", "x.n"},
		{`x: '{[string]: {n: int}}'`, "x: {}", "x: {k: {n: 12}}", "x.n"},
		{`x: '{s: string} | {n: int}'`, "x: {s: paid}", "x: {n: 12}", "x.n"},
		{`x: '{#T: {n: int, more: [...#T]}, t: #T}'`, "x: {t: {n: 12, more: []}}",
			"x: {t: {n: 12, more: [{n: 12, more: []}]}}", "x.t.more[]"},
		{`'a b?': int`, "", "a b: 12", `["a b"]`},
	} {
		t.Run(c.field, func(t *testing.T) {
			output := "output: {s: string, " + c.field + "}"
			without, with := "{s: Anna, "+c.without+"}", "{s: Anna, "+c.with+"}"
			untested := c.path + ", so its rules are untested"
			expectOnly(t, checked(t, byModel, grounds, output, answering(without)), untested)
			expectOnly(t, checked(t, byModel, grounds, output, answering(without, with)), "")
		})
	}
}

func TestCheckNamesWhatItCouldNotTest(t *testing.T) {
	const (
		fails     = "examples: [" + paid + "}, {input: {text: Anna paid 12}, fails: true}]"
		rejects   = "examples: [" + paid + ", rejects: [{s: paid}]}]"
		good      = "examples: [" + paid + "}]"
		copies    = "verify: {same: output.s == steps.a.summary}"
		code      = `output: {s: '=~"^(Anna|Bea)$"'}`
		needsText = "require: {some: input.text != ''}"
		blank     = "{input: {text: ''}, fails: true"
	)
	for name, c := range map[string]struct {
		keys []string
		want string
	}{
		"fails by a step":  {[]string{byStep, oneField, grounds, fails}, "only a model or a tool could show"},
		"fails by a judge": {[]string{`run: {expr: '{s: "Anna paid"}'}`, oneField, judged, fails}, "only a model"},
		"fails by a fallback": {
			[]string{byStep, `fallbacks: [{expr: 'fail("no")'}]`, oneField, grounds, fails}, "only a model"},
		"fails at the gate": {
			[]string{byStep, oneField, grounds, needsText, "examples: [" + paid + "}, " + blank + "}]"}, ""},

		"rejects for a judge": {[]string{byModel, oneField, judged, rejects}, "passes every rule but j"},
		"rejects for steps": {[]string{byStep, oneField, rejects,
			"verify: {g: 'grounded(output, input.text)', same: output.s == steps.a.summary}"},
			"passes every rule but same"},
		"rejects of a refused input": {[]string{byModel, oneField, grounds, needsText,
			"examples: [" + paid + "}, " + blank + ", rejects: [{s: x}]}]"}, "no rule sees this wrong answer"},
		"unused reply": {
			[]string{byModel, oneField, grounds, "examples: [" + paid + ", reply: x}]"}, "reply is not used"},

		"only a rule on steps": {[]string{byStep, oneField, copies, good}, "rests on a rule that reads steps"},
		"declared so":          {[]string{byStep, oneField, copies, good, "unchecked: {s: It is a step's.}"}, ""},
		"only the length of a list": {[]string{byModel, "output: {x: '[...string]'}", answering("{x: [Anna]}"),
			"verify: {one: len(output.x) == 1}"}, "caught a corruption of output.x[]"},
		"no corruption fits": {[]string{byModel, `output: {t: string, s: '=~"^(Anna|Bea)$"'}`, grounds,
			answering("{s: Anna, t: paid}")}, "no corruption of output.s of c fits"},
		"but a reject does": {[]string{byModel, code, grounds, answering("{s: Anna}, rejects: [{s: Bea}]")}, ""},
		"nothing caught": {[]string{byModel, "output: {x: '[...{s: string}]'}", "unchecked: {'x[].s': It is prose.}",
			"verify: {r: len(output.x) < 4}",
			answering("{x: [{s: a}]}, rejects: [{x: [{s: a}, {s: a}, {s: a}, {s: a}]}]")},
			"caught any corruption"},
		"a name under both keys": {[]string{byModel, oneField, grounds, good, "require: {g: len(input.text) < 999}"},
			"refused no input"},

		"a judge alone": {[]string{byModel, oneField, "verify: {j: {judge: It is apt., covers: [s]}}", good}, ""},
		"a judge that covers nothing": {
			[]string{byModel, oneField, "verify: {j: {judge: It is apt.}}", good}, "under a judge's covers"},
		"a judge that covers a misspelt field": {
			[]string{byModel, "verify: {j: {judge: It is apt., covers: [z]}}", oneField, good}, `has no field "z"`},
		"a judged body": {
			[]string{`run: {expr: '{s: "paid"}'}`, oneField, judged, good}, "the body gives another output"},
	} {
		t.Run(name, func(t *testing.T) { expectOnly(t, checked(t, c.keys...), c.want) })
	}
}

func TestWhatIsLeftToAJudgeIsCountedApart(t *testing.T) {
	report := checked(t, byModel, oneField, "verify: {j: {judge: It is apt., covers: [s]}}", "examples: ["+paid+"}]")
	score := report.Scores[0]
	if got := fmt.Sprint(score.Corruptions, score.Caught, score.LeftToJudge, score.Skipped); got != "0 0 5 [j]" {
		t.Errorf("corruptions, caught, left to a judge and skipped are %s", got)
	}
}
