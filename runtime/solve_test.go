package runtime_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/rule"
	"github.com/conductor/conductor/testdata/support/expect"
)

const pickDefs = `
x-pick: &pick
  description: Pick a word of the text.
  input: {text: string, hint: 'string | *"any"'}
  output: {word: string}
  run: {model: {prompt: 'Pick from: {{ input.text }}'}}
  require: {has_text: 'input.text != ""'}
  verify:
    in_text: {rule: 'output.word in words(input.text)', feedback: '{{ output.word }} is not in the text'}
    short: len(output.word) < 6
commands:
  pick: *pick
  pick_tidily: {<<: *pick, run: {model: {prompt: Pick.}, result: '{word: lower(reply.word)}'}}
  pick_or_first: {<<: *pick, fallbacks: [first_word, freeform]}
  pick_or_inline: {<<: *pick, fallbacks: [{expr: '{word: last(words(input.text))}'}]}
  pick_stubbornly: {<<: *pick, run: {model: {prompt: Pick., maxAttempts: 4}}, fallbacks: []}
  first_word: {<<: *pick, run: {expr: '{word: words(input.text)[0]}'}, verify: {any: 'output.word != ""'}}
`

func TestTheLoop(t *testing.T) {
	const wrong, right = `{"word":"plum"}`, `{"word":"fig"}`
	success := func(output, via string, attempts, modelCalls int) string {
		const format = `{"ok":true,"output":%s,"via":%q,"attempts":%d,"verdict":{"ok":true,"score":1},` +
			`"modelCalls":%d,"costUsd":0.%[4]d}`
		return fmt.Sprintf(format, output, via, attempts, modelCalls)
	}
	for _, c := range []struct {
		name, command, text string
		answers             []string
		want                string
		ledger              string
	}{
		{"right at once", "pick", "a fig", []string{right},
			success(right, "pick", 1, 1), "pick/1 ok"},
		{"wrong then right", "pick", "a fig", []string{wrong, right},
			success(right, "pick", 2, 2), "pick/1 [in_text], pick/2 ok"},
		{"misshapen then right", "pick", "a fig", []string{"Sure!", `{"word":1}`, right},
			success(right, "freeform", 1, 3), "pick/1 [output_schema], pick/2 [output_schema], freeform/1 ok"},
		{"a declared fallback answers", "pick_or_first", "a fig", []string{wrong},
			success(`{"word":"a"}`, "first_word", 1, 2),
			"pick_or_first/1 [in_text], pick_or_first/2 [in_text], first_word/1 ok"},
		{"a declared fallback is held to the caller's rules", "pick_or_first", "splendid fig", []string{wrong, wrong, right},
			success(right, "freeform", 1, 3),
			"pick_or_first/1 [in_text], pick_or_first/2 [in_text], first_word/1 [short], freeform/1 ok"},
		{"an inline fallback answers", "pick_or_inline", "a fig", []string{wrong},
			success(right, "pick_or_inline#1", 1, 2),
			"pick_or_inline/1 [in_text], pick_or_inline/2 [in_text], pick_or_inline#1/1 ok"},
		{"a result tidies the reply", "pick_tidily", "a fig", []string{`{"word":"FIG"}`},
			success(right, "pick_tidily", 1, 1), "pick_tidily/1 ok"},
		{"a result sees only a reply that fits, and is held to the rules", "pick_tidily", "a fig",
			[]string{`{"word":1}`, `{"word":"PLUM"}`, `{"word":"Fig"}`}, success(right, "freeform", 1, 3),
			"pick_tidily/1 [output_schema], pick_tidily/2 [in_text], freeform/1 ok"},
		{"always wrong", "pick", "a fig", []string{`{"word":"apricot"}`},
			`{"ok":false,"code":"rejected","via":"freeform","attempts":1,` +
				`"verdict":{"ok":false,"score":0,"failed":["in_text","short"],"feedback":"in_text: apricot is not in the text; ` +
				`short: len(output.word) \u003c 6 is false (len(output.word) is 7)"},"modelCalls":3,"costUsd":0.3}`,
			"pick/1 [in_text short], pick/2 [in_text short], freeform/1 [in_text short]"},
		{"require stops it", "pick", "", nil,
			`{"ok":false,"code":"invalid_input","via":"pick","attempts":0,` +
				`"verdict":{"ok":false,"score":0,"failed":["has_text"],"feedback":"invalid input: ` +
				`has_text: input.text != \"\" is false (input.text is \"\")"},"modelCalls":0,"costUsd":0}`,
			"pick/0 [has_text]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var recorded []string
			record := func(a ledger.Attempt) {
				outcome := "ok"
				if !a.OK {
					outcome = fmt.Sprint(a.Failed)
				}
				recorded = append(recorded, fmt.Sprintf("%s/%d %s", a.Via, a.Number, outcome))
			}
			rt := start(t, runtime.Options{Model: &scripted{answers: c.answers}, Record: record}, pickDefs)
			got, _ := json.Marshal(solve(t, rt, c.command, fmt.Sprintf(`{"text":%q}`, c.text)))
			if diff := cmp.Diff([]string{c.want, c.ledger}, []string{string(got), strings.Join(recorded, ", ")}); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestARetryCarriesOnlyTheLastAnswerAndItsFaults(t *testing.T) {
	m := &scripted{answers: []string{`{"word":"one"}`, `{"word":"two"}`, `{"word":"six"}`}}
	solve(t, start(t, runtime.Options{Model: m}, pickDefs), "pick_stubbornly", `{"text":"a fig"}`)
	if len(m.requests) != 4 {
		t.Fatalf("%d requests, want 4", len(m.requests))
	}
	second, last := m.requests[1].Prompt, m.requests[3].Prompt
	expect.Has(t, last, `{"word":"six"}`, "six is not in the text")
	expect.Lacks(t, last, "two")
	expect.Equal(t, "the length of the last prompt", len(last), len(second))
}

func TestFreeformAsksWithAllThatTheAuthorWrote(t *testing.T) {
	const defs = pickDefs + `
  own: &own
    <<: *pick
    run: {model: {system: Be discreet., prompt: 'Never name {{ input.hint }}.', name: opus}}
    examples: [{shot: true, input: {text: a yew}, output: {word: yew}}]
  inline:
    <<: *own
    run: {expr: 'fail("no")'}
    fallbacks: [{model: {system: Be discreet., prompt: 'Never name {{ input.hint }}.', name: opus}}, freeform]
  named: {<<: *pick, run: {expr: 'fail("no")'}, fallbacks: [own, freeform]}
`
	for _, name := range []string{"own", "inline", "named"} {
		m := &scripted{answers: []string{`{"word":"plum"}`}}
		got := solve(t, start(t, runtime.Options{Model: m}, defs), name, `{"text":"a fig"}`)
		first, last := m.requests[0], m.requests[len(m.requests)-1]
		want := strings.Replace(first.Prompt, "Never name any.", "Pick a word of the text.\n\nNever name any.", 1)
		sameSystem := last.System == first.System && strings.HasPrefix(last.System, "Be discreet.")
		if got.Via != "freeform" || last.Prompt != want || last.Model != "opus" || !sameSystem {
			t.Errorf("%s: %s asked %+v", name, got.Via, last)
		}
	}
}

func TestFreeformBorrowsOnlyThePromptOfANamedFallback(t *testing.T) {
	m := &scripted{answers: []string{`{"word":"fig"}`}}
	got := solve(t, start(t, runtime.Options{Model: m}, pickDefs+`
  choosy: {<<: *pick, require: {tiny: len(input.text) < 3}}
  c: {<<: *pick, description: Our own words., run: {expr: 'fail("no")'}, fallbacks: [choosy, freeform]}
`), "c", `{"text":"a fig"}`)
	if !got.OK || got.Via != "freeform" || !strings.HasPrefix(m.requests[0].Prompt, "Our own words.\n\nPick from: a fig") {
		t.Errorf("%+v after %+v", got, m.requests)
	}
}

func TestInputThatThePromptDoesNotHoldFollowsIt(t *testing.T) {
	m := &scripted{answers: []string{`{"word":"fig"}`}}
	solve(t, start(t, runtime.Options{Model: m}, pickDefs), "pick", `{"text":"fig {{ input.hint }}"}`)
	if want := "Pick from: fig {{ input.hint }}\n\nInput, as JSON:\n" + `{"hint":"any"}`; m.requests[0].Prompt != want {
		t.Errorf("got %q, want %q", m.requests[0].Prompt, want)
	}
}

func TestBackEndFaults(t *testing.T) {
	callsAfter := map[model.Fault]int{model.Unavailable: 1, model.BadRequest: 1, model.Transient: 2, model.Late: 3}
	for fault, calls := range callsAfter {
		m := &scripted{err: &model.Error{Fault: fault, Message: "the cause"}}
		got := solve(t, start(t, runtime.Options{Model: m}, pickDefs), "pick", `{"text":"a fig"}`)
		namesCause := got.Code == runtime.Backend && got.Verdict.Feedback == "the cause"
		if !namesCause || got.CostUSD != nil || len(m.requests) != calls {
			t.Errorf("fault %d: %+v after %d calls", fault, got, len(m.requests))
		}
	}
	down := &scripted{err: &model.Error{Fault: model.Unavailable}}
	got := solve(t, start(t, runtime.Options{Model: down}, pickDefs), "pick_or_first", `{"text":"a fig"}`)
	if got.Via != "first_word" || !got.OK {
		t.Errorf("a pure fallback should answer without a model: %+v", got)
	}
}

func TestTheInputGateNamesEveryFault(t *testing.T) {
	rt := start(t, runtime.Options{}, "")
	for input, want := range map[string]string{
		`{"txt":"a","max":-1}`: "input.max: got -1, want at least 0; input: missing required property 'text'; " +
			"input: unexpected property 'txt' (allowed: text, max)",
		`[]`:                "input: got array, want object",
		`{"max":1,"max":2}`: `the key "max" is repeated; keep one`,
		strings.Repeat("[", 201) + strings.Repeat("]", 201): "JSON is nested more than 200 levels deep; flatten it",
		strings.Repeat(" ", runtime.MaxInput) + "{}":        "it is larger than the limit of 16 MiB; split it",
	} {
		got := solve(t, rt, "truncate", input)
		if got.Code != runtime.InvalidInput || got.Attempts != 0 || got.Verdict.Feedback != "invalid input: "+want {
			t.Errorf("%.40s: %+v", input, got)
		}
	}
}

func TestAPureCommandRunsOnceAndIsCached(t *testing.T) {
	runs := 0
	double := rule.Function{Name: "double", Func: func(n int) int { runs++; return 2 * n }}
	const defs = `commands: {twice: {description: d, input: {n: int}, output: {n: int},
  run: {expr: '{n: double(input.n)}'}, verify: {small: 'output.n < 10', same: 'output == recompute("twice", input)'}}}`
	rt := start(t, runtime.Options{Functions: []rule.Function{double}}, defs)
	for _, input := range []string{`{"n":2}`, `{"n":2}`, `{"n":7}`} {
		if got := solve(t, rt, "twice", input); got.Attempts != 1 || got.OK != (input == `{"n":2}`) {
			t.Errorf("%s: %+v", input, got)
		}
	}
	if runs != 2 {
		t.Errorf("the body ran %d times, want 2", runs)
	}
}

func TestAUsersCommandHidesABuiltIn(t *testing.T) {
	rt := start(t, runtime.Options{}, `commands: {slugify: {description: d, input: {text: string}, output: {slug: string},
  run: {expr: '{slug: upper(input.text)}'}, verify: {same: 'fold(output.slug) == fold(input.text)'}}}`)
	if got := solve(t, rt, "slugify", `{"text":"a b"}`); string(got.Output) != `{"slug":"A B"}` {
		t.Errorf("%+v", got)
	}
}

// stalled is a model that answers only when its caller gives up.
type stalled struct {
	entered chan struct{}
	now     atomic.Int32
}

func (s *stalled) Complete(ctx context.Context, _ model.Request) (model.Reply, error) {
	s.now.Add(1)
	s.entered <- struct{}{}
	<-ctx.Done()
	return model.Reply{}, ctx.Err()
}

func TestModelCallsAreCappedAndLeavePureCallsAlone(t *testing.T) {
	m := &stalled{entered: make(chan struct{}, 8)}
	rt := start(t, runtime.Options{Model: m, MaxModelCalls: 2}, pickDefs)
	ctx, cancel := context.WithCancel(t.Context())
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() {
			if got, _ := rt.Solve(ctx, "pick", []byte(`{"text":"a"}`)); got.Code != runtime.Cancelled {
				t.Errorf("%+v", got)
			}
		})
	}
	<-m.entered
	<-m.entered
	if got := solve(t, rt, "slugify", `{"text":"a b"}`); !got.OK || m.now.Load() != 2 {
		t.Errorf("%+v, with %d model calls", got, m.now.Load())
	}
	cancel()
	calls.Wait()
}

func TestDefaultsAreHeldToTheSchemaToo(t *testing.T) {
	rt := start(t, runtime.Options{}, `commands: {u: {description: d, input: {},
  output: {a: '[...{k: int | *1}] & list.UniqueItems()'},
  run: {model: {prompt: p}}, verify: {two: len(output.a) == 2}}}`)
	if got, err := rt.Verify(t.Context(), "u", []byte(`{}`), []byte(`{"a":[{},{"k":1}]}`)); got.OK || err != nil {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestRecursiveChoicesStayCheap(t *testing.T) {
	const defs = `commands: {c: {description: d, output: {n: int}, run: {expr: '{n: 1}'}, verify: {one: output.n == 1},
  input: {a: {$ref: '#/$defs/e', $defs: {e: {anyOf: [
    {type: integer},
    {properties: {l: {$ref: '#/$defs/e'}, op: %s}, type: object},
    {properties: {l: {$ref: '#/$defs/e'}, op: {const: b}}, type: object}]}}}}}}`
	nested := func(leaf string) string {
		return `{"a":` + strings.Repeat(`{"op":"b","l":`, 150) + leaf + strings.Repeat("}", 151)
	}
	tagged := start(t, runtime.Options{}, fmt.Sprintf(defs, "{const: a}"))
	if got := solve(t, tagged, "c", nested("1")); !got.OK {
		t.Errorf("%.500s", got.Verdict.Feedback)
	}
	if got := solve(t, tagged, "c", nested(`"x"`)); got.OK || len(got.Verdict.Feedback) > 2000 {
		t.Errorf("%v, with %d bytes of feedback", got.OK, len(got.Verdict.Feedback))
	}
	alike := start(t, runtime.Options{}, fmt.Sprintf(defs, "{type: integer}"))
	if got := solve(t, alike, "c", nested("1")); !strings.Contains(got.Verdict.Feedback, "nested too deeply") {
		t.Errorf("%.500s", got.Verdict.Feedback)
	}
}
