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
	hasTwo := sync.OnceValue(func() bool {
		return slices.ContainsFunc(other.Numbers(), func(n detect.Number) bool {
			return n.Readings[0] == "2" && !other.isOrdinal(n)
		})
	})
	ordinals := map[int]bool{}
	for _, n := range src.Numbers() {
		value, _ := strconv.Atoi(n.Readings[0])
		invented := false
		switch after := nextWord(src.Text, n.End); {
		case n.Clock != "":
			// "24h" and "8 heures" may be lengths of time.
			timeOfDay := strings.Contains(n.Of(src.Text), ":") || afterHour[after]
			invented = timeOfDay && other.has(n) && !slices.ContainsFunc(timesOf(n), hours().has)
		case src.isOrdinal(n):
			// After the one before it, an ordinal only counts the text's own points.
			invented = !ordinals[value-1] && !other.has(n) && !src.mayBeNext(n, value, other)
			ordinals[value] = true
		case n.Spelled && n.Weak && value == 2:
			invented = twos[text.Fold(n.Of(src.Text))] && !pointsBack[previousWord(src.Text, n.Start)] &&
				uncounted()[after] && !hasTwo()
		}
		if invented {
			missing = append(missing, n.Of(src.Text))
		}
	}
	return missing
}

var (
	twos        = text.SetOf("two deux dos dois duas due zwei twee два две двое")
	pointsBack  = text.SetOf("the these those les ces los las os as i le die de эти")
	determiners = text.SetOf("the his her its their")
	listing     = text.SetOf("and et y e und en и")
	ordinal     = text.Pattern(`^(?:first|second|third|.+th|premi.+|.+ième|.+te[mnrs]?|.+de|.+[tdmvn][oa]|` +
		`terceir.|tercer.?|terz.|.+[ыоиь][йяе]|.+(?:ая|ую|ом|ого))$`)
	// Each of these shows that something has come before.
	repeats = strings.Fields("again another other next last latest previous previously first also runner repeat new")
)

func nextWord(s string, at int) string {
	rest := strings.TrimPrefix(s[at:min(len(s), at+64)], " ")
	return text.Fold(rest[:text.Skip(rest, 0, unicode.IsLetter)])
}

func previousWord(s string, at int) string {
	lead := strings.TrimSuffix(s[max(0, at-64):at], " ")
	return text.Fold(lead[text.SkipBack(lead, 0, len(lead), unicode.IsLetter):])
}

// isOrdinal leaves out a fraction such as "a third", which may be the text's 33%.
func (src *Source) isOrdinal(n detect.Number) bool {
	word, before := text.Fold(n.Of(src.Text)), previousWord(src.Text, n.Start)
	if !n.Spelled || !n.Weak || !ordinal().MatchString(word) || word == "both" || word == "decade" {
		return false
	}
	after := nextWord(src.Text, n.End)
	beforeNoun := after != "" && !src.isFunctionWord(after)
	return !text.IsDash(text.RuneBefore(src.Text, n.Start)) && after != "party" && text.RuneAt(src.Text, n.End) != '-' &&
		(beforeNoun || !slices.Contains(strings.Fields("a one un une um ein een"), before))
}

// mayBeNext reports whether an ordinal may follow from what other says has come before. A first one needs nothing.
func (src *Source) mayBeNext(n detect.Number, value int, other *Source) bool {
	if value != 2 {
		return value < 2 || other.has(detect.Number{Readings: []string{strconv.Itoa(value - 1)}})
	}
	names := other.vocabulary().names
	return !determiners[previousWord(src.Text, n.Start)] || // as in "per second"
		slices.ContainsFunc(repeats, func(word string) bool { return names[word] })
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
