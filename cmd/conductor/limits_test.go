package main

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
)

// limit is a row of docs/limits.md. At it the outcome has taken, and past it the refusal in its place.
type limit struct {
	row string
	// past is one more than at unless it is given, as it must be for a limit of time.
	at, past       int
	try            func(s *sandbox, n int) string
	taken, refusal string
}

func TestEachLimitFromBothSides(t *testing.T) {
	if t.Parallel(); testing.Short() {
		t.Skip("under the race detector, the limits of time would be reached before those of size")
	}
	page, _ := os.ReadFile(repository("docs", "limits.md"))
	_, table, _ := strings.Cut(string(page), "| Subject | Limit |\n|---|---|\n")
	limits := slices.Concat(limitsOfValues, limitsOfDefinitions, limitsOfServing, limitsOfProviders, limitsOfSupervising)
	for row := range strings.Lines(table) {
		const onAFakeClock = "| A person's time to answer one | 10 min" // in the gateway's own tests
		if !strings.HasPrefix(row, onAFakeClock) && !slices.ContainsFunc(limits, func(l limit) bool { return strings.HasPrefix(row, "| "+l.row) }) {
			t.Errorf("no test tries %s", row)
		}
	}
	for _, l := range limits {
		t.Run(l.row, func(t *testing.T) {
			t.Parallel()
			mustHold(t, table, "| "+l.row)
			mustHold(t, l.try(newSandbox(t), l.at), l.taken)
			past := l.try(newSandbox(t), cmp.Or(l.past, l.at+1))
			mustHold(t, past, l.refusal)
			mustLack(t, past, l.taken)
		})
	}
}

// filled puts as many spaces in place of the * as bring the text to a size.
func filled(text string, size int) string {
	return strings.Replace(text, "*", strings.Repeat(" ", size-len(text)+1), 1)
}

// numbered joins n pieces with commas. A # is the piece's number.
func numbered(n int, piece string) string {
	pieces := make([]string, n)
	for i := range pieces {
		pieces[i] = strings.ReplaceAll(piece, "#", fmt.Sprint(i))
	}
	return strings.Join(pieces, ",")
}

func nestedLists(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func defining(name, run string) string {
	return fmt.Sprintf(`{"commands":{%q:{"description":"d","input":{"n":{"type":"integer","default":0}},"output":{"x?":"_"},"run":%s,"verify":{"v":"output != nil"}}}}`, name, run)
}

func (s *sandbox) fed(input string, args ...string) string {
	cmd := s.command("conductor", args...)
	cmd.Stdin = strings.NewReader(input)
	out, _ := cmd.CombinedOutput()
	return string(out)
}

func (s *sandbox) compiles(name, file string) string {
	s.write("defs/"+name, file)
	return s.attempt("list", "--defs", "defs")
}

// evaluates runs an expression on the input {"n": n}.
func (s *sandbox) evaluates(expression string, n int) string {
	s.write("defs/a.json", defining("mine", `{"expr":`+quoted(expression)+`}`))
	return s.attempt("run", "--defs", "defs", "mine", fmt.Sprintf(`{"n":%d}`, n))
}

const answered, listed = `{"ok":true,"output"`, "DETERMINISM"

var limitsOfValues = []limit{
	{"An input | 16 MiB", 16 << 20, 0, func(s *sandbox, n int) string {
		return s.fed(filled(`{"phone":"202 555 0100"*}`, n), "run", "normalize_phone", "-")
	}, answered, "16 MiB"},
	{"An answer | 64 MiB", 64 << 20, 0, func(s *sandbox, n int) string {
		return s.fed(filled(`{"slug":"a"*}`, n), "verify", "slugify", `{"text":"a"}`, "-")
	}, answered, "64 MiB"},
	{"An answer | 64 MiB", 64<<20 - len(`{"x":["",""]}`) - 1, 64<<20 - len(`{"x":["",""]}`) + 1, func(s *sandbox, n int) string {
		return s.evaluates(`let half = repeat("a", input.n / 2); {x: [half, half]}`, n)
	}, answered, "64 MiB"},
	{"Nesting in either | 200", 200, 0, func(s *sandbox, n int) string {
		return s.fed(`{"template":"","data":{"a":`+nestedLists(n-2)+`}}`, "run", "template_fill", "-")
	}, answered, "200 levels"},
	{"A number | 1,000", 1000, 0, func(s *sandbox, n int) string {
		return s.fed(`{"template":"","data":{"a":`+strings.Repeat("7", n)+`}}`, "run", "template_fill", "-")
	}, answered, "1000 digits"},
	{"Time of one expression | 5 s", 300, 100_000, func(s *sandbox, n int) string {
		return s.evaluates(`let l = 1..input.n; {x: all(l, let a = #; all(l, # + a > 0))}`, n)
	}, answered, "time limit of 5s"},
	// The input has 14 bytes, and the object takes 96.
	{"Memory of one expression | 64 MiB, and 128", 64<<20 + 14*128 - 96, 0, func(s *sandbox, n int) string {
		return s.evaluates(`{x: len(repeat("a", input.n))}`, n)
	}, answered, "memory limit"},
	{"Time of one pattern match | 1 s", 10, 60, func(s *sandbox, n int) string {
		return s.evaluates("{x: repeat('a', input.n) + '!' matches `^(a|aa?)+$`}", n)
	}, answered, "ran out of time"},
	{"A model's reply | 64 MiB", 64 << 20, 0, func(s *sandbox, n int) string {
		model := newAPI(s.t, func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprint(w, filled(`{"choices":[{"message":{"content":"{\"category\":\"bug\"}"}}]*}`, n))
		})
		s.write("home/config.yaml", "model: {backend: openai, url: '"+model.URL+"'}")
		return s.attempt("categorize", categorize)
	}, answered, "64 MiB"},
	{"A goal | 8 KiB", 8 << 10, 0, func(s *sandbox, n int) string {
		s.write("answers", `{"fitting":["slugify"]}`)
		return s.attempt("route", strings.Repeat("a", n), `{"text":"a"}`)
	}, answered, "8 KiB"},
	{"Steps of a plan | 20", 20, 0, func(s *sandbox, n int) string {
		s.write("answers", `{"name":"a","result":"{a: steps.s0.slug}","steps":[`+numbered(n, `{"as":"s#","command":"slugify","input":"input"}`)+`]}`)
		return s.attempt("plan", "a slug", `{"text":"a"}`)
	}, answered, "at most 20"},
}

