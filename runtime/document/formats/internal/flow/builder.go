package flow

import (
	"context"
	"fmt"
	"image"
	"path"

	"github.com/conductor/conductor/runtime/document"
)

// Builder is a document.Builder that also takes in whole documents.
type Builder struct {
	document.Builder
	pages   int
	borrows map[int]borrowed
}

// borrowed is a page of a document that was taken in.
type borrowed struct {
	render func(ctx context.Context, page, pixels int) (image.Image, error)
	page   int
}

// Page starts a page.
func (b *Builder) Page(p document.Page) {
	b.pages++
	b.Builder.Page(p)
}

// Append adds the pages of a document as a part, with their words and pictures. The heading starts the first.
func (b *Builder) Append(d *document.Document, part, heading string) {
	for i, p := range d.Pages {
		end := len(d.Text)
		if i+1 < len(d.Pages) {
			end = d.Pages[i+1].Start - len("\f")
		}
		at, words := p.Start, p.Words
		p.Part, p.Words = path.Join(part, p.Part), nil
		b.Page(p)
		if i == 0 {
			b.Write(heading)
		}
		for _, w := range words {
			b.Write(d.Text[at:w.Start])
			b.Word(d.Text[w.Start:w.End], w)
			at = w.End
		}
		b.Write(d.Text[at:end])
		if d.Render != nil && p.Width > 0 {
			if b.borrows == nil {
				b.borrows = map[int]borrowed{}
			}
			b.borrows[b.pages] = borrowed{d.Render, i + 1}
		}
	}
}

// Document returns what was written. Only its pages with a width can be drawn.
func (b *Builder) Document() (*document.Document, error) {
	b.EndLine()
	d, err := b.Builder.Document()
	if borrows := b.borrows; err == nil && borrows != nil {
		d.Render = func(ctx context.Context, page, pixels int) (image.Image, error) {
			if from, ok := borrows[page]; ok {
				return from.render(ctx, from.page, pixels)
			}
			return nil, fmt.Errorf("page %d has no picture", page)
		}
	}
	return d, err
}
