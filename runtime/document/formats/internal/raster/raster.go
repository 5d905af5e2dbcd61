// Package raster scales and turns the pictures of pages. Start at Resize.
package raster

import (
	"image"
	"math"

	"golang.org/x/image/draw"
)

// MaxSide is the longest side, in pixels, of a page that is drawn.
const MaxSide = 8000

// Fit returns the size in pixels of a page whose longer side has so many.
func Fit(width, height float32, pixels int) image.Point {
	return Scaled(width, height, float64(min(pixels, MaxSide))/float64(max(width, height)))
}

// Scaled returns a size in whole pixels.
func Scaled(width, height float32, scale float64) image.Point {
	return image.Pt(max(1, int(math.Round(float64(width)*scale))), max(1, int(math.Round(float64(height)*scale))))
}

// Resize returns a picture at a size, on white paper.
func Resize(img image.Image, size image.Point) *image.RGBA {
	for {
		// The fast scaler reads four pixels for each that it writes, so it would lose thin strokes in a longer step.
		from := img.Bounds()
		step := image.Pt(max(size.X, from.Dx()/2), max(size.Y, from.Dy()/2))
		out := image.NewRGBA(image.Rectangle{Max: step})
		draw.Draw(out, out.Rect, image.White, image.Point{}, draw.Src)
		draw.ApproxBiLinear.Scale(out, out.Rect, img, from, draw.Over, nil)
		if step == size {
			return out
		}
		img = out
	}
}

// Turn returns a picture turned clockwise by quarters.
func Turn(img *image.RGBA, quarters int) *image.RGBA {
	w, h := img.Rect.Dx(), img.Rect.Dy()
	switch quarters % 4 {
	case 1:
		return remap(img, h, w, func(x, y int) (int, int) { return y, h - 1 - x })
	case 2:
		return remap(img, w, h, func(x, y int) (int, int) { return w - 1 - x, h - 1 - y })
	case 3:
		return remap(img, h, w, func(x, y int) (int, int) { return w - 1 - y, x })
	}
	return img
}

// Mirror swaps a picture's left and right.
func Mirror(img *image.RGBA) *image.RGBA {
	w := img.Rect.Dx()
	return remap(img, w, img.Rect.Dy(), func(x, y int) (int, int) { return w - 1 - x, y })
}

func remap(img *image.RGBA, width, height int, source func(x, y int) (int, int)) *image.RGBA {
	out := image.NewRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			fromX, fromY := source(x, y)
			out.SetRGBA(x, y, img.RGBAAt(img.Rect.Min.X+fromX, img.Rect.Min.Y+fromY))
		}
	}
	return out
}

// Gray returns a picture without its colours, and with no gap between its rows.
func Gray(img *image.RGBA) *image.Gray {
	gray := image.NewGray(image.Rectangle{Max: img.Rect.Size()})
	for y := range img.Rect.Dy() {
		for x := range gray.Stride {
			rgb := img.Pix[y*img.Stride+4*x:]
			gray.Pix[y*gray.Stride+x] = byte((77*int(rgb[0]) + 150*int(rgb[1]) + 29*int(rgb[2])) >> 8)
		}
	}
	return gray
}
