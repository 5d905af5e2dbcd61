package results

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/conductor/conductor/runtime/value"
	"github.com/conductor/conductor/testdata/support/expect"
)

func open(t testing.TB, data string) *excelize.File {
	book, err := excelize.OpenReader(strings.NewReader(data))
	expect.NoError(t, err)
	return book
}

// dump returns all sheets as excelize shows them, with each text in quotes.
func dump(t testing.TB, book *excelize.File) string {
	var b strings.Builder
	for _, name := range book.GetSheetList() {
		rows, err := book.GetRows(name)
		expect.NoError(t, err)
		fmt.Fprintf(&b, "\n[%s]", name)
		for y, row := range rows {
			for x, text := range row {
				kind, _ := book.GetCellType(name, fmt.Sprint(columnName(x), y+1))
				if kind == excelize.CellTypeInlineString && y > 0 {
					row[x] = fmt.Sprintf("%q", text)
				}
			}
			b.WriteString("\n" + strings.Join(row, "|"))
		}
	}
	return b.String()
}

func TestAWorkbookHasSheetsForListsAndPlaces(t *testing.T) {
	rows := invoices()
	rows[0] = withEvidence(t, rows[0], placedEvidence)
	book := open(t, written(t, ".xlsx", batchOf(invoiceFields, "id"), rows))
	expect.Equal(t, "the workbook", dump(t, book), `
[Results]
row|id|seller.name|seller.city|total|lines (count)|ok|reason|unchecked
1|"007"|"Müller"||-12.5|2|TRUE||"lines.what"
2|"008"|||||FALSE|"adds_up: it does not"
3|"009"|||0|0|TRUE
[lines]
row|id|item|what|amount
1|"007"|1|"Tea"|2.25
1|"007"|2|"Refund"|-14.75
[Places]
row|id|field|value|check|document|page|line|sheet|cell|note|found as
1|"007"|"total"|-12.5|"grounded"|"a.pdf"|2|7|||"OCR, ambiguous"|"12,50"
1|"007"|"lines 2.what"|"Refund"|"unchecked"|"a.pdf"|||"May"|"B3"||"Refund"`)
	panes, _ := book.GetPanes("lines")
	expect.Equal(t, "the header is frozen", panes.Freeze && panes.YSplit == 1, true)
	width, _ := book.GetColWidth("Results", "H")
	expect.Equal(t, "the reason's width", width, 23)
}

func TestCellsHaveTheirTypes(t *testing.T) {
	rows := []Row{
		passed(`{"zip": "01234", "price": "8.50", "german": "1.234"}`, `{"day": "2026-03-05", "at": "2026-03-05T10:30:00",
			"long": 1234567890123456, "code": "123", "mixed": "2026-03-05", "tiny": 1e-200}`),
		passed(`{"zip": "12345", "price": "-3", "german": "5"}`, `{"day": "1899-12-31", "at": "2026-03-06",
			"long": 123456789012345, "code": "007", "mixed": "soon", "tiny": 0.5}`),
	}
	expect.Equal(t, "the workbook", dump(t, open(t, written(t, ".xlsx", batchOf(`{}`), rows))), `
[Results]
zip|price|german|day|at|long|code|mixed|tiny|ok|reason|unchecked
"01234"|8.50|"1.234"|"2026-03-05"|2026-03-05 10:30:00|"1234567890123456"|"123"|"2026-03-05"|"1e-200"|TRUE
"12345"|-3.00|"5"|"1899-12-31"|2026-03-06|123456789012345|"007"|"soon"|0.5|TRUE`)
}

func TestATypedSourceKeepsItsTypes(t *testing.T) {
	b := batchOf(`{}`)
	b.Untyped = false
	rows := []Row{
		passed(`{"code": "12", "price": 1.23456, "due": "2025-03-04", "took": "30:00:07", "paid": true}`, `{}`),
		passed(`{"code": "13", "price": 20, "due": "soon", "took": "10:05:00", "paid": false}`, `{}`),
	}
	expect.Equal(t, "the workbook", dump(t, open(t, written(t, ".xlsx", b, rows))), `
[Results]
code|price|due|took|paid|ok|reason|unchecked
"12"|1.23456|2025-03-04|30:00:07|TRUE|TRUE
"13"|20|"soon"|10:05:00|FALSE|TRUE`)
}

