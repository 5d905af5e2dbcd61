package edit

import (
	"strings"
	"testing"

	"github.com/conductor/conductor/compiler/internal/load"
	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/value"
	"github.com/conductor/conductor/testdata/support/expect"
)

// In each text, what stands between « and » is what must be inserted.
var edits = map[string]string{
	"list.yaml": "commands:\n  c:\n    examples:\n    - input: {} # é\n      output: |\n        # text\n" +
		"«    - input: {\"a\": 1}\n»\n    # the body\n    run: x\n",
	"none.yaml": "a: 1\n---\ncommands:\n  c:\n    fallbacks:\n    - x\n" +
		"«    examples:\n      - input: {\"a\": 1}\n»  # d\n  d: {}\n",
	"unended.yaml": "commands:\n  c:\n    run: x«\n    examples:\n      - input: {\"a\": 1}\n»",
	"flow.yaml":    "commands: {c: {é: [], examples: [«{input: {\"a\": 1}}, »{input: {}}]}}\n",
	"bare.yaml":    "commands: {c: {«examples: [{input: {\"a\": 1}}], »run: x}}\n",
	"list.json":    "{\"commands\": {\"c\": {\"examples\": [\n  {}«,» // one\n«  {\"input\": {\"a\": 1}}\n»]}}}",
	"comma.json":   "{\"commands\": {\"c\": {\n  \"run\": 1,\n«  \"examples\": [{\"input\": {\"a\": 1}}],\n»}}}",
	"empty.json":   "{\"commands\": {\"c\": {\"examples\": [«{\"input\": {\"a\": 1}}»]}}}\n",
	"list.cue":     "commands: c: {run: 1}\ncommands: c: examples: [{\n\tinput: {}\n}«, {input: {\"a\": 1}}»]\n",
	"lines.cue":    "commands: c: examples: [\n\t{}, // one\n«\t{input: {\"a\": 1}},\n»]\n",
	"none.cue":     "commands: c: #Base & {\n\trun: x: 1 // why\n«\texamples: [{input: {\"a\": 1}}]\n»}\n",
}

func TestOnlyTheExampleIsInsertedHoweverTheFileWasSaved(t *testing.T) {
	example := value.NewObject("input", value.Shallow([]byte(`{"a":1}`)))
	for path, marked := range edits {
		for _, saved := range []struct{ mark, lineEnd string }{
			{"", "\n"}, {"", "\r"}, {"\xef\xbb\xbf", "\r\n"}, {"\xff\xfe", "\r\n"}, {"\xfe\xff", "\n"},
		} {
			var before, after string
			for part := range strings.SplitSeq(strings.ReplaceAll(marked, "\n", saved.lineEnd), "»") {
				kept, added, _ := strings.Cut(part, "«")
				before, after = before+kept, after+kept+added
			}
			file := load.File{Path: path, Data: document.EncodeLike([]byte(saved.mark), []byte(before))}
			got, err := AddExample([]load.File{file}, "c", example)
			if err != nil {
				t.Fatal(path, err)
			}
			expect.Equal(t, path, string(document.Decode(got.Data)), after)
			expect.Equal(t, "the mark of "+path, string(got.Data[:len(saved.mark)]), saved.mark)
		}
	}
}
