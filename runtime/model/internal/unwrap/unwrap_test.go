package unwrap_test

import (
	"encoding/json"
	"testing"

	"github.com/conductor/conductor/runtime/model/internal/unwrap"
)

func TestTheAnswerIsTakenOutOfItsWrapping(t *testing.T) {
	const answer = `{"say": "a </think> and a } and a \" [", "n": [{"k": 9007199254740993}]}`
	for _, around := range [][2]string{
		{"", ""},
		{"```json\n", "\n```"},
		{"Here you are:\n\n", "\n\nTell me if {name} should change."},
		{"<think>So.</think>", ""},
		{`<thinking>Maybe {"say": "no"}, or {"say": "unfinis</thinking>` + "\n", ""},
		{`{"say": "a draft"} is wrong. {"say": ` + "\n</think>\n", " Done."},
		{`[THINK]{"say": 1}[/THINK]`, ""},
		{"<reasoning>x</reasoning><answer>", "</answer>"},
		{`A draft: {"say": "no"}. Mended:` + "\n```json\n", "\n```\n"},
		{"The answer is ", "."},
		{"[Analysis] It is plain.\n", "\n<think>Yes.</think>"},
		{`Draft: {"say": "no"}` + "\nFinal: ", ""},
		{`{"say": "no"}` + "\nWait, that is wrong.\n", ""},
		{"", `<reflection>Or {"say": "no"}?`},
	} {
		reply := around[0] + answer + around[1]
		if got := string(unwrap.Answer(reply)); got != answer {
			t.Errorf("%s\ngave %s", reply, got)
		}
	}
}

func TestNoDraftOrPartIsTakenForTheAnswer(t *testing.T) {
	for _, reply := range []string{
		`<think>{"a": 1}`,
		`<think>{"a": 1}</think> I cannot say.`,
		`{"a": 1}</think> I cannot say.`,
		`First {"a": 1}, and then {"a": 2`,
		`First {"a": 1}, and then {a: 2}`,
		`So: {"b": oops, "inner": {"a": 1}}`,
		`I first thought {"a": 1}, but that is the subtotal. The total is 2.`,
		`It fails, so I cannot say {"a": 1}.` + "\nIt is 2.",
		`{"a": 1}` + "\n\n" + `Had it been more, I would say {"a": 2}`,
		`{"a": 1}` + "\n\n" + `The subtotal would be: {"a": 2}.`,
		`{"a": 1} {"a": 2}`,
		`So: {inner: {"a": 1}}`,
		`So: [{"a": 1}, {"a": 2}]`,
		`{"a": 1} and not {"a": 2}, which would be wrong`,
	} {
		var object struct{ A int }
		if got := unwrap.Answer(reply); json.Unmarshal(got, &object) == nil {
			t.Errorf("%s\ngave %s", reply, got)
		}
	}
}
