package pdf

import (
	"strings"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/document/formats/internal/layout"
)

// These numbers are from PDFium's headers.
const (
	annotationFreeText, annotationStamp, annotationWidget = 3, 13, 20
	annotationHidden                                      = 1<<1 | 1<<5

	fieldCheckBox, fieldRadioButton, fieldComboBox, fieldListBox, fieldText = 2, 3, 4, 5, 6
	fieldPassword                                                           = 1 << 13
)

// filledIn returns the values of the page's form fields, and what was typed onto it in a viewer.
func (p *page) filledIn() []layout.Word {
	var words []layout.Word
	for i := range p.count("FPDFPage_GetAnnotCount", p.id) {
		annotation := p.handle("FPDFPage_GetAnnot", p.id, i)
		if text := p.shownBy(annotation); text != "" && p.is("FPDFAnnot_GetRect", annotation, p.out) {
			if box, shown := p.clip(p.box(p.floats())); shown && box[2] > box[0] && box[3] > box[1] {
				words = append(words, spread(text, box)...)
			}
		}
		p.call("FPDFPage_CloseAnnot", annotation)
	}
	return words
}

func (p *page) shownBy(annotation uint64) string {
	if p.number("FPDFAnnot_GetFlags", annotation)&annotationHidden != 0 {
		return ""
	}
	switch p.number("FPDFAnnot_GetSubtype", annotation) {
	case annotationFreeText, annotationStamp:
		return p.text("FPDFAnnot_GetStringValue", annotation, p.name("Contents"))
	case annotationWidget:
		return p.value(annotation)
	}
	return ""
}

func (p *page) value(field uint64) string {
	switch p.number("FPDFAnnot_GetFormFieldType", p.form, field) {
	case fieldCheckBox, fieldRadioButton:
		if p.is("FPDFAnnot_IsChecked", p.form, field) {
			return "☒"
		}
		return "☐"
	case fieldComboBox, fieldListBox:
		var chosen []string
		for i := range p.count("FPDFAnnot_GetOptionCount", p.form, field) {
			if p.is("FPDFAnnot_IsOptionSelected", p.form, field, i) {
				chosen = append(chosen, p.text("FPDFAnnot_GetOptionLabel", p.form, field, i))
			}
		}
		if chosen != nil {
			return strings.Join(chosen, ", ")
		}
	case fieldText:
		if p.number("FPDFAnnot_GetFormFieldFlags", p.form, field)&fieldPassword != 0 {
			return ""
		}
	default:
		return ""
	}
	return p.text("FPDFAnnot_GetFormFieldValue", p.form, field)
}

// spread lays a value out in its field. Each line is one word as wide as the field, since where it is drawn in there
// is up to the viewer.
func spread(text string, field document.Box) []layout.Word {
	const usualSize = 11
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\r' || r == '\n' })
	height := (field[3] - field[1]) / float32(len(lines))
	size := min(height, usualSize)
	if len(lines) > 1 || height > 3*usualSize {
		height = min(height, 1.2*usualSize)
	}
	var words []layout.Word
	for i, line := range lines {
		if line = strings.Join(strings.Fields(line), " "); line == "" {
			continue
		}
		top := field[1] + float32(i)*height
		words = append(words, layout.Word{
			Text: line, Box: document.Box{field[0], top, field[2], top + height},
			X: float64(field[0]), Y: float64(top + height/2 + 0.3*size), Size: float64(size), Field: true,
		})
		if len(lines) == 1 {
			words[0].Box = field
		}
	}
	return words
}
