package table_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"html"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/document/table"
	"github.com/conductor/conductor/testdata/support/expect"
)

// book is the parts of a workbook with one sheet. Style 1 is a date, and style 2 has the format.
type book struct{ properties, strings, format, sheet string }

func (b book) bytes() []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, text := range map[string]string{
		"_rels/.rels":     `<Relationships><Relationship Type="x/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
		"xl/workbook.xml": `<workbook>` + b.properties + `<sheets><sheet name="S" r:id="1"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="1" Target="/xl/Sheet.xml"/>` +
			`<Relationship Type="x/styles" Target="styles.xml"/><Relationship Type="x/sharedStrings" Target="s.xml"/>` +
			`</Relationships>`,
		"xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="` + html.EscapeString(b.format) +
			`"/></numFmts><cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="164"/></cellXfs></styleSheet>`,
		"xl/s.xml":     "<sst>" + b.strings + "</sst>",
		`xl\sheet.xml`: "<x:worksheet>" + b.sheet + "</x:worksheet>",
	} {
		w, _ := archive.CreateHeader(&zip.FileHeader{Name: name})
		_, _ = io.WriteString(w, text)
	}
	_ = archive.Close()
	return file.Bytes()
}

func sheetOf(t *testing.T, data []byte, scratch table.Scratch) table.Sheet {
	t.Helper()
	sheets, err := table.XLSX(t.Context(), bytes.NewReader(data), int64(len(data)), scratch)
	expect.NoError(t, err)
	return expect.One(t, sheets)
}

func fixture(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	expect.NoError(t, err)
	return data
}

func TestCellsShowWhatLibreOfficeShows(t *testing.T) {
	want := strings.ReplaceAll(show(csvOf(string(fixture(t, "formats.csv")))), "= ", "=")
	expect.Has(t, want, "B1=007 ", "B31=2025年3月4日")
	expect.Equal(t, "the cells", show(sheetOf(t, fixture(t, "formats.xlsx"), nil)), want)
}

func TestEachKindOfCell(t *testing.T) {
	const rich = `<si><r><t>東</t></r> <r><t>京_x000D_
_x005F_x0041_</t></r><rPh><t>とう</t></rPh></si>`
	for _, c := range []struct {
		book
		kind        table.Kind
		text, value string
	}{
		{book{strings: rich, sheet: `<c t="s"><v>0</v></c>`}, table.Text, "東京\n_x0041_", ""},
		{book{sheet: `<c t="inlineStr"><is><t>007</t></is></c>`}, table.Text, "007", ""},
		{book{sheet: `<c t="str"><f>A2</f><v>a &amp; b</v></c>`}, table.Text, "a & b", ""},
		{book{sheet: `<c><f>A2</f><v>1.1000000000000001</v></c>`}, table.Number, "1.1", "1.1"},
		{book{sheet: `<c><v>12345678901234567</v></c>`}, table.Number, "12345678901234567", "12345678901234567"},
		{book{sheet: `<c><f>SUM(A2:A3)</f><v/></c>`}, table.Uncalculated, "=SUM(A2:A3)", ""},
		{book{properties: `<calcPr fullCalcOnLoad="1"/>`, sheet: `<c><f>A2</f><v>0</v></c>`}, table.Uncalculated, "=A2", ""},
		{book{sheet: `<c><f>A2</f><v>0</v></c>`}, table.Number, "0", "0"},
		{book{sheet: `<c t="e"><v>#N/A</v></c>`}, table.Error, "#N/A", ""},
		{book{sheet: `<c t="b"><v>0</v></c>`}, table.Boolean, "FALSE", "false"},
		{book{sheet: `<c s="1"><v>45720.75</v></c>`}, table.Date, "2025-03-04", "2025-03-04T18:00:00"},
		{book{sheet: `<c s="1"><v>59</v></c>`}, table.Date, "1900-02-28", "1900-02-28T00:00:00"},
		{book{sheet: `<c s="1" t="d"><v>2025-03-04T18:00:00Z</v></c>`}, table.Date, "2025-03-04", "2025-03-04T18:00:00"},
		{book{properties: `<workbookPr date1904="1"/>`, sheet: `<c s="1"><v>44258</v></c>`},
			table.Date, "2025-03-04", "2025-03-04T00:00:00"},
		{book{format: "0%", sheet: `<c s="2"><v>0.125</v></c>`}, table.Number, "13%", "0.125"},
		{book{format: "#,##0.00 EUR", sheet: `<c s="2"><v>1200</v></c>`}, table.Number, "1,200.00 EUR", "1200"},
		{book{format: "0;[Red]0", sheet: `<c s="2"><v>-5</v></c>`}, table.Number, "-5", "-5"},
		{book{format: ";;;", sheet: `<c s="2"><v>5</v></c>`}, table.Number, "5", "5"},
		{book{format: "# ?/?", sheet: `<c s="2"><v>1.5</v></c>`}, table.Number, "1.5", "1.5"},
	} {
		c.sheet = "<row>" + c.sheet + "</row>"
		var cells []table.Cell
		for row, err := range sheetOf(t, c.bytes(), nil).Rows {
			expect.NoError(t, err)
			cells = append(cells, row.Cells...)
		}
		expect.Equal(t, c.sheet, expect.One(t, cells), table.Cell{Kind: c.kind, Text: c.text, Value: c.value})
	}
}

