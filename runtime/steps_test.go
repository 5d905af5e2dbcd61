package runtime_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/testdata/support/expect"
)

const pipelineDefs = pickDefs + `
  slugs: &slugs
    description: d
    input: {texts: '[...string]', go: 'bool | *true'}
    output: {slugs: _}
    run:
      steps:
        - {as: count, command: word_count, input: '{text: toJSON(steps.all)}'}
        - {as: all, command: slugify, each: input.texts, when: input.go, input: '{text: item + repeat("!", index)}'}
      result: '{slugs: map(steps.all ?? [], .slug)}'
    verify: {counted: 'steps.count.chars > 0 && len(output.slugs) == len(steps.all ?? [])'}
  some_slugs:
    <<: *slugs
    run:
      steps:
        - {as: all, command: slugify, each: input.texts, when: 'item != "skip"', optional: true, input: '{text: item}'}
      result: '{slugs: map(steps.all, #?.slug)}'
    verify: {as_many: len(output.slugs) == len(input.texts)}
  two_picks: &two
    description: d
    input: {text: string}
    output: {words: '[...string]'}
    run:
      steps:
        - {as: a, command: pick, input: input}
        - {as: b, command: pick, input: input}
        - {as: after, command: slugify, input: '{text: steps.a.word}'}
      result: '{words: [steps.after.slug, steps.b.word]}'
    verify: {of_steps: 'output.words[1] == steps.b.word'}
  rescued: {<<: *two, verify: {two: len(output.words) == 2}, fallbacks: [{expr: '{words: ["a", "b"]}'}]}
  kind_pick:
    <<: *pick
    verify: {in_text: 'output.word in words(input.text)', kind: {judge: 'It is kinder than {{ input.hint }}.'}}
`

// brief gives the parts of a result that a pipeline adds.
func brief(r runtime.Result) string {
	parts := []string{string(r.Output) + string(r.Code), r.FailedAt}
	for _, s := range r.Steps {
		parts = append(parts, fmt.Sprintf("%s:%s*%d", s.As, s.Status, s.Runs))
	}
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}

func TestPipelines(t *testing.T) {
	rt := start(t, runtime.Options{}, pipelineDefs)
	for _, c := range [][3]string{
		{"slugs", `{"texts":["A b","C","Dé"]}`, `{"slugs":["a-b","c","de"]} all:ok*3 count:ok*1`},
		{"slugs", `{"texts":[]}`, `{"slugs":[]} all:ok*0 count:ok*1`},
		{"slugs", `{"texts":["a"],"go":false}`, `{"slugs":[]} all:skipped*0 count:ok*1`},
		{"slugs", `{"texts":["?"]}`, `rejected all all:failed*1 count:stopped*0`},
		{"slugs", `{"texts":[` + strings.Repeat(`"a",`, 1000) + `"a"]}`, `rejected all all:failed*0 count:stopped*0`},
		{"some_slugs", `{"texts":["A","skip","?","B"]}`, `{"slugs":["a",null,null,"b"]} all:failed*3`},
		{"rescued", `{"text":"a"}`, `{"words":["a","b"]}`},
	} {
		if got := solve(t, rt, c[0], c[1]); brief(got) != c[2] {
			t.Errorf("%s %.60s:\n got %s (%s)\nwant %s", c[0], c[1], brief(got), got.Verdict.Feedback, c[2])
		}
	}
	got := solve(t, rt, "slugs", `{"texts":["a","?"]}`)
	if !strings.HasPrefix(got.Verdict.Feedback, "steps.all: element 1: not_empty:") {
		t.Error(got.Verdict.Feedback)
	}
}

// meeting is a model that answers only once two calls are in flight.
type meeting struct{ both sync.WaitGroup }

func (m *meeting) Complete(context.Context, model.Request) (model.Reply, error) {
	m.both.Done()
	m.both.Wait()
	return model.Reply{Answer: []byte(`{"word":"Fig"}`), CostUSD: new(0.25)}, nil
}

func TestIndependentStepsRunSideBySide(t *testing.T) {
	m := &meeting{}
	m.both.Add(2)
	var mu sync.Mutex
	depths := map[int]int{}
	record := func(a ledger.Attempt) {
		mu.Lock()
		defer mu.Unlock()
		depths[a.Depth]++
	}
	got := solve(t, start(t, runtime.Options{Model: m, Record: record}, pipelineDefs), "two_picks", `{"text":"a Fig"}`)
	expect.Equal(t, "the result", brief(got), `{"words":["fig","Fig"]} a:ok*1 b:ok*1 after:ok*1`)
	expect.Equal(t, "the model calls", got.ModelCalls, 2)
	expect.Equal(t, "the cost", *got.CostUSD, 0.5)
	expect.Equal(t, "the first step's cost", *got.Steps[0].CostUSD, 0.25)
	expect.Equal(t, "the attempts at each depth", fmt.Sprint(depths), "map[0:1 1:3]")
}

