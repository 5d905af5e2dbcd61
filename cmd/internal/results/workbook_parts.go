package results

import (
	"fmt"
	"strings"
)

const (
	spreadsheetML = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
	relationships = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	packaging     = "http://schemas.openxmlformats.org/package/2006"
	contentType   = "application/vnd.openxmlformats-officedocument.spreadsheetml"

	propertiesPart = "docProps/app.xml"
	properties     = `<Properties xmlns="http://schemas.openxmlformats.org/officeDocument/2006/extended-properties">` +
		workbookMark + `</Properties>`
)

// style is an index into cellXfs, below.
type style int

const (
	plainStyle style = iota
	headerStyle
	// failedStyle spells FALSE out, since LibreOffice shows a 0 in a cell that has a font of its own.
	failedStyle
	wholeStyle
	centsStyle
	dateStyle
	timeStyle
	clockStyle
	// quotedStyle keeps a text a text when someone edits its cell.
	quotedStyle
)

const styles = `<styleSheet xmlns="` + spreadsheetML + `">
<numFmts count="4">
<numFmt numFmtId="164" formatCode="yyyy\-mm\-dd"/><numFmt numFmtId="165" formatCode="yyyy\-mm\-dd\ hh:mm:ss"/>
<numFmt numFmtId="166" formatCode="&quot;TRUE&quot;;&quot;TRUE&quot;;&quot;FALSE&quot;"/>
<numFmt numFmtId="167" formatCode="[hh]:mm:ss"/>
</numFmts>
<fonts count="3">
<font><sz val="11"/><name val="Calibri"/></font>
<font><b/><sz val="11"/><name val="Calibri"/></font>
<font><b/><sz val="11"/><color rgb="FFBD2733"/><name val="Calibri"/></font>
</fonts>
<fills count="3">
<fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill>
<fill><patternFill patternType="solid"><fgColor rgb="FFE1E4EA"/></patternFill></fill>
</fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="9">
<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>
<xf numFmtId="0" fontId="1" fillId="2" borderId="0" xfId="0" applyFont="1" applyFill="1" quotePrefix="1"/>
<xf numFmtId="166" fontId="2" fillId="0" borderId="0" xfId="0" applyFont="1" applyNumberFormat="1"/>
<xf numFmtId="1" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="2" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="164" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="165" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="167" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0" quotePrefix="1"/>
</cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>`

type part struct{ name, content string }

// otherParts returns all of the file but its sheets.
func (b *workbook) otherParts() []part {
	var sheets, filters, links, types strings.Builder
	for i, tab := range b.tabs {
		name := escapeCell(tab)
		fmt.Fprintf(&sheets, `<sheet name="%s" sheetId="%d" r:id="rId%[2]d"/>`, name, i+1)
		fmt.Fprintf(&filters, `<definedName name="_xlnm._FilterDatabase" localSheetId="%d" hidden="1">`, i)
		fmt.Fprintf(&filters, `'%s'!%s</definedName>`, name, b.filters[i])
		links.WriteString(link(i+1, "worksheet", fmt.Sprintf("worksheets/sheet%d.xml", i+1)))
		types.WriteString(override(fmt.Sprintf("worksheets/sheet%d", i+1), "worksheet"))
	}
	const startLinks, endLinks = `<Relationships xmlns="` + packaging + `/relationships">`, `</Relationships>`
	return []part{
		{"xl/styles.xml", styles},
		{"xl/workbook.xml", `<workbook xmlns="` + spreadsheetML + `" xmlns:r="` + relationships + `">` +
			`<bookViews><workbookView/></bookViews><sheets>` + sheets.String() + `</sheets>` +
			`<definedNames>` + filters.String() + `</definedNames></workbook>`},
		{"xl/_rels/workbook.xml.rels", startLinks + links.String() + link(len(b.tabs)+1, "styles", "styles.xml") + endLinks},
		{propertiesPart, properties},
		{"_rels/.rels", startLinks + link(1, "officeDocument", "xl/workbook.xml") +
			link(2, "extended-properties", propertiesPart) + endLinks},
		{"[Content_Types].xml", `<Types xmlns="` + packaging + `/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Default Extension="xml" ContentType="application/xml"/>` +
			`<Override PartName="/` + propertiesPart + `" ` +
			`ContentType="application/vnd.openxmlformats-officedocument.extended-properties+xml"/>` +
			override("workbook", "sheet.main") + override("styles", "styles") + types.String() + `</Types>`},
	}
}

func link(id int, kind, target string) string {
	return fmt.Sprintf(`<Relationship Id="rId%d" Type="%s/%s" Target="%s"/>`, id, relationships, kind, target)
}

func override(name, kind string) string {
	return fmt.Sprintf(`<Override PartName="/xl/%s.xml" ContentType="%s.%s+xml"/>`, name, contentType, kind)
}
