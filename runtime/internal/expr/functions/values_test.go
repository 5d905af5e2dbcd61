package functions_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/internal/expr/exprtest"
)

func TestNumbers(t *testing.T) {
	exprtest.ExpectValues(t, `
		[round(2.675, 2), round(-0.5), round(1250, -2), floor(-1.5), ceil(1.01)] => [2.68,-1,1300,-2,2]
		[abs(-2), int("3.9"), float("1.50")] => [2,3,1.5]
		[min(3, 1.5), max([1, 2]), mean([1, 2]), median([5, 1, 2])] => [1.5,2,1.5,2]
		[toFixed(-0.001, 2), toFixed(2.5, 0), toFixed(1200, 1)] => ["0.00","3","1200.0"]`)
}

func TestDates(t *testing.T) {
	exprtest.ExpectValues(t, `
		[weekday("2025-03-09"), addDays("2024-02-28", 2)] => [7,"2024-03-01"]
		addDays("2023-02-29", 1) => error: "2023-02-29" is not a date`)
}

func TestLists(t *testing.T) {
	exprtest.ExpectValues(t, `
		[sort([2, 1.5], "desc"), uniq([1, 1.0, 2]), repeated([1, 2, 1]), without([1, 2], [2])] => [[2,1.5],[1,2],[1],[1]]
		[flatten([[1, [2]]]), concat([1], [2]), take([1], 5), reverse(1..3)] => [[1,2],[1,2],[1],[3,2,1]]`)
}

func TestObjectsAndJSON(t *testing.T) {
	exprtest.ExpectValues(t, `
		fromJSON("[12345678901234567890.10]") => [12345678901234567890.10]
		keys({b: 1, a: 2}) => ["a","b"]
		[values({b: 1, a: 2}), toPairs({a: 1})] => [[2,1],[["a",1]]]
		[fromPairs([["a", 1]]), merge({a: 1}, {a: 2, b: 3})] => [{"a":1},{"a":2,"b":3}]
		[type(1.0), type(1.5), type(nil)] => ["int","float","nil"]
		[string([1, "a"]), toJSON("<")] => ["[1,\"a\"]","\"<\""]`)
}

func TestTextIsCountedInCodePoints(t *testing.T) {
	exprtest.ExpectValues(t, `[len(input.text), indexOf(input.text, "😀"), lastIndexOf("éaéa", "a")] => [4,3,3]`)
}

func TestPatternsAreECMAScript(t *testing.T) {
	exprtest.ExpectValues(t, `
		["é" matches ´^\p{L}$´, "😀" matches ´^.$´] => [true,true]
		["a\n" matches ´^a$´, "٣" matches ´\d´, "ab" not matches ´a(?!b)´] => [false,false,true]
		findAll("é1 ü22", ´\d+´) => ["1","22"]
		findGroups("é=1 b=", ´(\S)=(\d)?´) => [["é=1","é","1"],["b=","b",""]]
		replaceAll("añb", ´(?<x>ñ)´, "[$1$<x>$&$$$9]") => "a[ñññ$$9]b"
		replaceAll("aa", ´a´, "") => ""
		splitAll("a1b22c", ´(\d)+´) => ["a","1","b","2","c"]
		"a.b-c d" matches "^" + escapePattern("a.b-c d") + "$" => true
		repeat("a", 40) + "!" matches ´^(a+)+\1$´ => error: the pattern
		repeat("ab-", 100000) + "a" matches ´^[a-z]+(-[a-z]+)*$´ => true`)
}

func TestEveryLineEndIsReadAlike(t *testing.T) {
	library := exprtest.Library(t)
	for _, c := range []struct{ call, text, want string }{
		{`lines(TEXT)`, "a\n\nb\n", `["a","","b"]`},
		{`fromCSV(TEXT)`, "a,b\n\n1,\"x\ny\"\n3,4", `[["a","b"],["1","x\ny"],["3","4"]]`},
		{`fromCSV(TEXT, ";")`, "\"a\";\"b\"\"\"\n1;2\n", `[["a","b\""],["1","2"]]`},
		{`sentences(TEXT)`, "A title\n\nBuy these\n- milk\n- tea", `["A title","Buy these","- milk","- tea"]`},
		{`phones(TEXT)`, "name,phone\nAnn,5550173\nBo,5550174", `["5550173","5550174"]`},
		{`grounded("warranty", TEXT)`, "the war-\nranty ends", `true`},
		{`keepsJSON({a: 1, b: 2}, TEXT)`, "{\"a\": 1, // one\n\"b\": 2\n}", `true`},
		{`keepsJSON({a: 1}, TEXT)`, "{\"a\": 1, // one\n\"b\": 2\n}", `false`},
	} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			text := strconv.Quote(strings.ReplaceAll(c.text, "\n", end))
			source := strings.Replace(c.call, "TEXT", text, 1)
			if got := exprtest.Evaluate(t, library, source); got != c.want {
				t.Errorf("%s\n got %s\nwant %s", source, got, c.want)
			}
		}
	}
}
