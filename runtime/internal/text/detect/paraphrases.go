package detect

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/lang"
)

// Paraphrases returns a function that gives what else a number of s may stand for in a translation.
func Paraphrases(s string, profile *lang.Profile) func(Number) []string {
	sp := newSpeller(profile)
	return func(n Number) []string {
		if n.Clock != "" {
			return clockAsDecimal(n)
		}
		gap := text.Skip(ahead(s, n.End), 0, func(r rune) bool { return unicode.IsSpace(r) || text.IsDash(r) })
		next, _ := nextWord(s, n.End+gap)
		return append(sp.rescaled(s, n, next), sp.recounted(s, n, next)...)
	}
}

// clockAsDecimal gives the number that a time seems to be in a language that writes it as 7.55.
func clockAsDecimal(n Number) (readings []string) {
	hour, minute, _ := strings.Cut(n.Clock, ":")
	for _, hour := range append([]string{hour}, n.Readings...) {
		if d := parseDecimal(hour + "." + minute); d != nil && minute != "00" {
			readings = append(readings, Canonical(d))
		}
	}
	return readings
}

// rescaled applies a scale that is inflected, or that comes first, as it does in Swahili.
func (sp *speller) rescaled(s string, n Number, next string) (readings []string) {
	previous := wordBefore(s, text.SkipBack(s, max(0, n.Start-2), n.Start, unicode.IsSpace))
	values, _ := sp.stemsAt(lexiconForm(next))
	values = append(values, -int64(sp.scale(previous)))
	if next == "decades" {
		values = append(values, -1)
	}
	for _, value := range slices.DeleteFunc(values, func(value int64) bool { return value >= 0 }) {
		for _, reading := range n.Readings {
			if d := parseDecimal(reading); d != nil {
				d.Exponent -= int32(value)
				readings = append(readings, Canonical(d))
			}
		}
	}
	return readings
}

var (
	century      = text.Pattern(`(?i)^(?:st|nd|rd|th)?[- ]century`)
	denominators = map[string]int{"thirds": 3, "quarters": 4, "fifths": 5, "tenths": 10}
)

// recounted gives a century, a fraction or a year as other languages count it.
func (sp *speller) recounted(s string, n Number, next string) []string {
	const buddhistEra = 543 // the years by which Thailand is ahead
	switch whole, _ := strconv.Atoi(n.Readings[0]); {
	case whole <= 0:
	case century().MatchString(ahead(s, n.End)): // in Swedish the 19th is the 1800s
		return []string{strconv.Itoa(100 * (whole - 1))}
	case denominators[next] > whole: // three quarters are 75%
		return []string{strconv.Itoa(int(math.Round(100 * float64(whole) / float64(denominators[next]))))}
	case whole > 2300 && whole < 2700 && sp.lexicons[0].code == "th":
		return []string{strconv.Itoa(whole - buddhistEra)}
	}
	return nil
}
