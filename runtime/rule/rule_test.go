package rule_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/rule"
	"github.com/conductor/conductor/runtime/value"
)

func library(t testing.TB, own ...rule.Function) *rule.Library {
	t.Helper()
	l, err := rule.NewLibrary(own...)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func parse(t testing.TB, text string) value.Value {
	t.Helper()
	v, err := value.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

const sample = `{"big": 9007199254740993, "price": 19.99, "text": "日本語😀", "none": null, "items": [{"n": 1, "s": "b"}, {"n": 2.5, "s": "a"}]}`

// evaluate gives the value as JSON, or the error.
func evaluate(t testing.TB, l *rule.Library, source string) string {
	t.Helper()
	program, err := l.Compile(source)
	var result value.Value
	if err == nil {
		result, err = program.Eval(t.Context(), &rule.Env{Vars: map[string]value.Value{"input": parse(t, sample)}})
	}
	if err != nil {
		return "error: " + err.Error()
	}
	return string(value.Marshal(result))
}

// expectValues runs lines of `expression => JSON`. An error need only start as given.
func expectValues(t *testing.T, lines string) {
	t.Helper()
	l := library(t)
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		source, want, _ := strings.Cut(strings.TrimSpace(line), " => ")
		if got := evaluate(t, l, source); got != want && (!strings.HasPrefix(want, "error") || !strings.HasPrefix(got, want)) {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestExpressionsHaveTheMeaningOfJSON(t *testing.T) {
	expectValues(t, `
0.1 + 0.2 == 0.3 => true
input.price * 3 => 59.97
input.big + 1 => 9007199254740994
input.big == 9007199254740992 => false
9223372036854775807 + 1 => 9223372036854775808
10 ** 2000 => error
1 / 0 => error
7 / 2 => 3.5
7 % 2 => 1
-input.price => -19.99
sum([0.1, 0.2, 0.3]) => 0.6
sum(input.items, .n) => 3.5
sum([]) => 0
[round(2.675, 2), round(-0.5), round(1250, -2), floor(-1.5), ceil(1.01), abs(-2), int("3.9"), float("1.50")] => [2.68,-1,1300,-2,2,2,3,1.5]
[min(3, 1.5), max([1, 2]), mean([1, 2]), median([5, 1, 2])] => [1.5,2,1.5,2]
{a: [1]} == {a: [1.0]} => true
{a: 1, b: 2} == {b: 2, a: 1} => true
1.0 in [1] && {a: 1} in [{a: 1}] && "big" in input => true
1 < 2 < 3 => true
fromJSON("[12345678901234567890.10]") => [12345678901234567890.10]
keys({b: 1, a: 2}) => ["a","b"]
[values({b: 1, a: 2}), toPairs({a: 1}), fromPairs([["a", 1]]), merge({a: 1}, {a: 2, b: 3})] => [[2,1],[["a",1]],{"a":1},{"a":2,"b":3}]
[len(input.text), input.text[1:3], input.text[-1], indexOf(input.text, "😀"), lastIndexOf("éaéa", "a")] => [4,"本語","😀",3,3]
[input.missing, input.none?.a.b, input.none ?? 5, input.missing == null] => [null,null,5,true]
input.none.a => error: input.none is nil
input.items[2] => error: input.items[2]: index 2 is out of range
let words = 3; words + 1 => 4
let count = 3; count + 1 => 4
sortBy(input.items, .s) | map(.n) => [2.5,1]
[sort([2, 1.5], "desc"), uniq([1, 1.0, 2]), repeated([1, 2, 1]), without([1, 2], [2]), flatten([[1, [2]]]), concat([1], [2]), take([1], 5), reverse(1..3)] => [[2,1.5],[1,2],[1],[1],[1,2],[1,2],[1],[3,2,1]]
[count([1, 2], # > 1), find([1, 2], # > 1), findIndex([1, 2], # > 1), one([1], # > 0), reduce([1, 2], #acc + #, 10), groupBy([1, 2, 3], # % 2)] => [1,2,1,true,13,{"1":[1,3],"0":[2]}]
map([[1, 2], [3]], sum(#) + len(input.items)) => [5,5]
map([1, 2], let n = #; count([1, 2, 3], # > n)) => [2,1]
[type(1.0), type(1.5), type(nil), string([1, "a"]), toJSON("<")] => ["int","float","nil","[1,\"a\"]","\"<\""]
if input.price > 1 { "a" } else { "b" } => "a"
let t = repeat("é", 30000); all(0..len(t) - 1, t[#] == "é" && t[#:# + 1] == "é") => true
[weekday("2025-03-09"), addDays("2024-02-28", 2), toFixed(-0.001, 2), toFixed(2.5, 0), toFixed(1200, 1)] => [7,"2024-03-01","0.00","3","1200.0"]
addDays("2023-02-29", 1) => error: "2023-02-29" is not a date
fail("no good") => error: no good
`)
}

func TestPatternsAreECMAScript(t *testing.T) {
	expectValues(t, strings.ReplaceAll(`
["é" matches ´^\p{L}$´, "😀" matches ´^.$´, "a\n" matches ´^a$´, "٣" matches ´\d´, "ab" not matches ´a(?!b)´] => [true,true,false,false,true]
findAll("é1 ü22", ´\d+´) => ["1","22"]
findGroups("é=1 b=", ´(\S)=(\d)?´) => [["é=1","é","1"],["b=","b",""]]
replaceAll("añb", ´(?<x>ñ)´, "[$1$<x>$&$$$9]") => "a[ñññ$$9]b"
replaceAll("aa", ´a´, "") => ""
splitAll("a1b22c", ´(\d)+´) => ["a","1","b","2","c"]
"a.b-c d" matches "^" + escapePattern("a.b-c d") + "$" => true
repeat("a", 40) + "!" matches ´^(a+)+\1$´ => error: the pattern
repeat("ab-", 100000) + "a" matches ´^[a-z]+(-[a-z]+)*$´ => true
`, "´", "`"))
}

func TestBudgets(t *testing.T) {
	expectValues(t, `
repeat("x", 1000000000) => error: it ran past its memory limit
1..1000000000 => error: it ran past its memory limit
reduce(1..100, #acc + #acc, "x") => error: it ran past its memory limit
toJSON(reduce(1..100, [#acc, #acc], 1)) => error: it ran past its memory limit
`)
	program, err := library(t).Compile("let a = 1..100000; all(a, let n = #; all(a, # + n > 0))")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if passed, _, err := program.Test(ctx, &rule.Env{}); passed || !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled rule gave %v, %v", passed, err)
	}
}

func TestAFalseRuleSaysWhy(t *testing.T) {
	for source, want := range map[string]string{
		`input.price > 1 && len(input.items) == 3`: "len(input.items) == 3 is false (len(input.items) is 2)",
		`all(input.items, .n < 2)`:                 `.n < 2 is false (# is input.items[1], {"n":2.5,"s":"a"}, and .n is 2.5)`,
		`!(input.text contains "本")`:               `input.text contains "本" is true (input.text is "日本語😀")`,
	} {
		program, err := library(t).Compile(source)
		if err != nil {
			t.Fatal(err)
		}
		passed, why, err := program.Test(t.Context(), &rule.Env{Vars: map[string]value.Value{"input": parse(t, sample)}})
		if passed || err != nil || why != want {
			t.Errorf("%s: %v, %v\n got %s\nwant %s", source, passed, err, why, want)
		}
	}
}

func TestTheCheckerFindsFaults(t *testing.T) {
	scope := rule.Scope{Vars: map[string]*value.Object{"input": parse(t, `{"type": "object", "additionalProperties": false, "required": ["text", "items", "mood"], "properties": {
		"text": {"type": "string"}, "note": {"type": "string"}, "k": {"type": "integer", "default": 1}, "mood": {"enum": ["glad", "sad"]},
		"items": {"type": "array", "items": {"type": "object", "additionalProperties": false, "properties": {"n": {"type": "number"}}}}}}`).(*value.Object)}}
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
		for _, p := range library(t).CheckRule(source, scope).Problems {
			got = append(got, fmt.Sprint(p.Code, "@", p.Offset))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", source, got, want)
		}
	}
}

func TestAUsersFunction(t *testing.T) {
	type pair struct {
		Left  string `json:"left"`
		Right []int  `json:"right"`
	}
	l := library(t,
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
		if got := evaluate(t, l, source); got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
	if _, err := rule.NewLibrary(rule.Function{Name: "f", Func: func(chan int) int { return 0 }}); err == nil {
		t.Error("a function of a channel was accepted")
	}
}

func TestTemplates(t *testing.T) {
	template, err := library(t).Template(`{{ "{{" }} {{input.text}} {{ {a: {b: input.big}} }} }}`)
	if err != nil {
		t.Fatal(err)
	}
	got, err := template.Render(t.Context(), &rule.Env{Vars: map[string]value.Value{"input": parse(t, sample)}})
	if want := `{{ 日本語😀 {"a":{"b":9007199254740993}} }}`; got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestAPartOfACodeIsNotGrounded(t *testing.T) {
	expectValues(t, `
map(["a 2001:db8::1:5 down", "a fe80:2001:db8::1", "a 2001:db8::1: down", "[2001:db8::1]:443", "host:2001:db8::1"], grounded("2001:db8::1", #)) => [false,false,true,true,true]
map(["00:1a:2b:3c:4d:5e", "00:1a:2b:3c:4d."], grounded("00:1a:2b:3c:4d", #)) => [false,true]
grounded("1:2:3:4:5:6:7:8", "from 1:2:3:4:5:6:7:8:443") && grounded("13:55:36", "[10/Oct/2000:13:55:36 -0700]") && grounded("main.go:12", "main.go:12:5") => true
map(["AB-123-9", "AB-123-X7", "XY-AB-123", "an AB-123-related fault", "AB-123-AB-130", "AB-123 - 9 left", "AB-123-9 and AB-123"], grounded("AB-123", #)) => [false,false,false,true,true,true,true]
map([["::1", "fe80::1"], ["2001:db8::", "2001:db8::1"], ["2001:db8:85a3", "2001:db8:85a3::7"], ["00:1A:2B", "00:1A:2B:3C:4D:5E"], ["550e8400-e29b-41d4", "550e8400-e29b-41d4-a716-446655440000"], ["AB-12", "AB-12‑9"], ["INV-2024", "INV-2024-A"]], grounded(#[0], #[1])) | uniq() => [false]
map([["/etc/conf", "in /usr/local/etc/conf"], ["/tmp/a", "./tmp/a"], ["src/main.go", "src/main.go.bak"], ["/etc/conf", "/etc/conf.BAK"]], grounded(#[0], #[1])) | uniq() => [false]
map([["INV-001", "INV-001_2025-03-05.pdf"], ["PROJ-123", "PROJ-123-oauth2-login"], ["CVE-2021-44228", "CVE-2021-44228-log4j"], ["::1", "ECONNREFUSED ::1:5432"], ["00:1A:2B:3C:4D:5E", "NIC A:00:1A:2B:3C:4D:5E"]], grounded(#[0], #[1])) | uniq() => [true]
map([["SKU-100", "SKU-100,25,3"], ["AB-130", "AB-123-AB-130"], ["/api/users", "GET https://example.com/api/users"], ["/api", "example.com/api"], ["COVID-19", "post-COVID-19"], ["14:30:05", "14:30:05:123"]], grounded(#[0], #[1])) | uniq() => [true]
map(["/etc/app/conf.bak", "/etc/app/conf-old", "see /etc/app/conf.", "see /etc/app/conf.Then go", "/etc/app/conf/a"], grounded("/etc/app/conf", #)) => [false,false,true,true,true]`)
}

func TestADashAtTheEndMustStandInTheSource(t *testing.T) {
	expectValues(t, `map(["type O- blood", "type O– blood", "type O-", "type O-.", "type O+ blood", "type O blood", "an O-ring"], grounded("O-", #)) => [true,true,true,true,false,false,false]`)
}
