package results

import (
	"archive/zip"
	"bufio"
	"cmp"
	"compress/flate"
	"encoding/xml"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
)

// Excel's limits. A length counts UTF-16 code units.
const (
	maxSheetRows  = 1 << 20
	maxCellLength = 32767
	maxSheetName  = 31
	maxDigits     = 15
)

const (
	maxWidth  = 60
	longTexts = "Long texts"
)

// workbook writes an XLSX file as a stream, after ECMA-376, part 1. It has no way to write a formula.
type workbook struct {
	zip       *zip.Writer
	out       *bufio.Writer
	sheetRows int
	taken     names
	// tabs are the names of the sheets so far. The last is being written, and has so many rows.
	tabs []string
	rows int
	// filters has the range of each finished sheet.
	filters []string
	// cut says that a cell was too long.
	cut bool
}

func writeWorkbook(w io.Writer, sheets []sheet, sheetRows int) error {
	// Excel keeps the name History for itself.
	b := &workbook{zip: zip.NewWriter(w), sheetRows: sheetRows, taken: names{"history": true, "long texts": true}}
	b.zip.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, 2) })
	firstTabs := make([]int, len(sheets))
	for i, s := range sheets {
		firstTabs[i] = len(b.tabs)
		if err := b.writeSheet(s); err != nil {
			return err
		}
	}
	if b.cut {
		delete(b.taken, "long texts")
		if err := b.writeSheet(b.longTextsSheet(sheets, firstTabs)); err != nil {
			return err
		}
	}
	for _, part := range b.otherParts() {
		if err := b.startPart(part.name); err != nil {
			return err
		}
		b.print(part.content)
	}
	return cmp.Or(b.out.Flush(), b.zip.Close())
}

func (b *workbook) startPart(name string) error {
	if b.out != nil {
		if err := b.out.Flush(); err != nil {
			return err
		}
	}
	// A fixed time makes the same results give the same bytes.
	modified := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
	part, err := b.zip.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: modified})
	b.out = bufio.NewWriterSize(part, 64<<10)
	b.print(xml.Header)
	return err
}

// print leaves a fault for the next flush to report.
func (b *workbook) print(texts ...string) {
	for _, text := range texts {
		_, _ = b.out.WriteString(text)
	}
}

// writeSheet goes on in a further tab when one is full.
func (b *workbook) writeSheet(s sheet) error {
	if err := b.startTab(s); err != nil {
		return err
	}
	err := s.rows(func(cells []cell) error {
		if b.rows == b.sheetRows {
			b.endTab(s)
			if err := b.startTab(s); err != nil {
				return err
			}
		}
		b.writeRow(cells, func(i int) (string, style) { return s.columns[i].convert(cells[i]) })
		return nil
	})
	b.endTab(s)
	return err
}

func (b *workbook) startTab(s sheet) error {
	name := tabName(s.name)
	b.tabs, b.rows = append(b.tabs, b.taken.take(name, prefix(name, maxSheetName-4))), 0
	if err := b.startPart(fmt.Sprintf("xl/worksheets/sheet%d.xml", len(b.tabs))); err != nil {
		return err
	}
	b.print(`<worksheet xmlns="`, spreadsheetML, `"><sheetViews><sheetView workbookViewId="0">`,
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews><cols>`)
	header := make([]cell, len(s.columns))
	for i, c := range s.columns {
		header[i].Text = c.name
		const filterButton = 5
		width := min(max(widthOf(c.name)+filterButton, c.look.width+c.look.decimals+3), maxWidth)
		b.print(fmt.Sprintf(`<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, width))
	}
	b.print(`</cols><sheetData>`)
	b.writeRow(header, func(int) (string, style) { return "", headerStyle })
	return nil
}

func (b *workbook) endTab(s sheet) {
	last := columnName(len(s.columns) - 1)
	b.filters = append(b.filters, fmt.Sprintf("$A$1:$%s$%d", last, b.rows))
	b.print(fmt.Sprintf(`</sheetData><autoFilter ref="A1:%s%d"/></worksheet>`, last, b.rows))
}

// writeRow takes what gives each cell's number, if it is not a text, and its style.
func (b *workbook) writeRow(cells []cell, convert func(int) (string, style)) {
	b.rows++
	row := strconv.Itoa(b.rows)
	b.print(`<row r="`, row, `">`)
	for i, c := range cells {
		if c.blank() {
			continue
		}
		number, look := convert(i)
		b.print(`<c r="`, columnName(i), row, `" s="`, strconv.Itoa(int(look)))
		switch {
		case c.Kind == isBool:
			b.print(`" t="b"><v>`, number, `</v></c>`)
		case number != "":
			b.print(`"><v>`, number, `</v></c>`)
		default:
			b.print(`" t="inlineStr"><is><t xml:space="preserve">`, escapeCell(b.fit(c.Text)), `</t></is></c>`)
		}
	}
	b.print(`</row>`)
}

