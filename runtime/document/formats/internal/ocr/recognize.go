package ocr

import (
	"context"
	"image"
	"math"
	"slices"

	"github.com/conductor/conductor/runtime/document/formats/internal/layout"
	"github.com/conductor/conductor/runtime/document/formats/internal/raster"
)

const (
	// maxPixels is a little more than an A4 page has at 300 dpi, and longestSide is tesseract's limit.
	maxPixels   = 12_000_000
	longestSide = 32_000
	// goodSize is the size of print, in pixels, to which it is enlarged for the second reading.
	goodSize = 44
)

// Size returns the size in pixels of a page's picture for OCR, at a scale or as near to it as is of use.
func Size(width, height float32, scale float64) image.Point {
	largest := min(math.Sqrt(maxPixels/float64(width)/float64(height)), longestSide/float64(max(width, height)))
	return raster.Scaled(width, height, min(scale, largest))
}

// Blank reports whether a picture has too few sharp edges for even one short word. Paper, specks and shading have none
// to speak of.
func Blank(img *image.RGBA) bool {
	const contrast, reach, fewest = 28, 3, 40
	gray, width := raster.Gray(img).Pix, img.Rect.Dx()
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

// reading is what was found in a picture.
type reading struct {
	words []word
	// size is that of the picture, after it was turned clockwise by quarters.
	size     image.Point
	quarters int
}

// recognize reads a picture twice, in ways that fail at different places, and keeps the better words of each. As one
// block, tesseract does best on receipts but skips headings. The second reading leaves dark areas as they are, since
// they may be shadows.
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
	r, err := p.upright(ctx, img)
	if err != nil {
		return reading{}, err
	}
	img = raster.Turn(img, r.quarters)
	scale := 1.0
	if sure := slices.DeleteFunc(slices.Clone(r.words), func(w word) bool { return !w.sure() }); len(sure) > 0 {
		scale = min(max(goodSize/layout.Median(sure, func(w word) float64 { return w.Size }), 0.7), 3)
	}
	size := Size(float32(r.size.X), float32(r.size.Y), scale)
	second, err := p.read(ctx, clean(raster.Gray(raster.Resize(img, size))), sparse)
	for i, w := range second {
		second[i] = w.scaled(float32(r.size.X)/float32(size.X), float32(r.size.Y)/float32(size.Y))
	}
	r.words = merge(r.words, second)
	return r, err
}

// upright reads a picture as it is, and if that gives mostly nonsense, the other ways up.
func (p program) upright(ctx context.Context, img *image.RGBA) (reading, error) {
	var best reading
	for _, quarters := range []int{0, 2, 1, 3} {
		turned := raster.Turn(img, quarters)
		words, err := p.read(ctx, clean(invertBands(raster.Gray(turned))), oneBlock)
		if err != nil {
			return reading{}, err
		}
		r := reading{words, turned.Rect.Size(), quarters}
		if quarters == 0 || r.sureLetters() > 2*best.sureLetters()+5 && r.sureShare() > noiseShare {
			best = r
		}
		if best.sureShare() >= uprightShare {
			break
		}
	}
	return best, nil
}

const (
	// noiseShare is the sure share below which a reading is that of a photo, of handwriting, or of another script.
	noiseShare = 0.2
	// uprightShare is more than a page on its side or its head reaches.
	uprightShare = 0.45
)

// sureLetters counts the letters and digits in the level words of which tesseract was sure.
func (r reading) sureLetters() int {
	count := 0
	for _, w := range r.words {
		if w.sure() && w.long() && w.Box[2]-w.Box[0] > 0.8*(w.Box[3]-w.Box[1]) {
			count += lettersIn(w.Text)
		}
	}
	return count
}

// noise reports whether the picture holds mostly something else than print. A lone page number is print.
func (r reading) noise() bool {
	allSure := len(r.words) > 0 && !slices.ContainsFunc(r.words, func(w word) bool { return !w.sure() })
	return r.sureShare() < noiseShare && !allSure
}

func (r reading) sureShare() float64 {
	letters := 0
	for _, w := range r.words {
		if w.long() {
			letters += lettersIn(w.Text)
		}
	}
	return float64(r.sureLetters()) / float64(max(letters, 1))
}
