package pdf

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/tetratelabs/wazero/api"
	"golang.org/x/text/unicode/norm"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/document/formats/internal/layout"
)

const (
	// lineEndHyphen is what PDFium gives for a hyphen that ends a line, in place of it and the line break.
	lineEndHyphen = 2
	invisibleMode = 3
)

// glyph is a character that the page draws.
type glyph struct {
	r   rune
	box document.Box
	// index is PDFium's, and spaced says whether a space or a line break comes before it.
	index  uint64
	spaced bool
	// drawnSpace says that the space is the page's own, and not PDFium's guess. joined says that it is none after all.
	drawnSpace, joined bool
}

// word is one of the page's own text.
type word struct {
	layout.Word
	// unmapped says that its font does not tell which characters its glyphs are.
	unmapped bool
}

func (p *page) words() []word {
	text := p.handle("FPDFText_LoadPage", p.id)
	if text == 0 {
		panic(stopped{})
	}
	var words []word
	lines := p.lines(text)
	drawn := drawsSpaces(lines)
	for _, line := range lines {
		for _, glyphs := range p.split(text, line, drawn) {
			if w, shown := p.word(text, glyphs); shown {
				words = append(words, w)
			}
		}
	}
	p.call("FPDFText_ClosePage", text)
	return words
}

// lines returns the glyphs in the order of drawing, broken where PDFium sees a new line.
func (p *page) lines(text uint64) [][]glyph {
	var lines [][]glyph
	var line []glyph
	spaced, drawn := false, false
	for i := range p.count("FPDFText_CountChars", text) {
		r := rune(p.number("FPDFText_GetUnicode", text, i))
		switch last := len(line) - 1; {
		case r == '\n':
			lines, line = append(lines, line), nil
		case unicode.IsSpace(r):
			spaced, drawn = true, drawn || r != '\r' && !p.is("FPDFText_IsGenerated", text, i)
		case r == '\u200b' || r == '\ufeff' || unicode.Is(unicode.Bidi_Control, r):
		case last >= 0 && utf16.IsSurrogate(line[last].r) && utf16.IsSurrogate(r):
			line[last].r = utf16.DecodeRune(line[last].r, r)
		default:
			p.call("FPDFText_GetLooseCharBox", text, i, p.out)
			line = append(line, glyph{r: r, box: p.box(p.floats()), index: i, spaced: spaced, drawnSpace: drawn})
			spaced, drawn = false, false
			if r == lineEndHyphen && p.is("FPDFText_IsHyphen", text, i) {
				line[last+1].r = '-'
				lines, line = append(lines, line), nil
			}
		}
	}
	return append(lines, line)
}

// split returns the words of a line.
func (p *page) split(text uint64, line []glyph, drawsSpaces bool) [][]glyph {
	if len(line) == 0 {
		return nil
	}
	if slices.ContainsFunc(line, rightToLeft) {
		line = p.asShown(text, line)
	} else {
		joinSpacedLetters(line, drawsSpaces)
	}
	var words [][]glyph
	start := 0
	for i := 1; i < len(line); i++ {
		if !line[i].joined && (line[i].spaced || p.parted(text, line[i-1], line[i])) {
			words, start = append(words, line[start:i]), i
		}
	}
	return append(words, line[start:])
}

// parted reports whether two glyphs are of different words, though no space is between them. A raised digit, such as
// a footnote's, must not become part of a number, nor a watermark part of the word that it lies over.
func (p *page) parted(text uint64, a, b glyph) bool {
	heightA, heightB := a.box[3]-a.box[1], b.box[3]-b.box[1]
	gap := gapBetween(a, b)
	switch {
	case gap > 0.25, unicode.IsLetter(a.r) && unicode.IsLetter(b.r) && rightToLeft(a) != rightToLeft(b):
		return true
	case min(heightA, heightB) > 0.99*max(heightA, heightB):
		return false
	}
	angleA, sizeA := p.direction(text, a.index)
	angleB, sizeB := p.direction(text, b.index)
	turn := math.Abs(math.Remainder(angleA-angleB, 360))
	ratio := min(sizeA, sizeB) / max(sizeA, sizeB)
	if ratio >= 0.85 {
		return turn > 20 // the letters around a seal turn by less
	}
	number := unicode.IsDigit(a.r) && (unicode.IsDigit(b.r) || strings.ContainsRune("+-−–", b.r))
	covered := ratio < 0.5 && gap < -0.05
	return turn > 3 || covered || (number || gap >= 0.005) && !alike(a, b)
}

func (p *page) word(text uint64, glyphs []glyph) (word, bool) {
	var w word
	for _, g := range glyphs {
		w.Box = w.Box.Union(g.box)
	}
	first := glyphs[0].index
	w.Angle, w.Size = p.direction(text, first)
	p.call("FPDFText_GetCharOrigin", text, first, p.out, p.out+8)
	w.X, w.Y = p.point(p.double(p.out), p.double(p.out+8))
	// A Type 3 font has a scale of its own, so its size says nothing.
	height := float64(w.Box[3] - w.Box[1])
	if math.Abs(math.Remainder(w.Angle, 180)) > 45 {
		height = float64(w.Box[2] - w.Box[0])
	}
	if level := math.Abs(math.Remainder(w.Angle, 90)) < 6; !(w.Size > 0) || level && height > 4*w.Size {
		w.Size = max(height, 1)
	}
	w.Text = spell(glyphs)
	unmapped := func(g glyph) bool { return p.is("FPDFText_HasUnicodeMapError", text, g.index) }
	w.unmapped = unmapped(glyphs[0]) && unmapped(glyphs[len(glyphs)-1])
	// Programs that make a scan searchable lay what they recognized over it, unseen.
	w.OCR = p.number("FPDFTextObj_GetTextRenderMode", p.handle("FPDFText_GetTextObject", text, first)) == invisibleMode
	var shown bool
	w.Box, shown = p.clip(w.Box)
	return w, shown && !math.IsNaN(w.X+w.Y+w.Angle)
}

