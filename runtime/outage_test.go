package runtime_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/model"
	"github.com/conductor/conductor/runtime/provider"
)

const outageDefs = pickDefs + `
  maybe: &maybe
    description: d
    input: {text: string}
    output: {word: string | null}
    run: {steps: [{as: a, command: pick, input: input, optional: true}], result: '{word: steps.a?.word}'}
    verify: {in_text: 'grounded(output, input.text)'}
  maybe_rescued:
    <<: *maybe
    run: {steps: [{as: a, command: pick_or_inline, input: input, optional: true}], result: '{word: steps.a?.word}'}
  look_up: {<<: *pick, run: {tool: shop__word}, effectful: false}
  maybe_look_up:
    <<: *maybe
    run: {steps: [{as: a, command: look_up, input: input, optional: true}], result: '{word: steps.a?.word}'}
`

func TestAnOutageIsNeverAnAnswer(t *testing.T) {
	for _, fault := range []model.Fault{model.Unavailable, model.BadRequest, model.Transient, model.Late} {
		rt := start(t, runtime.Options{Model: &scripted{err: &model.Error{Fault: fault, Message: "the cause"}}}, outageDefs)
		for _, name := range []string{"maybe", "pick_or_inline", "maybe_rescued"} {
			got := solve(t, rt, name, `{"text":"a splendid"}`) // too long for the pure fallback
			if got.Code != runtime.Backend || !strings.Contains(got.Verdict.Feedback, "the cause") {
				t.Errorf("%s, fault %d: %+v", name, fault, got)
			}
		}
		for _, name := range []string{"pick_or_inline", "maybe_rescued"} {
			got := solve(t, rt, name, `{"text":"a fig"}`)
			if string(got.Output) != `{"word":"fig"}` || got.Outage != "the cause" {
				t.Errorf("%s, fault %d: %+v", name, fault, got)
			}
		}
	}
	wrong := start(t, runtime.Options{Model: &scripted{answers: []string{`{"word":"plum"}`}}}, outageDefs)
	if got := solve(t, wrong, "maybe", `{"text":"a fig"}`); string(got.Output) != `{"word":null}` || got.Outage != "" {
		t.Errorf("a refused answer should make an optional step nil: %+v", got)
	}
}

// failingTool is a host whose tool gives an error result, or else cannot be called.
type failingTool struct {
	says string
	err  error
}

func (f failingTool) Approve(context.Context, runtime.Action) (runtime.Grant, error) { return f, nil }

func (failingTool) End(runtime.Result) {}

func (f failingTool) CallTool(context.Context, runtime.ToolCall) (json.RawMessage, error) {
	return provider.Text(f.says, true), f.err
}

func TestAnOptionalStepTellsAToolsAnswerFromAnOutage(t *testing.T) {
	rt := start(t, runtime.Options{}, outageDefs)
	for host, want := range map[failingTool]runtime.Code{
		{says: "connect ECONNREFUSED"}:         runtime.Backend,
		{says: "HTTP 404 Not Found"}:           "",
		{says: "HTTP 503 Service Unavailable"}: runtime.Backend,
		{says: "HTTP 429 Too Many Requests"}:   runtime.Backend,
		{err: errors.New("timed out")}:         runtime.Backend,
		{err: &runtime.Refusal{Code: runtime.Denied, Message: "its provider is not running"}}: runtime.Denied,
	} {
		got, err := rt.Solve(t.Context(), "maybe_look_up", []byte(`{"text":"a fig"}`), runtime.WithHost(host))
		if err != nil || got.Code != want {
			t.Errorf("%v: %+v, %v", host, got, err)
		}
	}
}
