// Package pdf reads PDF files with PDFium, which runs as WebAssembly without files or network. Start at Read.
//
//	library.go   starts PDFium, and calls it under the limits
//	cache.go     keeps its machine code between runs
//	file.go      opens a file and its pages, and draws them
//	words.go     makes words of a page's characters
//	spacing.go   joins letters that were set apart
//	fields.go    reads what was filled in
//	pictures.go  tells whether a page needs OCR
//	damage.go    finds the losses that PDFium passes over
package pdf

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/document/formats/internal/ocr"
	"github.com/conductor/conductor/runtime/document/formats/internal/picture"
	"github.com/conductor/conductor/runtime/document/formats/internal/raster"
)

// maxPixels bounds an image on a page that needs OCR. An A4 page at 1,200 dpi has 140 million.
const maxPixels = 200_000_000

// Read reads a PDF. The first call's cacheDir, if set, keeps the compiled library between runs.
func Read(ctx context.Context, cacheDir string, data []byte) (*document.Document, error) {
	f, err := open(ctx, cacheDir, data)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	if err := f.checkStreams(ctx, data); err != nil {
		return nil, err
	}
	read := func(ctx context.Context, number int) (content ocr.Page, err error) {
		err = f.onPage(ctx, number, func(p *page) error {
			content, err = p.content()
			return err
		})
		return content, err
	}
	draw := func(ctx context.Context, number, pixels int) (img *image.RGBA, err error) {
		f, err := open(ctx, cacheDir, data)
		if err != nil {
			return nil, err
		}
		defer func() { _ = f.Close() }()
		err = f.onPage(ctx, number, func(p *page) error {
			img = p.draw(raster.Fit(p.width, p.height, pixels), true)
			return nil
		})
		return img, err
	}
	return ocr.Document(ctx, f.pages, read, draw)
}

func (p *page) content() (ocr.Page, error) {
	words, garbled := legible(p.words())
	content := ocr.Page{Width: p.width, Height: p.height, Words: append(words, p.filledIn()...)}
	d := p.drawing()
	need := p.need(words, d)
	switch {
	case garbled:
		need = needAll
	case need == needNone:
		return content, nil
	case need == needNote:
		content.Note = picture.Mark("")
		return content, nil
	default:
		// OCR is to see only what is not known yet.
		for _, text := range d.texts {
			p.call("FPDFPageObj_SetIsActive", text, 0)
		}
	}
	if d.pixels > maxPixels {
		return content, fmt.Errorf("a picture has more than the limit of %d million pixels; scan it at 600 dpi or less",
			maxPixels/1_000_000)
	}
	if slices.ContainsFunc(d.images, p.brokenImage) {
		return content, errDamagedPage
	}
	img := p.draw(p.scanSize(d), false)
	switch {
	case !ocr.Blank(img):
		content.Picture, content.Optional = img, need == needSome
	case need == needAll && p.damaged(d):
		return content, errDamagedPage
	}
	return content, nil
}

// scanSize is the size at which to draw the page for OCR: that of its scan if it has one, and else 300 dpi.
func (p *page) scanSize(d drawing) image.Point {
	scale := 300.0 / 72
	if len(d.images) == 1 && d.covered > 0.7*float64(p.width*p.height) && d.pixels > 200_000 {
		scale = math.Sqrt(d.pixels / d.covered)
	}
	return ocr.Size(p.width, p.height, scale)
}
