package ocr

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/document"
	"github.com/conductor/conductor/runtime/document/formats/internal/layout"
)

// word is one that tesseract found, with its confidence from 0 to 100.
type word struct {
	layout.Word
	confidence float64
}

func (w word) sure() bool { return w.confidence >= 75 }

// long words are those that a speck or a letter on its head is not taken for.
func (w word) long() bool { return len(w.Text) >= 3 }

// scaled returns the word as it stands on a page that is so many times as wide and as high.
func (w word) scaled(x, y float32) word {
	w.Box = document.Box{w.Box[0] * x, w.Box[1] * y, w.Box[2] * x, w.Box[3] * y}
	w.X, w.Y, w.Size = w.X*float64(x), w.Y*float64(y), w.Size*float64(y)
	return w
}

// parse reads tesseract's TSV, in which each line of the page has a row, followed by those of its words.
func parse(table string) []word {
	const level, left, confidence, text = 0, 6, 10, 11
	var lines [][]word
	var line []word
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
		// What is left of a table's lines is read as bars and underscores.
		w := layout.Word{Text: strings.Trim(cells[text], " |_"), Box: document.Box{x, y, x + width, y + height}, OCR: true}
		// Taking a page as one block, tesseract also sees dashes in the gaps between columns.
		gap := strings.Trim(w.Text, "—=~_") == "" && number(confidence) < 85
		if w.Text != "" && !gap && width > 0 && height > 0 {
			line = append(line, word{w, float64(number(confidence))})
		}
	}
	if line != nil {
		lines = append(lines, line)
	}
	return onBaselines(lines)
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
func onBaselines(lines [][]word) []word {
	var slopes []float64
	for _, line := range lines {
		for i := range line {
			line[i].measure()
		}
		for i := range len(line) / 2 {
			if a, b := line[i], line[i+(len(line)+1)/2]; math.Abs(b.X-a.X) > 5*a.Size {
				slopes = append(slopes, (b.Y-a.Y)/(b.X-a.X))
			}
		}
	}
	slope := layout.Median(slopes, func(s float64) float64 { return s })
	var words []word
	for _, line := range lines {
		typical := slices.DeleteFunc(slices.Clone(line), func(w word) bool { return lettersIn(w.Text) == 0 })
		if len(typical) == 0 {
			typical = line
		}
		size := layout.Median(typical, func(w word) float64 { return w.Size })
		atEdge := layout.Median(typical, func(w word) float64 { return w.Y - slope*w.X })
		for _, w := range line {
			w.Y, w.Size, w.Angle = atEdge+slope*w.X, size, math.Atan(slope)*180/math.Pi
			words = append(words, w)
		}
	}
	return words
}

// measure tells a word's baseline and size from its box, by how far its letters reach up and down.
func (w *word) measure() {
	above, below := 0.73, 0.0
	if strings.Trim(w.Text, "acegmnopqrsuvwxyz.,:-") == "" {
		above = 0.53
	}
	if strings.ContainsAny(w.Text, "gjpqy()[]@") {
		below = 0.21
	} else if strings.ContainsAny(w.Text, ",;") {
		below = 0.13
	}
	w.Size = float64(w.Box[3]-w.Box[1]) / (above + below)
	w.X, w.Y = float64(w.Box[0]+w.Box[2])/2, float64(w.Box[3])-below*w.Size
}
