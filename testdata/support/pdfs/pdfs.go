// Package pdfs writes small PDF files for tests. Start at Write.
package pdfs

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"fmt"
	"image"
	"image/draw"
	"math"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

// Width and Height are those of every page, in points.
const (
	Width  = 612
	Height = 792
)

// Page is one page. The zero page is blank.
type Page struct {
	Texts []Text
	// Image, if set, covers the page, under any text.
	Image image.Image
	// Entries are added to the page's dictionary, such as "/Rotate 90", and Content to its operators.
	Entries, Content string
}

// Text is a run of Helvetica, in the characters of Windows-1252.
type Text struct {
	// X and Y are where its baseline starts, in points from the top left corner.
	X, Y float64
	Text string
	// Size is 12 unless set. Angle counts degrees counter-clockwise.
	Size, Angle float64
}

// Lines returns a page with one line under the other. A tab starts the next cell: the first is 200 points wide, and
// the others 90.
func Lines(lines ...string) Page {
	var page Page
	for row, line := range lines {
		for column, cell := range strings.Split(line, "\t") {
			x := 72
			if column > 0 {
				x += 110 + 90*column
			}
			page.Texts = append(page.Texts, Text{X: float64(x), Y: float64(72 + 16*row), Text: cell})
		}
	}
	return page
}

// Write returns a file with the pages.
func Write(pages ...Page) []byte {
	objects := []string{
		"<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[]>>>>",
		"", // the list of pages
		"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
	}
	add := func(object string) string {
		objects = append(objects, object)
		return fmt.Sprintf("%d 0 R", len(objects))
	}
	var kids []string
	for _, page := range pages {
		resources := "/Font<</F 3 0 R>>"
		if page.Image != nil {
			resources += "/XObject<</I " + add(picture(page.Image)) + ">>"
		}
		kids = append(kids, add(fmt.Sprintf("<</Type/Page/Parent 2 0 R/Resources<<%s>>/Contents %s%s>>",
			resources, add(stream("", page.operators())), page.Entries)))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/MediaBox[0 0 %d %d]/Count %d/Kids[%s]>>",
		Width, Height, len(kids), strings.Join(kids, " "))

	file := []byte("%PDF-1.4\n")
	table := fmt.Appendf(nil, "xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table = fmt.Appendf(table, "%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	const end = "%strailer\n<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n"
	return fmt.Appendf(file, end, table, len(objects)+1, len(file))
}

func (p Page) operators() []byte {
	var out []byte
	if p.Image != nil {
		out = fmt.Appendf(out, "q %d 0 0 %d 0 0 cm /I Do Q\n", Width, Height)
	}
	out = append(out, p.Content+"\n"...)
	for _, t := range p.Texts {
		encoded, err := charmap.Windows1252.NewEncoder().String(t.Text)
		if err != nil {
			panic(fmt.Sprintf("%q is not in Windows-1252", t.Text))
		}
		sin, cos := math.Sincos(t.Angle * math.Pi / 180)
		out = fmt.Appendf(out, "BT /F %g Tf %.4f %.4f %.4f %.4f %.2f %.2f Tm <%x> Tj ET\n",
			cmp.Or(t.Size, 12), cos, sin, -sin, cos, t.X, Height-t.Y, encoded)
	}
	return out
}

func picture(img image.Image) string {
	gray := image.NewGray(img.Bounds())
	draw.Draw(gray, gray.Rect, img, gray.Rect.Min, draw.Src)
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, _ = w.Write(gray.Pix) // a buffer takes everything
	_ = w.Close()
	const entries = "/Subtype/Image/Width %d/Height %d/ColorSpace/DeviceGray/BitsPerComponent 8/Filter/FlateDecode"
	return stream(fmt.Sprintf(entries, gray.Rect.Dx(), gray.Rect.Dy()), packed.Bytes())
}

func stream(entries string, data []byte) string {
	return fmt.Sprintf("<<%s/Length %d>>\nstream\n%s\nendstream", entries, len(data), data)
}
