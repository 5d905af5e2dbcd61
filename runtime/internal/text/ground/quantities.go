package ground

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/detect"
)

// QuantitiesNotIn returns the quantities of src that NumbersNotIn lets pass, and that other gives no ground for.
// A translation may rightly have such ones, so both texts must be in one language.
func (src *Source) QuantitiesNotIn(other *Source) []string {
	missing := src.multitudesNotIn(other)
	hours, uncounted := sync.OnceValue(other.clockTimes), sync.OnceValue(other.uncountedWords)
	ordinals := map[int]bool{}
	for _, n := range src.Numbers() {
		value, _ := strconv.Atoi(n.Readings[0])
		invented := false
		switch after := wordAfter(src.Text, n.End); {
		case n.Clock != "":
			invented = n.Definite && other.has(n) && !hours()[n.Clock] && !hours()[n.Clock[:2]]
		case src.isOrdinal(n):
			// After the one before it, an ordinal only counts the text's own points.
			invented = !ordinals[value-1] && !other.has(n) && (value > 2 || value == 2 && src.isSecondOf(n, other))
			ordinals[value] = true
		case n.Spelled && n.Weak && value == 2:
			invented = twos[text.Fold(n.Of(src.Text))] && !other.has(n) && uncounted()[after] &&
				!pointsBack[wordBefore(src.Text, n.Start)]
		}
		if invented {
			missing = append(missing, n.Of(src.Text))
		}
	}
	return missing
}

var (
	twos       = text.SetOf("two deux dos dois duas due zwei twee два две двое")
	pointsBack = text.SetOf("the these those les ces los las os as i le die de эти")
	listing    = text.SetOf("and et y e und en и")
	ordinal    = text.Pattern(`^(?:first|second|third|.+th|premi.+|.+ième|.+te[mnrs]?|.+de|.+[tdmvn][oa]|terceir.|tercer.?|` +
		`terz.|.+[ыоиь][йяе]|.+(?:ая|ую|ом|ого))$`)
	// Each of these shows that something has come before.
	repeats = strings.Fields("again another other next last latest previous previously first also runner repeat new")
)

func wordAfter(s string, at int) string {
	rest := strings.TrimPrefix(s[at:min(len(s), at+64)], " ")
	return text.Fold(rest[:text.Skip(rest, 0, unicode.IsLetter)])
}

func wordBefore(s string, at int) string {
	lead := strings.TrimSuffix(s[max(0, at-64):at], " ")
	return text.Fold(lead[text.SkipBack(lead, 0, len(lead), unicode.IsLetter):])
}

// isOrdinal leaves out a fraction such as "a third", which may be the text's 33%.
func (src *Source) isOrdinal(n detect.Number) bool {
	word, before := text.Fold(n.Of(src.Text)), wordBefore(src.Text, n.Start)
	if !n.Spelled || !n.Weak || !ordinal().MatchString(word) || word == "both" || word == "decade" {
		return false
	}
	after := wordAfter(src.Text, n.End)
	beforeNoun := after != "" && !src.isFunctionWord(after)
	return !text.IsDash(text.RuneBefore(src.Text, n.Start)) && after != "party" && text.RuneAt(src.Text, n.End) != '-' &&
		(beforeNoun || !slices.Contains(strings.Fields("a one un une um ein een"), before))
}

// isSecondOf reports whether n is the second of something, of which other shows no first.
func (src *Source) isSecondOf(n detect.Number, other *Source) bool {
	names := other.vocabulary().names
	return slices.Contains(strings.Fields("the his her its their"), wordBefore(src.Text, n.Start)) &&
		!slices.ContainsFunc(repeats, func(word string) bool { return names[word] })
}

// uncountedWords returns the content words that the text has once, and with no list after them that could be counted.
func (src *Source) uncountedWords() map[string]bool {
	const reach = 8 // words
	uncounted := map[string]bool{}
	for _, sentence := range src.Sentences() {
		s := sentence.Of(src.Text)
		var recent []string
		for word, span := range text.Runs(s) {
			if listing[word] && !strings.HasSuffix(s[:span.Start], ", ") {
				for _, counted := range recent {
					uncounted[counted] = false
				}
			}
			_, seen := uncounted[word]
			uncounted[word] = !seen && (!src.isFunctionWord(word) || word == "people" || word == "years")
			recent = append(recent[max(0, len(recent)+1-reach):], word)
		}
	}
	return uncounted
}

