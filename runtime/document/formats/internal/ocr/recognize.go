package ocr

import (
	"context"
	"image"
	"math"

	"github.com/conductor/conductor/runtime/document/formats/internal/raster"
)

const (
	// maxPixels is a little more than an A4 page has at 300 dpi, and longestSide is tesseract's limit.
	maxPixels   = 12_000_000
	longestSide = 32_000
	// Print is enlarged to goodSize pixels if it has less than smallSize.
	smallSize, goodSize = 24, 36
)

// Size returns the size in pixels of a page's picture for OCR, at a scale or as near to it as is of use.
func Size(width, height float32, scale float64) image.Point {
	largest := min(math.Sqrt(maxPixels/float64(width)/float64(height)), longestSide/float64(max(width, height)))
	return raster.Scaled(width, height, min(scale, largest))
}

// Blank reports whether a picture has too few sharp edges for even one short word. Paper, specks and shading have none
// to speak of.
func Blank(img *image.RGBA) bool {
	const contrast, reach, fewest = 40, 3, 40
	gray, width := raster.Gray(img), img.Rect.Dx()
	edges := 0
	for y := range img.Rect.Dy() {
		row := gray[y*width:][:width]
		for x := reach; x < width; x++ {
			if step := int(row[x]) - int(row[x-reach]); step > contrast || step < -contrast {
				edges++
			}
		}
		if edges >= fewest {
			return false
		}
	}
	return true
}

func recognize(ctx context.Context, img *image.RGBA) (reading, error) {
	select {
	case slots() <- struct{}{}:
		defer func() { <-slots() }()
	case <-ctx.Done():
		return reading{}, context.Cause(ctx)
	}
	p, err := findProgram(ctx)
	if err != nil {
		return reading{}, err
	}
	best, err := p.read(ctx, img, oneBlock)
	if err != nil {
		return reading{}, err
	}
	for _, quarters := range []int{2, 1, 3} {
		if best.plausible() {
			break
		}
		turned, err := p.read(ctx, raster.Turn(img, quarters), oneBlock)
		if err != nil {
			return reading{}, err
		}
		if turned.quarters = quarters; turned.sure > best.sure*3/2+3 {
			best = turned
		}
	}
	return best, nil
}

// plausible reports whether the reading is too good to be that of a page on its side or its head.
func (r reading) plausible() bool { return r.sure > 0 && 2*r.sure >= r.letters }
