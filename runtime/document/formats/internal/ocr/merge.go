package ocr

import (
	"slices"

	"github.com/conductor/conductor/runtime/document"
)

// merge takes, for each place where either reading has words, those of which tesseract was surer. Both readings must
// be of one size.
func merge(first, second []word) []word {
	// A word that only the second reading has is most often a speck, unless tesseract is fairly sure of it.
	const fairlySure = 60
	var merged []word
	first, second = slices.Clone(first), slices.Clone(second)
	for len(first) > 0 {
		ours, theirs := []word{first[0]}, []word(nil)
		first = first[1:]
		for grown := true; grown; {
			second, theirs, _ = moveTouching(second, theirs, ours)
			first, ours, grown = moveTouching(first, ours, theirs)
		}
		if worth(theirs) > worth(ours) {
			ours = theirs
		}
		merged = append(merged, ours...)
	}
	return append(merged, slices.DeleteFunc(second, func(w word) bool {
		return w.confidence < fairlySure || lettersIn(w.Text) == 0
	})...)
}

// moveTouching moves those words from one list to another that stand where one of the others does.
func moveTouching(from, to, others []word) (rest, grown []word, moved bool) {
	rest = slices.DeleteFunc(from, func(w word) bool {
		touches := slices.ContainsFunc(others, func(other word) bool { return overlap(w.Box, other.Box) })
		if touches {
			to = append(to, w)
		}
		return touches
	})
	return rest, to, len(rest) < len(from)
}

func overlap(a, b document.Box) bool {
	width, height := min(a[2], b[2])-max(a[0], b[0]), min(a[3], b[3])-max(a[1], b[1])
	return width > 0.3*min(a[2]-a[0], b[2]-b[0]) && height > 0.5*min(a[3]-a[1], b[3]-b[1])
}

// worth is the confidence that the words have on average, and less if they are few, so that a sure part of a phrase
// does not replace the whole.
func worth(words []word) float64 {
	sum, letters := 0.0, 0.0
	for _, w := range words {
		count := float64(lettersIn(w.Text))
		sum, letters = sum+count*w.confidence, letters+count
	}
	return sum / (letters + 1)
}