// convert returns the number that stands for a cell, or none for a text.
func (c sheetColumn) convert(held cell) (number string, _ style) {
	switch {
	case held.Kind == isBool && held.Text == "true":
		return "1", plainStyle
	case held.Kind == isBool && c.verdict:
		return "0", failedStyle
	case held.Kind == isBool:
		return "0", plainStyle
	case held.Kind == isNumber && fitsCell(held.Text), held.Kind == isText && c.untyped && !c.look.notNumbers:
		return held.Text, numberStyle(held.Text, c.look)
	}
	if days, shown, is := serialDate(held.Text); is && !c.look.notDates {
		return strconv.FormatFloat(days, 'f', -1, 64), shown
	}
	if mayBeFormula(held.Text) || strings.Trim(held.Text, "-.0123456789") == "" {
		return "", quotedStyle
	}
	return "", plainStyle
}

// numberStyle shows amounts with their cents, and keeps a long number from being shown as 1.2E+11.
func numberStyle(number string, column look) style {
	decimals, plain := plainNumber(number)
	switch {
	case plain && (column.decimals == 2 || decimals == 2):
		return centsStyle
	case plain && decimals == 0:
		return wholeStyle
	}
	return plainStyle
}

// fit cuts a text that is too long for a cell.
func (b *workbook) fit(text string) string {
	if prefix(text, maxCellLength) == text {
		return text
	}
	b.cut = true
	const note = "… (cut; the whole is on the sheet " + longTexts + ")"
	return prefix(text, maxCellLength-len(note)) + note
}

// longTextsSheet has each text that was cut, in parts. It takes the index of each sheet's first tab.
func (b *workbook) longTextsSheet(sheets []sheet, firstTabs []int) sheet {
	text := look{width: maxWidth, notDates: true}
	columns := []sheetColumn{
		{name: "sheet", look: look{width: 12}}, {name: "cell"}, {name: "part"}, {name: "text", look: text},
	}
	return sheet{longTexts, columns, func(emit func([]cell) error) error {
		for i, s := range sheets {
			seen, perTab := 0, b.sheetRows-1
			err := s.rows(func(cells []cell) error {
				tab, row := b.tabs[firstTabs[i]+seen/perTab], seen%perTab+2
				seen++
				return emitLongTexts(cells, tab, row, emit)
			})
			if err != nil {
				return err
			}
		}
		return nil
	}}
}

func emitLongTexts(cells []cell, tab string, row int, emit func([]cell) error) error {
	for i, c := range cells {
		if prefix(c.Text, maxCellLength) == c.Text {
			continue
		}
		for number, rest := 1, c.Text; rest != ""; number++ {
			part := prefix(rest, maxCellLength)
			rest = rest[len(part):]
			err := emit([]cell{{Text: tab}, {Text: columnName(i) + strconv.Itoa(row)}, cellOf(number), {Text: part}})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// prefix returns as much of a text as fits in so many UTF-16 code units.
func prefix(text string, units int) string {
	if len(text) <= units {
		return text
	}
	for at, r := range text {
		if units -= utf16.RuneLen(r); units < 0 {
			return text[:at]
		}
	}
	return text
}

// tabName replaces what Excel does not allow in the name of a sheet.
func tabName(name string) string {
	return prefix(strings.Map(func(r rune) rune {
		if r < ' ' || r == 0xFFFE || r == 0xFFFF || strings.ContainsRune(`[]:*?/\'`, r) {
			return '_'
		}
		return r
	}, name), maxSheetName)
}

// columnName returns A for 0, and AA for 26.
func columnName(index int) string {
	letter := string(rune('A' + index%26))
	if index < 26 {
		return letter
	}
	return columnName(index/26-1) + letter
}

// escapeCell writes what XML cannot hold as _x0001_, and so must escape a text that only looks like that.
func escapeCell(text string) string {
	var b strings.Builder
	for at, r := range text {
		switch {
		case r == '<' || r == '>' || r == '&' || r == '"':
			b.WriteString("&#" + strconv.Itoa(int(r)) + ";")
		case r < ' ' && r != '\n' && r != '\t', r == 0xFFFE, r == 0xFFFF, r == '_' && looksEscaped(text[at:]):
			fmt.Fprintf(&b, "_x%04X_", r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// looksEscaped does not ask for the closing underscore, which the escape of the next character may bring.
func looksEscaped(text string) bool {
	return len(text) > 6 && text[1] == 'x' && strings.Trim(text[2:6], "0123456789abcdefABCDEF") == ""
}
