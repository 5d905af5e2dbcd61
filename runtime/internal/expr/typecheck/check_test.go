package typecheck_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/internal/expr/exprtest"
	"github.com/conductor/conductor/runtime/internal/expr/typecheck"
	"github.com/conductor/conductor/runtime/schema"
)

const inputSchema = `{
	"type": "object", "additionalProperties": false, "required": ["text", "items", "mood"],
	"properties": {
		"text": {"type": "string"},
		"note": {"type": "string"},
		"k": {"type": "integer", "default": 1},
		"mood": {"enum": ["glad", "sad"]},
		"items": {
			"type": "array",
			"items": {"type": "object", "additionalProperties": false, "properties": {"n": {"type": "number"}}}
		}
	}
}`

func TestTheCheckerFindsFaults(t *testing.T) {
	scope := typecheck.Scope{Vars: map[string]*schema.Schema{"input": schema.New(exprtest.Object(t, inputSchema))}}
	for source, want := range map[string]string{
		`input.note == nil || len(input.note) > input.k`: "",
		`all(filter(input.items, .n != nil), .n > 0)`:    "",
		`len(input.note ?? "") > 0`:                      "",
		`input.txet == "" && lenn(input.text) > 0`:       "unknown-field@6 unknown-function@20",
		`first(input.items).m == 1`:                      "unknown-field@19",
		`len(input.note) > 0`:                            "unguarded-optional@4",
		`all(input.items, .n > 0)`:                       "unguarded-optional@17",
		`input.text`:                                     "not-boolean@0",
		`input.text > 1`:                                 "type-mismatch@11",
		`input.mood == "mad"`:                            "type-mismatch@14",
		`input.text matches "("`:                         "bad-pattern@19",
		`now() > 1`:                                      "unknown-function@0",
		`text == ""`:                                     "unknown-name@0",
		`input.text = ""`:                                "expr-syntax@11",
	} {
		var got []string
		for _, p := range typecheck.Rule(exprtest.Library(t), source, scope).Problems {
			got = append(got, fmt.Sprint(p.Code, "@", p.Offset))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", source, got, want)
		}
	}
}
