package ocr

import (
	"context"
	"image"
	"image/color"
	"image/draw"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/document/formats/internal/layout"
	"github.com/conductor/conductor/runtime/document/formats/internal/raster"
	"github.com/conductor/conductor/testdata/support/pdfs"
)

func readPicture(t *testing.T, img *image.RGBA) (*document.Document, error) {
	return Document(t.Context(), 1, func(context.Context, int) (Page, error) {
		return Page{Width: float32(img.Rect.Dx()), Height: float32(img.Rect.Dy()), Picture: img}, nil
	}, nil)
}

// standIn puts a script in tesseract's place, which has the languages eng and deu.
func standIn(t *testing.T, script string) string {
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell")
	}
	dir := t.TempDir()
	script = "#!/bin/sh\n[ $1 = --list-langs ] && printf 'Languages:\\neng\\ndeu\\n' && exit\ncd " + dir + "\n" + script
	if err := os.WriteFile(filepath.Join(dir, "tesseract"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	return dir
}

var tiny = raster.Resize(image.NewGray(image.Rect(0, 0, 1, 1)), image.Pt(60, 40))

const oneWord = "5\t1\t1\t1\t1\t1\t2\t3\t50\t32\t96\tTotal\n"

func TestTheProgramGetsPixelsAndNoSecrets(t *testing.T) {
	dir := standIn(t, "[ -e seen ] || { echo \"$@ $OMP_THREAD_LIMIT$API_KEY\"; head -n 2; } > seen\nprintf '"+oneWord+"'")
	t.Setenv("API_KEY", "secret")
	t.Setenv("CONDUCTOR_OCR_LANGUAGES", "deu, eng")
	d, err := readPicture(t, tiny)
	if err != nil {
		t.Fatal(err)
	}
	if want := (document.Word{End: 5, Box: document.Box{2, 3, 52, 35}, OCR: true}); d.Pages[0].Words[0] != want {
		t.Errorf("got %q at %v", d.Text, d.Pages[0].Words)
	}
	seen, _ := os.ReadFile(filepath.Join(dir, "seen"))
	if string(seen) != "stdin stdout -l deu+eng --psm 6 --dpi 300 -c tessedit_create_tsv=1 1\nP5\n60 40\n" {
		t.Errorf("it saw %q", seen)
	}
}

func TestFaultsNameThePage(t *testing.T) {
	defer func(limit time.Duration) { runTime = limit }(runTime)
	for _, c := range []struct {
		script, languages string
		limit             time.Duration
		want              string
	}{
		{"", "eng+fra", time.Minute, `page 1 needs OCR, and tesseract lacks the language "fra" (it has: eng, deu)`},
		{"echo no >&2; exit 3", "", time.Minute, "page 1 needs OCR, and tesseract failed (exit status 3: no)"},
		{"exec sleep 600", "", time.Second / 10, "page 1 took tesseract longer than the limit of 0.1 s"},
	} {
		standIn(t, c.script)
		t.Setenv("CONDUCTOR_OCR_LANGUAGES", c.languages)
		runTime = c.limit
		if _, err := readPicture(t, tiny); err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestAPictureWithoutPrintIsNoted(t *testing.T) {
	standIn(t, "printf '"+strings.Replace(oneWord, "96", "20", 1)+"'")
	d, err := readPicture(t, tiny)
	if err != nil || d.Text != "[Picture, not read: little or no print could be recognized]\n" {
		t.Errorf("got %v, %v", d, err)
	}
}

func TestTheSurerWordsAreKept(t *testing.T) {
	at := func(text string, left, right float32, confidence float64) word {
		return word{layout.Word{Text: text, Box: document.Box{left, 0, right, 10}}, confidence}
	}
	var got []string
	for _, w := range merge(
		[]word{at("isdue", 0, 50, 60), at("12.50", 60, 100, 90), at("faint", 200, 240, 10)},
		[]word{
			at("is", 0, 20, 95), at("due", 25, 50, 95), at("50", 85, 100, 96),
			at("new", 300, 330, 80), at("e", 400, 405, 30),
		},
	) {
		got = append(got, w.Text)
	}
	if strings.Join(got, " ") != "is due 12.50 faint new" {
		t.Errorf("got %q", got)
	}
}

func TestARuledAndShadedTableEachWayUp(t *testing.T) {
	if os.Getenv("CONDUCTOR_TEST_DOCUMENTS") != "1" {
		t.Skip("needs tesseract; set CONDUCTOR_TEST_DOCUMENTS=1")
	}
	page := pdfs.Scan(pdfs.Lines("Description\tAmount", "", "Steel bracket\t54.00", "", "Total payable\t61.25"))
	for y := 104; y < 296; y++ {
		for x := 120; x < 700; x++ {
			switch shade := page.GrayAt(x, y).Y; {
			case (y-104)%64 < 2 || y > 293 || (x-120)%400 < 2 || x > 697:
				page.SetGray(x, y, color.Gray{})
			case y < 168:
				page.SetGray(x, y, color.Gray{Y: 255 - shade})
			case y < 232:
				page.SetGray(x, y, color.Gray{Y: shade / 4 * 3})
			}
		}
	}
	img := image.NewRGBA(image.Rect(0, 0, 800, 400))
	draw.Draw(img, img.Rect, page, image.Point{}, draw.Src)
	for quarters := range 4 {
		d, err := readPicture(t, raster.Turn(img, quarters))
		if err != nil {
			t.Fatal(err)
		}
		if d.Text != "Description\tAmount\n\nSteel bracket\t54.00\n\nTotal payable\t61.25\n" || d.Pages[0].Width != 800 {
			t.Errorf("turned by %d: got %q", quarters, d.Text)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(oneWord + "4\n" + oneWord)
	f.Fuzz(func(t *testing.T, table string) {
		for _, w := range parse(table) {
			if w.Text == "" || !w.OCR {
				t.Errorf("got %v", w)
			}
		}
	})
}
