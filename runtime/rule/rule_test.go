package rule_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/conductor/conductor/runtime/rule"
	"github.com/conductor/conductor/runtime/rule/internal/ruletest"
)

func TestAUsersFunction(t *testing.T) {
	type pair struct {
		Left  string `json:"left"`
		Right []int  `json:"right"`
	}
	library := ruletest.Library(t,
		rule.Function{Name: "count", Func: func(s string) int { return len(s) }},
		rule.Function{Name: "swap", Func: func(p pair) (pair, error) {
			if len(p.Right) == 0 {
				return p, errors.New("nothing to swap")
			}
			return pair{fmt.Sprint(p.Right[0]), []int{len(p.Left)}}, nil
		}},
		rule.Function{Name: "boom", Func: func() bool { panic("a slip") }},
	)
	for source, want := range map[string]string{
		`count("é")`:                     "2",
		`swap({left: "ab", right: [7]})`: `{"left":"7","right":[2]}`,
		`swap({left: "ab", right: []})`:  "error: nothing to swap",
		`boom()`:                         "error: a slip",
	} {
		if got := ruletest.Evaluate(t, library, source); got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
	if _, err := rule.NewLibrary(rule.Function{Name: "f", Func: func(chan int) int { return 0 }}); err == nil {
		t.Error("a function of a channel was accepted")
	}
}

func TestFailGivesAFailure(t *testing.T) {
	_, _, err := ruletest.Compile(t, `fail("no good")`).Test(t.Context(), &rule.Env{})
	if failure, ok := errors.AsType[*rule.Failure](err); !ok || failure.Message != "no good" {
		t.Errorf("got %#v", err)
	}
}

func TestTemplates(t *testing.T) {
	template, err := ruletest.Library(t).Template(`{{ "{{" }} {{input.text}} {{ {a: {b: input.big}} }} }}`)
	if err != nil {
		t.Fatal(err)
	}
	got, err := template.Render(t.Context(), ruletest.Env(t))
	if want := `{{ 日本語😀 {"a":{"b":9007199254740993}} }}`; got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
