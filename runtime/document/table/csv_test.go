package table_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/document/table"
	"github.com/conductor/conductor/testdata/support/expect"
)

// show writes each cell as A1=text, and then any error.
func show(sheet table.Sheet) string {
	var cells []string
	for row, err := range sheet.Rows {
		for _, c := range row.Cells {
			cells = append(cells, row.Address(c)+"="+c.Text)
		}
		if err != nil {
			cells = append(cells, err.Error())
		}
	}
	return strings.Join(cells, " ")
}

func csvOf(text string) table.Sheet {
	return table.CSV(func() io.Reader { return strings.NewReader(text) }, func(name string) bool { return name == "text" })
}

func TestCSV(t *testing.T) {
	const openQuote = `a cell starts with a quote and does not end with one; close it, and write each quote inside it as ""`
	for text, want := range map[string]string{
		"a,b\n1,2":                        "A1=a B1=b A2=1 B2=2",
		"a;b\r1,5;2,5\r":                  "A1=a B1=b A2=1,5 B2=2,5",
		"a|b\r\n\r\n|\r\n|2\r\n":          "A1=a B1=b B4=2",
		"a\tb\tc\n\t\t3, 4\n":             "A1=a B1=b C1=c C2=3, 4",
		"sep=;\na,x;b,y\n":                "A1=a,x B1=b,y",
		"a, b\n \"1, \"\"x\"\" \", 2 \n":  `A1=a B1=b A2=1, "x"  B2=2`,
		"a,b\r\n\"1\r\n\r\n2\",3\r\n4,5":  "A1=a B1=b A2=1\n\n2 B2=3 A3=4 B3=5",
		"a,b\n5\" nail,\"x\ny\"\n":        "A1=a B1=b A2=5\" nail B2=x\ny",
		"text\nYes, sir; no\nA, b\n":      "A1=text A2=Yes, sir; no A3=A, b",
		"text\n\"a, b\"\n":                "A1=text A2=a, b",
		"text\nid;text\n1;a,b\n":          "A1=text A2=id B2=text A3=1 B3=a,b",
		"id;text\n1;a,b,c\n2;a,b,c\n3":    "A1=id B1=text A2=1 B2=a,b,c A3=2 B3=a,b,c A4=3",
		"text\tn\n\"No,\" I said\t1\nb\t": `A1=text B1=n A2="No," I said B2=1 A3=b`,
		"text,n\n\"open,1\nb,\"2\"\n":     "A1=text B1=n line 2: " + openQuote,
		"text\tn\n\"cut\t1\n":             "A1=text B1=n line 2: " + openQuote,
	} {
		expect.Equal(t, fmt.Sprintf("%q", text), show(csvOf(text)), want)
		dribbled := table.CSV(func() io.Reader { return iotest.OneByteReader(strings.NewReader(text)) },
			func(name string) bool { return name == "text" })
		expect.Equal(t, fmt.Sprintf("%q, a byte at a time", text), show(dribbled), want)
	}
}

func TestARowHasALimit(t *testing.T) {
	expect.Soak(t, "reads 32 MiB")
	row := strings.Repeat("a", document.MaxText-1) + "\n"
	expect.Equal(t, "the size at the limit", len(show(csvOf(row))), len("A1=")+document.MaxText-1)
	expect.Has(t, show(csvOf(strings.Repeat("a", 8192)+row)), "line 1: the row is longer than the limit of 16 MiB")
}

func TestACSVDocumentHasThePlacesOfItsCells(t *testing.T) {
	d := &document.Document{Text: "a;b\r\n\"x\ny\";12,5\r\nz;7\r\n", Pages: []document.Page{{}}}
	table.PlaceCells(d)
	for text, want := range map[string]string{"a;b": "A1:B1", "y": "A2", "12,5": "B2", "7": "B3"} {
		at := strings.Index(d.Text, text)
		expect.Equal(t, text, expect.One(t, d.Locate(at, at+len(text))).Cell, want)
	}
}

func FuzzCSV(f *testing.F) {
	for _, seed := range []string{"a,b\r\n\"1\r\n\", 2\r", "sep=|\na|\"b\"\"\"\n", "text\t\"a\" b\n", "a, \n \f,\"\"\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		show(csvOf(text))
		d := &document.Document{Text: text, Pages: []document.Page{{}}}
		table.PlaceCells(d)
		end := 0
		for _, w := range d.Pages[0].Words {
			if w.Start < end || w.End < w.Start || w.End > len(text) {
				t.Fatalf("%+v is out of place", w)
			}
			end = w.End
		}
	})
}