// These stand before an hour.
var hourCues = text.SetOf(`at from to until till by around about before after between and past um ab bis von gegen à de
	vers las la alle dalle às das om tot van в с до к`)

// clockTimes returns the times of day that the text may state, as 14:30. A bare number gives whole hours, as 14.
func (src *Source) clockTimes() map[string]bool {
	s := src.Text
	numbers := src.Numbers()
	times := map[string]bool{}
	// Where all times are in digits and some are past 12, 9:00 is in the morning.
	wholeDay := slices.ContainsFunc(numbers, func(n detect.Number) bool { return n.Clock >= "13" }) &&
		!slices.ContainsFunc(numbers, func(n detect.Number) bool { return n.Definite && n.Readings[0] != n.Clock[:2] })
	for _, n := range numbers {
		hourText, _, _ := strings.Cut(n.Readings[0], ".")
		hour, err := strconv.Atoi(hourText)
		after := wordAfter(s, n.End)
		counts := after != "" && !src.isFunctionWord(after) && !hourCues[wordBefore(s, n.Start)]
		if err != nil || hour < 0 || hour > 24 || n.Clock == "" && counts && len(after) > 1 {
			continue
		}
		minute := ""
		if n.Clock != "" && !strings.HasSuffix(n.Clock, ":00") {
			minute = n.Clock[2:]
		}
		if n.Definite || wholeDay && n.Clock != "" {
			times[n.Clock[:2]+minute] = true
			continue
		}
		for _, either := range []int{hour % 12, hour%12 + 12} {
			times[strconv.Itoa(100 + either)[1:]+minute] = true
		}
	}
	return times
}

// multitudes gives the least that each word for "very many" stands for.
var multitudes = sync.OnceValue(func() map[string]float64 {
	all := map[string]float64{}
	for least, words := range map[float64]string{
		12:  "dozens dizaines douzaines dutzende dutzenden decenas docenas dezenas decine dozzine tientallen десятки",
		100: "hundreds centaines hunderte hunderten cientos centenares centenas centinaia honderden сотни",
		1e3: "thousands milliers tausende tausenden miles millares milhares migliaia duizenden тысячи",
		1e6: "millions millionen millones milhões milioni miljoenen миллионы",
		1e9: "billions milliards milliarden bilhões miliardi miljarden миллиарды",
	} {
		for word := range strings.FieldsSeq(words) {
			all[word] = least
		}
	}
	return all
})

// multitude reads a word such as "thousands" that is not part of a number, or gives 0.
func (src *Source) multitude(word string) float64 {
	if word == "miles" && (!src.Profile().Suggests("es") || src.Profile().Suggests("en")) {
		return 0
	}
	return multitudes()[word]
}

// multitudesNotIn returns the words such as "thousands" for which other has no quantity that is large enough.
func (src *Source) multitudesNotIn(other *Source) []string {
	largest := sync.OnceValue(other.largestQuantity)
	var missing []string
	for word, span := range text.Runs(src.Text) {
		if least := src.multitude(word); least > 0 && least > largest() {
			missing = append(missing, span.Of(src.Text))
		}
	}
	return missing
}

// largestQuantity leaves out what looks like a year.
func (src *Source) largestQuantity() float64 {
	largest := 0.0
	for word := range text.Runs(src.Text) {
		largest = max(largest, src.multitude(word))
	}
	for _, n := range src.Numbers() {
		for _, reading := range n.Readings {
			value, _ := strconv.ParseFloat(reading, 64)
			after := wordAfter(src.Text, n.End)
			isYear := n.End-n.Start == 4 && value >= 1900 && value < 2100 && (after == "" || src.isFunctionWord(after))
			if !isYear || after == "people" {
				largest = max(largest, value, -value)
			}
		}
	}
	return largest
}
