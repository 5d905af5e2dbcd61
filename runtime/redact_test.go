package runtime_test

import (
	"fmt"
	"testing"

	"github.com/conductor/conductor/runtime"
)

func TestCodeRedactsOnlyWhereNothingIsInDoubt(t *testing.T) {
	rt := start(t, runtime.Options{}, "") // without a model, a doubt ends as an outage
	for text, want := range map[string]string{
		"Thanks, all good.": "Thanks, all good.",
		"Order 5530912 of 2026-01-15: call 212-555-0188, kai@example.org": "Order 5530912 of 2026-01-15: call [REDACTED], [REDACTED]",
		"a@example.org and ba@example.org":                                "[REDACTED] and [REDACTED]",
		"GET /join?mail=ilva%40example.org":                               "",
		"write to kai (at) example":                                       "",
		"kai at example dot org":                                          "",
		"it is 5550188":                                                   "",
		"2 1 2 5 5 5 0 1 8 8":                                             "",
		"two one two, five five five, oh one eight eight":                 "",
		"(202) 555-0177 ext. 4":                                           "",
	} {
		got := solve(t, rt, "redact_pii", fmt.Sprintf(`{"text":%q}`, text))
		if want == "" && got.Code != runtime.Backend || want != "" && string(got.Output) != fmt.Sprintf(`{"redacted":%q}`, want) {
			t.Errorf("%s: got %s%s", text, got.Output, got.Code)
		}
	}
}
