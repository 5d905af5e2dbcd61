package pdf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"

	"github.com/tetratelabs/wazero/api"

	"github.com/conductor/conductor/runtime/document"
)

const printAgain = "open it in a PDF viewer and print it to a new PDF"

// These numbers are from PDFium's headers.
const (
	errorPassword, errorSecurity = 4, 5
	formDynamic                  = 2
	drawAnnotations, drawAsRGBA  = 0x01, 0x10
)

// file is an open PDF.
type file struct {
	*instance
	document, form  uint64
	pages           int
	hasBrokenStream bool
}

func open(ctx context.Context, cacheDir string, data []byte) (*file, error) {
	in, err := newInstance(ctx, cacheDir)
	if err != nil {
		return nil, err
	}
	f := &file{instance: in}
	if err := f.step(ctx, func() error { return f.load(data) }); err != nil {
		_ = f.Close()
		return nil, err
	}
	return f, nil
}

func (f *file) load(data []byte) error {
	at := f.allocate(len(data) + 1)
	copy(f.bytes(at, len(data)), data)
	f.document = f.handle("FPDF_LoadMemDocument", at, uint64(len(data)), 0)
	if f.document == 0 {
		switch f.number("FPDF_GetLastError") {
		case errorPassword:
			return errors.New("it is encrypted with a password; save a copy without the password")
		case errorSecurity:
			return errors.New("it is encrypted with a certificate or by rights management; ask for a copy without that")
		}
	}
	if cutShort(data) && (f.document == 0 || !f.is("FPDF_DocumentHasValidCrossReferenceTable", f.document)) {
		return errors.New("it is damaged: its end is missing; get the file again")
	}
	if f.document == 0 {
		return errors.New("it is damaged; get the file again, or " + printAgain)
	}
	f.pages = f.number("FPDF_GetPageCount", f.document)
	formType := f.number("FPDF_GetFormType", f.document)
	switch {
	case f.pages <= 0:
		return errors.New("it has no pages; get the file again")
	case f.pages > document.MaxPages:
		return fmt.Errorf("it has %d pages, more than the limit of %d; split it", f.pages, document.MaxPages)
	case formType == formDynamic && bytes.Contains(data, []byte("/NeedsRendering")):
		return errors.New("it is an XFA form, whose pages only Adobe Reader shows; print it to a new PDF there")
	case f.is("FPDFDoc_GetAttachmentCount", f.document) && f.pages == 1 && isPortfolio(data):
		return errors.New("it is a portfolio of other files; save those from a PDF viewer and give them")
	}
	// This is an FPDF_FORMFILLINFO of version 1, without callbacks.
	const infoSize = 256
	info := f.allocate(infoSize)
	clear(f.bytes(info, infoSize))
	f.bytes(info, 1)[0] = 1
	f.form = f.handle("FPDFDOC_InitFormFillEnvironment", f.document, info)
	return nil
}

func isPortfolio(data []byte) bool {
	return bytes.Contains(data, []byte("/Collection ")) || bytes.Contains(data, []byte("/Collection<"))
}

// page is an open page.
type page struct {
	*file
	id uint64
	// width and height are those of the page as it is shown: cropped, and then turned clockwise by quarters.
	width, height float32
	quarters      int
	// crop is left, top, right and bottom in the file's coordinates, whose y axis points up.
	crop [6]float64
}

// onPage opens the page with a number for one step.
func (f *file) onPage(ctx context.Context, number int, use func(*page) error) error {
	err := f.step(ctx, func() error {
		p := &page{file: f, id: f.handle("FPDF_LoadPage", f.document, uint64(number-1))}
		if p.id == 0 {
			return errDamagedPage
		}
		p.width = api.DecodeF32(f.call("FPDF_GetPageWidthF", p.id))
		p.height = api.DecodeF32(f.call("FPDF_GetPageHeightF", p.id))
		if !(p.width > 0 && p.height > 0 && p.width+p.height < 1e9) {
			return errDamagedPage
		}
		p.quarters = f.number("FPDFPage_GetRotation", p.id)
		f.call("FPDF_GetPageBoundingBox", p.id, f.out)
		p.crop = f.floats()
		f.call("FORM_OnAfterLoadPage", p.id, f.form)
		if err := use(p); err != nil {
			return err
		}
		f.call("FORM_OnBeforeClosePage", p.id, f.form)
		f.call("FPDF_ClosePage", p.id)
		return nil
	})
	if err != nil {
		return fmt.Errorf("page %d: %w", number, err)
	}
	return nil
}

var errDamagedPage = errors.New("it is damaged; get the file again")

// point turns the file's coordinates into those of the page as it is shown.
func (p *page) point(x, y float64) (float64, float64) {
	left, top, right, bottom := p.crop[0], p.crop[1], p.crop[2], p.crop[3]
	switch p.quarters {
	case 1:
		return y - bottom, x - left
	case 2:
		return right - x, y - bottom
	case 3:
		return top - y, right - x
	}
	return x - left, top - y
}

// box takes two opposite corners from the start of a list.
func (p *page) box(corners [6]float64) document.Box {
	x0, y0 := p.point(corners[0], corners[1])
	x1, y1 := p.point(corners[2], corners[3])
	return document.Box{float32(min(x0, x1)), float32(min(y0, y1)), float32(max(x0, x1)), float32(max(y0, y1))}
}

// clip returns the part of a box that is on the page, and whether there is any.
func (p *page) clip(b document.Box) (document.Box, bool) {
	b = document.Box{max(b[0], 0), max(b[1], 0), min(b[2], p.width), min(b[3], p.height)}
	return b, b[0] <= b[2] && b[1] <= b[3]
}

func (p *page) draw(size image.Point, withFields bool) *image.RGBA {
	width, height := uint64(size.X), uint64(size.Y)
	bitmap := p.handle("FPDFBitmap_Create", width, height, 1)
	if bitmap == 0 {
		panic(stopped{})
	}
	p.call("FPDFBitmap_FillRect", bitmap, 0, 0, width, height, 0xFFFFFFFF)
	p.call("FPDF_RenderPageBitmap", bitmap, p.id, 0, 0, width, height, 0, drawAnnotations|drawAsRGBA)
	if withFields {
		p.call("FPDF_FFLDraw", p.form, bitmap, p.id, 0, 0, width, height, 0, drawAnnotations|drawAsRGBA)
	}
	img := image.NewRGBA(image.Rectangle{Max: size})
	copy(img.Pix, p.bytes(p.handle("FPDFBitmap_GetBuffer", bitmap), len(img.Pix)))
	p.call("FPDFBitmap_Destroy", bitmap)
	return img
}
