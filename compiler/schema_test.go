package compiler_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/conductor/conductor/compiler"
)

var update = flag.Bool("update", false, "write the expected files again")

// golden compares got with a file's text.
func golden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s differs (-want +got):\n%s", path, diff)
	}
}

const aroundInput = `
// An address.
#Email: string & =~"@"
#Level: *"low" | "high"
#Point: {x: number, y: number}
#Tree: {name: string, children?: [...#Tree]}
_least: 3
commands: c: {
	description: "d"
	input: {%s
	}
	output: ok: bool
	run: expr: "{ok: true}"
	verify: v: "output.ok"
}`

// Each line of the file is an input in CUE, with its schema or its faults indented below it.
func TestCUEBecomesJSONSchemaOrIsRefused(t *testing.T) {
	const path = "../testdata/schemas.txt"
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	for line := range strings.Lines(string(data)) {
		if strings.HasPrefix(line, "\t") {
			continue
		}
		got.WriteString(line)
		source := fmt.Appendf(nil, aroundInput, strings.TrimSpace(line))
		compiled, diags := compiler.Compile([]compiler.File{{Path: "c.cue", Data: source}}, compiler.Options{})
		for _, d := range diags {
			fmt.Fprintf(&got, "\t%d:%d %s: %s\n", d.Line, d.Column, d.Code, d.Message)
		}
		if compiled != nil {
			fmt.Fprintf(&got, "\t%s\n", compiled.Commands[0].Input.Doc().JSON())
		}
	}
	golden(t, path, got.String())
}
