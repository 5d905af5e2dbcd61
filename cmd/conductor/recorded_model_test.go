package main

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/conductor/conductor/runtime/value"
	"github.com/conductor/conductor/testdata/support/expect"
)

// The recordings are the replies of the model in docs/local-model.md, wrong ones included; a Claude model answered the
// exported requests of answer_question and read_invoice. A change to a built-in prompt needs them recorded again, and a
// change to a rule shows here what it does to real answers.
func TestTheBuiltInCommandsOnARealModelsReplies(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile(repository("testdata", "model", "calls.jsonl"))
	expect.NoError(t, err)
	s := newSandbox(t)
	s.setenv("CONDUCTOR_REPLAY="+repository("testdata", "model", "recordings"), "CONDUCTOR_CHECKER=off")
	covered := map[string]bool{}
	for line := range bytes.Lines(data) {
		var c struct {
			Command string
			Input   json.RawMessage
			Want    replayed
		}
		expect.NoError(t, json.Unmarshal(line, &c))
		covered[c.Command] = true
		out, _ := s.command("conductor", "run", c.Command, string(c.Input)).Output() // a refusal exits with 1
		var got struct {
			replayed
			Verdict struct{ Failed []string }
		}
		expect.NoError(t, json.Unmarshal(out, &got))
		got.Failed = got.Verdict.Failed
		expect.Equal(t, c.Command, string(value.Encode(got.replayed)), string(value.Encode(c.Want)))
	}

	var listed []struct{ Name, Determinism string }
	expect.NoError(t, json.Unmarshal([]byte(s.run("list", "--json")), &listed))
	for _, c := range listed {
		if c.Determinism != "pure" && !covered[c.Name] {
			t.Errorf("%s has no recorded call", c.Name)
		}
	}
}

type replayed struct {
	Output            json.RawMessage
	Code              string
	Failed, Unchecked []string
	ModelCalls        int
}

// The rules in code pass each of these answers, so the verdict is the checker's. A Claude model answered the exported
// requests.
func TestTheCheckerOnARealModelsReplies(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile(repository("testdata", "model", "meaning.jsonl"))
	expect.NoError(t, err)
	s := newSandbox(t)
	s.setenv("CONDUCTOR_REPLAY=" + repository("testdata", "model", "checker"))
	s.run("build", repository("docs", "examples", "read_receipt.cue"), "-o", "receipt.json")
	for line := range bytes.Lines(data) {
		var c struct {
			Command, Kind string
			Good          bool
			Input, Answer json.RawMessage
		}
		expect.NoError(t, json.Unmarshal(line, &c))
		want := replayed{Code: "rejected", ModelCalls: 1}
		if c.Good {
			want.Code = ""
		}
		var got replayed
		result := s.result("verify", "--defs", "receipt.json", c.Command, string(c.Input), string(c.Answer))
		expect.NoError(t, json.Unmarshal([]byte(result), &got))
		got.Output = nil
		expect.Equal(t, c.Command+" "+c.Kind, string(value.Encode(got)), string(value.Encode(want)))
	}
}
