package rule_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/rule"
	"github.com/conductor/conductor/runtime/value"
)

func FuzzAnExpressionGivesAValueOrAnError(f *testing.F) {
	for _, source := range []string{
		`input.items | map(.n * 2) | sum()`, "let t = input.text; t[1:] matches `^\\p{L}+` ? len(t) : fail('no')", `{a: input.none ?? 1 / 3, "b": 1..3}`, `grounded(input.price, "$19.99")`,
	} {
		f.Add(source)
	}
	l := library(f)
	f.Fuzz(func(t *testing.T, source string) {
		if evaluate(t, l, source) == "" {
			t.Error("it gave nothing")
		}
	})
}

func FuzzJSONSurvivesReadingAndWriting(f *testing.F) {
	f.Add([]byte(sample))
	f.Add([]byte(`[1e400, -0.0, "\ud83d\ude00", {"":{}}]`))
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := value.Parse(data)
		if err != nil {
			return
		}
		if again, err := value.Parse(value.Marshal(v)); err != nil || !value.Equal(v, again) || !json.Valid(value.Marshal(v)) {
			t.Errorf("%q became %q: %v", data, value.Marshal(v), err)
		}
	})
}

func FuzzTheCheckerFindsWhatDoesNotCompile(f *testing.F) {
	f.Add(`Say {{ input.a != nil && len(input.a) > 1 ? {b: "}}"} : map(input.l, #.n + 1) }} {{ "{{" }}`)
	f.Add("{{ let x = input.l | filter(.n in 1..3); grounded(x, input?.a[1:]) || type(x) == 'int' }}")
	l := library(f)
	input := parse(f, `{"type":"object","properties":{"a":{"type":"string"},"l":{"type":"array","items":{"properties":{"n":{"enum":[1,"b"]}}}}},"required":["l"]}`).(*value.Object)
	f.Fuzz(func(t *testing.T, source string) {
		scope := rule.Scope{Vars: map[string]*value.Object{"input": input, "output": input}}
		if _, err := l.Template(source); err != nil && l.CheckTemplate(source, scope).Problems == nil {
			t.Errorf("the checker passed it: %v", err)
		}
		source = strings.Trim(source, "{}")
		if _, err := l.Compile(source); err != nil && l.CheckRule(source, scope).Problems == nil {
			t.Errorf("the checker passed it: %v", err)
		}
	})
}
