package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/conductor/conductor/testdata/support/expect"
)

func TestTheReadmesFolderOfInvoices(t *testing.T) {
	t.Parallel()
	if os.Getenv("CONDUCTOR_TEST_DOCUMENTS") == "" {
		t.Skip("needs tesseract; .ci/run installs it and sets CONDUCTOR_TEST_DOCUMENTS")
	}
	s := newSandbox(t)
	expect.NoError(t, os.CopyFS(s.path("docs/sample"), os.DirFS(repository("docs", "sample"))))
	command := regexp.MustCompile(`(?m)^conductor run read_invoice .*$`).FindString(manual(t)[repository("README.md")])
	s.output("sh", "-c", command+" --replay docs/sample/recordings")

	book, err := excelize.OpenFile(s.path("invoices.xlsx"))
	expect.NoError(t, err)
	sheet := func(name string) string {
		rows, err := book.GetRows(name, excelize.Options{RawCellValue: true})
		expect.NoError(t, err)
		var lines []string
		for _, row := range rows {
			lines = append(lines, strings.Join(row, "|"))
		}
		return strings.Join(lines, "\n")
	}
	expect.Equal(t, "the results", sheet("Results"), ``)
	expect.Has(t, sheet("lines"), "Oak shelf board|12|48.5|582", "Ordner, grün|15|2.8|42")
	expect.Has(t, sheet("Places"), "XX")
	expect.Equal(t, "the pages shown", strings.Count(s.read("review.html"), "data:image/jpeg"), 3)
}
