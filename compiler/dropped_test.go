package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/conductor/conductor/compiler"
)

// inYAML is a command with these lines under verify, which may go on with other keys of the command.
func inYAML(lines string) compiler.File {
	return compiler.File{Path: "a.yaml", Data: []byte(`x-rules: &rules {small: output.n < 100}
x-others: &others {small: output.n < 50}
x-rule: &rule {rule: output.n < 100, feedback: too large}
x-base: &base {verify: *rules}
x-gated: &gated {require: {long: len(input.text) > 3}}
commands:
  c:
    description: d
    input: {text: string}
    output: {n: int}
    run: {model: {prompt: p}}
    verify:
      ` + lines + "\n")}
}

// inCUE is a command with these fields, and then those at the top level.
func inCUE(fields, top string) compiler.File {
	return compiler.File{Path: "a.cue", Data: fmt.Appendf(nil, `commands: c: {
	description: "d"
	input: text: string
	output: n: int
	run: model: prompt: "p"
	verify: small: "output.n < 100"
	%s
}
%s
`, fields, top)}
}

func withSteps(keys string) compiler.File {
	return inYAML("r: output.n > 0\n    fallbacks:\n    - result: '{n: 1}'\n      steps:\n" +
		"      - as: a\n        command: slugify\n        input: input\n        " + keys)
}

