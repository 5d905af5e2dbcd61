package runtime_test

import (
	"encoding/json"
	"testing"

	"github.com/conductor/conductor/runtime"
)

func TestPureCases(t *testing.T) {
	never := &scripted{answers: []string{"{}"}}
	rt := start(t, runtime.Options{Model: never}, "")
	for _, c := range readCases[struct {
		Command     string
		Input, Want json.RawMessage
	}](t, "pure*.jsonl") {
		got := solve(t, rt, c.Command, string(c.Input))
		right := sameJSON(got.Output, c.Want)
		if string(c.Want) == "null" {
			right = !got.OK && got.Output == nil
		}
		if !right {
			t.Errorf("%s %s:\n got %s %s\nwant %s", c.Command, c.Input, got.Output, got.Verdict.Feedback, c.Want)
		}
	}
	if len(never.requests) > 0 {
		t.Errorf("pure commands asked a model %d times", len(never.requests))
	}
}

func TestAnswerCases(t *testing.T) {
	rt := start(t, runtime.Options{}, "")
	for _, c := range readCases[struct {
		Command       string
		Good, Missed  bool
		Input, Answer json.RawMessage
	}](t, "answers*.jsonl") {
		got, err := rt.Verify(t.Context(), c.Command, c.Input, c.Answer)
		if err != nil {
			t.Fatal(err)
		}
		if got.OK != (c.Good != c.Missed) {
			const format = "%s %s\n  %s: good is %v, missed is %v: %s"
			t.Errorf(format, c.Command, c.Input, c.Answer, c.Good, c.Missed, got.Verdict.Feedback)
		}
	}
}
