package eval_test

import (
	"context"
	"errors"
	"testing"

	"github.com/conductor/conductor/runtime/internal/expr/eval"
	"github.com/conductor/conductor/runtime/internal/expr/exprtest"
	"github.com/conductor/conductor/runtime/internal/expr/functions"
)

func TestControlFlow(t *testing.T) {
	exprtest.ExpectValues(t, `
		let words = 3; words + 1 => 4
		let count = 3; count + 1 => 4
		if input.price > 1 { "a" } else { "b" } => "a"
		fail("no good") => error: no good`)
}

func TestLoops(t *testing.T) {
	exprtest.ExpectValues(t, `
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
	exprtest.ExpectValues(t, `
		repeat("x", 1000000000) => error: it ran past its memory limit
		1..1000000000 => error: it ran past its memory limit
		reduce(1..100, #acc + #acc, "x") => error: it ran past its memory limit
		toJSON(reduce(1..100, [#acc, #acc], 1)) => error: it ran past its memory limit`)
}

func TestACancelledRuleStops(t *testing.T) {
	program := exprtest.Compile(t, "let a = 1..100000; all(a, let n = #; all(a, # + n > 0))")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	passed, _, err := program.Test(ctx, &eval.Env{})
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
		passed, why, err := exprtest.Compile(t, c.source).Test(t.Context(), exprtest.Env(t))
		if passed || err != nil || why != c.want {
			t.Errorf("%s: %v, %v\n got %s\nwant %s", c.source, passed, err, why, c.want)
		}
	}
}

func TestFailGivesAFailure(t *testing.T) {
	_, _, err := exprtest.Compile(t, `fail("no good")`).Test(t.Context(), &eval.Env{})
	if failure, ok := errors.AsType[*functions.Failure](err); !ok || failure.Message != "no good" {
		t.Errorf("got %#v", err)
	}
}

func TestTemplates(t *testing.T) {
	template, err := eval.CompileTemplate(exprtest.Library(t), `{{ "{{" }} {{input.text}} {{ {a: {b: input.big}} }} }}`)
	if err != nil {
		t.Fatal(err)
	}
	got, err := template.Render(t.Context(), exprtest.Env(t))
	if want := `{{ 日本語😀 {"a":{"b":9007199254740993}} }}`; got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}