// direction returns the angle of a character's baseline on the page, and the size of its font.
func (p *page) direction(text, index uint64) (angle, size float64) {
	size = api.DecodeF64(p.call("FPDFText_GetFontSize", text, index))
	p.call("FPDFText_GetMatrix", text, index, p.out)
	m := p.floats()
	angle = math.Atan2(-m[1], m[0])*180/math.Pi + 90*float64(p.quarters)
	if size < 0 {
		angle += 180
	}
	return angle, math.Abs(size) * math.Hypot(m[2], m[3])
}

// spell returns a word's text, with a ligature as its letters and an accent that was drawn apart as part of its letter.
func spell(glyphs []glyph) string {
	if slices.ContainsFunc(glyphs, rightToLeft) {
		asTyped(glyphs)
	}
	var text strings.Builder
	for i := 0; i < len(glyphs); i++ {
		switch g := glyphs[i]; {
		case i+1 < len(glyphs) && accent(g, glyphs[i+1]) != "":
			text.WriteString(strings.ReplaceAll(string(glyphs[i+1].r), "ı", "i") + accent(g, glyphs[i+1]))
			i++
		case i > 0 && accent(g, glyphs[i-1]) != "":
			text.WriteString(accent(g, glyphs[i-1]))
		case unicode.IsControl(g.r) || g.r == 0xFFFE || g.r == 0xFFFF:
			text.WriteRune(unicode.ReplacementChar)
		case g.r >= 0xFB00 && g.r <= 0xFDFF, g.r >= 0xFE70 && g.r <= 0xFEFC, g.r >= 0x2E80 && g.r <= 0x2FDF:
			text.WriteString(norm.NFKC.String(string(g.r))) // ligatures, Arabic's joined forms, and radicals
		default:
			text.WriteRune(g.r)
		}
	}
	return norm.NFC.String(text.String())
}

// accent returns the combining form of a glyph, if it is an accent that stands over or under a letter.
func accent(g, letter glyph) string {
	const spacing, combining = "`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛",
		"\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328"
	before, _, found := strings.Cut(spacing, string(g.r))
	x, y := (g.box[0]+g.box[2])/2, (g.box[1]+g.box[3])/2
	over := x > letter.box[0] && x < letter.box[2] && y > letter.box[1] && y < letter.box[3]
	if !found || !over || !unicode.IsLetter(letter.r) {
		return ""
	}
	return string([]rune(combining)[len([]rune(before))])
}

func rightToLeft(g glyph) bool { return layout.RightToLeft(g.r) }

// asShown orders a line's glyphs from left to right, with spaces where it has gaps. PDFium reverses parts of a line
// with right-to-left letters, in a way that gives punctuation to the wrong word.
func (p *page) asShown(text uint64, line []glyph) []glyph {
	angle, size := p.direction(text, line[0].index)
	sin, cos := math.Sincos(angle * math.Pi / 180)
	extent := func(g glyph) (start, end float64) {
		a, b := float64(g.box[0])*cos+float64(g.box[1])*sin, float64(g.box[2])*cos+float64(g.box[3])*sin
		return min(a, b), max(a, b)
	}
	// One glyph may stand for several characters. Those of one script stay together.
	rank := func(g glyph) int {
		if g.r < unicode.MaxASCII {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(line, func(a, b glyph) int {
		startA, endA := extent(a)
		startB, endB := extent(b)
		return cmp.Or(cmp.Compare(startA+endA, startB+endB), cmp.Compare(rank(a), rank(b)))
	})
	reach := math.Inf(-1)
	for i := range line {
		start, end := extent(line[i])
		line[i].spaced, reach = start-reach > 0.12*size, max(reach, end)
	}
	return line
}

// asTyped reverses a right-to-left word, but not the numbers and Latin letters in it.
func asTyped(glyphs []glyph) {
	slices.Reverse(glyphs)
	forward := func(g glyph) bool { return unicode.IsDigit(g.r) || unicode.IsLetter(g.r) && !rightToLeft(g) }
	for start := 0; start < len(glyphs); start++ {
		if !forward(glyphs[start]) {
			continue
		}
		last := start
		for i := start; i < len(glyphs) && !rightToLeft(glyphs[i]); i++ {
			if forward(glyphs[i]) {
				last = i
			}
		}
		slices.Reverse(glyphs[start : last+1])
		start = last
	}
	// Programs differ in whether they name a mirrored bracket by its shape or its meaning, so its place decides.
	const opening, closing = "([{", ")]}"
	if at := strings.IndexRune(closing, glyphs[0].r); at >= 0 {
		glyphs[0].r = rune(opening[at])
	}
	for i := len(glyphs) - 1; i > 0 && unicode.IsPunct(glyphs[i].r); i-- {
		if at := strings.IndexRune(opening, glyphs[i].r); at >= 0 {
			glyphs[i].r = rune(closing[at])
		}
	}
	// A vowel sign follows the letter that it stands on.
	for i := 0; i+1 < len(glyphs); i++ {
		mark, next := glyphs[i], glyphs[i+1]
		if x := (mark.box[0] + mark.box[2]) / 2; unicode.IsMark(mark.r) && x > next.box[0] && x < next.box[2] {
			glyphs[i], glyphs[i+1] = next, mark
		}
	}
}
