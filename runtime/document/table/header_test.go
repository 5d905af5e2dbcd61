package table_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/document/table"
	"github.com/conductor/conductor/testdata/support/expect"
)

func isText(name string) bool { return strings.EqualFold(name, "text") }

func headerOf(t *testing.T, sheet table.Sheet) string {
	h, err := table.FindHeader(sheet.Rows, isText)
	expect.NoError(t, err)
	switch {
	case h.Doubt != nil:
		return "in doubt"
	case h.Names == 0:
		return fmt.Sprint("none, but row ", h.Mention)
	}
	return show(table.Sheet{Rows: func(yield func(table.Row, error) bool) { yield(h.Row, nil) }})
}

func TestFindHeader(t *testing.T) {
	for text, want := range map[string]string{
		"text\nHello\nText, images and more\nworld":      "A1=text",
		"text\nText; none\nlast":                         "A1=text",
		"text\nHello\nText, images\nb, c":                "in doubt",
		"Review\nHello\nText, images and more\nworld":    "none, but row 3",
		"Report\nText\nid,text\n1,a":                     "A3=id B3=text",
		"Text\nid,text\n1,a":                             "A2=id B2=text",
		"Title\nid,text\n1,a\n\nMade\nby\nus":            "A2=id B2=text",
		"Text,Ann\nDate,today\n\nText,City,x\na,b,c":     "A4=Text B4=City C4=x",
		"Text,Ann\nDate,today\n\nWho,City,x\na,b,c":      "none, but row 0",
		"Text,Ann\nDate,today\n\nText,City\na,b":         "in doubt",
		"Report,March,x,y\nid,text,2023,2024\n1,a,3,4":   "A2=id B2=text C2=2023 D2=2024",
		"id,comment\na,hello\nb,Text\nc,world":           "none, but row 3",
		"id,comment\n\na,hello\n\nb,Text\n\nc,world":     "none, but row 5",
		"id,text\n1,a\n2,Text\n3,b\n\nID,Text\n4,c\n5,d": "A1=id B1=text",
	} {
		sheet := table.CSV(func() io.Reader { return strings.NewReader(text) }, isText)
		expect.Equal(t, text, headerOf(t, sheet), want)
	}
}

func TestAHeaderMergedOverTwoRows(t *testing.T) {
	b := book{sheet: `<row><c><v>text</v></c><c><v>Address</v></c><c r="D1"><v>id</v></c></row>
		<row><c r="B2"><v>city</v></c><c><v>zip</v></c></row><row><c><v>a</v></c></row><mergeCell ref="A1:A2"/>`}
	expect.Equal(t, "the header", headerOf(t, sheetOf(t, b.bytes(), nil)), "A2=text B2=city C2=zip D2=id")
}
