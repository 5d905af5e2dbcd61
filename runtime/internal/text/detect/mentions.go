package detect

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/lang"
)

// stems has every start of a language's number words, without their spaces. One that is enough to know a word by has
// that word's values, and a scale has its power of ten with a minus sign.
type stems map[string][]int64

func (l *lexicon) readStems() stems {
	all := stems{}
	add := func(word string, value int64) {
		letters := []rune(strings.ReplaceAll(word, "_", ""))
		// An ending may differ by a letter, or in a long word by two.
		enough := max(min(len(letters), 3), len(letters)-1)
		if len(letters) > 6 {
			enough--
		}
		if text.Unspaced(letters[0]) || l.code == "en" {
			enough = len(letters)
		}
		for size := 1; size <= len(letters); size++ {
			stem := string(letters[:size])
			values := all[stem]
			if size >= enough && !slices.Contains(values, value) {
				values = append(values, value)
			}
			all[stem] = values
		}
	}
	for word, n := range l.words {
		if n.whole {
			add(word, n.value)
		}
	}
	for word, power := range l.scales {
		if len(word) > 3 { // not the likes of "mln"
			add(word, -int64(power))
		}
	}
	return all
}

// longest returns the values of the longest stem that a folded text starts with, and where that stem ends.
func (all stems) longest(s string) (values []int64, end int) {
	stem := make([]byte, 0, 64)
	for i, r := range s {
		if r == ' ' || r == '-' {
			continue
		}
		stem = utf8.AppendRune(stem, r)
		more, known := all[string(stem)]
		if !known {
			break
		}
		if more != nil {
			values, end = more, i+utf8.RuneLen(r)
		}
	}
	return values, end
}

// starts returns the places in a folded text's first word where a stem may start. Arabic and Hebrew write short words
// on to the next one.
func starts(s string) []int {
	places := []int{0}
	for i, r := range s {
		if len(places) > 3 || !strings.ContainsRune("والبفكוהבלמכש", r) {
			break
		}
		places = append(places, i+utf8.RuneLen(r))
	}
	return places
}

func (sp *speller) stemsAt(folded string) (values []int64, end int) {
	for _, l := range sp.lexicons {
		for _, start := range starts(folded) {
			if more, size := l.stems().longest(folded[start:]); size > 0 {
				values, end = append(values, more...), max(end, start+size)
			}
		}
	}
	return values, end
}

// sums adds a unit and a ten that one word has in either order, perhaps with a link between them: sedm-a-třicetiletý.
func (sp *speller) sums(first []int64, rest string) (sums []int64) {
	if first == nil {
		return nil
	}
	const longestLink = 4
	for i, r := range head(rest, longestLink) {
		if !unicode.IsLetter(r) {
			break
		}
		second, _ := sp.stemsAt(rest[i:])
		for _, a := range first {
			for _, b := range second {
				if unit, ten := min(a, b), max(a, b); unit > 0 && unit < 10 && ten >= 20 && ten < 100 && ten%10 == 0 {
					sums = append(sums, a+b)
				}
			}
		}
	}
	return sums
}

// Words for a part or a span of time that other languages say with a number.
var englishMeasures = map[string][]string{
	"half": {"2", "0.5", "50", "30", "6", "5"}, "quarter": {"4", "0.25", "25", "15", "3"}, "quarters": {"4", "75"},
	"fortnight": {"2", "14", "15"}, "decades": {"10"}, "century": {"100"}, "centuries": {"100"},
	"midnight": {"0", "12", "24"}, "trio": {"3"}, "duo": {"2"}, "week": {"7"}, "day": {"24"},
}

// Mentions returns every number that a word of s may hint at, for holding s against a text in another language. A
// number word may be inflected there, or be a part of a longer word: vierjährig mentions 4.
func Mentions(s string, profile *lang.Profile) map[string]bool {
	sp := newSpeller(profile)
	found := map[string]bool{}
	folded := lexiconForm(text.Fold(s))
	done := 0
	for i, r := range folded {
		before := text.RuneBefore(folded, i)
		if i < done || !unicode.IsLetter(r) || isLetterOrMark(before) && (!text.Unspaced(r) || isKorean(before)) {
			continue
		}
		values, size := sp.stemsAt(folded[i:])
		for _, value := range append(values, sp.sums(values, folded[i+size:])...) {
			if value < 0 {
				found["1"+strings.Repeat("0", int(-value))] = true
			} else {
				found[strconv.FormatInt(value, 10)] = true
			}
		}
		word, _ := nextWord(folded, i)
		for _, reading := range englishMeasures[word] {
			found[reading] = true
		}
		if text.Unspaced(r) {
			done = i + size
		}
	}
	for _, m := range shortYear().FindAllStringSubmatch(s, -1) {
		found["20"+m[1]] = true
	}
	for _, m := range decade().FindAllStringSubmatch(s, -1) {
		hundreds, _ := strconv.Atoi(m[1])
		found[strconv.Itoa(hundreds+1)] = true // its century
	}
	return found
}

var (
	shortYear = text.Pattern(`(?:\b[A-Z]{2}|['’]|\b20\d\d[-–/])(\d\d)\b`) // FY24, '24 or 2023-24
	decade    = text.Pattern(`\b(\d\d)\d0['’]?s\b`)
)
