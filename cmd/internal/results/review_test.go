package results

import (
	"context"
	"errors"
	"fmt"
	"image"
	"strings"
	"testing"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/value"
	"github.com/conductor/conductor/testdata/support/expect"
)

// scanned returns a row whose total stands on the second of five pages, and the pages that were drawn for it.
func scanned(t *testing.T, fault error) (Row, *[]int) {
	var b document.Builder
	for _, text := range []string{"één", "12,50", "c", "d", "e"} {
		b.Page(document.Page{Width: 200, Height: 300})
		b.Word(text, document.Word{Box: document.Box{20, 40, 80, 60}, OCR: true})
	}
	d, _ := b.Document()
	var drawn []int
	d.Name, d.Render = "a.pdf", func(_ context.Context, page, _ int) (image.Image, error) {
		drawn = append(drawn, page)
		return image.NewGray(image.Rect(0, 0, 2, 3)), fault
	}
	row := withEvidence(t, passed(`{"file": "a.pdf"}`, `{"total": 12.5}`), `{
		"fields": [{"path": "output.total", "check": "grounded", "rules": ["in_the_text"]}],
		"spans": [{"path": "output.total", "source": "passages", "end": 5, "text": "12,50", "file": "a.pdf",
			"ambiguous": true}]}`)
	at := strings.Index(d.Text, "12,50")
	row.Result.Evidence.Spans[0].Places = d.Locate(at, at+5)
	row.Input, row.Documents = value.NewObject("text", d.Text).JSON(), []*document.Document{d}
	return row, &drawn
}

func page(t *testing.T, rows []Row, limits ...bounds) string {
	return written(t, ".html", batchOf(`{}`), rows, func(f *file) {
		for _, limit := range limits {
			f.format.(*review).bounds = limit
		}
	})
}

func TestAValueIsMarkedOnItsPageAlone(t *testing.T) {
	row, drawn := scanned(t, nil)
	got := page(t, []Row{row})
	expect.Equal(t, "the pages drawn", fmt.Sprint(*drawn), "[2]")
	expect.Has(t, expect.Line(t, got, `<a class="value`), `href="#r1-m1"`, `title="Rules: in_the_text.">grounded`,
		">OCR<", ">ambiguous<", "page 2, line 1")
	expect.Has(t, got, `viewBox="0 0 200 300"`,
		`<rect id="r1-m1" class="mark ambiguous" data-values="0" x="17" y="37" width="66" height="26">`)
}

func TestAPageThatCannotBeDrawnIsShownAsText(t *testing.T) {
	row, _ := scanned(t, errors.New("it is damaged"))
	expect.Has(t, page(t, []Row{row}), "Page 2 of a.pdf could not be drawn: it is damaged", "één\n\n<mark", ">12,50</mark>")
}

func TestAFailedRowComesFirstWithItsReasonAndSource(t *testing.T) {
	source, drawn := scanned(t, nil)
	bad, unchecked := failed(`{"file": "bad.pdf"}`, "adds_up: it does not"), invoices()[0]
	bad.Input, bad.Documents = source.Input, source.Documents
	got := page(t, []Row{passed(`{"file": "good.pdf"}`, `{}`), unchecked, bad})
	expect.Equal(t, "the pages drawn", fmt.Sprint(*drawn), "[1 2 3]")
	for _, part := range []string{
		"<b>3</b> in all", "bad.pdf", "adds_up: it does not", "a.pdf, page 3 of 5", "The text of a.pdf",
		"id: 007", "Not checked in full: lines.what", "good.pdf",
	} {
		expect.Has(t, got, part)
		_, got, _ = strings.Cut(got, part)
	}
}

func TestMarksInATextCountCodePointsAndMayOverlap(t *testing.T) {
	row := withEvidence(t, passed(`{}`, `{"name": "Ada King", "last": "King", "other": "x"}`), `{"spans": [
		{"path": "output.name", "source": "input.text", "start": 5002, "end": 5010, "text": "Ada King"},
		{"path": "output.last", "source": "input.text", "start": 5006, "end": 5010, "text": "King"},
		{"path": "output.other", "source": "input.text", "start": 0, "end": 1, "text": "x"}]}`)
	row.Input = value.NewObject("text", strings.Repeat("é", 5000)+"😀 Ada King.").JSON()
	expect.Has(t, page(t, []Row{row}), "4702 characters left out", `data-values="0 ">Ada </mark>`,
		`data-values="0 1 ">King</mark>.</pre>`, "<figcaption>Found in input.text</figcaption>")
}

func TestUsersTextStaysTextOnThePage(t *testing.T) {
	const markup = `</pre><img src=x>`
	both := string(value.NewObject(markup, markup, "file", markup).JSON())
	good, bad := passed(both, both), failed(both, markup)
	good.Input = []byte(both)
	got := page(t, []Row{good, bad, bad}, bounds{1, 1 << 20, 0})
	expect.Lacks(t, got, "<img")
	expect.Has(t, got, "&lt;img src=x&gt;", "default-src &#39;none&#39;")
}

func TestTheBoundsHideNoFailure(t *testing.T) {
	row, drawn := scanned(t, nil)
	rows := []Row{row, row, row}
	for i := range 4 {
		bad := failed(fmt.Sprintf(`{"file": "%d.pdf"}`, i), "too\nbad")
		bad.Documents = row.Documents
		rows = append(rows, bad)
	}
	got := page(t, rows, bounds{rows: 2, markup: 1 << 20, pictures: 1})
	expect.Equal(t, "the pages drawn", fmt.Sprint(*drawn), "[2 1]")
	expect.Count(t, got, "<article", 4)
	expect.Has(t, got, "<b>4</b> failed, 2 shown in full", "2.pdf: too bad\n3.pdf: too bad\n", "1 more verified row.",
		"1 of them show text in place of pages", ">12,50</mark>")
}

func TestACardSaysWhatItLeavesOut(t *testing.T) {
	values := value.NewObject("long", strings.Repeat("a", maxValueLength+1))
	for i := range maxCardValues {
		values.Set(fmt.Sprint("k", i), i)
	}
	expect.Has(t, page(t, []Row{passed(`{}`, string(values.JSON()))}), "a… (cut)", ">998<", "Left out here: 1 more value.")

	row, _ := scanned(t, nil)
	for range maxPictures / firstPages {
		row.Documents = append(row.Documents, new(*row.Documents[0]))
	}
	row.Result.Evidence = nil
	expect.Count(t, page(t, []Row{row}), "<image", maxPictures)
}
