package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/mock"
)

// limit is a row of docs/limits.md. At the limit the outcome has taken, and past it the refusal in its place.
type limit struct {
	row string
	at  int
	// past is one more than at unless it is given, as it must be for a limit of time.
	past int
	// heavy marks one that takes seconds or tens of megabytes to reach.
	heavy          bool
	try            func(s *sandbox, n int) string
	taken, refusal string
}

var limits = slices.Concat(limitsOfValues, limitsOfDefinitions, limitsOfServing, limitsOfProviders, limitsOfSupervising,
	limitsOfFormats, limitsOfScans, limitsOfTables)

func TestEachDocumentedLimitIsTried(t *testing.T) {
	page, err := os.ReadFile(repository("docs", "limits.md"))
	expect.NoError(t, err)
	_, table, _ := strings.Cut(string(page), "| Subject | Limit |\n|---|---|\n")
	for _, l := range limits {
		expect.Has(t, table, "| "+l.row)
	}
	const onAFakeClock = "| A person's time to answer one | 10 min" // in runtime/internal/call
	table = strings.Replace(table, timeToRead, "", 1)
	table = strings.Replace(table, limitsOfPages, "", 1)
	for row := range strings.Lines(table) {
		tried := slices.ContainsFunc(limits, func(l limit) bool { return strings.HasPrefix(row, "| "+l.row) })
		if !tried && !strings.HasPrefix(row, onAFakeClock) {
			t.Errorf("no test tries %s", row)
		}
	}
}

