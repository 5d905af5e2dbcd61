package runtime_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/value"
	"github.com/conductor/conductor/testdata/support/expect"
)

const documentDefs = `
commands:
  copy: &copy
    description: d
    input: {text: document, 'more?': '[...{part: document | null}]', 'note?': string}
    output: {text: string}
    run: {expr: '{text: input.text + join(map(input.more ?? [], .part ?? "-"), "")}'}
    verify: {some: 'output.text != ""'}
  in_whole: {<<: *copy, verify: {found: 'grounded(output.text, input)'}}
  in_a_line: {<<: *copy, verify: {found: 'grounded(output.text, last(lines(input.text)))'}}
  in_the_note: {<<: *copy, verify: {found: 'grounded(output.text, input.note ?? "")'}}
  pass_on:
    <<: *copy
    input: {any: '_'}
    run: {steps: [{as: a, command: copy, input: '{text: input.any}'}], result: steps.a}
  look: {<<: *copy, run: {model: {prompt: p, images: true}}}
  read: {<<: *copy, run: {model: {prompt: p}}}
  look_in_a_step: {<<: *copy, run: {steps: [{as: a, command: look, input: input}], result: steps.a}}
  look_at_a_part: {<<: *copy, run: {steps: [{as: a, command: look, input: '{text: input.text[:3]}'}], result: steps.a}}
`

// readPages takes a bar as the end of a page. Each word is in a box that gives its line and its number.
func readPages(_ context.Context, name string, data []byte) (*document.Document, error) {
	if len(data) == 0 {
		return nil, errors.New("it is empty")
	}
	var b document.Builder
	for page := range strings.SplitSeq(string(data), "|") {
		b.Page(document.Page{Width: 9, Height: 9})
		for y, line := range strings.Split(page, "\n") {
			for x, word := range strings.Fields(line) {
				b.Word(word, document.Word{Box: document.Box{float32(x), float32(y), float32(x + 1), float32(y + 1)}})
				b.Write(" ")
			}
			b.EndLine()
		}
	}
	d, err := b.Document()
	d.Name = name
	d.Render = func(context.Context, int, int) (image.Image, error) {
		return image.NewGray(image.Rect(0, 0, 9, 9)), nil
	}
	return d, err
}

func TestADocumentFieldTakesATextOrAFile(t *testing.T) {
	rt := start(t, runtime.Options{ReadDocument: readPages}, documentDefs)
	for input, want := range map[string]string{
		`{"text": "YQ=="}`:                                                     `{"text":"YQ=="}`,
		`{"text": {"base64": "YQ=="}}`:                                         `{"text":"a \n"}`,
		`{"text": {"base64": "Y\nQ", "name": "a.txt"}}`:                        `{"text":"a \n"}`,
		`{"text": "", "more": [{"part": null}, {"part": {"base64": "Yg=="}}]}`: `{"text":"-b \n"}`,
		`{"text": "", "more": [{"part": {"base64": ""}}]}`:                     "input.more[0].part: cannot read",
		`{"text": {"base64": "data:,YQ=="}}`:                                   "in standard base64",
		`{"text": {"url": "a.txt"}}`:                                           "give a document as a string",
		`{"text": {"path": "a.txt"}}`:                                          "only by `conductor mcp --root DIR`",
		`{"text": "a", "note": {"base64": "YQ=="}}`:                            "invalid input: input.note",
	} {
		got := solve(t, rt, "copy", input)
		expect.Has(t, string(got.Output)+got.Verdict.Feedback, want)
	}
}

func TestAFileIsReadAtEachCallAndNeverForAStep(t *testing.T) {
	reads := 0
	readFile := func(string) ([]byte, error) {
		reads++
		return fmt.Append(nil, reads), nil
	}
	rt := start(t, runtime.Options{ReadDocument: readPages, ReadFile: readFile}, documentDefs)
	for _, want := range []string{`{"text":"1 \n"}`, `{"text":"2 \n"}`} {
		expect.Equal(t, "the output", string(solve(t, rt, "copy", `{"text": {"path": "a"}}`).Output), want)
	}
	got := solve(t, rt, "pass_on", `{"any": {"path": "a"}}`)
	expect.Equal(t, "the step that failed, and the reads", fmt.Sprint(got.FailedAt, reads), "a2")
}

func TestASpanHasItsPlacesInTheDocument(t *testing.T) {
	rt := start(t, runtime.Options{}, documentDefs)
	d, _ := readPages(t.Context(), "a.pdf", []byte("Café Fern|é é green\ntea 4.50"))
	input := value.NewObject("text", d.Text, "note", "Fern").JSON()
	for _, c := range []struct{ command, found, want string }{
		{"in_whole", "green tea", `a.pdf [{"page":2,"line":1,"box":[2,0,3,1]},{"page":2,"line":2,"box":[0,1,1,2]}]`},
		{"in_a_line", "4.50", `a.pdf [{"page":2,"line":2,"box":[1,1,2,2]}]`},
		{"in_the_note", "Fern", ` null`},
	} {
		answer := []byte(field("text", c.found))
		got, err := rt.Verify(t.Context(), c.command, input, answer, runtime.Explain(), runtime.WithDocuments(d))
		expect.NoError(t, err)
		span := expect.One(t, got.Evidence.Spans)
		expect.Equal(t, c.command, span.File+" "+string(value.Encode(span.Places)), c.want)
	}
}

func TestAModelSeesThePagesOfATextThatItIsGivenWhole(t *testing.T) {
	d, _ := readPages(t.Context(), "a.pdf", []byte(strings.Repeat("page|", 25)))
	for command, want := range map[string]int{"look": 20, "look_in_a_step": 20, "read": 0, "look_at_a_part": 0} {
		m := &scripted{answers: []string{field("text", "a")}}
		rt := start(t, runtime.Options{Model: m}, documentDefs)
		_, err := rt.Solve(t.Context(), command, []byte(field("text", d.Text)), runtime.WithDocuments(d))
		expect.NoError(t, err)
		expect.Equal(t, command, len(expect.One(t, m.requests).Images), want)
	}
}
