package ocr

import (
	"image"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/document/formats/internal/layout"
)

// reading is what one run of tesseract found.
type reading struct {
	words []layout.Word
	// size is that of the picture, after it was turned clockwise by quarters.
	size     image.Point
	quarters int
	// letters counts the letters and digits, and sure those in level words of which tesseract was sure.
	letters, sure int
}

// parse reads tesseract's TSV, in which each line of the page has a row, followed by those of its words.
func parse(table string) reading {
	const level, left, confidence, text = 0, 6, 10, 11
	var r reading
	var lines [][]layout.Word
	var line []layout.Word
	for row := range strings.Lines(table) {
		cells := strings.Split(strings.TrimRight(row, "\r\n"), "\t")
		if len(cells) <= text || cells[level] != "5" {
			if line != nil {
				lines, line = append(lines, line), nil
			}
			continue
		}
		number := func(column int) float32 {
			n, _ := strconv.ParseFloat(cells[column], 32)
			return float32(n)
		}
		x, y, width, height := number(left), number(left+1), number(left+2), number(left+3)
		w := layout.Word{Text: strings.TrimSpace(cells[text]), Box: document.Box{x, y, x + width, y + height}, OCR: true}
		if w.Text == "" || !(width > 0 && height > 0) {
			continue
		}
		line = append(line, w)
		letters := lettersIn(w.Text)
		r.letters += letters
		if number(confidence) >= 75 && letters >= 2 && width > 0.8*height {
			r.sure += letters
		}
	}
	if line != nil {
		lines = append(lines, line)
	}
	r.words = onBaselines(lines)
	return r
}

func lettersIn(text string) int {
	count := 0
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			count++
		}
	}
	return count
}

// onBaselines gives the words of each line one baseline and size, so that a line stays whole on a page that lay askew.
func onBaselines(lines [][]layout.Word) []layout.Word {
	middle := func(w layout.Word) (x, y float64) {
		return float64(w.Box[0]+w.Box[2]) / 2, float64(w.Box[1]+w.Box[3]) / 2
	}
	height := func(w layout.Word) float64 { return float64(w.Box[3] - w.Box[1]) }
	var slopes []float64
	for _, line := range lines {
		half := (len(line) + 1) / 2
		for i := range len(line) / 2 {
			x0, y0 := middle(line[i])
			if x1, y1 := middle(line[i+half]); math.Abs(x1-x0) > 6*height(line[i]) {
				slopes = append(slopes, (y1-y0)/(x1-x0))
			}
		}
	}
	slope := layout.Median(slopes, func(s float64) float64 { return s })
	var words []layout.Word
	for _, line := range lines {
		size := 1.2 * layout.Median(line, height)
		atEdge := layout.Median(line, func(w layout.Word) float64 {
			x, y := middle(w)
			return y - slope*x
		})
		for _, w := range line {
			w.X, _ = middle(w)
			w.Y, w.Size, w.Angle = atEdge+slope*w.X+0.3*size, size, math.Atan(slope)*180/math.Pi
			words = append(words, w)
		}
	}
	return words
}