func TestEachLimitFromBothSides(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("under the race detector, the limits of time would be reached before those of size")
	}
	for _, l := range limits {
		t.Run(l.row, func(t *testing.T) {
			t.Parallel()
			if l.heavy {
				expect.Soak(t, "reaching it takes seconds or tens of megabytes")
			}
			expect.Has(t, l.try(newSandbox(t), l.at), l.taken)
			past := l.try(newSandbox(t), cmp.Or(l.past, l.at+1))
			expect.Has(t, past, l.refusal)
			expect.Lacks(t, past, l.taken)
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

func nested(depth int, core string) string {
	return strings.Repeat("[", depth) + core + strings.Repeat("]", depth)
}

// commandsOf returns the JSON of one command with a body, as the key commands has it.
func commandsOf(name, run string) string {
	const contract = `"input":{"n":{"type":"integer","default":0}},"output":{"x?":"_"},"verify":{"v":"output != nil"}`
	return fmt.Sprintf(`{%q:{"description":"d",%s,"run":%s}}`, name, contract, run)
}

// defining returns a whole file with that command.
func defining(name, run string) string { return `{"commands":` + commandsOf(name, run) + "}" }

const emptyBody = `{"expr":"{}"}`

// cueCommand returns a command in CUE with a description and the fields of an input.
func cueCommand(description, input string) string {
	const format = `commands: mine: {description: "%s", input: {%s}, output: {}, run: expr: "{}", ` +
		`verify: v: "output != nil"}`
	return fmt.Sprintf(format, description, input)
}

func (s *sandbox) compiles(name, file string) string {
	s.write("defs/"+name, file)
	return s.attempt("list", "--defs", "defs")
}

func (s *sandbox) compilesBody(run string) string { return s.compiles("a.json", defining("mine", run)) }

// runsBody runs a body on the input {"n": n}.
func (s *sandbox) runsBody(run string, n int) string {
	s.write("defs/a.json", defining("mine", run))
	return s.attempt("run", "--defs", "defs", "mine", fmt.Sprintf(`{"n":%d}`, n))
}

func (s *sandbox) evaluates(expression string, n int) string {
	return s.runsBody(`{"expr":`+mock.Quote(expression)+"}", n)
}

func (s *sandbox) takesData(value string) string {
	return s.fed(`{"template":"","data":{"a":`+value+"}}", "run", "template_fill", "-")
}

// What shows that a command gave an answer, and that the commands were listed.
const answered, listed = `{"ok":true,"output"`, "DETERMINISM"

const roomForTwoHalves = 64<<20 - len(`{"x":["",""]}`)

var limitsOfValues = []limit{{
	row: "An input | 16 MiB", at: 16 << 20, heavy: true, taken: answered, refusal: "16 MiB",
	try: func(s *sandbox, n int) string {
		return s.fed(filled(`{"phone":"202 555 0100"*}`, n), "run", "normalize_phone", "-")
	},
}, {
	row: "An answer | 64 MiB", at: 64 << 20, heavy: true, taken: answered, refusal: "64 MiB",
	try: func(s *sandbox, n int) string {
		return s.fed(filled(`{"slug":"a"*}`, n), "verify", "slugify", `{"text":"a"}`, "-")
	},
}, {
	row: "What one ellipsis in a quote leaves out | 400 characters", at: 400, taken: answered, refusal: "far apart",
	try: func(s *sandbox, n int) string {
		const text = `"The gate " + repeat("é", input.n) + " is red"`
		return s.evaluates(`{x: findQuote("The gate ... is red", `+text+`) ?? fail("too far apart")}`, n)
	},
}, {
	row: "An answer | 64 MiB", at: roomForTwoHalves - 1, past: roomForTwoHalves + 1, heavy: true,
	taken: answered, refusal: "64 MiB",
	try: func(s *sandbox, n int) string {
		return s.evaluates(`let half = repeat("a", input.n / 2); {x: [half, half]}`, n)
	},
}, {
	row: "Nesting in either | 200", at: 200, taken: answered, refusal: "200 levels",
	try: func(s *sandbox, n int) string { return s.takesData(nested(n-2, "")) },
}, {
	row: "A number | 1,000", at: 1000, taken: answered, refusal: "1000 digits",
	try: func(s *sandbox, n int) string { return s.takesData(strings.Repeat("7", n)) },
}, {
	row: "Time of one expression | 5 s", at: 300, past: 100_000, heavy: true, taken: answered, refusal: "time limit of 5s",
	try: func(s *sandbox, n int) string {
		return s.evaluates(`let l = 1..input.n; {x: all(l, let a = #; all(l, # + a > 0))}`, n)
	},
}, {
	// The input has 14 bytes, and the object takes 96.
	row: "Memory of one expression | 64 MiB, and 128", at: 64<<20 + 14*128 - 96, heavy: true,
	taken: answered, refusal: "memory limit",
	try: func(s *sandbox, n int) string { return s.evaluates(`{x: len(repeat("a", input.n))}`, n) },
}, {
	row: "Time of one pattern match | 1 s", at: 10, past: 60, heavy: true, taken: answered, refusal: "ran out of time",
	try: func(s *sandbox, n int) string {
		return s.evaluates("{x: repeat('a', input.n) + '!' matches `^(a|aa?)+$`}", n)
	},
}, {
	row: "A model's reply | 64 MiB", at: 64 << 20, heavy: true, taken: answered, refusal: "64 MiB",
	try: func(s *sandbox, n int) string {
		reply := filled(`{"choices":[{"message":{"content":"{\"category\":\"bug\"}"}}]*}`, n)
		s.write("home/config.yaml", "model: {backend: openai, url: '"+network.API(s.t, mock.Always(reply)).URL+"'}")
		return s.attempt("categorize", categorize)
	},
}, {
	row: "A goal | 8 KiB", at: 8 << 10, taken: answered, refusal: "8 KiB",
	try: func(s *sandbox, n int) string {
		s.write("answers", `{"fitting":["slugify"]}`)
		return s.attempt("route", strings.Repeat("a", n), `{"text":"a"}`)
	},
}, {
	row: "Steps of a plan | 20", at: 20, taken: answered, refusal: "at most 20",
	try: func(s *sandbox, n int) string {
		steps := numbered(n, `{"as":"s#","command":"slugify","input":"input"}`)
		s.write("answers", `{"name":"a","result":"{a: steps.s0.slug}","steps":[`+steps+"]}")
		return s.attempt("plan", "a slug", `{"text":"a"}`)
	},
}}

// deepFile is both JSON and YAML.
func deepFile(depth int) string {
	return `{"x-deep": ` + nested(depth-1, "1") + `,"commands":` + commandsOf("mine", emptyBody) + "}"
}

const largeFiles = "A built registry, a lock file, a file of cases | 64 MiB"

var limitsOfDefinitions = []limit{{
	row: "A definition file or a config | 4 MiB", at: 4 << 20, taken: listed, refusal: "4 MiB",
	try: func(s *sandbox, n int) string {
		return s.compiles("a.json", filled(defining("mine", emptyBody)+"*", n))
	},
}, {
	row: "A definition file or a config | 4 MiB", at: 4 << 20, taken: listed, refusal: "4 MiB",
	try: func(s *sandbox, n int) string {
		s.write("home/config.json", filled("{}*", n))
		return s.attempt("list")
	},
}, {
	row: "Nesting in that file | 100", at: 100, taken: listed, refusal: "100 levels",
	try: func(s *sandbox, n int) string { return s.compiles("a.json", deepFile(n)) },
}, {
	row: "Nesting in that file | 100", at: 100, taken: listed, refusal: "100 levels",
	try: func(s *sandbox, n int) string { return s.compiles("a.yaml", deepFile(n)) },
}, {
	row: "Nesting in that file | 100", at: 100, taken: listed, refusal: "100 levels",
	try: func(s *sandbox, n int) string {
		return s.compiles("a.cue", "_deep: "+nested(n, "")+"\n"+cueCommand("d", ""))
	},
}, {
	row: "Values that a YAML file's aliases expand to | 100,000", at: 100_000, heavy: true,
	taken: listed, refusal: "100000 values",
	try: func(s *sandbox, n int) string {
		aliases := "x-a: &a [\n" + numbered(n-1, "1\n") + "]\nx-b: *a\n"
		return s.compiles("a.yaml", aliases+"commands: "+commandsOf("mine", emptyBody))
	},
}, {
	row: "Parts of a schema, with references written out | 20,000", at: 20_000, heavy: true,
	taken: listed, refusal: "20000 parts",
	try: func(s *sandbox, n int) string {
		padding := strings.Repeat(" ", 3<<20) // a larger file has more time, which a slow machine needs
		// The schema itself is a part, and so is each field and each reference.
		row := "\n_row: {" + numbered(98, "f#: int") + "}\n"
		input := numbered(199, "r#: _row") + "," + numbered(n-1-199*100, "n#: int")
		return s.compiles("a.cue", padding+row+cueCommand("d", input))
	},
}, {
	row: "Evaluating one file, CUE package or command | 5 s", at: 10, past: 100_000, heavy: true,
	taken: listed, refusal: "limit of 5s or of 1 GiB",
	try: func(s *sandbox, n int) string {
		const quadratic = `\(len([for a in _l for b in _l if a+b < 0 {a}]))`
		return s.compiles("a.cue", fmt.Sprintf("_l: list.Range(0, %d, 1)\n", n)+cueCommand(quadratic, ""))
	},
}, {
	row: largeFiles, at: 64 << 20, heavy: true, taken: "1 case", refusal: "64 MiB",
	try: func(s *sandbox, n int) string {
		s.write("cases.jsonl", filled(`{"input":{"text":"a"},"output":{"slug":"a"}}`+"\n*", n))
		return s.attempt("eval", "slugify", "--cases", "cases.jsonl", "--dry-run")
	},
}, {
	row: largeFiles, at: 64 << 20, heavy: true, taken: listed, refusal: "64 MiB",
	try: func(s *sandbox, n int) string {
		s.write("registry.json", filled(`{"format":"conductor-registry","version":1}*`, n))
		return s.attempt("list", "--defs", "registry.json")
	},
}, {
	row: largeFiles, at: 64 << 20, heavy: true, taken: "✔", refusal: "64 MiB",
	try: func(s *sandbox, n int) string {
		s.write("conductor.yaml", mock.TeamWith(mock.Commands))
		s.write("conductor.lock", filled(`{"format":"conductor-lock","version":1,"providers":{}}*`, n))
		return s.attempt("validate")
	},
}, {
	row: "A command's name | 64", at: 64, taken: listed, refusal: "up to 64",
	try: func(s *sandbox, n int) string {
		return s.compiles("a.json", defining(strings.Repeat("z", n), emptyBody))
	},
}, {
	row: "`maxAttempts` | 10", at: 10, taken: listed, refusal: "1 to 10",
	try: func(s *sandbox, n int) string {
		return s.compilesBody(fmt.Sprintf(`{"model":{"prompt":"p","maxAttempts":%d}}`, n))
	},
}, {
	row: "A model's `timeout` | 1 h", at: 3600, taken: listed, refusal: `at most "1h"`,
	try: func(s *sandbox, n int) string {
		return s.compilesBody(fmt.Sprintf(`{"model":{"prompt":"p","timeout":"%ds"}}`, n))
	},
}, {
	row: "Steps of a pipeline | 100", at: 100, taken: listed, refusal: "1 to 100",
	try: func(s *sandbox, n int) string {
		steps := numbered(n, `{"as":"s#","command":"slugify","input":"{text: 'a'}"}`)
		return s.compilesBody(`{"steps":[` + steps + `],"result":"{}"}`)
	},
}, {
	row: "Elements of an `each` | 1,000", at: 1000, taken: answered, refusal: "at most 1000",
	try: func(s *sandbox, n int) string {
		const step = `{"as":"a","command":"slugify","each":"1..input.n","input":"{text: 'a'}"}`
		return s.runsBody(`{"steps":[`+step+`],"result":"{}"}`, n)
	},
}, {
	row: "Commands within commands | 16", at: 16, taken: answered, refusal: "more than 16 deep",
	try: func(s *sandbox, n int) string {
		body := emptyBody
		for i := range n {
			name := fmt.Sprint("c", i)
			s.write("defs/"+name+".json", defining(name, body))
			body = fmt.Sprintf(`{"steps":[{"as":"a","command":%q,"input":"{}"}],"result":"{}"}`, name)
		}
		return s.runsBody(body, 0)
	},
}, {
	// The object, its member, the key and the list are parts too.
	row: "Size of an expression | 10,000", at: 10_000, taken: answered, refusal: "10000 parts",
	try: func(s *sandbox, n int) string { return s.evaluates("{x: ["+numbered(n-4, "1")+"]}", 0) },
}}

var limitsOfSupervising = []limit{{
	row: "A hook's event | 64 MiB", at: 64 << 20, heavy: true, taken: "gates off", refusal: "64 MiB",
	try: func(s *sandbox, n int) string {
		s.fed(filled(`{"hook_event_name":"SessionStart","session_id":"r"}*`, n), "hook")
		if fault := s.read("home/hook-faults.jsonl"); fault != "" {
			expect.Lacks(s.t, s.attempt("status"), "gates off")
			return fault
		}
		return s.attempt("status")
	},
}, {
	row: "An agent's task, report, review or verdict | 256 KiB", at: 256 << 10, taken: "let through", refusal: "256 KiB",
	try: func(s *sandbox, n int) string {
		worker := s.supervised("r").starts("worker", "", taskOf("T1", skip))
		report := filled(`{"task":"T1","status":"failed","summary":"It cannot be done."*}`, n)
		return cmp.Or(worker.stops(tagged("report", report)), "let through")
	},
}}
