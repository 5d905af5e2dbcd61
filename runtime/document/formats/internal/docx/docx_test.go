package docx

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/testdata/support/docxs"
	"github.com/conductor/conductor/testdata/support/expect"
)

var braces = regexp.MustCompile(`\{(.*?)\}`)

// readBody takes {a} for a run with that text. A file inside is read as its own text, unless that is "bad".
func readBody(ctx context.Context, body string, parts ...string) (*document.Document, error) {
	runs := func(xml string) string { return braces.ReplaceAllString(xml, "<r><t>$1</t></r>") }
	var expanded []string
	for _, part := range parts {
		expanded = append(expanded, runs(part))
	}
	inner := func(_ context.Context, _ string, data []byte) (*document.Document, error) {
		if string(data) == "bad" {
			return nil, errors.New("no tesseract")
		}
		return &document.Document{Text: string(data), Pages: []document.Page{{}}}, nil
	}
	return Read(ctx, docxs.File(runs(body), expanded...), inner, new(atomic.Int64))
}

const (
	hard     = `<r><br type="page"/></r>`
	rendered = `<r><lastRenderedPageBreak/></r>`
	begin    = `<r><fldChar fldCharType="begin"/></r><r><instrText>CODE</instrText></r>`
	separate = `<r><fldChar fldCharType="separate"/></r>`
	end      = `<r><fldChar fldCharType="end"/></r>`
	box      = `<txbxContent><p>{box}</p></txbxContent>`

	numbering = `<numbering><abstractNum abstractNumId="0">
		<lvl ilvl="0"><start val="1"/><numFmt val="upperRoman"/><lvlText val="%1."/></lvl>
		<lvl ilvl="1"><start val="1"/><pStyle val="Sub"/><isLgl/><lvlText val="%1.%2"/></lvl></abstractNum>
		<num numId="1"><abstractNumId val="0"/></num><num numId="2"><abstractNumId val="0"/></num>
		<num numId="3"><abstractNumId val="0"/><lvlOverride ilvl="0"><startOverride val="9"/></lvlOverride></num></numbering>`
	styleSheet = `<styles><style styleId="Base"><pPr><numPr><numId val="1"/></numPr></pPr></style>
		<style styleId="Sub"><basedOn val="Base"/></style><style styleId="Secret"><rPr><vanish/></rPr></style></styles>`
)

func item(list int, content string) string {
	return fmt.Sprintf(`<p><pPr><numPr><numId val="%d"/></numPr></pPr>%s</p>`, list, content)
}

func pasted(part string, centimetres int) string {
	const drawing = `<r><drawing><inline><extent cx="%d" cy="%[1]d"/><blip embed=%q/></inline></drawing></r>`
	return fmt.Sprintf(drawing, centimetres*360_000, part)
}

var parts = []string{
	"numbering.xml", numbering, "styles.xml", styleSheet, "scan.png", "scanned", "bad.png", "bad",
	"top.xml", "<hdr><p>{top}</p></hdr>", "first.xml", "<hdr><p>{first}</p></hdr>",
	"footnotes.xml", `<footnotes><footnote id="7"><p>{ note}</p></footnote></footnotes>`,
}

