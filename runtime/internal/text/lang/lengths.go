package lang

import (
	_ "embed"
	"math"
	"strconv"
	"strings"
)

// How long the Universal Declaration of Human Rights is in each language, where English has 100.
//
//go:embed lengths.txt
var lengths string

// Length returns how long a text is in a language, as a multiple of its length in English. One text is a small sample,
// so this goes only part of the way from 1 to the table's figure. It is 1 for an unknown language.
func Length(code string) float64 {
	_, rest, _ := strings.Cut(lengths, "\n"+code+" ")
	figure, _, _ := strings.Cut(rest, "\n")
	percent, err := strconv.Atoi(figure)
	if err != nil {
		return 1
	}
	return math.Pow(float64(percent)/100, 0.75)
}
