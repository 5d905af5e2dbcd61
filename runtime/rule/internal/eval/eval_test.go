package eval_test

import (
	"context"
	"errors"
	"testing"

	"github.com/conductor/conductor/runtime/rule"
	"github.com/conductor/conductor/runtime/rule/internal/ruletest"
)

func TestControlFlow(t *testing.T) {
	ruletest.ExpectValues(t, `
		let words = 3; words + 1 => 4
		let count = 3; count + 1 => 4
		if input.price > 1 { "a" } else { "b" } => "a"
		fail("no good") => error: no good`)
}

func TestLoops(t *testing.T) {
	ruletest.ExpectValues(t, `
		sum([0.1, 0.2, 0.3]) => 0.6
		sum(input.items, .n) => 3.5
		sum([]) => 0
		sortBy(input.items, .s) | map(.n) => [2.5,1]
		[count([1, 2], # > 1), find([1, 2], # > 1), findIndex([1, 2], # > 1), one([1], # > 0)] => [1,2,1,true]
		reduce([1, 2], #acc + #, 10) => 13
		groupBy([1, 2, 3], # % 2) => {"1":[1,3],"0":[2]}
		map([[1, 2], [3]], sum(#) + len(input.items)) => [5,5]
		map([1, 2], let n = #; count([1, 2, 3], # > n)) => [2,1]`)
}

func TestMemoryIsLimited(t *testing.T) {
	ruletest.ExpectValues(t, `
		repeat("x", 1000000000) => error: it ran past its memory limit
		1..1000000000 => error: it ran past its memory limit
		reduce(1..100, #acc + #acc, "x") => error: it ran past its memory limit
		toJSON(reduce(1..100, [#acc, #acc], 1)) => error: it ran past its memory limit`)
}

func TestACancelledRuleStops(t *testing.T) {
	program := ruletest.Compile(t, "let a = 1..100000; all(a, let n = #; all(a, # + n > 0))")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	passed, _, err := program.Test(ctx, &rule.Env{})
	if passed || !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled rule gave %v, %v", passed, err)
	}
}

func TestAFalseRuleSaysWhy(t *testing.T) {
	for _, c := range []struct{ source, want string }{
		{`input.price > 1 && len(input.items) == 3`, "len(input.items) == 3 is false (len(input.items) is 2)"},
		{`all(input.items, .n < 2)`, `.n < 2 is false (# is input.items[1], {"n":2.5,"s":"a"}, and .n is 2.5)`},
		{`!(input.text contains "本")`, `input.text contains "本" is true (input.text is "日本語😀")`},
	} {
		passed, why, err := ruletest.Compile(t, c.source).Test(t.Context(), ruletest.Env(t))
		if passed || err != nil || why != c.want {
			t.Errorf("%s: %v, %v\n got %s\nwant %s", c.source, passed, err, why, c.want)
		}
	}
}
