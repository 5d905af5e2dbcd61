package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/conductor/conductor/testdata/support/expect"
	"github.com/conductor/conductor/testdata/support/pdfs"
)

func TestReadingAPDFKeepsTheLibraryAndNamesAScannedPage(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.setenv("PATH=", "CONDUCTOR_HOME="+s.path("state"))
	page := pdfs.Lines("Total\t12.50")
	s.write("typed.pdf", string(pdfs.Write(page)))
	s.write("mixed.pdf", string(pdfs.Write(page, pdfs.Page{Image: pdfs.Scan(page)})))
	expect.Has(t, s.run("read", "--json", "typed.pdf"), `"text":"Total\t12.50\n"`, `"width":612,"height":792`)
	_, err := os.Stat(s.path(filepath.Join("state", "cache", "pdfium", "checksums")))
	expect.NoError(t, err)
	expect.Has(t, s.attempt("read", "mixed.pdf"), "mixed.pdf: page 2 has no text", "apt install tesseract-ocr")
}