var limitsOfDefinitions = []limit{
	{"A definition file or a config | 4 MiB", 4 << 20, 0, func(s *sandbox, n int) string {
		return s.compiles("a.json", filled(defining("mine", `{"expr":"{}"}`)+"*", n))
	}, listed, "4 MiB"},
	{"A definition file or a config | 4 MiB", 4 << 20, 0, func(s *sandbox, n int) string {
		s.write("home/config.json", filled("{}*", n))
		return s.attempt("list")
	}, listed, "4 MiB"},
	{"Nesting in that file | 100", 100, 0, func(s *sandbox, n int) string {
		return s.compiles("a.json", `{"x-deep":`+strings.Replace(nestedLists(n-1), "[]", "[1]", 1)+`,`+defining("mine", `{"expr":"{}"}`)[1:])
	}, listed, "100 levels"},
	{"Nesting in that file | 100", 100, 0, func(s *sandbox, n int) string {
		return s.compiles("a.yaml", `{"x-deep": `+strings.Replace(nestedLists(n-1), "[]", "[1]", 1)+`,`+defining("mine", `{"expr":"{}"}`)[1:])
	}, listed, "100 levels"},
	{"Nesting in that file | 100", 100, 0, func(s *sandbox, n int) string {
		return s.compiles("a.cue", "_deep: "+nestedLists(n)+"\n"+`commands: mine: {description: "d", input: {}, output: {}, run: expr: "{}", verify: v: "output != nil"}`)
	}, listed, "100 levels"},
	{"Values that a YAML file's aliases expand to | 100,000", 100_000, 0, func(s *sandbox, n int) string {
		return s.compiles("a.yaml", "x-a: &a [\n"+numbered(n-1, "1\n")+"]\nx-b: *a\ncommands: "+strings.TrimSuffix(defining("mine", `{"expr":"{}"}`)[len(`{"commands":`):], "}"))
	}, listed, "100000 values"},
	// The schema itself is a part, and so is each field and each reference. The padding buys a slow machine time.
	{"Parts of a schema, with references written out | 20,000", 20_000, 0, func(s *sandbox, n int) string {
		return s.compiles("a.cue", strings.Repeat(" ", 3<<20)+"\n_row: {"+numbered(98, "f#: int")+"}\n"+`commands: mine: {description: "d", output: {}, run: expr: "{}", verify: v: "output != nil", input: {`+
			numbered(199, "r#: _row")+","+numbered(n-1-199*100, "n#: int")+"}}")
	}, listed, "20000 parts"},
	{"Evaluating one file, CUE package or command | 5 s", 10, 100_000, func(s *sandbox, n int) string {
		return s.compiles("a.cue", fmt.Sprintf("_l: list.Range(0, %d, 1)\n", n)+`commands: mine: {description: "\(len([for a in _l for b in _l if a+b < 0 {a}]))", input: {}, output: {}, run: expr: "{}", verify: v: "output != nil"}`)
	}, listed, "limit of 5s or of 1 GiB"},
	{"A built registry, a lock file, a file of cases | 64 MiB", 64 << 20, 0, func(s *sandbox, n int) string {
		s.write("cases.jsonl", filled(`{"input":{"text":"a"},"output":{"slug":"a"}}`+"\n*", n))
		return s.attempt("eval", "slugify", "--cases", "cases.jsonl", "--dry-run")
	}, "1 case", "64 MiB"},
	{"A built registry, a lock file, a file of cases | 64 MiB", 64 << 20, 0, func(s *sandbox, n int) string {
		s.write("registry.json", filled(`{"format":"conductor-registry","version":1}*`, n))
		return s.attempt("list", "--defs", "registry.json")
	}, listed, "64 MiB"},
	{"A built registry, a lock file, a file of cases | 64 MiB", 64 << 20, 0, func(s *sandbox, n int) string {
		s.write("conductor.yaml", team+"providers: [{name: c, type: commands}]")
		s.write("conductor.lock", filled(`{"format":"conductor-lock","version":1,"providers":{}}*`, n))
		return s.attempt("validate")
	}, "✔", "64 MiB"},
	{"A command's name | 64", 64, 0, func(s *sandbox, n int) string {
		return s.compiles("a.json", defining(strings.Repeat("z", n), `{"expr":"{}"}`))
	}, listed, "up to 64"},
	{"`maxAttempts` | 10", 10, 0, func(s *sandbox, n int) string {
		return s.compiles("a.json", defining("mine", fmt.Sprintf(`{"model":{"prompt":"p","maxAttempts":%d}}`, n)))
	}, listed, "1 to 10"},
	{"A model's `timeout` | 1 h", 3600, 0, func(s *sandbox, n int) string {
		return s.compiles("a.json", defining("mine", fmt.Sprintf(`{"model":{"prompt":"p","timeout":"%ds"}}`, n)))
	}, listed, `at most "1h"`},
	{"Steps of a pipeline | 100", 100, 0, func(s *sandbox, n int) string {
		return s.compiles("a.json", defining("mine", `{"steps":[`+numbered(n, `{"as":"s#","command":"slugify","input":"{text: 'a'}"}`)+`],"result":"{}"}`))
	}, listed, "1 to 100"},
	{"Elements of an `each` | 1,000", 1000, 0, func(s *sandbox, n int) string {
		s.write("defs/a.json", defining("mine", `{"steps":[{"as":"a","command":"slugify","each":"1..input.n","input":"{text: 'a'}"}],"result":"{}"}`))
		return s.attempt("run", "--defs", "defs", "mine", fmt.Sprintf(`{"n":%d}`, n))
	}, answered, "at most 1000"},
	{"Commands within commands | 16", 16, 0, func(s *sandbox, n int) string {
		s.write("defs/c0.json", defining("c0", `{"expr":"{}"}`))
		for i := range n {
			s.write(fmt.Sprintf("defs/c%d.json", i+1), defining(fmt.Sprint("c", i+1), fmt.Sprintf(`{"steps":[{"as":"a","command":"c%d","input":"{}"}],"result":"{}"}`, i)))
		}
		return s.attempt("run", "--defs", "defs", fmt.Sprint("c", n), "{}")
	}, answered, "more than 16 deep"},
	// The object, its member, the key and the list are parts too.
	{"Size of an expression | 10,000", 10_000, 0, func(s *sandbox, n int) string {
		return s.evaluates("{x: ["+numbered(n-4, "1")+"]}", 0)
	}, answered, "10000 parts"},
}

var limitsOfSupervising = []limit{
	{"A hook's event | 64 MiB", 64 << 20, 0, func(s *sandbox, n int) string {
		return s.fed(filled(`{"hook_event_name":"SessionStart","session_id":"r"}*`, n), "hook") + s.read("home/hook-faults.jsonl") + s.attempt("status")
	}, "gates off", "64 MiB"},
	{"An agent's task, report, review or verdict | 256 KiB", 256 << 10, 0, func(s *sandbox, n int) string {
		worker := s.supervised("r").starts("worker", "", taskOf("T1", skip))
		return cmp.Or(worker.stops(tagged("report", filled(`{"task":"T1","status":"failed","summary":"It cannot be done."*}`, n))), "let through")
	}, "let through", "256 KiB"},
}
