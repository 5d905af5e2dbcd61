package docx

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/document/formats/internal/flow"
)

// story walks one run of text: the body, a header, a note, a text box or a cell.
type story struct {
	*reader
	// links are those of the part that it is in.
	links map[string]string
	// margin is set in headers, footers and notes, and inCell in a table.
	margin, inCell bool

	out strings.Builder
	// boxes has the text of the present paragraph's text boxes, which follows it.
	boxes []string
	// fields says of each open field whether its code has ended. codes counts those whose code has not.
	fields []bool
	codes  int
	// style is the present paragraph's, and joined is set if it goes on from one whose end was deleted.
	style  string
	joined bool
	// extent is the size of the present drawing.
	extent *node
	// raised and struck say how the last run was set.
	raised, struck bool
}

// inner returns the text of a story within this one.
func (s *story) inner(n *node, inCell bool) string {
	inner := &story{reader: s.reader, links: s.links, margin: s.margin, inCell: inCell}
	inner.children(n)
	return inner.out.String()
}

// write adds new text, and keeps what repeats, such as a list's label, from growing without end.
func (s *story) write(text string) {
	if s.written += len(text); s.written > 2*document.MaxText {
		s.fail(fmt.Errorf("its text is longer than the limit of %d MiB; split it", document.MaxText>>20))
	}
	if s.codes == 0 && s.err == nil {
		s.out.WriteString(text)
	}
}

func (s *story) children(n *node) {
	for i := 0; n != nil && i < len(n.children) && s.err == nil; i++ {
		s.element(n.children[i])
	}
}

func (s *story) element(n *node) {
	switch n.name {
	case "del", "moveFrom", "pPr", "rPr", "sdtPr", "sectPr", "rt":
	case "AlternateContent":
		// Each branch has the same content, for programs of another age.
		s.children(n.first())
	case "p":
		s.paragraph(n)
	case "tbl":
		s.table(n)
	case "r":
		s.run(n)
	case "t":
		s.write(strings.Map(s.plain, string(n.text)))
	case "tab", "ptab":
		s.write(strings.Map(s.plain, "\t"))
	case "br", "cr":
		if n.get("type") == "page" && !s.inCell {
			s.endBoxes()
			s.write(hardBreak)
		} else {
			s.write("\n")
		}
	case "lastRenderedPageBreak":
		s.out.WriteString(softBreak)
	case "noBreakHyphen":
		s.write("-")
	case "sym":
		s.write(symbol(n.get("font"), n.get("char")))
	case "fldChar":
		s.field(n)
	case "footnoteReference", "endnoteReference":
		s.note(n)
	case "txbxContent":
		s.boxes = append(s.boxes, withoutBreaks(s.inner(n, s.inCell)))
	case "textpath":
		s.boxes = append(s.boxes, n.get("string")+"\n") // WordArt, such as a watermark
	case "inline", "anchor", "pict", "object":
		s.drawing(n)
	case "blip", "imagedata":
		s.markPicture(cmp.Or(n.get("embed"), n.get("id")))
	case "altChunk":
		s.out.WriteString(s.embedded(n.get("id")))
	case "f", "sSup", "sSubSup", "nary", "rad", "d":
		s.formula(n)
	default:
		s.children(n)
	}
}

// plain keeps tabs out of cells, where they would start a column.
func (s *story) plain(r rune) rune {
	switch {
	case r == '\u00ad':
		return -1
	case r == '\n', r == '\r', r == '\t' && s.inCell:
		return ' '
	}
	return r
}

