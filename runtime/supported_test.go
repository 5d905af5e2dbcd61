package runtime_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/value"
	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
)

const retellDefs = `
x-retell: &retell
  description: Retell a text.
  input: {text: string}
  output: {told: string}
  run: {model: {prompt: A secret policy., name: opus}}
  verify:
    calm: 'output.told not contains "!"'
    faithful: {supported: output.told, by: input.text}
commands:
  retell: *retell
  retell_all:
    <<: *retell
    verify:
      faithful: {supported: output.told, by: input.text}
      whole: {supported: input.text, by: output.told}
  retell_if_long:
    <<: *retell
    verify: {faithful: {supported: output.told, by: input.text, when: len(input.text) > 9, feedback: keep to the text}}
  relay:
    <<: *retell
    run: {steps: [{as: a, command: retell, input: input}], result: steps.a}
    verify: {as_retold: 'satisfies("retell", input, output)'}
  retell_a_step:
    <<: *retell
    run: {steps: [{as: a, command: truncate, input: '{text: input.text, max: 14}'}], result: '{told: input.text}'}
    verify: {faithful: {supported: output.told, by: steps.a}}
  stand_in: {<<: *retell, run: {expr: '{told: ""}'}, verify: {some: 'output.told != ""'}, fallbacks: [retell]}
`

// reader gives scripted answers for bodies, and is a literal checker.
type reader struct {
	scripted
	checks []model.Request
	// fault, if set, may give an error in place of the checker's reply.
	fault func(model.Request) error
}

func (r *reader) Complete(ctx context.Context, request model.Request) (model.Reply, error) {
	if !request.Schema.Declares("verdicts") {
		return r.scripted.Complete(ctx, request)
	}
	if r.fault != nil {
		if err := r.fault(request); err != nil {
			return model.Reply{CostUSD: new(0.0)}, err
		}
	}
	r.checks = append(r.checks, request)
	return model.Reply{Answer: []byte(mock.Verdicts(request.Prompt)), CostUSD: new(0.001)}, nil
}

func telling(answers ...string) *reader {
	r := &reader{}
	for _, told := range answers {
		r.answers = append(r.answers, field("told", told))
	}
	return r
}

func field(name, text string) string { return string(value.NewObject(name, text).JSON()) }

func verify(t *testing.T, rt *runtime.Runtime, name, input, output string) runtime.Result {
	t.Helper()
	result, err := rt.Verify(t.Context(), name, []byte(input), []byte(output), runtime.Explain())
	expect.NoError(t, err)
	return result
}

// standing says how far a result claims to be checked.
func standing(r runtime.Result) string {
	return fmt.Sprintf("ok=%v code=%s skipped=%v unchecked=%v calls=%d",
		r.OK, r.Code, r.Verdict.Skipped, r.Unchecked, r.ModelCalls)
}

const notice = "Café news\nThe pool is shut. The gym is open."

func TestAnUnsupportedStatementIsFeedback(t *testing.T) {
	r := telling("The pool is open!", "The pool is shut. The gym is free.", "The gym is open.")
	rt := start(t, runtime.Options{Model: r}, retellDefs)
	got, err := rt.Solve(t.Context(), "retell", []byte(field("text", notice)), runtime.Explain())
	expect.NoError(t, err)
	expect.Equal(t, "the result", standing(got), "ok=true code= skipped=[] unchecked=[] calls=5")
	expect.Equal(t, "the cost", *got.CostUSD, 0.302)
	expect.Equal(t, "the checks, which follow the code rules", len(r.checks), 2)
	expect.Lacks(t, r.checks[1].System+r.checks[1].Prompt, "secret policy", "free")
	expect.Equal(t, "the checker", r.checks[0].Model+" or "+r.checks[0].Otherwise, "haiku or opus")
	expect.Has(t, string(value.Encode(got.Evidence)), `"check":"supported","rules":["calm","faithful"]`,
		`{"path":"output.told","source":"input.text","start":28,"end":43,`, `"statement":"The gym is open."`)

	r = telling("The pool is shut. The gym is free.", "The gym is open.")
	solve(t, start(t, runtime.Options{Model: r}, retellDefs), "retell", field("text", notice))
	expect.Has(t, r.requests[1].Prompt,
		`refused: faithful: input.text does not support "The gym is free." (the source does not say so)`+"\n")
}

