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
	expect.Has(t, sheet("Results"),
		"harbour-cafe.jpg|HARBOUR CAFE|5817|46108|USD|3||0||30.75|1",
		"larch-tools.pdf|Larch Tools Ltd|LT-2041|46115|GBP|3|1227.00|1|245.4|1472.40|1",
		"papierhaus.pdf|Papierhaus am Markt GmbH|2026-0318|46099|EUR|2|140.00|2|27.74|173.74|1")
	expect.Has(t, sheet("lines"), "Oak shelf board|12|48.50|582.00", "Ordner, grün|15|2.80|42.00")
	expect.Has(t, sheet("Places"), "total|30.75|grounded|docs/sample/invoices/harbour-cafe.jpg|1|11|||OCR|30.75")
	expect.Equal(t, "the pages shown", strings.Count(s.read("review.html"), "data:image/jpeg"), 3)
}
