package ground

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/conductor/conductor/runtime/internal/text/detect"
)

// translatedIn returns a test of whether other has a number of src in one of the looser ways that a translation may
// put it. It is always false if the two are in the same language.
func (src *Source) translatedIn(other *Source) func(detect.Number) bool {
	differ := sync.OnceValue(func() bool {
		own, others := src.Profile().Languages(), other.Profile().Languages()
		return len(own) > 0 && len(others) > 0 && own[0] != others[0]
	})
	paraphrases := sync.OnceValue(func() func(detect.Number) []string {
		return detect.Paraphrases(src.Text, src.Profile())
	})
	hints := sync.OnceValue(other.hints)
	converted := sync.OnceValue(func() map[int]bool { return src.convertedIn(other) })
	has := func(reading string) bool {
		_, found := other.numberIndex()[reading]
		return found || hints()[reading]
	}
	return func(n detect.Number) bool {
		if !differ() {
			return false
		}
		if n.Clock != "" { // its hour alone is not enough, unless that is midnight
			return slices.ContainsFunc(paraphrases()(n), has) || n.Clock == "00:00" && hints()["0"]
		}
		return slices.ContainsFunc(n.Readings, has) || slices.ContainsFunc(paraphrases()(n), has) ||
			other.hasDayAndMonth(n.Of(src.Text)) || converted()[n.Start]
	}
}

// hints returns the numbers that the source does not plainly state, but that a translation of it may.
func (src *Source) hints() map[string]bool {
	hints := detect.Mentions(src.Text, src.Profile())
	paraphrases := detect.Paraphrases(src.Text, src.Profile())
	for _, n := range src.Numbers() {
		for _, reading := range paraphrases(n) {
			hints[reading] = true
		}
		if day, _, isDate := dayAndMonth(n.Of(src.Text)); isDate && strings.HasPrefix(src.Text[n.End:], ".") {
			hints[day] = true
		}
	}
	for month, named := range src.vocabulary().months {
		if named {
			hints[strconv.Itoa(month)] = true
		}
	}
	return hints
}

// dayAndMonth reads 19.8 as a date without its year.
func dayAndMonth(written string) (day string, month int, ok bool) {
	first, second, _ := strings.Cut(written, ".")
	d, _ := strconv.Atoi(first)
	month, _ = strconv.Atoi(second)
	return strconv.Itoa(d), month, d >= 1 && d <= 31 && month >= 1 && month <= 12 && len(second) <= 2
}

func (src *Source) hasDayAndMonth(written string) bool {
	day, month, ok := dayAndMonth(written)
	_, hasDay := src.numberIndex()[day]
	return ok && hasDay && src.vocabulary().months[month]
}

// convertedIn returns where those numbers of src start that other has in the other system of units, perhaps rounded.
func (src *Source) convertedIn(other *Source) map[int]bool {
	byAmount := func(a, b detect.Measure) int { return cmp.Compare(a.Amount, b.Amount) }
	byKind := map[string][]detect.Measure{}
	for _, m := range detect.Measures(other.Text, other.Numbers(), other.Profile()) {
		byKind[m.Kind] = append(byKind[m.Kind], m)
	}
	for _, ofKind := range byKind {
		slices.SortFunc(ofKind, byAmount)
	}
	starts := map[int]bool{}
	for _, m := range detect.Measures(src.Text, src.Numbers(), src.Profile()) {
		others := byKind[m.Converted]
		i, _ := slices.BinarySearchFunc(others, m, byAmount)
		for _, near := range others[max(0, i-1):min(len(others), i+1)] {
			starts[m.Start] = starts[m.Start] || math.Abs(near.Amount-m.Amount) <= max(near.Slack, m.Slack)
		}
	}
	return starts
}
