// Package ocr makes a document of pages that may be pictures, whose words it has tesseract find. Start at Document.
//
//	recognize.go  chooses how to show a picture to tesseract: which way up, and how large
//	clean.go      takes shading and ruled lines out of a picture
//	merge.go      keeps the better words of two readings
//	tesseract.go  runs the program
//	words.go      reads its output
package ocr

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/document/formats/internal/layout"
	"github.com/conductor/conductor/runtime/document/formats/internal/picture"
	"github.com/conductor/conductor/runtime/document/formats/internal/raster"
)

// Page is a page as its file has it.
type Page struct {
	Width, Height float32
	// Words are those that are known without OCR.
	Words []layout.Word
	// Picture, if set, may show more. It has the size that Size gave.
	Picture *image.RGBA
	// Optional says that the page is of use without the words in its picture.
	Optional bool
	// Note stands in the text for a picture that was not read.
	Note string

	// quarters is how far the page was turned clockwise to be upright.
	quarters int
}

// open has an entry for each document that is being read, which bounds the pictures that wait for tesseract.
var open = make(chan struct{}, 8)

// Document reads the pages, which count from 1, one after the other, and recognizes their pictures side by side.
// draw is kept for the document's Render.
func Document(
	ctx context.Context, count int,
	read func(ctx context.Context, page int) (Page, error),
	draw func(ctx context.Context, page, pixels int) (*image.RGBA, error),
) (*document.Document, error) {
	select {
	case open <- struct{}{}:
		defer func() { <-open }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(1 + cap(slots())) // one reads, and the others each hold a picture
	var b document.Builder
	quarters := make([]int, count)
	start(group, func() error {
		// A page is written as soon as those before it are, so that only its text is kept.
		written := make(chan struct{})
		close(written)
		for number := 1; number <= count && ctx.Err() == nil; number++ {
			page, err := read(ctx, number)
			if err != nil {
				return err
			}
			before, done := written, make(chan struct{})
			written = done
			start(group, func() error {
				if err := page.complete(ctx); err != nil {
					return fmt.Errorf("page %d %w", number, err)
				}
				select {
				case <-before:
				case <-ctx.Done():
					return context.Cause(ctx)
				}
				defer close(done)
				quarters[number-1] = page.quarters
				page.write(&b)
				return b.Err()
			})
		}
		return context.Cause(ctx)
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	d, err := b.Document()
	if err != nil {
		return nil, err
	}
	d.Render = func(ctx context.Context, page, pixels int) (image.Image, error) {
		if page < 1 || page > count {
			return nil, fmt.Errorf("it has no page %d", page)
		}
		img, err := draw(ctx, page, pixels)
		if err != nil {
			return nil, err
		}
		return raster.Turn(img, quarters[page-1]), nil
	}
	return d, nil
}

// start runs work in the group, where the caller could not recover from a panic.
func start(group *errgroup.Group, work func() error) {
	group.Go(func() (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("reading it failed (%v); it may be damaged, so save it again", cause)
			}
		}()
		return work()
	})
}

// complete adds the words of the page's picture, and turns the page so that those are upright.
func (p *Page) complete(ctx context.Context) error {
	if p.Picture == nil {
		return nil
	}
	found, err := recognize(ctx, p.Picture)
	p.Picture = nil
	switch {
	case p.Optional && errors.Is(err, errNotInstalled):
		p.Note = picture.Mark("tesseract is not installed")
		return nil
	case err != nil:
		return err
	case found.noise():
		found.words = slices.DeleteFunc(found.words, func(w word) bool { return w.confidence < 85 || !w.long() })
		p.Note = picture.Mark("little or no print could be recognized")
	}
	p.quarters = found.quarters
	for i, w := range p.Words {
		p.Words[i] = w.Turned(p.quarters, p.Width, p.Height)
	}
	if p.quarters%2 == 1 {
		p.Width, p.Height = p.Height, p.Width
	}
	known := p.Words
	x, y := p.Width/float32(found.size.X), p.Height/float32(found.size.Y)
	for _, w := range found.words {
		w = w.scaled(x, y)
		if !slices.ContainsFunc(known, func(k layout.Word) bool { return covers(k, w.Word) }) {
			p.Words = append(p.Words, w.Word)
		}
	}
	return nil
}

// covers reports whether OCR found a word again that was known. One under a watermark or a stamp is another word.
func covers(known, found layout.Word) bool {
	x, y := (found.Box[0]+found.Box[2])/2, (found.Box[1]+found.Box[3])/2
	inside := x > known.Box[0] && x < known.Box[2] && y > known.Box[1] && y < known.Box[3]
	return inside && strings.Contains(known.Text, found.Text)
}

func (p *Page) write(b *document.Builder) {
	b.Page(document.Page{Width: p.Width, Height: p.Height})
	layout.Write(b, p.Words)
	if p.Note != "" {
		b.Write(p.Note + "\n")
	}
}
