package pdf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/testdata/support/pdfs"
)

func read(t testing.TB, data []byte) *document.Document {
	t.Helper()
	d, err := Read(t.Context(), "", data)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func withoutTesseract(t testing.TB) { t.Setenv("PATH", "") }

func needsTesseract(t *testing.T) {
	if os.Getenv("CONDUCTOR_TEST_DOCUMENTS") != "1" {
		t.Skip("needs tesseract; set CONDUCTOR_TEST_DOCUMENTS=1")
	}
}

func with(page pdfs.Page, entries string) pdfs.Page {
	page.Entries = entries
	return page
}

func texts(list ...pdfs.Text) pdfs.Page { return pdfs.Page{Texts: list} }

func TestText(t *testing.T) {
	withoutTesseract(t)
	invoice := pdfs.Lines("Item\tQty\tAmount", "Steel bracket\t12\t54.00")
	const rows = "Item\tQty\tAmount\nSteel bracket\t12\t54.00\n"
	backwards := texts(slices.Clone(invoice.Texts)...)
	slices.Reverse(backwards.Texts)
	field := func(y int, entries string) string {
		return fmt.Sprintf("<</Subtype/Widget/Rect[200 %d 400 %d]/T(f%d)%s>>", y-4, y+12, y, entries)
	}
	for name, c := range map[string]struct {
		pages []pdfs.Page
		want  string
	}{
		"rows":            {[]pdfs.Page{invoice}, rows},
		"drawn backwards": {[]pdfs.Page{backwards}, rows},
		"rotated":         {[]pdfs.Page{with(invoice, "/Rotate 90"), with(invoice, "/Rotate 180")}, rows + "\f" + rows},
		"cropped":         {[]pdfs.Page{with(invoice, "/CropBox[0 0 340 792]")}, "Item\tQty\nSteel bracket\t12\n"},
		"blank pages":     {[]pdfs.Page{{}, invoice, {Image: pdfs.Scan(pdfs.Page{})}}, "\f" + rows + "\f"},
		"a stamp across the rows": {
			[]pdfs.Page{texts(append(slices.Clone(invoice.Texts), pdfs.Text{X: 150, Y: 110, Text: "PAID", Angle: 40})...)},
			rows + "\nPAID\n",
		},
		"a footnote's digit": {
			[]pdfs.Page{texts(pdfs.Text{X: 72, Y: 72, Text: "100"}, pdfs.Text{X: 92, Y: 69, Text: "1", Size: 7})},
			"100^1\n",
		},
		"a negative exponent": {
			[]pdfs.Page{{Content: "BT /F 12 Tf 72 720 Td (10) Tj /F 8 Tf 4 Ts (-6) Tj ET"}}, "10^-6\n",
		},
		"a watermark over the last word": {
			[]pdfs.Page{texts(pdfs.Text{X: 72, Y: 200, Text: "Total due 77.50"},
				pdfs.Text{X: 160, Y: 215, Text: "DRAFT", Size: 70, Angle: 35})},
			"Total due 77.50\n\nDRAFT\n",
		},
		"spaced letters": {
			[]pdfs.Page{{Content: "BT /F 12 Tf 72 720 Td 4 Tc (TOTAL OF 1250.00) Tj ET"}}, "TOTAL OF 1250.00\n",
		},
		"spaced letters without spaces": {
			[]pdfs.Page{{Content: "BT /F 12 Tf 72 720 Td 4 Tc [(TOTAL) -280 (15)] TJ ET"}}, "TOTAL 15\n",
		},
		"single digits": {
			[]pdfs.Page{{Content: "BT /F 12 Tf 72 720 Td [(1) -330 (2) -330 (3) -330 (4)] TJ ET"},
				pdfs.Lines("1 2 3 4 A B C D")},
			"1 2 3 4\n\f1 2 3 4 A B C D\n",
		},
		"an accent drawn apart": {
			[]pdfs.Page{{Content: `BT /F 12 Tf 72 720 Td [(M) -110 (\250) 443 (uller)] TJ ET`}}, "Müller\n",
		},
		"hyphens": {
			[]pdfs.Page{pdfs.Lines("an exam-", "ple of a hy\u00ad", "phen here")}, "an example\nof a hyphen\nhere\n",
		},
		"a ligature": {
			[]pdfs.Page{{
				Entries: "/Resources<</Font<</L<</Subtype/Type1/BaseFont/Helvetica/Encoding<</Differences[1/fi]>>>>>>>>",
				Content: `BT /L 12 Tf 72 720 Td (of\001ce) Tj ET`,
			}},
			"office\n",
		},
		"a form": {
			[]pdfs.Page{with(pdfs.Lines("Name", "Country", "Agreed", "Code", "Unseen"), "/Annots["+
				field(720, "/FT/Tx/V(Ada Lovelace)")+field(704, "/FT/Ch/Ff 131072/Opt[[(uk)(Britain)]]/V(uk)")+
				field(688, "/FT/Btn/V/Yes/AS/Yes/AP<</N<</Yes 3 0 R>>>>")+field(672, "/FT/Tx/Ff 8192/V(1234)")+
				field(656, "/FT/Tx/F 2/V(hidden)")+
				"<</Subtype/FreeText/Rect[72 600 200 614]/Contents(Typed in)>>]")},
			"Name\tAda Lovelace\nCountry\tBritain\nAgreed\t☒\nCode\nUnseen\n\nTyped in\n",
		},
	} {
		if got := read(t, pdfs.Write(c.pages...)).Text; got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestFilesOfLibreOffice(t *testing.T) {
	const want = "\fשלום עולם, זהו מבחן (קטן) של 123.50 שקלים\nالسلام عليكم، هذا الاختبار\n"
	for _, name := range []string{"scripts.pdf", "owner-password.pdf"} {
		if got := read(t, fixture(t, name)).Text; got != want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

// inked returns the box around a picture's dark pixels, in the units of its page.
func inked(t *testing.T, d *document.Document) document.Box {
	t.Helper()
	img, err := d.Render(t.Context(), 1, 800)
	if err != nil {
		t.Fatal(err)
	}
	size := img.Bounds().Size()
	if max(size.X, size.Y) != 800 {
		t.Fatalf("the picture is %v", size)
	}
	across, down := d.Pages[0].Width/float32(size.X), d.Pages[0].Height/float32(size.Y)
	var box document.Box
	for y := range size.Y {
		for x := range size.X {
			if red, _, _, _ := img.At(x, y).RGBA(); red < 0x8000 {
				box = box.Union(document.Box{float32(x) * across, float32(y) * down, float32(x) * across, float32(y) * down})
			}
		}
	}
	return box
}

func expectBoxesOnInk(t *testing.T, name string, d *document.Document) {
	t.Helper()
	var words document.Box
	for _, w := range d.Pages[0].Words {
		words = words.Union(w.Box)
	}
	ink := inked(t, d)
	for i := range ink {
		if max(ink[i]-words[i], words[i]-ink[i]) > 5 {
			t.Errorf("%s: the words are at %v, and the ink is at %v", name, words, ink)
		}
	}
}

func TestBoxesAgreeWithThePicture(t *testing.T) {
	for _, rotation := range []string{"/Rotate 0", "/Rotate 90", "/Rotate 180", "/Rotate -90"} {
		for _, crop := range []string{"", "/CropBox[40 300 500 760]", "/MediaBox[-100 -50 612 792]"} {
			expectBoxesOnInk(t, rotation+crop, read(t, pdfs.Write(with(pdfs.Lines("Total payable"), rotation+crop))))
		}
	}
}

func TestRefusals(t *testing.T) {
	withoutTesseract(t)
	text := pdfs.Lines("Total 12.50")
	whole := pdfs.Write(text, text)
	scan := pdfs.Page{Image: pdfs.Scan(text)}
	stamped := pdfs.Page{Image: scan.Image, Texts: []pdfs.Text{{X: 72, Y: 780, Text: "Scanned with an app"}}}
	replace := func(data []byte, old, by string) []byte { return bytes.Replace(data, []byte(old), []byte(by), 1) }
	broken := replace(replace(whole, "<</Length", "<</Filter/FlateDecode/Length"), "Tj", "??")
	const needsOCR = "page 2 has no text that can be read without OCR, and tesseract is not installed; install it with"
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"encrypted":      {fixture(t, "password.pdf"), "it is encrypted with a password; save a copy without"},
		"cut short":      {whole[:len(whole)*2/3], "it is damaged: its end is missing"},
		"no PDF inside":  {[]byte("%PDF-1.4\nhello\n%%EOF"), "it is damaged; get the file again"},
		"a lost page":    {replace(whole, "5 0 R 7 0 R", "5 0 R 9 0 R"), "page 2: it is damaged"},
		"broken content": {broken, "page 1: it is damaged"},
		"a broken image": {replace(pdfs.Write(scan), "/FlateDecode", "/DCTDecode  "), "page 1: it is damaged"},
		"too many pages": {pdfs.Write(make([]pdfs.Page, 5001)...), "it has 5001 pages, more than the limit of 5000"},
		"a scan":         {pdfs.Write(text, scan), needsOCR},
		"a stamped scan": {pdfs.Write(text, stamped), needsOCR},
		"garbage":        {pdfs.Write(text, garbled(scan)), needsOCR},
		"too many pixels": {
			replace(pdfs.Write(scan), "1224/Height 1584", "20001/Height 10000"), "page 1: a picture has more than the limit",
		},
		"an XFA form": {
			replace(whole, "/AcroForm<<", "/NeedsRendering true/AcroForm<</XFA[]"), "it is an XFA form",
		},
	} {
		if _, err := Read(t.Context(), "", c.data); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// garbled adds unseen text whose codes are no characters.
func garbled(page pdfs.Page) pdfs.Page {
	page.Content = "BT 3 Tr /F 12 Tf 72 400 Td <" + strings.Repeat("0405060720", 40) + "> Tj ET"
	return page
}

func TestASearchableScanKeepsItsText(t *testing.T) {
	withoutTesseract(t)
	page := pdfs.Lines("Total 12.50")
	page.Image, page.Content = pdfs.Scan(page), "3 Tr"
	if d := read(t, pdfs.Write(page)); d.Text != "Total 12.50\n" || !d.Pages[0].Words[1].OCR {
		t.Errorf("got %q, %v", d.Text, d.Pages[0].Words)
	}
}

func TestALetterheadThatWasNotReadIsNoted(t *testing.T) {
	withoutTesseract(t)
	page := pdfs.Lines(slices.Repeat([]string{"one two three four"}, 10)...)
	page.Image = pdfs.Scan(texts(pdfs.Text{X: 72, Y: 40, Text: "Acme Tools"}))
	want := strings.Repeat("one two three four\n", 10) +
		"[Picture, not read: tesseract is not installed]\n"
	if got := read(t, pdfs.Write(page)).Text; got != want {
		t.Errorf("got %q", got)
	}
}

func TestAFigureBesideMuchTextIsNoted(t *testing.T) {
	page := pdfs.Lines(slices.Repeat([]string{"one two three four five"}, 10)...)
	page.Content = "q 400 0 0 300 72 72 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI Q"
	want := strings.Repeat("one two three four five\n", 10) + "[Picture, not read]\n"
	if got := read(t, pdfs.Write(page)).Text; got != want {
		t.Errorf("got %q", got)
	}
}

func TestAPastedStripIsNotedAndALogoIsNot(t *testing.T) {
	for size, want := range map[string]string{"450 0 0 56": "Pay\n[Picture, not read]\n", "140 0 0 56": "Pay\n"} {
		page := pdfs.Lines("Pay")
		page.Content = "q " + size + " 72 72 cm BI /W 100 /H 20 /CS /G /BPC 8 ID " + strings.Repeat("x", 2000) + " EI Q"
		if got := read(t, pdfs.Write(page)).Text; got != want {
			t.Errorf("%s: got %q", size, got)
		}
	}
}

func TestScannedPages(t *testing.T) {
	needsTesseract(t)
	scan := pdfs.Page{Image: pdfs.Scan(pdfs.Lines("Steel bracket\t54.00", "Total payable\t61.25"))}
	const rows = "Steel bracket\t54.00\nTotal payable\t61.25\n"
	stamped := scan
	stamped.Texts = []pdfs.Text{{X: 72, Y: 780, Text: "Received"}}
	d := read(t, pdfs.Write(with(scan, "/Rotate 90"), pdfs.Lines("Typed"), stamped, garbled(scan)))
	if want := rows + "\fTyped\n\f" + rows + "\nReceived\n\f" + rows; d.Text != want {
		t.Fatalf("got %q", d.Text)
	}
	if words := d.Pages[2].Words; !words[0].OCR || words[len(words)-1].OCR {
		t.Errorf("only the scan's words are from OCR, but got %v", words)
	}
	expectBoxesOnInk(t, "a scan on its side", d)
}

// slow is a page that takes minutes to draw.
func slow() []byte {
	return pdfs.Write(pdfs.Page{Content: strings.Repeat("0 0 m 612 0 l 300 792 l f\n", 100_000)})
}

func TestTheTimeLimitStopsTheLibrary(t *testing.T) {
	defer func(limit time.Duration) { stepTime = limit }(stepTime)
	for range maxInstances + 1 { // none may stay taken
		stepTime = time.Minute
		f, err := open(t.Context(), "", slow())
		if err != nil {
			t.Fatal(err)
		}
		stepTime = 50 * time.Millisecond
		err = f.onPage(t.Context(), 1, func(p *page) error { _, err := p.content(); return err })
		_ = f.Close()
		if err == nil || !strings.HasPrefix(err.Error(), "page 1: it took longer than the limit of 0.05 s") {
			t.Fatalf("got %v", err)
		}
	}
}

func TestCancellingStopsTheLibrary(t *testing.T) {
	read(t, pdfs.Write(pdfs.Page{}))
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(100*time.Millisecond, cancel)
	if _, err := Read(ctx, "", slow()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTheLibraryHasNoFilesAndBoundedMemory(t *testing.T) {
	f, err := open(t.Context(), "", pdfs.Write(pdfs.Page{}))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = f.Close() }()
	path := t.TempDir() + "/a.pdf"
	if err := os.WriteFile(path, pdfs.Write(pdfs.Page{}), 0o600); err != nil {
		t.Fatal(err)
	}
	err = f.step(t.Context(), func() error {
		if f.handle("FPDF_LoadDocument", f.name(path), 0) != 0 {
			t.Error("the library opened a file")
		}
		f.allocate(maxMemory)
		return nil
	})
	if !errors.Is(err, errStopped) {
		t.Errorf("got %v", err)
	}
}

func TestAHugePageIsDrawnSmall(t *testing.T) {
	d := read(t, pdfs.Write(pdfs.Page{Entries: "/MediaBox[0 0 2000000 1000000]"}))
	if img, err := d.Render(t.Context(), 1, 100); err != nil || img.Bounds() != image.Rect(0, 0, 100, 50) {
		t.Errorf("got %v", err)
	}
}

func TestManyFilesAtOnce(t *testing.T) {
	var group sync.WaitGroup
	for i := range 3 * maxInstances {
		group.Go(func() {
			d, err := Read(t.Context(), "", pdfs.Write(pdfs.Lines(fmt.Sprint("File ", i))))
			if err != nil || d.Text != fmt.Sprint("File ", i, "\n") {
				t.Errorf("file %d: got %v, %v", i, d, err)
			}
		})
	}
	group.Wait()
}

func FuzzRead(f *testing.F) {
	withoutTesseract(f)
	f.Add(pdfs.Write(with(pdfs.Lines("Item\t1.50", "exam-", "ple"), "/Rotate 90")))
	f.Add(fixture(f, "scripts.pdf"))
	read(f, pdfs.Write(pdfs.Page{})) // compiles the library
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := Read(t.Context(), "", data); err != nil && strings.HasPrefix(err.Error(), "reading it failed") {
			t.Error(err)
		}
	})
}

func BenchmarkPages(b *testing.B) {
	page := pdfs.Lines(slices.Repeat([]string{"The goods remain the property of the seller until they are paid."}, 40)...)
	read(b, pdfs.Write(page))
	for _, count := range []int{100, 1000} {
		data := pdfs.Write(slices.Repeat([]pdfs.Page{page}, count)...)
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				read(b, data)
			}
		})
	}
}
