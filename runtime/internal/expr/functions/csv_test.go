package functions_test

import (
	"testing"

	"github.com/conductor/conductor/runtime/internal/expr/exprtest"
)

func TestMixedLineEndsAndNULBytes(t *testing.T) {
	exprtest.ExpectValues(t, `
		lines("a\rb\r\nc\n\rd") => ["a","b","c","","d"]
		fromCSV("a\rb\r\nc\nd") => [["a"],["b"],["c"],["d"]]
		fromCSV("\"a\rb\",c\nd") => [["a\rb","c"],["d"]]
		fromCSV("a\u0000,\u0000b\u0000") => error: fromCSV: the text holds NUL bytes`)
}

func TestCSVAsSpreadsheetsSaveIt(t *testing.T) {
	exprtest.ExpectValues(t, `
		fromCSV("sep=;\r\na;b\r\n1,5;2") => [["a","b"],["1,5","2"]]
		fromCSV("a\n  \n\" \"\nb") => [["a"],[" "],["b"]]
		fromCSV("a;b\n1,5;2") => error: fromCSV: the cells seem to be parted by ";"
		fromCSV("a\tb\n1\t2") => error: fromCSV: the cells seem to be parted by "\t"
		fromCSV("Name;Price, EUR\nTea;1,50") => error: fromCSV: the cells seem to be parted by ";"
		fromCSV("a,b,c;d\n1,2,3;4") => [["a","b","c;d"],["1","2","3;4"]]
		fromCSV("a;b\n1;2", ",") => [["a;b"],["1;2"]]
		fromCSV("note\nx; y") => [["note"],["x; y"]]`)
}
