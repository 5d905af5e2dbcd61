package compiler_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	cueyaml "cuelang.org/go/encoding/yaml"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/conductor/conductor/compiler"
)

const everyKey = `commands:
  c:
    description: d
    trust: human-approved
    input: {text: string}
    output: {slug: string}
    require: {r: 'input.text != ""'}
    run: {model: {prompt: p, system: s, name: haiku, maxAttempts: 3, timeout: 9s}}
    verify:
      v: {rule: 'output.slug != ""', feedback: f, description: d}
      j: {judge: Kind., covers: [slug], model: opus, description: d}
    fallbacks:
      - slugify
      - {expr: '{slug: "a"}'}
      - {run: {model: {prompt: p}}}
      - freeform
      - {tool: a__b, input: '{a: input.text}', result: '{slug: reply.text}'}
      - result: '{slug: "a"}'
        steps:
          - {as: s, command: slugify, input: '{text: item}', when: index < 1, each: words(input.text), optional: true}
    unchecked: {slug: u}
    examples: [{input: {text: a}, output: {slug: a}, rejects: [{slug: ""}], fails: false, shot: true, reply: a}]
    effectful: true
gates: {g: {on: tool, rule: 'call.home', feedback: f, description: d, examples: [{facts: {}, passes: false}]}}
`

func TestThePublishedFormatsAgreeWithTheCompiler(t *testing.T) {
	doc, _ := jsonschema.UnmarshalJSON(strings.NewReader(compiler.JSONSchema))
	c := jsonschema.NewCompiler()
	if err := c.AddResource("format.json", doc); err != nil {
		t.Fatal(err)
	}
	asJSONSchema := c.MustCompile("format.json")
	ctx := cuecontext.New()
	sources := map[string]bool{everyKey: true}
	for _, pattern := range []string{"../defs/*.yaml", "../docs/examples/*.yaml"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			data, _ := os.ReadFile(path)
			sources[string(data)] = true
		}
	}
	for right, wrong := range map[string]string{
		"trust:":               "trsut:",
		"system:":              "sys:",
		"shot:":                "shoot:",
		"feedback:":            "fedback:",
		"  c:":                 "  C:",
		"Attempts: 3":          "Attempts: 30",
		"    description: d\n": "",
	} {
		sources[strings.Replace(everyKey, right, wrong, 1)] = false
	}
	for source, valid := range sources {
		file, err := cueyaml.Extract("c.yaml", source)
		if err != nil {
			t.Fatal(err)
		}
		data := ctx.BuildFile(file)
		var plain any
		text, _ := data.MarshalJSON()
		_ = json.Unmarshal(text, &plain)
		compiled, diags := compiler.Compile([]compiler.File{{Path: "c.yaml", Data: []byte(source)}}, builtIn(t))
		byJSON := asJSONSchema.Validate(plain)
		byCUE := ctx.CompileString(compiler.CUESchema).Unify(data).Validate(cue.Concrete(true))
		if (compiled != nil) != valid || (byJSON == nil) != valid || (byCUE == nil) != valid {
			t.Errorf("valid is %v:\n%s\ncompiler: %v\nJSON Schema: %v\nCUE: %v", valid, source, diags, byJSON, byCUE)
		}
	}
}