var bodies = []struct{ name, body, want string }{
	{"changes", `<p>{a}<del>{x}</del><ins>{b}</ins><moveFrom>{x}</moveFrom><moveTo>{c}</moveTo></p>`, "abc\n"},
	{"deleted end", `<p><pPr><rPr><del/></rPr></pPr>{a}</p><p>{b}</p>`, "ab\n"},
	{
		"deleted item",
		item(1, "{a}") + `<p><pPr><pStyle val="Base"/><rPr><del/></rPr></pPr><del>{x}</del></p>` + item(1, "{b}"),
		"I. a\nII. b\n",
	},
	{
		"hidden",
		`<p><r><rPr><rStyle val="Secret"/></rPr><t>x</t></r><r><rPr><vanish val="0"/></rPr><t>a</t></r></p>`, "a\n",
	},
	{"struck", `<p><r><rPr><strike/></rPr><t>60</t></r>{30}</p>`, "~~60~~30\n"},
	{"nested fields", "<p>" + begin + begin + separate + "{x}" + end + separate + "{a}" + end + "</p>", "a\n"},
	{"endless field", "<p>" + begin + "</p><p>{a}</p>", "a\n"},
	{
		"form",
		`<p><r><fldChar fldCharType="begin"><ffData><checkBox><checked/></checkBox></ffData></fldChar></r>` + end +
			`<r><sym font="Wingdings" char="F0A8"/></r><sdt><sdtContent>{a}</sdtContent></sdt></p>`,
		"☒☐a\n",
	},
	{"fraction", `<p><oMath><f><num>{1}</num><den>{a+2}</den></f></oMath></p>`, "1/(a+2)\n"},
	{
		"text box",
		`<p>{a}<r><AlternateContent><Choice>` + box + `</Choice><Fallback>` + box + `</Fallback></AlternateContent></r></p>`,
		"a\nbox\n",
	},
	{
		"lists",
		item(1, "{a}") + item(2, "{b}") + `<p><pPr><pStyle val="Sub"/></pPr>{c}</p>` + item(3, "{d}") + item(3, "{e}") +
			item(0, "{f}"),
		"I. a\nII. b\n  2.1 c\nIX. d\nX. e\nf\n",
	},
	{"one break of two marks", "<p>{a}" + hard + "</p>" + item(1, rendered+"{b}"), "a\n\fI. b\n"},
	{"empty page", "<p>{a}" + hard + hard + "{b}</p>", "a\n\f\fb\n"},
	{
		"break in a row",
		"<p>{a}</p><tbl><tr><tc><p>" + rendered + "{b}</p></tc><tc><p>" + rendered + "{1}</p></tc></tr>" +
			"<tr><trPr><del/></trPr><tc><p>{x}</p></tc></tr></tbl>",
		"a\n\fb\t1\n",
	},
	{
		"no note within a sentence",
		`<p>{a}<r><footnoteReference id="7"/></r></p><p>{b }` + rendered + "{c}</p>", "a[1]\nb\n\fc\n\n[1] note\n",
	},
	{
		"sections",
		`<p><pPr><sectPr><headerReference id="top.xml"/><headerReference type="first" id="first.xml"/>` +
			`</sectPr></pPr>{a}</p>` +
			`<p><pPr><sectPr><type val="continuous"/></sectPr></pPr>{b}</p><p>{c}</p><sectPr><titlePg/></sectPr>`,
		"top\n\na\nb\n\ffirst\n\nc\n",
	},
	{"pictures in text", "<p>{a}" + pasted("bad.png", 1) + pasted("bad.png", 9) + "</p>", "a[Picture, not read]\n"},
	{
		"a strip", "<p>{a}" + strings.Replace(pasted("bad.png", 2), "720000", "5760000", 1) + "</p>",
		"a[Picture, not read]\n",
	},
	{"only a picture", "<p>" + pasted("scan.png", 1) + "</p>", "scanned\n"},
	{
		"pages of pictures",
		"<p>{a}" + hard + pasted("scan.png", 20) + hard + pasted("bad.png", 20) + "</p>",
		"a\n\fscanned\n\f[Picture, not read: no tesseract]\n",
	},
	{"embedded", `<altChunk id="scan.png"/><altChunk id="bad.png"/>`,
		"scanned\n[Embedded file, not read: bad.png: no tesseract]\n"},
}

func TestTheTextThatWordShows(t *testing.T) {
	for _, c := range bodies {
		d, err := readBody(t.Context(), c.body, parts...)
		expect.NoError(t, err)
		expect.Equal(t, c.name, d.Text, c.want)
	}
}

func TestWhatCannotBeReadIsRefused(t *testing.T) {
	for body, want := range map[string]string{
		"<p>" + pasted("bad.png", 20) + "</p>":  "it has only pictures, and word/bad.png was not read: no tesseract",
		"<p>{a}":                                "it is a damaged DOCX file (word/document.xml: XML syntax error",
		strings.Repeat(hard, document.MaxPages): "limit of 5000 pages",
	} {
		_, err := readBody(t.Context(), body, parts...)
		expect.Has(t, fmt.Sprint(err), want)
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range bodies {
		f.Add(c.body, numbering)
	}
	f.Fuzz(func(t *testing.T, body, lists string) {
		if d, err := readBody(t.Context(), body, append([]string{"numbering.xml", lists}, parts[2:]...)...); err == nil {
			expect.Equal(t, "pages", len(d.Pages), 1+strings.Count(d.Text, "\f"))
		}
	})
}

func BenchmarkRead(b *testing.B) {
	page := strings.Repeat(item(1, strings.Repeat("<r><rPr><b/></rPr><t>some words </t></r>", 10)), 30) + hard
	for _, pages := range []int{100, 1000} {
		file := docxs.File(strings.Repeat(page, pages), parts[:4]...)
		b.Run(fmt.Sprint(pages), func(b *testing.B) {
			for b.Loop() {
				_, err := Read(b.Context(), file, nil, new(atomic.Int64))
				expect.NoError(b, err)
			}
		})
	}
}