func TestTheSameAnswerIsCheckedOnce(t *testing.T) {
	r := telling("The gym is free.")
	got := solve(t, start(t, runtime.Options{Model: r}, retellDefs), "retell", field("text", notice))
	expect.Equal(t, "the result", standing(got), "ok=false code=rejected skipped=[] unchecked=[] calls=4")
}

func TestAResultClaimsNoMoreThanWasChecked(t *testing.T) {
	failing := func(err error) func(model.Request) error { return func(model.Request) error { return err } }
	absent := failing(&model.Error{Fault: model.Unavailable, Message: "no key", Unsent: true})
	broken := failing(&model.Error{Fault: model.BadRequest, Message: "status 500"})
	const (
		checked = "ok=true code= skipped=[] unchecked=[] calls="
		skipped = "ok=true code= skipped=[faithful] unchecked=[told] calls="
		unheard = "ok=false code=backend skipped=[faithful] unchecked=[] calls="
	)
	for _, c := range []struct {
		name, command, checker string
		fault                  func(model.Request) error
		run, verified          string
	}{
		{"on", "retell", "", nil, checked + "2", checked + "1"},
		{"off", "retell", "off", nil, skipped + "1", skipped + "0"},
		{"no model", "retell", "", absent, unheard + "1", skipped + "0"},
		{"an outage", "retell", "", broken, unheard + "2", unheard + "1"},
		{"a step's", "relay", "", nil, checked + "2", "ok=true code= skipped=[] unchecked=[told] calls=0"},
		{"a step's, off", "relay", "off", nil, skipped + "1", "ok=true code= skipped=[] unchecked=[told] calls=0"},
		{"a fallback's", "stand_in", "", nil, checked + "2", checked + "0"},
		{"a fallback's, off", "stand_in", "off", nil, skipped + "1", checked + "0"},
		{"both ways", "retell_all", "", nil, checked + "2", checked + "1"},
	} {
		r := telling("The gym is open.")
		r.fault = c.fault
		rt := start(t, runtime.Options{Model: r, Checker: c.checker}, retellDefs)
		input := field("text", "The gym is open.")
		expect.Equal(t, c.name+", run", standing(solve(t, rt, c.command, input)), c.run)
		expect.Equal(t, c.name+", verified", standing(verify(t, rt, c.command, input, r.answers[0])), c.verified)
	}
}

func TestSupportedRulesOfEachForm(t *testing.T) {
	rt := start(t, runtime.Options{Model: telling()}, retellDefs)
	const receipt = `{"text": "Fern\nnet 8\nsum 9\ncash 10", "fields": ["sum", "tip"]}`
	for _, c := range []struct{ command, input, output, want string }{
		{"retell_all", field("text", "It rains. It is cold."), field("told", "It rains."),
			`whole: output.told does not support "It is cold." (the source does not say so)`},
		{"retell_if_long", field("text", "It rains."), field("told", "It snows."), ""},
		{"retell_if_long", field("text", "It rains hard."), field("told", "It snows."), "faithful: keep to the text"},
		{"json_extract", receipt, `{"data": {"sum": 9, "tip": null}}`, ""},
	} {
		got := verify(t, rt, c.command, c.input, c.output)
		expect.Equal(t, c.command+" "+c.output, got.Verdict.Feedback, c.want)
	}
}

func TestAFieldIsUncheckedWhereItsOnlyRuleIsNotWanted(t *testing.T) {
	rt := start(t, runtime.Options{Model: telling()}, retellDefs)
	for text, want := range map[string]string{
		"It rains.":      "ok=true code= skipped=[] unchecked=[told] calls=0",
		"It rains hard.": "ok=true code= skipped=[] unchecked=[] calls=1",
	} {
		got := verify(t, rt, "retell_if_long", field("text", text), field("told", text))
		expect.Equal(t, text, standing(got), want)
	}
}