func TestSparseRowsAndMergedCells(t *testing.T) {
	b := book{sheet: `<row r="2"><c r="B2"><v>1</v></c><c><v>2</v></c></row><row><c r="XFD3"><v>3</v></c></row>
		<row r="4"><c r="B4"/></row><row r="1048576"><c><v>4</v></c></row><x:mergeCell ref="B2:B9"/>`}
	expect.Equal(t, "the cells", show(sheetOf(t, b.bytes(), nil)), "B2=1 C2=2 B3=1 XFD3=3 A1048576=4")
}

func TestSharedTextsLeaveMemory(t *testing.T) {
	var b book
	var want []string
	for i := range 5 {
		text := strings.Repeat(fmt.Sprint(i), 100<<10)
		b.strings += "<si><t>" + text + "</t></si>"
		b.sheet += fmt.Sprintf(`<row><c t="s"><v>%d</v></c></row>`, i)
		want = append(want, fmt.Sprintf("A%d=%s", i+1, text))
	}
	scratch, err := os.Create(filepath.Join(t.TempDir(), "scratch"))
	expect.NoError(t, err)
	defer func() { _ = scratch.Close() }()
	if show(sheetOf(t, b.bytes(), scratch)) != strings.Join(want, " ") {
		t.Error("the texts have changed")
	}
	info, _ := scratch.Stat()
	expect.Equal(t, "the size of the scratch", info.Size(), 300<<10)
}

func TestAWorkbookAsADocument(t *testing.T) {
	d, err := table.XLSXDocument(t.Context(), fixture(t, "orders.xlsx"))
	expect.NoError(t, err)
	const header = "ID\tName\tAmount\tDue\tPaid\tNote\n"
	expect.Equal(t, "the text", d.Text, "Read me\nMade for the tests\n\fOrders\nOrders for March\n"+header+
		"007\tZoë Müller\t1,250.50 €\t04/03/2025\tTRUE\tfirst, one second; \"line\"\n"+
		"008\t\t12.505\t25/03/2025\tFALSE\t5\" nail\n\fOld (hidden)\n"+header+"001\tBob\t#N/A\t15/03/2023\tTRUE\n")
	at := strings.Index(d.Text, "12.505")
	expect.Equal(t, "the place", expect.One(t, d.Locate(at, at+6)),
		document.Place{Page: 2, Line: 5, Sheet: "Orders", Cell: "C6", Start: at, End: at + 6})
}

// claiming returns an archive that says it unpacks to a size.
func claiming(size uint64) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	_, _ = archive.CreateRaw(&zip.FileHeader{Name: "a", UncompressedSize64: size})
	_ = archive.Close()
	return file.Bytes()
}

func TestWhatIsWrongWithAWorkbookIsNamed(t *testing.T) {
	whole := book{sheet: `<row><c><v>1</v></c></row>`}.bytes()
	for want, data := range map[string][]byte{
		"it is encrypted, or in Excel's old":   []byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"),
		"damaged (zip: not a valid zip file)":  whole[:len(whole)/2],
		"damaged (zip: checksum error)":        bytes.Replace(whole, []byte("<v>1"), []byte("<v>2"), 1),
		"damaged (unexpected EOF)":             book{sheet: `<sheetData>`}.bytes(),
		`row 1: it has no text with the numbe`: book{sheet: `<row><c t="s"><v>3</v></c></row>`}.bytes(),
		"no Excel workbook in it":              claiming(document.MaxUnpacked),
		"more than the limit of 512 MiB":       claiming(document.MaxUnpacked + 1),
	} {
		_, err := table.XLSXDocument(t.Context(), data)
		expect.Has(t, fmt.Sprint(err), want)
	}
}

func FuzzXLSX(f *testing.F) {
	f.Add(`<row r="2"><c r="B2" s="2"><v>-1234.5</v></c><c t="s"><v>0</v></c></row><mergeCell ref="B2:B3"/>`,
		`[<5]#,##0.0#,%;[$€-407]0E+0;"a"`, "<si><t>_x0041_</t></si>")
	f.Add(`<row><c s="2"><v>45720.5</v></c></row>`, "[h]:mm:ss.00 dddd mmm yy AM/PM", "")
	f.Fuzz(func(t *testing.T, sheet, format, shared string) {
		d, err := table.XLSXDocument(t.Context(), book{strings: shared, format: format, sheet: sheet}.bytes())
		if (d == nil) == (err == nil) {
			t.Errorf("got %v and %v", d, err)
		}
	})
}
