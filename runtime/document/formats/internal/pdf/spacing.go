package pdf

import (
	"slices"
	"unicode"

	"github.com/conductor/conductor/runtime/document/formats/internal/layout"
)

// These gaps are shares of a glyph's size.
const (
	// Letters nearer than touching are not spaced out, and those beyond widestSpacing are in different cells.
	touching, widestSpacing = 0.02, 0.6
	// wordGap is what a space adds to the spacing.
	wordGap = 0.15
)

// gapBetween returns the distance of two glyphs, as a share of the larger one's size.
func gapBetween(a, b glyph) float64 {
	size := max(a.box[2]-a.box[0], b.box[2]-b.box[0], a.box[3]-a.box[1], b.box[3]-b.box[1])
	return float64(max(a.box[0]-b.box[2], b.box[0]-a.box[2], a.box[1]-b.box[3], b.box[1]-a.box[3]) / size)
}

// drawsSpaces reports whether most words of a page end in a space of its own. Some programs only leave gaps.
func drawsSpaces(lines [][]glyph) bool {
	lead := 0
	for _, line := range lines {
		for i, g := range line {
			if g.drawnSpace {
				lead++
			} else if g.spaced && i > 1 && !line[i-1].spaced {
				lead--
			}
		}
	}
	return lead > 0
}

// joinSpacedLetters finds the words of a line whose letters were set apart, as in a heading. drawsSpaces says that
// the page has spaces of its own, so that a mere gap is seldom one.
func joinSpacedLetters(line []glyph, drawsSpaces bool) {
	var runs [][]glyph
	start := 0
	for i := 1; i <= len(line); i++ {
		if i < len(line) && !line[i].drawnSpace && gapBetween(line[i-1], line[i]) <= widestSpacing {
			continue
		}
		if run := line[start:i]; spacing(run) > 0 {
			runs = append(runs, run)
		}
		start = i
	}
	sure := slices.IndexFunc(runs, func(run []glyph) bool { return spacedOut(run, drawsSpaces) })
	if sure < 0 {
		return
	}
	usual := spacing(runs[sure])
	for _, run := range runs {
		own := usual
		if spacedOut(run, drawsSpaces) {
			own = spacing(run)
		}
		for i := 1; i < len(run); i++ {
			run[i].joined = gapBetween(run[i-1], run[i]) < own+wordGap && alike(run[i-1], run[i])
		}
	}
}

// spacing returns the usual gap between some glyphs, or 0 if any of them touch.
func spacing(run []glyph) float64 {
	var gaps []float64
	for i := 1; i < len(run); i++ {
		gap := gapBetween(run[i-1], run[i])
		if !(gap > touching) {
			return 0
		}
		gaps = append(gaps, gap)
	}
	return layout.Median(gaps, func(gap float64) float64 { return gap })
}

// spacedOut tells a word from a formula, and from a row of numbers with one digit each.
func spacedOut(run []glyph, drawsSpaces bool) bool {
	letters, signs := 0, 0
	for _, g := range run {
		switch {
		case unicode.IsLetter(g.r):
			letters++
		case g.r == '=':
			return false
		case !unicode.IsDigit(g.r):
			signs++
		}
	}
	if !drawsSpaces {
		return letters >= 5 && 4*signs <= letters
	}
	return letters >= 3 || len(run) >= 4 && spacing(run) < 0.35
}

// alike reports whether two glyphs are of one size, on a level page or one that lies on its side.
func alike(a, b glyph) bool {
	near := func(x, y float32) bool { return min(x, y) > 0.85*max(x, y) }
	return near(a.box[3]-a.box[1], b.box[3]-b.box[1]) || a.box[0] == b.box[0] && a.box[2] == b.box[2]
}
