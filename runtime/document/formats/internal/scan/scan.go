// Package scan reads image files: PNG, JPEG, TIFF, GIF, BMP and WebP. Start at Read.
//
//	tags.go  reads the tags of TIFF and EXIF, for the pages of a file and which way up they are
package scan

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // registers its format
	"image/jpeg"
	_ "image/png" // registers its format

	"golang.org/x/image/bmp"
	"golang.org/x/image/tiff"
	_ "golang.org/x/image/webp" // registers its format

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/document/formats/internal/ocr"
	"github.com/conductor/conductor/runtime/document/formats/internal/raster"
)

const maxPixels = 70_000_000

// decoding has an entry for each picture that is in memory at its full size.
var decoding = make(chan struct{}, 2)

var errDamaged = errors.New("it is damaged; get the file again")

// frame is one page of a file.
type frame struct {
	decode func() (image.Image, error)
	// width and height are in square pixels, as stored.
	width, height float32
	// orientation is EXIF's, from 1 to 8.
	orientation int
}

// Read reads an image by OCR.
func Read(ctx context.Context, data []byte) (*document.Document, error) {
	frames, err := framesOf(data)
	if err != nil {
		return nil, err
	}
	read := func(ctx context.Context, number int) (ocr.Page, error) {
		f := frames[number-1]
		page := ocr.Page{Width: f.width, Height: f.height}
		if f.orientation > 4 {
			page.Width, page.Height = f.height, f.width
		}
		img, err := f.draw(ctx, ocr.Size(f.width, f.height, 1))
		if err != nil {
			return page, fmt.Errorf("page %d: %w", number, err)
		}
		if !ocr.Blank(img) {
			page.Picture = img
		}
		return page, nil
	}
	draw := func(ctx context.Context, number, pixels int) (*image.RGBA, error) {
		f := frames[number-1]
		return f.draw(ctx, raster.Fit(f.width, f.height, min(pixels, int(max(f.width, f.height)))))
	}
	return ocr.Document(ctx, len(frames), read, draw)
}

func framesOf(data []byte) ([]frame, error) {
	if _, ok := byteOrder(data); ok {
		return tiffFrames(data)
	}
	f := frame{orientation: exifOrientation(data), decode: func() (image.Image, error) {
		img, _, err := image.Decode(bytes.NewReader(data))
		return img, err
	}}
	config, _, err := image.DecodeConfig(bytes.NewReader(data))
	err = f.measure(config, err)
	return []frame{f}, err
}

// measure takes the frame's size from its header, before any memory is spent on its pixels.
func (f *frame) measure(config image.Config, err error) error {
	switch {
	case err != nil:
		return explain(err)
	case config.Width <= 0 || config.Height <= 0:
		return errDamaged
	case float64(config.Width)*float64(config.Height) > maxPixels:
		return fmt.Errorf("it has %d × %d pixels, more than the limit of %d million; scale it down",
			config.Width, config.Height, maxPixels/1_000_000)
	}
	f.width, f.height = float32(config.Width), float32(config.Height)
	return nil
}

func explain(err error) error {
	var ofTIFF tiff.UnsupportedError
	var ofJPEG jpeg.UnsupportedError
	if errors.As(err, &ofTIFF) || errors.As(err, &ofJPEG) || errors.Is(err, bmp.ErrUnsupported) {
		return fmt.Errorf("it is stored in a way that Conductor does not read (%w); save it as PDF or PNG", err)
	}
	return errDamaged
}

// draw returns the frame upright. The size is that before it is turned.
func (f frame) draw(ctx context.Context, size image.Point) (*image.RGBA, error) {
	select {
	case decoding <- struct{}{}:
		defer func() { <-decoding }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	decoded, err := f.decode()
	if err != nil {
		return nil, explain(err)
	}
	img := raster.Resize(decoded, size)
	switch f.orientation {
	case 2, 4, 5, 7:
		img = raster.Mirror(img)
	}
	return raster.Turn(img, [...]int{3: 2, 4: 2, 5: 3, 6: 1, 7: 1, 8: 3}[f.orientation]), nil
}