func TestAConditionThatWouldNotRunIsAnError(t *testing.T) {
	const dropped, syntax = "never-runs", "expr-syntax"
	const step = `as: "a", command: "slugify", input: "input"`
	for name, c := range map[string]struct {
		file compiler.File
		code string
	}{
		"folded":        {inYAML("r: >-\n        output.n < 100 // small\n        && output.n > 0"), dropped},
		"folded, wide":  {inYAML("r: >\n        input.text != '日本' // größe\n        ? true : false"), dropped},
		"plain":         {inYAML("r: output.n < 100 // small\n        && output.n > 0"), dropped},
		"single quotes": {inYAML("r: 'output.n < 100 // it''s small\n        && output.n > 0'"), dropped},
		"double quotes": {inYAML("r: \"output.n < 100 // \\\"small\\\" \\\n        && output.n > 0\""), dropped},
		"tagged":        {inYAML("r: !!str output.n < 100 // small\n        == false"), dropped},
		"anchored":      {inYAML("r: &r >-\n        output.n < 100 // small\n        == false"), dropped},
		"after a block": {inYAML("r: output.n < 100 /* a // b */ // small\n        == false"), dropped},
		"one line":      {inYAML("r: output.n < 100 // small && output.n > 0"), dropped},
		"after a let":   {inYAML("r: let n = output.n; n < 100 // small && n > 0"), dropped},
		"CR":            {inYAML(`r: "output.n < 100 // small\r== false"`), dropped},
		"division":      {inYAML("r: output.n == len(input.text) // 2"), dropped},
		"# on one line": {inYAML("r: output.n < 100 # small && output.n > 0"), dropped},
		"# folded":      {inYAML("r: >-\n        output.n < 100 # small\n        && output.n > 0"), syntax},
		"# quoted":      {inYAML("r: 'output.n < 100 # small\n        && output.n > 0'"), syntax},
		"# plain":       {inYAML("r: output.n < 100 # small\n        && output.n > 0"), "syntax"},
		"# in criteria": {inYAML("r:\n        judge: It names order #12 and is polite"), "changed-by-quoting"},
		"in a hole":     {inYAML("r:\n        judge: Is {{ output.n // it\n          + 1 }} odd?"), dropped},
		"in when":       {withSteps("when: input.text != '' // some\n          && input.text != 'x'"), dropped},
		"in a block": {
			inYAML("r: |\n        output.n < 100 // small && output.n > 0\n        && output.n != 7"), dropped},
		"in require": {
			inYAML("r: output.n > 0\n    require:\n      q: input.text != '' // some\n        == false"), dropped},
		"in a body": {
			inYAML("r: output.n > 0\n    fallbacks:\n    - expr: >-\n" +
				"        {n: 1} // one\n        ?? {n: 2}"), dropped},
		"in a gate": {
			inYAML("r: output.n > 0\ngates:\n  g:\n    on: tool\n    rule: true // a\n      && false"), dropped},
		"joined in CUE": {inCUE(`verify: r: "\(_a) == false"`, `_a: "output.n < 9 // small"`), dropped},
		"added in CUE":  {inCUE(`verify: r: "output.n < 9 // small" + " == false"`, ""), dropped},

		"sequence":      {inYAML("r: output.n > 0; output.n < 100"), syntax},
		"in a loop":     {inYAML("r: 'all([1], {# > 0; output.n < 100})'"), syntax},
		"unused let":    {inYAML("r: let positive = output.n > 0; output.n < 100"), dropped},
		"shadowed let":  {inYAML("r: let ok = output.n > 0; let ok = output.n < 100; ok"), dropped},
		"nested let":    {inYAML("r: output.n < 100 && (let ok = output.n > 0; true)"), dropped},
		"let as a call": {inYAML("r: let len = output.n > 0; len(input.text) > output.n"), dropped},
		"let in when":   {withSteps("when: let some = input.text != ''; true"), dropped},
		"repeated key":  {inYAML("r: '{ok: output.n > 0, ok: output.n < 9}.ok'"), "repeated-key"},

		"merged rule":     {inYAML("<<: *rules\n      small: output.n > 0"), dropped},
		"two merges":      {inYAML("<<: [*rules, *others]"), dropped},
		"merge of merges": {inYAML("<<: {<<: *rules, small: output.n > 0}"), dropped},
		"merged verify":   {inYAML("r: output.n > 0\n    <<: *base"), dropped},
		"merged require":  {inYAML("r: output.n > 0\n    <<: *gated\n    require:"), dropped},
		"merged text":     {inYAML("r: {<<: *rule, rule: output.n > 0}"), dropped},
		"merged when":     {withSteps("<<: {when: input.text != ''}\n        when: 'true'"), dropped},

		"optional rule":     {inCUE(`verify: r?: "output.n > 0"`, ""), dropped},
		"optional default":  {inCUE(`verify: r?: *"output.n > 0" | string`, ""), dropped},
		"hidden false":      {inCUE(`verify: _r: false`, ""), dropped},
		"hidden rule":       {inCUE(`verify: _r: "output.n > 0"`, ""), dropped},
		"definition":        {inCUE(`verify: #R: rule: "output.n > 0"`, ""), dropped},
		"hidden definition": {inCUE(`verify: _#R: "output.n > 0"`, ""), dropped},
		"used elsewhere":    {inCUE(`verify: _r: "output.n > 0"`, `_other: {_r: 1, a: _r}`), dropped},
		"within a rule":     {inCUE(`verify: r: {rule: "true", _also: "output.n > 0"}`, ""), dropped},
		"optional judge":    {inCUE(`verify: r: {rule: "true", judge?: "It is odd."}`, ""), dropped},
		"optional require":  {inCUE(`require?: r: "input.text != ''"`, ""), dropped},
		"hidden require":    {inCUE(`_require: r: "input.text != ''"`, ""), dropped},
		"#Require":          {inCUE(`#Require: r: "input.text != ''"`, ""), dropped},
		"by a pattern":      {inCUE("", `commands: [string]: require?: r: "input.text != ''"`), dropped},
		"optional examples": {inCUE(`examples?: [{input: text: "a"}]`, ""), dropped},
		"hidden rejects":    {inCUE(`examples: [{input: text: "a", _rejects: [{n: 1}]}]`, ""), dropped},
		"optional fails":    {inCUE(`examples: [{input: text: "a", fails?: true}]`, ""), dropped},
		"hidden fallbacks":  {inCUE(`_fallbacks: ["freeform"]`, ""), dropped},
		"optional when": {
			inCUE(`fallbacks: [{result: "{n: 1}", steps: [{`+step+`, when?: "false"}]}]`, ""), dropped},
		"optional command": {inCUE("", `commands: d?: description: "d"`), dropped},
		"hidden command":   {inCUE("", `commands: _d: description: "d"`), dropped},
		"hidden commands":  {inCUE("", `_commands: c: verify: r: "output.n > 0"`), dropped},
		"optional gate":    {inCUE("", `gates: g?: {on: "tool", rule: "false"}`), dropped},
		"optional gates":   {inCUE("", `gates?: g: {on: "tool", rule: "false"}`), dropped},
		"idle pattern":     {inCUE(`verify: ["r"]: "output.n > 0"`, ""), dropped},
		"idle in require":  {inCUE(`require: [string]: rule: "input.text != ''"`, ""), dropped},
		"CUE's let":        {inCUE(`verify: {let r = "output.n > 0"}`, ""), "cue"},
		"hidden in a type": {inCUE(`output: {n: int, _positive: true & (n > 0)}`, ""), "unpublishable"},
	} {
		compiled, diags := compiler.Compile([]compiler.File{c.file}, builtIn(t))
		if compiled != nil || !strings.Contains(fmt.Sprint(diags), "["+c.code+"]") {
			t.Errorf("%s: want the error %s, got %v", name, c.code, diags)
		}
	}
}

