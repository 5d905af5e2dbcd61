package pdf

import (
	"encoding/binary"
	"math"
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/document/formats/internal/layout"
	"github.com/conductor/conductor/runtime/document/formats/internal/picture"
)

// These numbers are from PDFium's headers.
const objectText, objectPath, objectImage, objectForm = 1, 2, 3, 5

// need says how much of a page's text may be in its picture alone.
type need int

const (
	needNone need = iota
	// needNote is a page of text that has a figure.
	needNote
	// needSome is a page with some text of its own beside a large picture, such as a letterhead or a pasted receipt.
	needSome
	// needAll is a page with no text that can be read, or with only a stamp on a scan.
	needAll
)

const (
	// A page needs no OCR with manyWords on a background, or with fewWords beside a figure.
	manyWords, fewWords = 150, 50
	// A stamp has at most this many.
	stampWords = 25
	// An image with under fewestPixels is a tint, however far it is stretched.
	fewestPixels = 2000
)

// drawing is what a page has besides text.
type drawing struct {
	images, texts, paths []uint64
	// covered is the area of the images, and curves the number of segments in paths that could be letters.
	covered float64
	curves  int
	// pixels are those of the largest image.
	pixels float64
	// figure says that an image is neither small nor the background.
	figure bool
}

func (p *page) drawing() drawing {
	var d drawing
	var visit func(object uint64, scale float64)
	visit = func(object uint64, scale float64) {
		switch kind := p.number("FPDFPageObj_GetType", object); kind {
		case objectText:
			d.texts = append(d.texts, object)
		case objectPath:
			d.paths = append(d.paths, object)
			if segments := p.number("FPDFPath_CountSegments", object); segments > 10 {
				d.curves += segments
			}
		case objectImage, objectForm:
			p.call("FPDFPageObj_GetMatrix", object, p.out)
			m := p.floats()
			width, height := math.Hypot(m[0], m[1])*math.Sqrt(scale), math.Hypot(m[2], m[3])*math.Sqrt(scale)
			scale *= math.Abs(m[0]*m[3] - m[1]*m[2])
			if kind == objectImage {
				d.images, d.covered = append(d.images, object), d.covered+scale
				pixels := p.pixelsOf(object)
				d.pixels = max(d.pixels, pixels)
				background := scale > 0.7*float64(p.width*p.height)
				d.figure = d.figure || pixels >= fewestPixels && !background && !picture.Small(width, height)
				return
			}
			for i := range p.count("FPDFFormObj_CountObjects", object) {
				visit(p.handle("FPDFFormObj_GetObject", object, i), scale) // PDFium bounds the depth
			}
		}
	}
	for i := range p.count("FPDFPage_CountObjects", p.id) {
		visit(p.handle("FPDFPage_GetObject", p.id, i), 1)
	}
	return d
}

func (p *page) pixelsOf(image uint64) float64 {
	if !p.is("FPDFImageObj_GetImagePixelSize", image, p.out, p.out+4) {
		return 0
	}
	size := p.bytes(p.out, 8)
	return float64(binary.LittleEndian.Uint32(size)) * float64(binary.LittleEndian.Uint32(size[4:]))
}

func (p *page) need(words []layout.Word, d drawing) need {
	recognized := 0
	for _, w := range words {
		if w.OCR {
			recognized++
		}
	}
	share := d.covered / float64(p.width*p.height)
	outlined := d.curves > 3000 // some two hundred letters that were turned into shapes
	switch {
	case len(words) == 0:
		return needAll
	case 2*recognized > len(words):
		return needNone
	case share > 0.7 && len(words) <= stampWords:
		return needAll
	case share > 0.7 && len(words) < manyWords, (share > 0.1 || outlined) && len(words) < fewWords:
		return needSome
	case d.figure, share > 0.1 && share <= 0.7:
		return needNote
	}
	return needNone
}

// legible returns the words that are text, and whether a good part of the page's were garbage. For a font that does not
// name its characters PDFium gives their codes, which are right in some old files and noise in others.
func legible(words []word) (kept []layout.Word, garbled bool) {
	var unmapped strings.Builder
	for _, w := range words {
		if w.unmapped {
			unmapped.WriteString(w.Text)
		}
	}
	trusted := readsAsLatin(unmapped.String())
	var all []layout.Word
	good, bad := 0, 0
	for _, w := range words {
		all = append(all, w.Word)
		if size := len([]rune(w.Text)); w.unmapped && !trusted || 2*unknownIn(w.Text) >= size {
			bad += size
		} else {
			kept, good = append(kept, w.Word), good+size
		}
	}
	if 4*bad <= good || bad < 30 && good > 0 {
		return all, false
	}
	return kept, true
}

// unknownIn counts the characters that mean nothing outside their font.
func unknownIn(text string) int {
	count := 0
	for _, r := range text {
		if r == unicode.ReplacementChar || unicode.Is(unicode.Co, r) {
			count++
		}
	}
	return count
}

func readsAsLatin(text string) bool {
	lower, vowels := 0, 0
	for _, r := range text {
		if r >= 'a' && r <= 'z' {
			lower++
		}
		if strings.ContainsRune("aeiou", r) {
			vowels++
		}
	}
	return 2*lower > len(text) && 10*vowels > 3*lower
}
