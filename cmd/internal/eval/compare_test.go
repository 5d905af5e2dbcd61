package eval

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/ledger"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
	"github.com/conductor/conductor/testdata/support/expect"
)

func TestTheSignTestIsExact(t *testing.T) {
	for counts, want := range map[[2]int]string{
		{0, 0}: "1.0000", {5, 0}: "0.0625", {0, 6}: "0.0312", {9, 1}: "0.0215", {3, 3}: "1.0000", {1050, 950}: "0.0268",
	} {
		expect.Equal(t, fmt.Sprint(counts), fmt.Sprintf("%.4f", signTest(counts[0], counts[1])-1e-9), want)
	}
}

func TestRepeatsDoNotNarrowAnInterval(t *testing.T) {
	expect.Equal(t, "the low end", rate(50, 10, 10).Low, ledger.NewRate(5, 10).Low)
}

func TestARateIsAShareOrAPercentage(t *testing.T) {
	if got, err := ParseRate("70.1%"); err != nil || *got != 0.701 {
		t.Errorf("70.1%%: got %v, %v", got, err)
	}
	for _, text := range []string{"90", "-1", "NaN", "", "0,9", "101%"} {
		if _, err := ParseRate(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestAnErrorCannotHideAWrongAnswer(t *testing.T) {
	limits := Limits{MaxWrong: new(0.0)}
	if limits.Hold([]Report{{Cases: 2, Repeat: 1, Loop: &Side{Errors: 1}}}) == nil {
		t.Error("an outage passed --max-wrong 0")
	}
}

func TestAnswersStayTextInReports(t *testing.T) {
	one, _ := parseCase(`{"input": {"a": "<script>"}, "output": {"a": 1}}`)
	side := tally("<script>", []trial{{answer: []byte(`{"a": "<script>"}`), feedback: "<script>"}}, []testCase{one})
	for _, render := range []func([]Report) ([]byte, error){HTML, JUnit} {
		page, err := render([]Report{{Command: "c", Cases: 1, Repeat: 1, Loop: side}})
		if err != nil || strings.Contains(string(page), "<script>") {
			t.Errorf("%v: %s", err, page)
		}
	}
}

func TestOnlyACaseThatNoAnswerCanMeetIsRefused(t *testing.T) {
	var output schema.Schema
	_ = json.Unmarshal([]byte(`{"required": ["n", "s"], "$defs": {"e": {"enum": ["bug", "other"]}}, "properties": {
		"n": {"type": "number", "maximum": 9}, "s": {"type": "string", "maxLength": 5}, "e": {"$ref": "#/$defs/e"},
		"maybe": {"anyOf": [{"type": "null"}, {"type": "string"}]}, "list": {"type": "array"},
		"o": {"type": "object", "properties": {"d": {"default": 1}}}}}`), &output)
	for expected, possible := range map[string]bool{
		`"n": 1.0`: true, `"n": "1"`: false, `"n": 10`: false, `"n": null`: false,
		`"n": {"$anyOf": ["1", 1]}`: true, `"n": {"$anyOf": ["1", 10]}`: false,
		`"e": "Bug"`: false, `"e": {"$contains": ["BU"]}`: true, `"e": {"$contains": ["x"]}`: false,
		`"list": {"$lacks": ["a"]}`: false, `"list": [{"$contains": ["a"]}]`: false,
		`"maybe": {"$contains": [12]}`: true, `"s": {"$contains": ["too long"]}`: false,
		`"s": {"$contains": ["ab"], "$lacks": ["B"]}`: false, `"s": {"$contains": ["b"], "$lacks": ["ab"]}`: true,
		`"s": {"$lacks": [""]}`: false, `"s": {"$anyOf": ["a"], "$contains": ["b"]}`: false,
		`"o": {}`: false, `"o": {"d": 2}`: true,
	} {
		parsed, _ := value.Parse([]byte("{" + expected + "}"))
		for name, want := range parsed.(*value.Object).All() {
			if err := newField(&output, name).canMeet(want); (err == nil) != possible {
				t.Errorf("%s: got %v", expected, err)
			}
		}
	}
}
