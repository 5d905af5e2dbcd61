package rule_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/rule"
)

func TestEveryLineEndIsReadAlike(t *testing.T) {
	l := library(t)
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
			source := strings.Replace(c.call, "TEXT", strconv.Quote(strings.ReplaceAll(c.text, "\n", end)), 1)
			if got := evaluate(t, l, source); got != c.want {
				t.Errorf("%s\n got %s\nwant %s", source, got, c.want)
			}
		}
	}
}

func TestMixedLineEndsAndNULBytes(t *testing.T) {
	expectValues(t, `
		lines("a\rb\r\nc\n\rd") => ["a","b","c","","d"]
		fromCSV("a\rb\r\nc\nd") => [["a"],["b"],["c"],["d"]]
		fromCSV("\"a\rb\",c\nd") => [["a\rb","c"],["d"]]
		fromCSV("a\u0000,\u0000b\u0000") => error: fromCSV: the text holds NUL bytes`)
}

func TestCSVAsSpreadsheetsSaveIt(t *testing.T) {
	expectValues(t, `
		fromCSV("sep=;\r\na;b\r\n1,5;2") => [["a","b"],["1,5","2"]]
		fromCSV("a\n  \n\" \"\nb") => [["a"],[" "],["b"]]
		fromCSV("a;b\n1,5;2") => error: fromCSV: the cells seem to be parted by ";"
		fromCSV("a\tb\n1\t2") => error: fromCSV: the cells seem to be parted by "\t"
		fromCSV("Name;Price, EUR\nTea;1,50") => error: fromCSV: the cells seem to be parted by ";"
		fromCSV("a,b,c;d\n1,2,3;4") => [["a","b","c;d"],["1","2","3;4"]]
		fromCSV("a;b\n1;2", ",") => [["a;b"],["1;2"]]
		fromCSV("note\nx; y") => [["note"],["x; y"]]`)
}

func TestEvidenceKeepsTheLineEndsOfItsSource(t *testing.T) {
	program, err := library(t).Compile(`grounded("Anna Berg", "to Anna\rBerg")`)
	if err != nil {
		t.Fatal(err)
	}
	var found string
	_, _, err = program.Test(t.Context(), &rule.Env{Grounded: func(s rule.Span) { found = s.Text }})
	if err != nil || found != "Anna\rBerg" {
		t.Errorf("got %q, %v", found, err)
	}
}
