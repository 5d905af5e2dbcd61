package results

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"html/template"
	"image/jpeg"
	"slices"

	"github.com/conductor/conductor/runtime/document"
)

const (
	// pagePixels gives an A4 page 120 dots to the inch.
	pagePixels  = 1400
	jpegQuality = 50
	// maxPictures is for a row, and firstPages for a document in which no value has a place.
	maxPictures = 12
	firstPages  = 3
)

// sourceView is what stands beside a row's values: the pages that they are on, or else the text around them.
type sourceView struct {
	// ID starts the ids of all that is in the row.
	ID       string
	Pictures []*picture
	Texts    []*sourceText
	Notes    []string

	row Row
	// room and spent count the bytes of pictures.
	room, spent int64
	outOfRoom   bool
	// drawn has nil for a page that has no picture.
	drawn map[pageOf]*picture
	marks int
}

type pageOf struct {
	document *document.Document
	number   int
}

// picture is a page, with a mark on each place.
type picture struct {
	pageOf
	ID, Caption   string
	Width, Height float32
	Data          template.HTMLAttr
	Marks         []mark
}

// Slim says that it is a till receipt or the like, which would be huge at the width of a letter.
func (p *picture) Slim() bool { return p.Height > 1.6*p.Width }

type mark struct {
	ID    string
	Value *shownValue
	rectangle
}

type rectangle struct{ X, Y, Width, Height float32 }

// crop is the part of a picture around a value that OCR read, which is shown beside it.
type crop struct {
	Picture string
	rectangle
}

func newSourceView(row Row, id string, room int64) *sourceView {
	return &sourceView{ID: id, row: row, room: room, drawn: map[pageOf]*picture{}, Texts: textsOf(row)}
}

func (s *sourceView) build(ctx context.Context, values []*shownValue) {
	for _, v := range values {
		for _, q := range v.quotes {
			if !s.markOnPages(ctx, v, q) {
				s.markInText(v, q)
			}
		}
	}
	if s.marks == 0 {
		s.drawFirstPages(ctx)
	}
	slices.SortStableFunc(s.Pictures, func(a, b *picture) int {
		return cmp.Or(cmp.Compare(a.document.Name, b.document.Name), cmp.Compare(a.number, b.number))
	})
	s.finishTexts()
}

// drawFirstPages shows the source of a row that has no places, as one that failed.
func (s *sourceView) drawFirstPages(ctx context.Context) {
	for _, d := range s.row.Documents {
		for number := range min(len(d.Pages), firstPages) {
			s.picture(ctx, pageOf{d, number + 1})
		}
	}
}

// markOnPages reports false, and marks nothing, unless each line of a quote has a box on a picture.
func (s *sourceView) markOnPages(ctx context.Context, v *shownValue, q quote) bool {
	d := s.documentOf(q)
	if d == nil {
		return false
	}
	for _, p := range q.places {
		if p.Box == (document.Box{}) || s.picture(ctx, pageOf{d, p.Page}) == nil {
			return false
		}
	}
	for _, p := range q.places {
		on := s.drawn[pageOf{d, p.Page}]
		m := mark{s.newMark(v), v, around(p.Box, 0.15)}
		on.Marks = append(on.Marks, m)
		if p.OCR && len(v.quotes) == 1 && len(q.places) == 1 {
			v.Crop = &crop{on.ID, around(p.Box, 0.25)}
		}
	}
	v.OnPage = true
	return true
}

// documentOf returns the document in which a quote has places, or nil.
func (s *sourceView) documentOf(q quote) *document.Document {
	at := slices.IndexFunc(s.row.Documents, func(d *document.Document) bool { return d.Name == q.file })
	if at < 0 || len(q.places) == 0 {
		return nil
	}
	return s.row.Documents[at]
}

// newMark returns the id for a mark of some values, and makes it the target of those that have none yet.
func (s *sourceView) newMark(values ...*shownValue) string {
	s.marks++
	id := fmt.Sprintf("%s-m%d", s.ID, s.marks)
	for _, v := range values {
		v.Target = cmp.Or(v.Target, id)
	}
	return id
}

// around widens a box by a share of its shorter side.
func around(b document.Box, share float32) rectangle {
	width, height := b[2]-b[0], b[3]-b[1]
	margin := share * min(width, height)
	return rectangle{b[0] - margin, b[1] - margin, width + 2*margin, height + 2*margin}
}

// picture draws a page once. It returns nil if that cannot be done, or if there is no room.
func (s *sourceView) picture(ctx context.Context, page pageOf) *picture {
	if p, tried := s.drawn[page]; tried {
		return p
	}
	d := page.document
	if d.Render == nil || page.number < 1 || page.number > len(d.Pages) || d.Pages[page.number-1].Width == 0 {
		return nil
	}
	if s.outOfRoom = s.spent >= s.room; s.outOfRoom || len(s.Pictures) == maxPictures {
		return nil
	}
	p, err := draw(ctx, page)
	if s.drawn[page] = p; err != nil {
		s.Notes = append(s.Notes, fmt.Sprintf("Page %d of %s could not be drawn: %v", page.number, d.Name, err))
		return nil
	}
	p.ID = fmt.Sprintf("%s-p%d", s.ID, len(s.Pictures))
	s.Pictures = append(s.Pictures, p)
	s.spent += int64(len(p.Data))
	return p
}

func draw(ctx context.Context, page pageOf) (*picture, error) {
	d := page.document
	drawn, err := d.Render(ctx, page.number, pagePixels)
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	if err := jpeg.Encode(&file, drawn, &jpeg.Options{Quality: jpegQuality}); err != nil {
		return nil, err
	}
	size := d.Pages[page.number-1]
	return &picture{
		pageOf: page, Width: size.Width, Height: size.Height,
		Caption: fmt.Sprintf("%s, page %d of %d", d.Name, page.number, len(d.Pages)),
		// As a URL, the template would write each + as five characters.
		Data: template.HTMLAttr(`href="data:image/jpeg;base64,` + base64.StdEncoding.EncodeToString(file.Bytes()) + `"`),
	}, nil
}