func TestNothingReadsAStepThatFailed(t *testing.T) {
	m := &scripted{answers: []string{`{"word":"plum"}`}}
	got := solve(t, start(t, runtime.Options{Model: m}, pipelineDefs), "two_picks", `{"text":"a fig"}`)
	if got.Code != runtime.Rejected || got.Output != nil || got.FailedAt == "" || got.Steps[2].Runs != 0 {
		t.Errorf("%+v", got)
	}
}

func TestAnAnswerMadeElsewhereHasNoSteps(t *testing.T) {
	rt := start(t, runtime.Options{}, pipelineDefs)
	for _, c := range [][4]string{
		{"two_picks", `{"text":"a"}`, `{"words":["a","a"]}`, "unverifiable"},
		{"slugs", `{"texts":["a"]}`, `{"slugs":["a"]}`, ""},
		{"slugs", `{"texts":["a"]}`, `{"slugs":[]}`, "rejected"},
	} {
		got, err := rt.Verify(t.Context(), c[0], []byte(c[1]), []byte(c[2]))
		if err != nil || string(got.Code) != c[3] || got.OK != (c[3] == "") {
			t.Errorf("%v: %+v, %v", c, got, err)
		}
	}
}

func TestJudges(t *testing.T) {
	const fig, yes, no = `{"word":"fig"}`, `{"reason":"fine","pass":true}`, `{"reason":"too tart","pass":false}`
	for _, c := range []struct {
		answers []string
		want    string
		calls   int
	}{
		{[]string{`{"word":"plum"}`, fig, yes}, `{"ok":true,"score":1}`, 3},
		{[]string{fig, no, fig, yes}, `{"ok":true,"score":1}`, 4},
		{[]string{fig, no, fig, no, fig, no}, `{"ok":false,"score":0,"failed":["kind"],"feedback":"kind: too tart"}`, 6},
		{[]string{fig, `{"pass":"true"}`}, `{"ok":false,"score":0,"skipped":["kind"],` +
			`"feedback":"kind: the judge gave no verdict: its reply was neither a pass nor a refusal"}`, 3},
	} {
		m := &scripted{answers: c.answers}
		rt := start(t, runtime.Options{Model: m}, pipelineDefs)
		got := solve(t, rt, "kind_pick", `{"text":"a fig"}`)
		verdict, _ := json.Marshal(got.Verdict)
		name := fmt.Sprint(c.answers)
		expect.Equal(t, name+": the verdict", string(verdict), c.want)
		expect.Equal(t, name+": the requests", len(m.requests), c.calls)
		expect.Equal(t, name+": the counted calls", got.ModelCalls, c.calls)
		expect.Equal(t, name+": the cost", *got.CostUSD, float64(c.calls)/10)
		expect.Equal(t, name+": whether there is an output", got.Output != nil, got.OK)
		last := m.requests[len(m.requests)-1]
		expect.Equal(t, name+": the judge", last.Model, "haiku")
		expect.Has(t, last.Prompt, "kinder than any")
		expect.Lacks(t, last.Prompt, "Pick from", "too tart")
	}
	withoutJudge := start(t, runtime.Options{}, pipelineDefs)
	got, _ := withoutJudge.Verify(t.Context(), "kind_pick", []byte(`{"text":"a fig"}`), []byte(fig))
	if got.OK || got.Code != runtime.Backend {
		t.Errorf("without a judge: %+v", got)
	}
}

func TestBudgetsSpanStepsAndFallbacks(t *testing.T) {
	m := &scripted{answers: []string{`{"word":"plum"}`}}
	rt := start(t, runtime.Options{Model: m, MaxModelCalls: 1, Budget: runtime.Budget{USD: 0.2}}, pipelineDefs)
	got := solve(t, rt, "two_picks", `{"text":"a fig"}`)
	if got.Code != runtime.OverBudget || len(m.requests) != 2 || *got.CostUSD != 0.2 {
		t.Errorf("%+v after %d calls", got, len(m.requests))
	}
	slow := &stalled{entered: make(chan struct{}, 8)}
	rt = start(t, runtime.Options{Model: slow, Budget: runtime.Budget{Time: 50 * time.Millisecond}}, pipelineDefs)
	got = solve(t, rt, "two_picks", `{"text":"a fig"}`)
	if got.Code != runtime.OverBudget || !strings.Contains(got.Verdict.Feedback, "50ms") {
		t.Errorf("%+v", got)
	}
}

func TestModelCallsAreCounted(t *testing.T) {
	rt := start(t, runtime.Options{}, pipelineDefs)
	for name, want := range map[string]runtime.ModelCalls{
		"slugs":         {},
		"pick":          {Usual: 1, Most: 3},
		"two_picks":     {Usual: 2, Most: 6},
		"kind_pick":     {Usual: 2, Most: 9},
		"fix_json":      {Most: 3},
		"triage_ticket": {Usual: 3, Most: 20},
		"translate":     {Usual: 2, Most: 9},
	} {
		if got := rt.ModelCalls(name); got != want || rt.Pure(name) != (want.Most == 0) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}
