package scan

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/bmp"

	"github.com/conductor/conductor/testdata/support/pdfs"
)

// tagged is a page of a TIFF file, with further tags and their values.
type tagged struct {
	img  *image.Gray
	tags map[uint16]int
}

func tiffOf(pages ...tagged) []byte {
	order := binary.BigEndian
	file, pointer := []byte("MM\x00*\x00\x00\x00\x00"), 4
	for _, page := range pages {
		size := page.img.Rect.Size()
		tags := map[uint16]int{256: size.X, 257: size.Y, 258: 8, 259: 1, 262: 1, 273: len(file), 279: len(page.img.Pix)}
		maps.Copy(tags, page.tags)
		file = append(file, page.img.Pix...)
		order.PutUint32(file[pointer:], uint32(len(file)))
		file = order.AppendUint16(file, uint16(len(tags)))
		for _, tag := range slices.Sorted(maps.Keys(tags)) {
			file = order.AppendUint32(append(order.AppendUint16(file, tag), 0, 4, 0, 0, 0, 1), uint32(tags[tag]))
		}
		file, pointer = append(file, 0, 0, 0, 0), len(file)
	}
	return file
}

func paper(width, height int) *image.Gray {
	img := image.NewGray(image.Rect(0, 0, width, height))
	for i := range img.Pix {
		img.Pix[i] = 255
	}
	return img
}

func pngOf(img image.Image) []byte {
	var file bytes.Buffer
	_ = png.Encode(&file, img)
	return file.Bytes()
}

func jpegOf(img image.Image, orientation int) []byte {
	var file bytes.Buffer
	_ = jpeg.Encode(&file, img, nil)
	exif := append([]byte("Exif\x00\x00"), tiffOf(tagged{paper(1, 1), map[uint16]int{tagOrientation: orientation}})...)
	return slices.Concat([]byte{0xFF, 0xD8, 0xFF, 0xE1, 0, byte(len(exif) + 2)}, exif, file.Bytes()[2:])
}

func TestEachOrientation(t *testing.T) {
	marked := paper(16, 8)
	marked.SetGray(0, 0, color.Gray{})
	corners := []image.Point{1: {0, 0}, {15, 0}, {15, 7}, {0, 7}, {0, 0}, {7, 0}, {7, 15}, {0, 15}}
	for orientation := 1; orientation <= 8; orientation++ {
		d, err := Read(t.Context(), jpegOf(marked, orientation))
		if err != nil {
			t.Fatal(err)
		}
		img, err := d.Render(t.Context(), 1, 100)
		if err != nil {
			t.Fatal(err)
		}
		size := image.Pt(int(d.Pages[0].Width), int(d.Pages[0].Height))
		red, _, _, _ := img.At(corners[orientation].X, corners[orientation].Y).RGBA()
		if red > 0x8000 || img.Bounds().Size() != size || (size.X == 8) != (orientation > 4) {
			t.Errorf("orientation %d: the page is %v, and its corner %x", orientation, size, red)
		}
	}
}

func TestBlankPagesNeedNoProgram(t *testing.T) {
	t.Setenv("PATH", "")
	var asGIF, asBMP bytes.Buffer
	_ = gif.Encode(&asGIF, paper(30, 20), nil)
	_ = bmp.Encode(&asBMP, paper(30, 20))
	thumbnail := tagged{paper(3, 2), map[uint16]int{tagSubfileType: 1}}
	fax := tagged{paper(40, 25), map[uint16]int{tagXResolution: 200, tagYResolution: 100}}
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"GIF":             {asGIF.Bytes(), "30x20 "},
		"BMP":             {asBMP.Bytes(), "30x20 "},
		"transparent PNG": {pngOf(image.NewNRGBA(image.Rect(0, 0, 30, 20))), "30x20 "},
		"TIFF":            {tiffOf(tagged{img: paper(30, 20)}, thumbnail, fax), "30x20 40x50 "},
	} {
		d, err := Read(t.Context(), c.data)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		got := strings.Trim(d.Text, "\f")
		for _, page := range d.Pages {
			got += fmt.Sprintf("%gx%g ", page.Width, page.Height)
		}
		if got != c.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestRefusals(t *testing.T) {
	t.Setenv("PATH", "")
	blank := tagged{img: paper(30, 20)}
	two := tiffOf(blank, blank)
	circle := slices.Concat(two[:len(two)-4], two[4:8])
	long := tiffOf(slices.Repeat([]tagged{{img: paper(1, 1)}}, 5001)...)
	printed := tiffOf(blank, tagged{img: pdfs.Scan(pdfs.Lines("7"))})
	for want, data := range map[string][]byte{
		"page 1: it is damaged": pngOf(paper(30, 20))[:50],
		"page 2: it is damaged": two[:len(two)-20],
		"page 3: it is damaged": circle,
		"it has 65535 × 65535 pixels, more than the limit of 70 million": []byte("GIF89a\xff\xff\xff\xff\x00\x00\x00"),
		"page 1: it is stored in a way that Conductor does not read":     tiffOf(tagged{blank.img, map[uint16]int{259: 7}}),
		"it has more than the limit of 5000 pages":                       long,
		"page 2 has no text that can be read without OCR":                printed,
	} {
		if _, err := Read(t.Context(), data); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestEachPageOfATIFFIsRead(t *testing.T) {
	if os.Getenv("CONDUCTOR_TEST_DOCUMENTS") != "1" {
		t.Skip("needs tesseract; set CONDUCTOR_TEST_DOCUMENTS=1")
	}
	page := func(line string) tagged { return tagged{img: pdfs.Scan(pdfs.Lines(line))} }
	d, err := Read(t.Context(), tiffOf(page("Steel bracket\t54.00"), page(""), page("Total payable\t61.25")))
	if err != nil || d.Text != "Steel bracket\t54.00\n\f\fTotal payable\t61.25\n" {
		t.Errorf("got %v, %v", d, err)
	}
}

func FuzzRead(f *testing.F) {
	f.Setenv("PATH", "")
	f.Add(jpegOf(paper(8, 8), 6))
	f.Add(pngOf(paper(8, 8)))
	f.Add(tiffOf(tagged{img: paper(2, 2)}, tagged{paper(2, 2), map[uint16]int{tagOrientation: 3}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := Read(t.Context(), data); err != nil && strings.HasPrefix(err.Error(), "reading it failed") {
			t.Error(err)
		}
	})
}