func TestAStepsOutputAsTheSource(t *testing.T) {
	rt := start(t, runtime.Options{Model: telling()}, retellDefs)
	long := field("text", "It rains. It snows on the hills.")
	expect.Equal(t, "the feedback", solve(t, rt, "retell_a_step", long).Verdict.Feedback,
		`faithful: steps.a does not support "It snows on the hills." (the source does not say so)`)
	expect.Equal(t, "an answer from elsewhere", standing(verify(t, rt, "retell_a_step", long, field("told", "It rains."))),
		"ok=true code= skipped=[faithful] unchecked=[told] calls=0")
}

func TestTheCheckerIsWithinTheBudget(t *testing.T) {
	o := runtime.Options{Model: telling("The gym is open."), Budget: runtime.Budget{USD: 0.05}}
	got := solve(t, start(t, o, retellDefs), "retell", field("text", notice))
	expect.Equal(t, "the result", standing(got), "ok=false code=budget skipped=[faithful] unchecked=[] calls=1")
}

func rooms(from, to int) string {
	var out strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintf(&out, "Room %d has a view. ", i)
	}
	return out.String()
}

func contextOf(bytes int) func(model.Request) error {
	return func(request model.Request) error {
		if len(request.Prompt) > bytes {
			return &model.Error{Fault: model.BadRequest, Message: "too long", TooLarge: true}
		}
		return nil
	}
}

func TestASourceBeyondTheContext(t *testing.T) {
	source := field("text", "Ilva rows. The bar is open. "+rooms(0, 1000)+"Kai swims. "+
		rooms(1000, 2000)+"It is false that The bar is open. Orla sails.")
	for told, want := range map[string]string{
		"Kai swims. Orla sails.":    "",
		"Ilva rows and Orla sails.": "",
		"Ilva rows and Orla flies.": "the source does not say so",
		"Kai flies.":                "the source does not say so",
		"The bar is open.":          "the source denies it",
	} {
		r := &reader{fault: contextOf(8000)}
		got := verify(t, start(t, runtime.Options{Model: r}, retellDefs), "retell", source, field("told", told))
		expect.Equal(t, told, got.OK, want == "")
		expect.Has(t, got.Verdict.Feedback, want)
		whole := []rune(value.Shallow([]byte(source)).Text("text"))
		for _, span := range got.Evidence.Spans {
			expect.Equal(t, "the text at a span", string(whole[span.Start:span.End]), span.Text)
		}
	}

	r := &reader{fault: contextOf(100)}
	got := verify(t, start(t, runtime.Options{Model: r}, retellDefs), "retell", source, field("told", "Kai swims."))
	expect.Equal(t, "the feedback if nothing fits", got.Verdict.Feedback,
		"faithful: the checker gave no verdict: too long")
}

func TestALongTranslationTakesLinearWork(t *testing.T) {
	long := rooms(0, 1200)
	r := &reader{}
	rt := start(t, runtime.Options{Model: r}, retellDefs)
	expect.Equal(t, "the verdict", verify(t, rt, "retell_all", field("text", long), field("told", long)).OK, true)
	sent := 0
	for _, request := range r.checks {
		sent += len(request.Prompt)
	}
	if sent > 10*len(long) {
		t.Errorf("%d requests with %d bytes, for a text of %d", len(r.checks), sent, len(long))
	}
	moved := "Room 1199 has a view. " + strings.Replace(long, "Room 700 has a view", "Room 700 has a bath", 1)
	expect.Equal(t, "the feedback", verify(t, rt, "retell", field("text", long), field("told", moved)).Verdict.Feedback,
		`faithful: input.text does not support "Room 700 has a bath." (the source does not say so)`)
}

func TestAReplyThatIsCutOffIsAskedForInParts(t *testing.T) {
	r := &reader{fault: func(request model.Request) error {
		if strings.Count(request.Prompt, `"id"`) > 3 {
			return &model.Error{Fault: model.BadAnswer, Message: "cut off", TooLarge: true}
		}
		return nil
	}}
	rt := start(t, runtime.Options{Model: r}, retellDefs)
	text := rooms(0, 10)
	got := verify(t, rt, "retell", field("text", text), field("told", text))
	expect.Equal(t, "the statements with a quote", len(got.Evidence.Spans), 10)
}
