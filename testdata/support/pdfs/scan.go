package pdfs

import (
	"cmp"
	"image"
	"image/draw"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// ScanScale is the number of a scan's pixels to a point.
const ScanScale = 2

// Scan draws a page's texts, without their angles. Encode it as an image file, or make it a Page's Image.
func Scan(page Page) *image.Gray {
	img := image.NewGray(image.Rect(0, 0, Width*ScanScale, Height*ScanScale))
	draw.Draw(img, img.Rect, image.White, image.Point{}, draw.Src)
	regular, _ := opentype.Parse(goregular.TTF) // the font is sound
	for _, t := range page.Texts {
		face, _ := opentype.NewFace(regular, &opentype.FaceOptions{Size: cmp.Or(t.Size, 12), DPI: 72 * ScanScale})
		pen := font.Drawer{Dst: img, Src: image.Black, Face: face, Dot: fixed.P(int(t.X*ScanScale), int(t.Y*ScanScale))}
		pen.DrawString(t.Text)
	}
	return img
}
