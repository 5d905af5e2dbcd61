package runtime_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/internal/expr/eval"
	"github.com/conductor/conductor/runtime/internal/expr/functions"
	"github.com/conductor/conductor/runtime/internal/text/corpus"
	"github.com/conductor/conductor/runtime/value"
)

// atScale runs a benchmark on each kind of text s, at 1 MB and 10 MB.
func atScale(b *testing.B, name string, run func(b *testing.B, env func() *eval.Env)) {
	for _, kind := range corpus.Kinds {
		for _, megabytes := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s/%s/%dMB", name, kind, megabytes), func(b *testing.B) {
				s := corpus.Large(kind, megabytes*1_000_000)
				b.SetBytes(int64(len(s)))
				run(b, func() *eval.Env { return &eval.Env{Vars: map[string]value.Value{"s": s}, Size: len(s)} })
			})
		}
	}
}

func evaluate(b *testing.B, source string, env *eval.Env) value.Value {
	library := functions.Standard()
	program, err := eval.Compile(library, source)
	if err != nil {
		b.Fatal(err)
	}
	v, err := program.Eval(b.Context(), env)
	if err != nil {
		b.Fatal(err)
	}
	return v
}

func BenchmarkCommandsAtScale(b *testing.B) {
	rt := start(b, runtime.Options{}, "")
	inputs := map[string]string{
		"normalize_phone": `{phone: s}`,
		"truncate":        `{text: s, max: int(len(s) / 2)}`,
		"base64_decode":   `{encoded: toBase64(s)}`,
		"json_minify":     `{json: toJSON(split(s, "2"))}`,
		"template_fill":   `{template: replace(s, "25", "{{k}}"), data: {k: 1}}`,
	}
	for _, c := range rt.Commands() {
		if !rt.Pure(c.Name) {
			continue
		}
		atScale(b, c.Name, func(b *testing.B, env func() *eval.Env) {
			source := `{text: s}`
			if inputs[c.Name] != "" {
				source = inputs[c.Name]
			}
			input := string(value.Marshal(evaluate(b, source, env())))
			for b.Loop() {
				if result := solve(b, rt, c.Name, input); result.OK == (c.Name == "normalize_phone") {
					b.Fatal(result.Verdict.Feedback)
				}
			}
		})
	}
}

// The functions that do more than one call of Go's standard library.
var atScaleCalls = []string{
	`grounded(concat(urls(s), dates(s), take(numbers(s), int(len(s) / 100)), ["zorvex 5"]), s)`,
	`fitsLabels({march: 25, council: "June"}, s)`, `valuesUnder("call", s)`, `together(["March", 25], s)`,
	`containsInOrder(s, split(s, "2"))`,
	`numbersNotIn(s, s + " ")`, `datesNotIn(s, s + " ")`, `namesNotIn(s, s + " ")`, `overlap(s, s + " ")`,
	`sentencesNotIn(s, s + " ")`, `quantitiesNotIn(s, s + " ")`, `datesReadTwice(dates(s), s)`,
	`onlyReplaced(s, replace(s, "25", "§"), "§", ["25"])`, `replacedSpans(s, replace(s, "25", "§"), "§")`,
	`unredacted(s, s, "§", ["email", "phone", "card", "iban", "ssn", "secret"])`,
	`carryMarks(s, replace(s, "Rao", "§"), "§", ["name", "address"])`,
	`keepsJSON([1], "[" + s)`, `repairJSON(toJSON(split(s, "25"))[:-1])`, `jsonLeaves(toJSON(split(s, "25")))`,
	`graphemes(s)`, `tokens(s)`, `words(s)`, `nameParts(s)`, `lines(s)`, `sentences(s)`,
	`urls(s)`, `emails(s, "possible")`, `phones(s)`, `dates(s)`, `numbers(s)`,
	`keepsPlaceholders(s, s, "fr")`, `copiedBranches(s, s, "fr")`, `wording(s)`, `expectedLength(s, "fr")`,
	`placeholders(s)`, `languageFit(s, "fr") + join(languageCodes(s))`,
	`findAll(s, "[0-9]+")`, `findGroups(s, "(2)(5)")`, `replaceAll(s, "[0-9]+", "$&")`, `splitAll(s, "[0-9]+")`,
	`lower(s)`, `upper(s)`, `fold(s)`, `normalize(s)`, `asciiDigits(s)`, `transliterate(s)`,
	`cut(s, len(s) - 1)`, `fromBase64(toBase64(s))`,
	`uniq(split(s, "2"))`, `repeated(split(s, "2"))`, `without(split(s, "2"), split(s, "1"))`,
	`sort(split(s, "2"))`, `groupBy(split(s, "2"), len(#))`,
	`count(split(s, "2"), # in split(s, "1"))`, `fromJSON(toJSON(split(s, "2")))`, `fromCSV(s)`,
}

func BenchmarkFunctionsAtScale(b *testing.B) {
	for _, source := range atScaleCalls {
		name, _, _ := strings.Cut(source, "(")
		atScale(b, name, func(b *testing.B, env func() *eval.Env) {
			for b.Loop() {
				evaluate(b, source, env())
			}
		})
	}
}
