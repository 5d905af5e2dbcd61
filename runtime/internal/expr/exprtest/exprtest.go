// Package exprtest helps the tests of the rule language to run expressions. Start with ExpectValues.
package exprtest

import (
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/internal/expr/eval"
	"github.com/conductor/conductor/runtime/internal/expr/functions"
	"github.com/conductor/conductor/runtime/rule"
	"github.com/conductor/conductor/runtime/value"
)

// Sample is the variable input of the expressions that this package runs.
const Sample = `{"big": 9007199254740993, "price": 19.99, "text": "日本語😀", "none": null,
	"items": [{"n": 1, "s": "b"}, {"n": 2.5, "s": "a"}]}`

// Library returns the standard functions and the given ones.
func Library(t testing.TB, own ...rule.Function) *functions.Library {
	t.Helper()
	library, err := rule.NewLibrary(own...)
	if err != nil {
		t.Fatal(err)
	}
	return library.Functions
}

// Object parses a JSON object.
func Object(t testing.TB, json string) *value.Object {
	t.Helper()
	v, err := value.Parse([]byte(json))
	if err != nil {
		t.Fatal(err)
	}
	return v.(*value.Object)
}

// Env returns an environment with Sample as its input.
func Env(t testing.TB) *eval.Env {
	t.Helper()
	return &eval.Env{Vars: map[string]value.Value{"input": Object(t, Sample)}}
}

// Compile compiles an expression with the standard functions.
func Compile(t testing.TB, source string) *eval.Program {
	t.Helper()
	program, err := eval.Compile(Library(t), source)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return program
}

// Evaluate returns the value of an expression as JSON, or "error: " and its error.
func Evaluate(t testing.TB, library *functions.Library, source string) string {
	t.Helper()
	program, err := eval.Compile(library, source)
	if err != nil {
		return "error: " + err.Error()
	}
	result, err := program.Eval(t.Context(), Env(t))
	if err != nil {
		return "error: " + err.Error()
	}
	return string(value.Marshal(result))
}

// ExpectValues runs lines of `expression => JSON`. An error need only start as given. A ´ stands for a backtick.
func ExpectValues(t *testing.T, lines string) {
	t.Helper()
	library := Library(t)
	for line := range strings.Lines(strings.TrimSpace(strings.ReplaceAll(lines, "´", "`"))) {
		source, want, _ := strings.Cut(strings.TrimSpace(line), " => ")
		got := Evaluate(t, library, source)
		if strings.HasPrefix(want, "error") && strings.HasPrefix(got, want) {
			continue
		}
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}
