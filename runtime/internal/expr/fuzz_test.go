package expr_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/internal/expr/eval"
	"github.com/conductor/conductor/runtime/internal/expr/exprtest"
	"github.com/conductor/conductor/runtime/internal/expr/typecheck"
	"github.com/conductor/conductor/runtime/schema"
	"github.com/conductor/conductor/runtime/value"
)

func FuzzAnExpressionGivesAValueOrAnError(f *testing.F) {
	f.Add(`input.items | map(.n * 2) | sum()`)
	f.Add("let t = input.text; t[1:] matches `^\\p{L}+` ? len(t) : fail('no')")
	f.Add(`{a: input.none ?? 1 / 3, "b": 1..3}`)
	f.Add(`grounded(input.price, "$19.99")`)
	library := exprtest.Library(f)
	f.Fuzz(func(t *testing.T, source string) {
		if exprtest.Evaluate(t, library, source) == "" {
			t.Error("it gave nothing")
		}
	})
}

func FuzzJSONSurvivesReadingAndWriting(f *testing.F) {
	f.Add([]byte(exprtest.Sample))
	f.Add([]byte(`[1e400, -0.0, "\ud83d\ude00", {"":{}}]`))
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := value.Parse(data)
		if err != nil {
			return
		}
		written := value.Marshal(v)
		again, err := value.Parse(written)
		if err != nil || !value.Equal(v, again) || !json.Valid(written) {
			t.Errorf("%q became %q: %v", data, written, err)
		}
	})
}

func FuzzTheCheckerFindsWhatDoesNotCompile(f *testing.F) {
	f.Add(`Say {{ input.a != nil && len(input.a) > 1 ? {b: "}}"} : map(input.l, #.n + 1) }} {{ "{{" }}`)
	f.Add("{{ let x = input.l | filter(.n in 1..3); grounded(x, input?.a[1:]) || type(x) == 'int' }}")
	library := exprtest.Library(f)
	input := exprtest.Object(f, `{"type": "object", "required": ["l"], "properties": {
		"a": {"type": "string"},
		"l": {"type": "array", "items": {"properties": {"n": {"enum": [1, "b"]}}}}}}`)
	scope := typecheck.Scope{Vars: map[string]*schema.Schema{"input": schema.New(input), "output": schema.New(input)}}
	f.Fuzz(func(t *testing.T, source string) {
		_, err := eval.CompileTemplate(library, source)
		if err != nil && typecheck.Template(library, source, scope).Problems == nil {
			t.Errorf("the checker passed it: %v", err)
		}
		source = strings.Trim(source, "{}")
		_, err = eval.Compile(library, source)
		if err != nil && typecheck.Rule(library, source, scope).Problems == nil {
			t.Errorf("the checker passed it: %v", err)
		}
	})
}