func TestSheetNamesAreOnesThatExcelTakes(t *testing.T) {
	long := strings.Repeat("a", 40)
	row := passed(`{}`, `{"'=a/b[1]'": [[1]], "History": [], "results": [], "`+long+`": [], "`+long+`b": []}`)
	got := open(t, written(t, ".xlsx", batchOf(`{}`), []Row{row})).GetSheetList()
	expect.Equal(t, "the sheets", strings.Join(got, "|"),
		"Results|_=a_b_1__|_=a_b_1__ 2|History 2|results 2|"+long[:31]+"|"+long[:27])
}

func TestNothingIsLostAtExcelsLimits(t *testing.T) {
	fits, long := strings.Repeat("a", maxCellLength), strings.Repeat("😀", maxCellLength/2+1)
	var rows []Row
	for _, text := range []string{fits, "b", long} {
		rows = append(rows, passed(`{}`, `{"text": "`+text+`"}`))
	}
	small := func(f *file) { f.format = xlsxFile{f.format.(xlsxFile).table, 3} }
	book := open(t, written(t, ".xlsx", batchOf(`{}`), rows, small))
	expect.Equal(t, "the sheets", strings.Join(book.GetSheetList(), "|"), "Results|Results 2|Long texts")
	at := func(sheet, cell string) string { text, _ := book.GetCellValue(sheet, cell); return text }
	expect.Equal(t, "a text at the limit is whole", at("Results", "A2") == fits, true)
	expect.Has(t, at("Results 2", "A2"), "😀… (cut; the whole is on the sheet Long texts)")
	expect.Equal(t, "the place of the cut", at("Long texts", "A3")+"!"+at("Long texts", "B3"), "Results 2!A2")
	expect.Equal(t, "its parts are the whole", at("Long texts", "D2")+at("Long texts", "D3") == long, true)
}

var awkwardTexts = []string{"=1+1", "+1", "@A1", "007", " a ", "<b>&\"", "a\x01b", "_x0041_", "a\nb", "\uFFFF"}

func FuzzATextComesBackAsItWas(f *testing.F) {
	for _, text := range append(awkwardTexts, "a\r\nb", "_x0041\x01") {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(prefix(text, 1000), "")
		if _, _, is := serialDate(text); is {
			t.Skip("it becomes a date")
		}
		row := passed(`{}`, string(value.NewObject("text", text).JSON()))
		book := open(t, written(t, ".xlsx", batchOf(`{}`), []Row{row}))
		got, _ := book.GetCellValue("Results", "A2")
		formula, _ := book.GetCellFormula("Results", "A2")
		expect.Equal(t, "the cell", got+formula, text)
	})
}

func TestLibreOfficeReadsTheWorkbook(t *testing.T) {
	if os.Getenv("CONDUCTOR_TEST_DOCUMENTS") == "" {
		t.Skip("it needs LibreOffice; set CONDUCTOR_TEST_DOCUMENTS=1")
	}
	output := object(`{"=A1": -12.5, "day": "2026-03-05", "long": 12345678901234567890, "paid": false}`)
	var texts []value.Value
	for _, text := range awkwardTexts[:len(awkwardTexts)-1] {
		texts = append(texts, text)
	}
	output.Set("texts", texts)
	dir := t.TempDir()
	path := filepath.Join(dir, "out.xlsx")
	data := written(t, ".xlsx", batchOf(`{}`), []Row{passed(`{}`, string(output.JSON())), failed(`{}`, "no")})
	expect.NoError(t, os.WriteFile(path, []byte(data), 0o644))
	// The options ask for UTF-8, quotes around each text, and a file for each sheet.
	convert := exec.CommandContext(t.Context(), "soffice", "-env:UserInstallation=file://"+dir+"/profile", "--headless",
		"--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,true,true,true,false,false,-1", "--outdir", dir, path)
	if said, err := convert.CombinedOutput(); err != nil {
		t.Fatal(err, string(said))
	}
	expect.Equal(t, "the first sheet", contents(t, filepath.Join(dir, "out-Results.csv")),
		`"row","=A1","day","long","paid","texts (count)","ok","reason","unchecked"
1,-12.5,2026-03-05,"12345678901234567890",FALSE,9,TRUE,,
2,,,,,,FALSE,"no",
`)
	want := `"row","item","texts"` + "\n"
	for i, text := range texts {
		want += fmt.Sprintf("1,%d,\"%s\"\n", i+1, strings.ReplaceAll(text.(string), `"`, `""`))
	}
	expect.Equal(t, "the list", contents(t, filepath.Join(dir, "out-texts.csv")), want)
}
