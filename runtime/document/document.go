// Package document is a file as text, with the place of each word. Start at Document, in this file.
//
//	build.go   puts a document together, for the readers of each format
//	locate.go  finds the places of a part of the text
//	text.go    turns a plain file's bytes into text; no other code knows about byte-order marks
//	formats    reads PDFs, scans and the other formats
//	table      reads the rows of CSV and XLSX files
package document

import (
	"context"
	"image"
)

// Document is what was read from a file.
type Document struct {
	// Name is the file's, as the user gave it.
	Name string
	// Text is all that rules and models read. A form feed starts each page after the first.
	Text  string
	Pages []Page
	// Render draws a page, counted from 1, within a square of so many pixels. It is nil for a format without pictures.
	Render func(ctx context.Context, page, pixels int) (image.Image, error)
}

// Page is a page, a sheet, or the whole of a file that has neither.
type Page struct {
	// Start is the byte of the text at which it begins.
	Start int
	// Sheet is the name of a sheet, and Part that of the attachment that the page is in.
	Sheet, Part string
	// Width and Height are in the units of its boxes, or 0 if it has none.
	Width, Height float32
	// Words are in the text's order. Those with neither a box nor a cell are left out.
	Words []Word
}

// Word is a word on a page, or the text of a cell.
type Word struct {
	// Start and End count bytes of the document's text.
	Start, End int
	Box        Box
	// Cell is such as B7.
	Cell string
	OCR  bool
}

// Box is left, top, right and bottom, from the top left corner of the upright page. It counts points in a PDF, and
// pixels in an image.
type Box [4]float32

// Union returns the smallest box around both. The zero box is nowhere.
func (b Box) Union(other Box) Box {
	switch {
	case b == Box{}:
		return other
	case other == Box{}:
		return b
	}
	return Box{min(b[0], other[0]), min(b[1], other[1]), max(b[2], other[2]), max(b[3], other[3])}
}

// Reader turns a file's bytes into a document. Its error names the cause and the next step, but not the file.
type Reader func(ctx context.Context, name string, data []byte) (*Document, error)

// The limits of every format.
const (
	MaxFile     = 100 << 20
	MaxUnpacked = 512 << 20
	MaxText     = 16 << 20
	MaxPages    = 5000
)
