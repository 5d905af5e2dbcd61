package runtime_test

import (
	"testing"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/testdata/support/expect"
)

func TestARedactionKeepsTheUsersOwnText(t *testing.T) {
	m := &scripted{answers: []string{field("redacted", "It's \"[REDACTED]\".\nBye")}}
	rt := start(t, runtime.Options{Model: m}, "")
	got := solve(t, rt, "redact_pii", field("text", "It’s “kai@example.org”.\r\nBye\r\n"))
	expect.Equal(t, "the result", standing(got), "ok=true code= skipped=[] unchecked=[] calls=1")
	expect.Equal(t, "the output", sameJSON(got.Output, []byte(field("redacted", "It’s “[REDACTED]”.\r\nBye\r\n"))), true)
}

const twoNames = `{"text": "Kai met Mira.", "kinds": ["name"]}`

func TestCodeDoesNotVouchThatNamesAreGone(t *testing.T) {
	rt := start(t, runtime.Options{Checker: runtime.CheckerOff}, "")
	got := verify(t, rt, "redact_pii", twoNames, field("redacted", "[REDACTED] met Mira."))
	expect.Equal(t, "the result", standing(got),
		"ok=true code= skipped=[no_name_left only_names_and_addresses] unchecked=[redacted] calls=0")
}

func TestTheCheckerFindsANameWithoutHandingItBack(t *testing.T) {
	const found = `{"verdicts": [{"id": 1, "quotes": ["Mira"], "reason": "it names Mira", "verdict": "contradicted"},
		{"id": 2, "quotes": ["Kai"], "reason": "a name", "verdict": "supported"}]}`
	rt := start(t, runtime.Options{Model: &scripted{answers: []string{found}}}, "")
	got := verify(t, rt, "redact_pii", twoNames, field("redacted", "[REDACTED] met Mira."))
	expect.Equal(t, "the feedback", got.Verdict.Feedback, "no_name_left: a person's name is left; replace each, whole")
}

func TestTheCheckerRefusesAHiddenWordThatIsNoName(t *testing.T) {
	const found = `{"verdicts": [{"id": 1, "quotes": [], "reason": "there is none", "verdict": "supported"},
		{"id": 2, "quotes": ["Kai Berg"], "reason": "a name", "verdict": "supported"},
		{"id": 3, "quotes": ["on Monday"], "reason": "Monday is a day", "verdict": "contradicted"}]}`
	rt := start(t, runtime.Options{Model: &scripted{answers: []string{found}}}, "")
	got := verify(t, rt, "redact_pii", `{"text": "Kai Berg paid on Monday.", "kinds": ["name"]}`,
		field("redacted", "[REDACTED] paid on [REDACTED]."))
	expect.Equal(t, "the feedback", got.Verdict.Feedback, "only_names_and_addresses: a [REDACTED] hides words that are "+
		"not of the given kinds; leave products, firms, days and other words with capitals as they are")
}
