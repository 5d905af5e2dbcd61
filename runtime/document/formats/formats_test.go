package formats

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/testdata/support/docxs"
	"github.com/conductor/conductor/testdata/support/expect"
)

func TestAWordFileFromLibreOfficeUnderAnyName(t *testing.T) {
	const want = "Müller & Söhne\n\nSupply contract\nPay within 30 days.[1]\n" +
		"1. Goods\n  1.1 Up to 10^3 bolts\n    (a) steel\n    (b) brass\n2. Prices\n  2.1 See the list\n• No returns\n" +
		"Signed in Köln.\n\n[1] From delivery.\n\fDraft copy\n" + // LibreOffice anchors the box after the break
		"Annex\nItem\tCount\tPrice\nBolts M8\t2\t3.00\n\t5\t7.50\nFees\nPost\t1.00\nBox\t0.50\n1.50\nTotal\t\t12.00\n\n" +
		"VAT DE 123 456\n"
	data, err := os.ReadFile("testdata/contract.docx")
	expect.NoError(t, err)
	for _, name := range []string{"contract.docx", "contract.doc", "contract.pdf", "contract.txt", "-", ""} {
		d, err := new(Reader).Read(t.Context(), name, data)
		expect.NoError(t, err)
		expect.Equal(t, name, d.Text, want)
		expect.Equal(t, "name", d.Name, name)
	}
}

func TestTextGoesByItsName(t *testing.T) {
	for _, c := range []struct{ name, file, want string }{
		{"a.md", "\uFEFF# a \r\n\r\n<b>b</b>\fc", "# a \r\n\r\n<b>b</b>\fc"},
		{"a.log", "<html>%PDF-1.4", "<html>%PDF-1.4"},
		{"-", "BMW and MZ", "BMW and MZ"},
		{"a.txt", "", ""},
		{"a.txt", "\x80 5 f\xfcr", "€ 5 für"},
		{"a.txt", "\xff\xfe\xe9\x00", "é"},
		{"A.HTM", "<b>a</b>", "a\n"},
		{"export.xls", "<table><tr><td>a<td>1", "a\t1\n"},
		{"export.doc", "MIME-Version: 1.0\nSubject: a\nContent-Type: text/html\n\n<p>b", "Subject: a\n\nb\n"},
	} {
		d, err := new(Reader).Read(t.Context(), c.name, []byte(c.file))
		expect.NoError(t, err)
		expect.Equal(t, c.name, d.Text, c.want)
	}
}

func TestAFormFeedStartsAPage(t *testing.T) {
	d, err := new(Reader).Read(t.Context(), "a.txt", []byte("é\fa\nb"))
	expect.NoError(t, err)
	expect.Equal(t, "place", expect.One(t, d.Locate(5, 6)), document.Place{Page: 2, Line: 2, Start: 5, End: 6})
}

func oldOffice(streams ...string) string {
	file := fmt.Sprintf("%-512s", "\xd0\xcf\x11\xe0")[:512]
	for _, stream := range streams {
		file += fmt.Sprintf("%-128s", strings.Join(strings.Split(stream, ""), "\x00"))
	}
	return file
}

func TestARefusalNamesTheFormat(t *testing.T) {
	const openDocument = "application/vnd.oasis.opendocument."
	for _, c := range []struct{ name, file, want string }{
		{"a", oldOffice("WordDocument"), "an old Word file (.doc), which Conductor does not read; save it as DOCX or PDF"},
		{"a", oldOffice("Workbook"), "(.xls), which Conductor does not read; save it as XLSX"},
		{"a", oldOffice("WordDocument", "__substg1.0_0037001F"), "(.msg)"},
		{"a.docx", oldOffice("EncryptedPackage"), "encrypted with a password"},
		{"a.doc", `{\rtf1 a}`, "an RTF file"},
		{"a", string(docxs.Zip("mimetype", openDocument+"text")), "(.odt)"},
		{"a", string(docxs.Zip("mimetype", openDocument+"spreadsheet")), "(.ods)"},
		{"a", string(docxs.Zip("ppt/presentation.xml", "")), "(.pptx)"},
		{"a.docx", string(docxs.Zip("a.pdf", "")), "a zip archive, which Conductor does not read; unpack it"},
		{"a.docx", string(docxs.File("")[:100]), "damaged or incomplete"},
		{"a.jpg", "\x00\x00\x00\x18ftypheic", "a HEIC photo"},
		{"a.txt", "\x7fELF\x00", "a program"},
		{"a.pdf", "", "it is empty"},
		{"a.eml", "", "it is empty"},
		{"a.pdf", "<html>Sign in", "it is a web page and no .pdf file"},
		{"a.png", "\x01\x00", "it is damaged, or is no .png file"},
		{"a.csv", "a\x00,\x00", "it holds NUL bytes"},
		{"a.txt", "é" + strings.Repeat("\n", 2000) + "\xe9", "line 2001 is not UTF-8"},
	} {
		_, err := new(Reader).Read(t.Context(), c.name, []byte(c.file))
		expect.Has(t, fmt.Sprint(err), c.want)
	}
}

func TestWhichNamesAreRead(t *testing.T) {
	for name, want := range map[string]bool{"a/B.PDF": true, "a.eml": true, "a.md": true, "a.doc": false, "pdf": false} {
		expect.Equal(t, name, Reads(name), want)
	}
}

func TestAPanicBecomesAnError(t *testing.T) {
	_, err := guarded(t.Context(), formatDOCX, func(context.Context) (*document.Document, error) { panic("out of range") })
	expect.Has(t, fmt.Sprint(err), "the reader of DOCX files failed on it (out of range)")
}

func TestTimeIsBoundedEvenIfTheParserGoesOn(t *testing.T) {
	for f, minutes := range map[format]time.Duration{formatHTML: 2, formatPDF: 120} {
		synctest.Test(t, func(t *testing.T) {
			taking := func(span time.Duration) error {
				_, err := guarded(t.Context(), f, func(context.Context) (*document.Document, error) {
					time.Sleep(span)
					return &document.Document{}, nil
				})
				return err
			}
			expect.NoError(t, taking(minutes*time.Minute-time.Second))
			expect.Has(t, fmt.Sprint(taking(minutes*time.Minute+time.Second)), fmt.Sprintf("limit of %d min", minutes))
			time.Sleep(time.Second)
		})
	}
}

func FuzzDetect(f *testing.F) {
	f.Add("a.txt", []byte("é\fa"))
	f.Add("a.doc", []byte(oldOffice("Book")))
	f.Add("", docxs.Zip("mimetype", "a"))
	f.Fuzz(func(t *testing.T, name string, data []byte) {
		if found, err := detect(name, data); err != nil || found != formatPlain {
			return
		}
		if d, err := readPlain(data); err == nil {
			expect.Equal(t, "pages", len(d.Pages), 1+strings.Count(d.Text, "\f"))
		}
	})
}
