package rule_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/conductor/conductor/runtime/internal/expr/exprtest"
	"github.com/conductor/conductor/runtime/rule"
)

func TestAUsersFunction(t *testing.T) {
	type pair struct {
		Left  string `json:"left"`
		Right []int  `json:"right"`
	}
	library := exprtest.Library(t,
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
		if got := exprtest.Evaluate(t, library, source); got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
	if _, err := rule.NewLibrary(rule.Function{Name: "f", Func: func(chan int) int { return 0 }}); err == nil {
		t.Error("a function of a channel was accepted")
	}
}