func TestAYAMLCommentWithinARuleIsNamedAsTheCause(t *testing.T) {
	for _, lines := range []string{
		"r: output.n < 100 # small\n        && output.n > 0",
		"r: output.n < 100 # small\n        and output.n > 0",
		"r: >-\n        output.n < 100\n      # small\n        || output.n > 0",
	} {
		_, diags := compiler.Compile([]compiler.File{inYAML(lines)}, compiler.Options{})
		if len(diags) != 1 || !strings.Contains(diags[0].Message, "this # comment") ||
			!strings.HasSuffix(diags[0].Source, "# small") {
			t.Errorf("%q gives %v", lines, diags)
		}
	}
}

func TestHarmlessCommentsAndSharedValuesKeepEveryCondition(t *testing.T) {
	const shared = `#Over: {_least: int | *0, rule: "output.n > \(_least)", feedback?: string}`
	for name, file := range map[string]compiler.File{
		"trailing":      inYAML("r: output.n > 0 // positive, true or false"),
		"last line":     inYAML("r: >-\n        output.n < 100\n        && output.n > 0 // a\n        // b"),
		"literal":       inYAML("r: |\n        output.n < 100 // a\n        // && output.n>5\n        && output.n > 0"),
		"empty line":    inYAML("r: >-\n        output.n < 100 // small\n\n        && output.n > 0"),
		"escaped break": inYAML(`r: "output.n < 100 // small\n && output.n > 0"`),
		"block comment": inYAML("r: output.n < 100 /* not // large */\n        && output.n > 0"),
		"in a string":   inYAML("r: input.text != 'http://a' && input.text not matches `//`\n        && output.n > 0"),
		"in prose":      inYAML("r: output.n > 0\n      j:\n        judge: See http://a\n          and {{ output.n }}."),
		"a year":        inYAML("r: output.n > 0 && output.n > 5 // 2024"),
		"a name":        inYAML("r: let limit = 5; output.n > 0 && output.n > limit // limit"),
		"prose":         inYAML("r: output.n > 0 # the schema checks the type and input.text != ''"),
		"YAML comment":  inYAML("r: output.n > 0 # positive and whole"),
		"let in a let":  inYAML("r: let n = output.n; let n = n + 0; all([1], n >=#) && output.n > 0"),
		"merge and add": inYAML("<<: *rules\n      r: output.n > 0\n    <<: *base"),
		"derived": inYAML("r: output.n > 0\n    <<: *base\n  d: {<<: *base, description: d, input: {}, " +
			"output: {n: int}, run: {expr: '{n: 1}'}}"),
		"new feedback": inYAML("s: {<<: *rule, feedback: smaller}\n      r: output.n > 0"),

		"required":       inCUE(`verify: r!: "output.n > 0"`, ""),
		"required key":   inCUE(`verify!: r: "output.n > 0"`, ""),
		"made regular":   inCUE(`verify: {r?: "output.n > 0", r: _}`, ""),
		"parameter":      inCUE(`verify: r: #Over & {_least: 0}`, shared),
		"default":        inCUE(`verify: r: #Over`, shared),
		"embedded":       inCUE(`verify: r: {#Over, _least: 0}`, shared),
		"by a pattern":   inCUE(`verify: r: _least: 0`, shared+"\ncommands: [string]: verify: r: #Over"),
		"in a choice":    inCUE(`verify: r: (string | #Over) & {_least: 0}`, shared),
		"in a loop":      inCUE(`verify: {for k, v in {r: 0} {(k): #Over & {_least: v}}}`, shared),
		"selected":       inCUE(`verify: {[=~"^r"]: "output.n > 0", r: _}`, ""),
		"local":          inCUE(`verify: {_p: "output.n > 0", r: "\(_p) && true"}`, ""),
		"after a dot":    inCUE(`verify: _p: "output.n > 0", verify: r: verify._p`, ""),
		"shared key":     inCUE(`_verify: r: "output.n > 0", verify: _verify, _note: "mine"`, ""),
		"shared at top":  inCUE("", `_commands: c: verify: r: "output.n > 0"`+"\ncommands: _commands"),
		"shared comment": inCUE(`verify: r: "true && \(_p)"`, `_p: "output.n > 0 // positive"`),
		"CUE block":      inCUE("verify: r: \"\"\"\n\ttrue // always\n\t&& output.n > 0\n\t\"\"\"", ""),
		"the format":     inCUE(`verify: r: "output.n > 0"`, compiler.CUESchema),
	} {
		compiled, diags := compiler.Compile([]compiler.File{file}, builtIn(t))
		if len(diags) > 0 {
			t.Errorf("%s: %v", name, diags)
			continue
		}
		if rules := fmt.Sprint(compiled.Commands[0].Verify); !strings.Contains(rules, "output.n > 0") {
			t.Errorf("%s: the condition is not among %s", name, rules)
		}
	}
}