func (s *story) paragraph(p *node) {
	if s.styles.ofParagraph(p, "pageBreakBefore").on() && !s.margin {
		s.out.WriteString(softBreak)
	}
	s.style = p.child("pPr", "pStyle").value()
	end := p.child("pPr", "rPr")
	endless := end.child("del") != nil || end.child("moveFrom") != nil || s.hidden(end)

	if !s.joined && (!endless || s.showsText(p)) {
		// The number belongs on the page of the first word.
		if first := p.child("r"); first.child("lastRenderedPageBreak") != nil && startsWithBreak(first) {
			s.out.WriteString(softBreak)
			first.child("lastRenderedPageBreak").name = ""
		}
		s.write(s.marker(p))
		s.joined = true
	}
	s.children(p)
	// A field whose end is missing must not hide the rest of the file.
	s.fields, s.codes = nil, 0
	s.strike(false)
	if !endless || len(s.boxes) > 0 {
		s.endLine()
	}
	s.endBoxes()
	s.fail(s.ctx.Err())
}

func (s *story) endLine() {
	s.write("\n")
	s.joined = false
}

func (s *story) endBoxes() {
	if len(s.boxes) > 0 && s.joined {
		s.write("\n")
	}
	s.out.WriteString(strings.Join(s.boxes, ""))
	s.boxes = nil
}

// strike marks where text that is struck out begins and ends.
func (s *story) strike(struck bool) {
	if struck != s.struck {
		s.write(flow.Struck)
	}
	s.struck = struck
}

func startsWithBreak(run *node) bool {
	at := slices.IndexFunc(run.children, func(n *node) bool { return n.name != "rPr" })
	return run.children[at].name == "lastRenderedPageBreak"
}

// showsText reports whether anything of a paragraph is neither deleted nor hidden.
func (s *story) showsText(n *node) bool {
	if n.name == "del" || n.name == "moveFrom" || n.name == "r" && s.hidden(n.child("rPr")) {
		return false
	}
	return len(n.text) > 0 || slices.ContainsFunc(n.children, s.showsText)
}

func (s *story) hidden(properties *node) bool { return s.property(properties, "vanish").on() }

// property returns one of a run's, which its style or its paragraph's may give.
func (s *story) property(properties *node, name string) *node {
	return cmp.Or(properties.child(name),
		s.styles.find(properties.child("rStyle").value(), "rPr", name), s.styles.find(s.style, "rPr", name))
}

func (s *story) run(r *node) {
	properties := r.child("rPr")
	if s.hidden(properties) {
		for mark := range r.all("fldChar") {
			s.field(mark)
		}
		return
	}
	raised := s.property(properties, "vertAlign").value() == "superscript"
	if t := r.child("t"); t != nil {
		s.strike(s.property(properties, "strike").on() || s.property(properties, "dstrike").on())
		if raised && !s.raised {
			s.write(flow.Raised(s.out.String(), string(t.text)))
		}
		s.raised = raised
	}
	s.children(r)
}

// field follows the marks around a field's code and its result. Only the result is shown.
func (s *story) field(mark *node) {
	kind, last := mark.get("fldCharType"), len(s.fields)-1
	if kind == "begin" {
		s.write(formValue(mark.child("ffData")))
		s.fields = append(s.fields, false)
		s.codes++
		return
	}
	if last >= 0 && !s.fields[last] {
		s.fields[last] = true
		s.codes--
	}
	if last >= 0 && kind == "end" {
		s.fields = s.fields[:last]
	}
}

// formValue is what a form's box or list shows, which stands in no run.
func formValue(form *node) string {
	if box := form.child("checkBox"); box != nil {
		if cmp.Or(box.child("checked"), box.child("default")).on() {
			return "☒"
		}
		return "☐"
	}
	choices := form.child("ddList")
	entries := slices.Collect(choices.all("listEntry"))
	if at := cmp.Or(choices.child("result"), choices.child("default")).number(0); at >= 0 && at < len(entries) {
		return entries[at].value()
	}
	return ""
}

