package document

import (
	"sort"
	"strings"
)

// Place is where a document has some text, or one line of that.
type Place struct {
	// Page counts from 1, and Line from 1 on that page.
	Page  int    `json:"page"`
	Line  int    `json:"line"`
	Box   Box    `json:"box,omitzero"`
	Part  string `json:"part,omitempty"`
	Sheet string `json:"sheet,omitempty"`
	// Cell is one cell, or a range such as B7:D7.
	Cell string `json:"cell,omitempty"`
	OCR  bool   `json:"ocr,omitempty"`
	// Start and End count bytes of the document's text.
	Start int `json:"-"`
	End   int `json:"-"`
}

// Locate returns a place for each line that has something of the text between two bytes.
func (d *Document) Locate(start, end int) []Place {
	var places []Place
	first := sort.Search(len(d.Pages), func(i int) bool { return d.Pages[i].Start > start }) - 1
	for i := max(first, 0); i < len(d.Pages) && d.Pages[i].Start < end; i++ {
		page := &d.Pages[i]
		at := max(start, page.Start)
		number := 1 + strings.Count(d.Text[page.Start:at], "\n")
		for line := range strings.Lines(d.Text[at:min(end, d.endOf(i))]) {
			if strings.TrimSpace(line) != "" {
				place := page.place(at, at+len(strings.TrimRight(line, "\r\n\f")))
				place.Page, place.Line = i+1, number
				places = append(places, place)
			}
			at += len(line)
			number++
		}
	}
	return places
}

// endOf returns the byte at which the page with an index ends.
func (d *Document) endOf(index int) int {
	if index+1 < len(d.Pages) {
		return d.Pages[index+1].Start
	}
	return len(d.Text)
}

func (p *Page) place(start, end int) Place {
	place := Place{Part: p.Part, Sheet: p.Sheet, Start: start, End: end}
	first := sort.Search(len(p.Words), func(i int) bool { return p.Words[i].End > start })
	for _, w := range p.Words[first:] {
		if w.Start >= end {
			break
		}
		place.Box = place.Box.Union(w.Box)
		place.OCR = place.OCR || w.OCR
		place.Cell = p.Words[first].Cell
		if w.Cell != place.Cell {
			place.Cell += ":" + w.Cell
		}
	}
	return place
}
