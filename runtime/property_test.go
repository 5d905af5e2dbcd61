package runtime_test

import (
	"math/rand/v2"
	"testing"

	"github.com/conductor/conductor/runtime"
	"github.com/conductor/conductor/runtime/internal/expr/eval"
	"github.com/conductor/conductor/runtime/internal/expr/functions"
	"github.com/conductor/conductor/runtime/internal/text/corpus"
	"github.com/conductor/conductor/runtime/registry"
	"github.com/conductor/conductor/runtime/value"
)

// For each pure command: an input made from any text a and number n, and what holds of its output o.
// The call must succeed, so the command's own rules hold too. again is the output for a second input.
var pureProperties = map[string]struct{ input, second, holds string }{
	"slugify":        {`{text: a + " x"}`, `{text: o.slug}`, `again == o`},
	"to_snake_case":  {`{text: a + " x"}`, `{text: o.snake}`, `again == o`},
	"word_count":     {`{text: a}`, `{text: a + " " + a}`, `again == {words: 2 * o.words, chars: 2 * o.chars + 1}`},
	"truncate":       {`{text: a, max: n}`, `{text: o.text, max: n}`, `again == o && (o.text == a) == (len(a) <= n)`},
	"dedupe_lines":   {`{text: a + "\n"}`, `{text: a + "\n" + a + "\n"}`, `again == o`},
	"extract_urls":   {`{text: a}`, `{text: join(o.urls, "\n")}`, `again == o`},
	"extract_emails": {`{text: a}`, `{text: join(o.emails, "\n")}`, `again == o`},
	"base64_encode":  {`{text: a}`, `{text: a + "abc"}`, `len(again.encoded) == len(o.encoded) + 4`},
	"base64_decode": {
		`{encoded: toBase64(a)}`,
		`{encoded: trim(toBase64(a), "=") + "\r\n"}`,
		`o.text == a && again == o`,
	},
	"json_minify": {
		`{json: "[ " + toJSON(a) + " ,\n 1.50 ]"}`,
		`{json: o.minified}`,
		`again == o && fromJSON(o.minified) == [a, 1.5]`,
	},
	"template_fill": {
		`{template: "<{{ k }}|{{n}}>", data: {k: a, n: n}}`,
		`{template: "{{k}}", data: {k: a}}`,
		`o.result == "<" + again.result + "|" + string(n) + ">" && again.result == a`,
	},
	"normalize_phone": { // no country has the code +89, so any length will do
		`{phone: "+" + join(map(1..6 + n % 10, string((# + 7) % 10)), ["", " ", "-", "."][n % 4])}`,
		`{phone: o.normalized}`,
		`again == o && len(o.normalized) == 7 + n % 10`,
	},
}

func TestPureCommandProperties(t *testing.T) {
	rt := start(t, runtime.Options{}, "")
	library := functions.Standard()
	for _, c := range rt.Commands() {
		if !rt.Pure(c.Name) {
			continue
		}
		p, random := pureProperties[c.Name], rand.New(rand.NewPCG(1, 2))
		vars := map[string]value.Value{}
		evaluate := func(source string) value.Value {
			program, err := eval.Compile(library, source)
			if err != nil {
				t.Fatalf("%s: %v", c.Name, err)
			}
			v, err := program.Eval(t.Context(), &eval.Env{Vars: vars})
			if err != nil {
				t.Fatalf("%s: %s: %v", c.Name, source, err)
			}
			return v
		}
		for range 300 {
			vars["a"], vars["n"] = corpus.Text(random), random.IntN(20)
			vars["o"] = output(t, rt, c, evaluate(p.input))
			vars["again"] = output(t, rt, c, evaluate(p.second))
			if evaluate(p.holds) != true {
				text, first, again := value.Marshal(vars["a"]), value.Marshal(vars["o"]), value.Marshal(vars["again"])
				t.Errorf("%s: %s is false for %s: %s, then %s", c.Name, p.holds, text, first, again)
				break
			}
		}
	}
}

func output(t *testing.T, rt *runtime.Runtime, c *registry.Command, input value.Value) value.Value {
	t.Helper()
	result := solve(t, rt, c.Name, string(value.Marshal(input)))
	if !result.OK {
		t.Fatalf("%s %s: %s", c.Name, value.Marshal(input), result.Verdict.Feedback)
	}
	v, _ := value.Parse(result.Output)
	return v
}