// symbol knows the signs of the symbol fonts that change a text's meaning. Any other is marked as unknown.
func symbol(font, code string) string {
	number, _ := strconv.ParseUint(code, 16, 16)
	var signs map[byte]rune
	switch font {
	case "Wingdings":
		signs = map[byte]rune{0x6f: '☐', 0x71: '☐', 0x72: '☐', 0xa8: '☐', 0x78: '☒', 0xfd: '☒', 0xfe: '☑',
			0xfb: '✗', 0xfc: '✓', 0xe0: '→', 0xe8: '→', 0x9f: '•', 0xa7: '•'}
	case "Wingdings 2":
		signs = map[byte]rune{0xa3: '☐', 0x52: '☑', 0x53: '☒', 0x54: '☒', 0x4f: '✗', 0x50: '✓'}
	case "Symbol":
		signs = map[byte]rune{0x2d: '−', 0x3c: '<', 0x3e: '>', 0x44: 'Δ', 0x57: 'Ω', 0x61: 'α', 0x62: 'β', 0x6d: 'µ',
			0xa3: '≤', 0xae: '→', 0xb0: '°', 0xb1: '±', 0xb3: '≥', 0xb4: '×', 0xb7: '•', 0xb9: '≠', 0xbb: '≈'}
	default:
		if number >= ' ' && number < 0xf000 {
			return string(rune(number))
		}
	}
	return string(cmp.Or(signs[byte(number)], '\uFFFD'))
}

// formula writes the signs that an equation only draws, so that a half does not become 12.
func (s *story) formula(n *node) {
	term := func(name string) string {
		text := s.inner(n.child(name), s.inCell)
		if strings.ContainsAny(text, " +-−×*/") {
			return "(" + text + ")"
		}
		return text
	}
	switch n.name {
	case "f":
		s.out.WriteString(term("num") + "/" + term("den"))
	case "sSup":
		s.out.WriteString(s.inner(n.child("e"), s.inCell) + "^" + term("sup"))
	case "sSubSup":
		s.out.WriteString(s.inner(n.child("e"), s.inCell) + "_" + term("sub") + "^" + term("sup"))
	case "nary":
		sign := cmp.Or(n.child("naryPr", "chr").value(), "∫")
		s.out.WriteString(sign + "_" + term("sub") + "^" + term("sup") + " " + term("e"))
	case "rad":
		s.out.WriteString(term("deg") + "√" + term("e"))
	case "d":
		s.out.WriteString("(" + s.inner(n, s.inCell) + ")")
	}
}

func (s *story) table(table *node) {
	if s.joined {
		s.endLine()
	}
	var rows [][]flow.Cell
	flush := func() {
		s.out.WriteString(flow.Table(rows))
		rows = nil
	}
	for tr := range table.all("tr") {
		if tr.child("trPr", "del") != nil {
			continue
		}
		row := s.cells(tr)
		if flow.IsLayout(row) && len(row) == 1 {
			rows = append(rows, row)
			continue
		}
		// Each cell of a row marks the same page break. The row goes on the page where it starts.
		before, after := false, 0
		for i, c := range row {
			rest, starts := strings.CutPrefix(c.Text, softBreak)
			before, after = before || starts && i == 0, max(after, strings.Count(c.Text, softBreak))
			row[i].Text = withoutBreaks(rest)
		}
		if before {
			flush()
			s.out.WriteString(softBreak)
			after--
		}
		if rows = append(rows, row); after > 0 {
			flush()
			s.out.WriteString(softBreak + strings.Repeat(hardBreak, after-1))
		}
	}
	flush()
}

func (s *story) cells(tr *node) []flow.Cell {
	var row []flow.Cell
	column := min(max(tr.child("trPr", "gridBefore").number(0), 0), flow.MaxSpan)
	for tc := range tr.all("tc") {
		if tc.child("tcPr", "cellDel") == nil {
			row = append(row, flow.Cell{Column: column, Text: s.inner(tc, true)})
		}
		column += min(max(tc.child("tcPr", "gridSpan").number(1), 1), flow.MaxSpan)
	}
	return row
}
