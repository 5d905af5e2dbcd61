package functions_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/internal/expr/eval"
	"github.com/conductor/conductor/runtime/internal/expr/exprtest"
	"github.com/conductor/conductor/runtime/internal/expr/functions"
	"github.com/conductor/conductor/runtime/value"
)

func TestAStatedLocaleGivesOneReading(t *testing.T) {
	exprtest.ExpectValues(t, `
		[numbers("1,250", "de"), numbers("1,250", "es-MX"), numbers("It is 1.250", "pt-BR")] => [[1.25],[1250],[1250]]
		[dates("03/04/2025", "en-US"), dates("03/04/2025", "en-AU")] => [["2025-03-04"],["2025-04-03"]]
		[grounded("2025-03-04", "03/04/2025", "fr"), grounded("2025-03-04", "03/04/2025", "en")] => [false,true]
		[grounded(1.25, "1,250"), grounded(1.25, "1,250", "en"), under(1.25, "kg", "kg: 1,250", "de")] => [true,false,true]
		grounded(1, "1", "Germany") => error: "Germany" is not a locale`)
}

func TestNumbersAreWholeValues(t *testing.T) {
	exprtest.ExpectValues(t, `numbers("Net: (1,250.00); 5k; 1/2 cup; zip 01234; INV-77; 8.40-") => [-1250,5000,0.5,-8.4]`)
}

func TestAValueStandsUnderALabel(t *testing.T) {
	exprtest.ExpectValues(t, `
		[under(9, "total", "Total 9 Cash 10"), under(10, "total", "Total 9 Cash 10")] => [true,false]
		[under(9, "total", "Sum 9"), under(9, ["total", "sum"], "Sum 9"), under(nil, "total", "")] => [false,true,true]
		[under(9, "total", "TOTAI 9"), under(9, "total", "x\nOTAL 9"), under(9, "total", "Hotel 9")] => [true,true,false]
		map([9, 3], under(#, "total", "The total is 9 and the tip 3.")) => [true,false]
		map([9.5, 10.5], under(#, "total", "Total\nCash 10.50\n9.50")) => [false,false]
		map([1, 2, 3], under(#, "b", "A\nB\nC\n1\n2\n3")) => [false,true,false]
		map([2, 3, 6], under(#, "price", "Qty Price Sum\n2 3.00 6.00")) => [false,true,false]
		map([5, 7], under(#, "out", "Day   In   Out\nMon   5\nTue        7")) => [false,true]
		map(["Leeds", "Hull"], under(#, "ship_to", "Ship to:\n4 Mill Lane\nLeeds\nBill to:\nHull")) => [true,false]
		map([3, 11], under(#, "total", "Total savings 3.00\nTotal 11.00")) => [false,true]
		map([3, 11], under(#, "total", "Total items: 3\nTotal: 11.00")) => [false,true]
		map([10, 10.02], under(#, "total", "Total 10.02\nTotal rounded 10.00")) => [true,true]
		under(1, [1], "") => error: a label is 1
		valuesUnder("name", "**Name:** Anna Berg, Age: 34\nName: n/a\nName: Bo") => ["Anna Berg","Bo"]`)
}

func TestValuesStandTogether(t *testing.T) {
	exprtest.ExpectValues(t, `
		map([2, 3], together(["Tea", #], "Tea 2.00\nBun 3.00")) => [true,false]
		map([200, 300], together(["Tea", #], "Tea 200\nBun 300")) => [true,false]
		map([4, 3], together(["Tea", #], "Tea\nA-12\n2 x 2.00 4.00\nBun\n1 x 3.00 3.00")) => [true,false]
		map([2, 3], together(["Tea", #], "Tea\nBun\n2.00\n3.00")) => [true,false]
		map([2, 3], together(["Tea", #], "Bun 3.00\n0042 1 2.00\nTea")) => [true,false]
		map(["Oslo", "Rome"], together(["Anna", #], "Anna,Oslo\nBo,Rome")) => [true,false]
		map([2, 3], together(["Anna", "Oslo"], "Anna\n4 Mill Lane\n\nOslo", #)) => [false,true]
		[together(["Box 12", 12], "Box 12 3.00"), together([], ""), together(["a", 1], [])] => [false,true,false]
		together(["Anna", "Oslo"], ["Anna", "Oslo"], 9) => false
		together([1], "1", 0) => error: together takes from 1 to 100 lines`)
}

func TestASpanIsTheBestPlace(t *testing.T) {
	const bill = "Tea 2.00\nBun 2.00\nSub-total 4.00\nTotal 4.00\nCash 4.00"
	vars := map[string]value.Value{
		"input": value.NewObject("text", bill, "sources", value.NewObject("faq", "x", "my terms", "a\rb\r\nc")),
		"output": value.NewObject("total", 4, "grand_total", 4, "paid", 4, "lines", []value.Value{
			value.NewObject("item", "Bun", "price", 2, "source", "my terms", "quote", "c"),
		}),
	}
	for _, c := range []struct{ rule, want string }{
		{`grounded(output.total, input.text)`, "output.total input.text:4"},
		{`grounded([output.grand_total], input.text)`, "output.grand_total input.text:4"},
		{`grounded(output.paid, input.text)`, "output.paid input.text:3?"},
		{`under(output.paid, "cash", input.text)`, "output.paid input.text:5"},
		{`all(output.lines, grounded([.item, .price], input.text))`, "output.lines[0].price input.text:2"},
		{`all(output.lines, together([.item, .price], input.text))`, "output.lines[0].price input.text:2"},
		{`all(output.lines, grounded(.quote, input.sources[.source]))`, `output.lines[0].quote input.sources["my terms"]:3`},
		{`grounded(output.lines[0].quote, input.sources)`, `output.lines[0].quote input.sources["my terms"]:3`},
	} {
		var last functions.Span
		env := &eval.Env{Vars: vars, Host: functions.Host{Grounded: func(s functions.Span) { last = s }}}
		_, _, err := exprtest.Compile(t, c.rule).Test(t.Context(), env)
		got := fmt.Sprintf("%s %s:%d", last.Path, last.Source, last.Line)
		if last.Ambiguous {
			got += "?"
		}
		if err != nil || got != c.want {
			t.Errorf("%s gave %s, %v; want %s", c.rule, got, err, c.want)
		}
	}
}

func TestEachLineIsIndexedOnce(t *testing.T) {
	const lines = 40
	var text strings.Builder
	for i := range lines {
		fmt.Fprintf(&text, "Item %d costs 2,00 on 5 March 2025\n", i)
	}
	allocations := func(rounds int) float64 {
		program := exprtest.Compile(t, `all(1..rounds, let n = #; none(lines(text), grounded(-n, #)))`)
		return testing.AllocsPerRun(1, func() {
			env := &eval.Env{Vars: map[string]value.Value{"text": text.String(), "rounds": rounds}}
			if holds, why, err := program.Test(t.Context(), env); !holds {
				t.Fatal(why, err)
			}
		})
	}
	if once, twice := allocations(1), allocations(2); twice > 1.5*once {
		t.Errorf("one pass over the lines made %v allocations, and two made %v", once, twice)
	}
}
