package runtime_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/testdata/support/expect"
)

const tracedDefs = `commands:
  pick:
    description: Pick a word.
    input: {text: string}
    output: {word: string}
    run: {model: {prompt: 'Pick from {{ input.text }}.', temperature: 0.5, seed: 7, effort: low}}
    verify:
      found: grounded(output, input.text)
      apt: {judge: The word is a fruit., covers: [word]}
  picks:
    description: Pick a word of each text.
    input: {texts: '[...string]'}
    output: {words: '[...string]'}
    run:
      steps:
        - {as: one, command: pick, each: input.texts, input: '{text: item + " " + steps.id.slug}'}
        - {as: id, command: slugify, input: '{text: "a b"}'}
      result: '{words: map(steps.one, .word)}'
    verify: {all: len(output.words) == len(input.texts)}
  look_up:
    description: Look a word up, or else guess.
    input: {text: string}
    output: {word: string}
    run: {tool: api__get}
    fallbacks: [pick]
    verify: {some: output.word != ""}
`

func TestATraceHasEveryAttemptOfEveryStepAndJudge(t *testing.T) {
	backend := &scripted{answers: []string{`{"word":"plum"}`, `{"word":"fig"}`, `{"reason":"It is.","pass":true}`}}
	rt := start(t, runtime.Options{Model: backend}, tracedDefs)
	got, err := rt.Solve(t.Context(), "picks", []byte(`{"texts":["a fig"]}`), runtime.Trace())
	expect.NoError(t, err)

	var lines []string
	for _, a := range got.Trace {
		lines = append(lines, fmt.Sprintf("%s %s/%d %s %v $%g", a.Step, a.Via, a.Attempt, a.Answer, a.Failed, *a.CostUSD))
		for _, r := range a.Requests {
			lines = append(lines, fmt.Sprintf("  %s %s %s", r.Judge, r.Model, r.Reply))
		}
	}
	expect.Equal(t, "the trace", strings.Join(lines, "\n"), `id slugify/1 {"slug":"a-b"} [] $0
one[0] pick/1 {"word":"plum"} [found] $0.1
   sonnet {"word":"plum"}
one[0] pick/2 {"word":"fig"} [] $0.2
   sonnet {"word":"fig"}
  apt haiku {"reason":"It is.","pass":true}
 picks/1 {"words":["fig"]} [] $0.3`)
	expect.Equal(t, "the retry's prompt", got.Trace[2].Requests[0].Prompt, backend.requests[1].Prompt)
	expect.Has(t, got.Trace[1].Feedback, `"plum"`)

	if plain := solve(t, rt, "slugify", `{"text":"a"}`); plain.Trace != nil {
		t.Errorf("a trace that no one asked for: %+v", plain.Trace)
	}
}

func TestAChosenModelAnswersForBodiesAndNotForJudges(t *testing.T) {
	backend := &scripted{answers: []string{`{"word":"fig"}`, `{"reason":"It is.","pass":true}`}}
	rt := start(t, runtime.Options{Model: backend, ModelName: "other"}, tracedDefs)
	var progress []string
	note := runtime.Progress(func(text string) { progress = append(progress, text) })
	_, err := rt.Solve(t.Context(), "pick", []byte(`{"text":"a fig"}`), note)
	expect.NoError(t, err)

	body, judge := backend.requests[0], backend.requests[1]
	expect.Equal(t, "the body's", fmt.Sprint(body.Model, " ", *body.Temperature, *body.Seed, " ", body.Effort),
		"other 0.5 7 low")
	if judge.Model != "haiku" || judge.Temperature != nil {
		t.Errorf("the judge's request is %+v", judge)
	}
	if want := []string{"pick: waiting for other", "pick, rule apt: waiting for haiku"}; !slices.Equal(progress, want) {
		t.Errorf("the progress is %q", progress)
	}
}

func TestADryRunGivesTheFirstRequestAndRunsNothingElse(t *testing.T) {
	backend := &scripted{answers: []string{`{"word":"fig"}`}}
	record := func(a ledger.Attempt) { t.Errorf("recorded %+v", a) }
	rt := start(t, runtime.Options{Model: backend, Record: record}, tracedDefs)
	for range 20 { // steps that ran at once would not always give the same
		request, err := rt.FirstRequest(t.Context(), "picks", []byte(`{"texts":["first","second","third"]}`))
		expect.NoError(t, err)
		expect.Equal(t, "the prompt", request.Prompt, "Pick from first a-b.")
	}
	for _, c := range []struct{ name, input, want string }{
		{"slugify", `{"text":"a"}`, "slugify asks no model for this input"},
		{"picks", `{"texts":[]}`, "picks asks no model for this input"},
		{"pick", `{}`, "pick fails before it asks a model: invalid input"},
		{"look_up", `{"text":"a"}`, "look_up calls the tool api__get before any model"},
	} {
		_, err := rt.FirstRequest(t.Context(), c.name, []byte(c.input))
		expect.Has(t, fmt.Sprint(err), c.want)
	}
	expect.Equal(t, "the model's requests", len(backend.requests), 0)
}
