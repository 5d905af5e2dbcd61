package document

import (
	"fmt"
	"strings"
)

// Builder puts a document together, in reading order. Its zero value is ready to use.
type Builder struct {
	text  strings.Builder
	pages []Page
	err   error
}

// Page starts a page. A format that has none need not call it.
func (b *Builder) Page(p Page) {
	if len(b.pages) == MaxPages && b.err == nil {
		b.err = fmt.Errorf("it has more than the limit of %d pages; split it", MaxPages)
	}
	if b.err != nil {
		return
	}
	if len(b.pages) > 0 {
		b.EndLine()
		b.text.WriteByte('\f')
	}
	p.Start = b.text.Len()
	b.pages = append(b.pages, p)
}

// Write adds text that has no place of its own, such as a space.
func (b *Builder) Write(text string) {
	if b.pages == nil {
		b.Page(Page{})
	}
	if b.text.Len()+len(text) > MaxText && b.err == nil {
		b.err = fmt.Errorf("its text is longer than the limit of %d MiB; split it", MaxText>>20)
	}
	if b.err == nil {
		b.text.WriteString(strings.ReplaceAll(text, "\f", "\n"))
	}
}

// Word adds text that stands at a place. It fills in the place's Start and End.
func (b *Builder) Word(text string, at Word) {
	at.Start = b.text.Len()
	b.Write(text)
	if at.End = b.text.Len(); at.End > at.Start {
		page := &b.pages[len(b.pages)-1]
		page.Words = append(page.Words, at)
	}
}

// EndLine ends the line, unless it is empty.
func (b *Builder) EndLine() {
	if text := b.text.String(); text != "" && !strings.HasSuffix(text, "\n") && !strings.HasSuffix(text, "\f") {
		b.Write("\n")
	}
}

// Err says which limit was passed. A reader should stop then, since nothing more is added.
func (b *Builder) Err() error { return b.err }

// Document returns what was written.
func (b *Builder) Document() (*Document, error) {
	b.Write("")
	if b.err != nil {
		return nil, b.err
	}
	return &Document{Text: b.text.String(), Pages: b.pages}, nil
}
