package pii

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/text"
)

var (
	// The small words within a name.
	particles = text.SetOf("van von der den de del della di da do dos das du la le el al bin bint binti ibn ben ter ten " +
		"y e i af av zu d l")
	// After these, a name may be written without capitals.
	introduction = text.Pattern(`(?i)(?:name(?: is|'s|:)|i am|i'm|call me|this is|mrs?\.?|ms\.?|dr\.?) $`)
)

// part is a word of a name or an address, with the signs that lead to it.
type part struct {
	gap, word string
	end       int
}

// partsAt returns the words from start on, as long as only signs of the given kinds stand between them.
// A character of a script without spaces counts as a word.
func partsAt(s string, start, most int, signs string) (parts []part) {
	const longestWord, widestGap = 64, 12
	first, before := text.RuneAt(s, start), text.RuneBefore(s, start)
	if text.IsWordRune(before) && !text.Unspaced(before) && !text.Unspaced(first) {
		return nil
	}
	inGap := func(r rune) bool {
		return unicode.Is(unicode.Zs, r) || text.IsDash(r) || text.IsApostrophe(r) || strings.ContainsRune(signs, r)
	}
	for at, size := start, 0; ; {
		from := text.Skip(s[:min(len(s), at+widestGap)], at, inGap)
		end := from + utf8.RuneLen(text.RuneAt(s, from))
		if text.Unspaced(text.RuneAt(s, from)) {
			size++
		} else {
			inWord := func(r rune) bool { return text.IsWordRune(r) && !text.Unspaced(r) }
			end = text.Skip(s[:min(len(s), from+longestWord+1)], from, inWord)
			size += charactersPerWord
		}
		if end == from || end-from > longestWord || size > most*charactersPerWord {
			return parts
		}
		parts = append(parts, part{s[at:from], s[from:end], end})
		at = end
	}
}

// About this many characters of a script without spaces make a word.
const charactersPerWord = 3

func (p part) isSmall() bool { return unicode.IsLower(text.RuneAt(p.word, 0)) }

// isParticle is also true of the second half of Ji-woo.
func (p part) isParticle() bool {
	return particles[p.word] || p.gap != "" && text.IsDash(text.RuneAt(p.gap, 0))
}

func (p part) hasDigit() bool { return strings.ContainsFunc(p.word, unicode.IsDigit) }

// endsSentence reports whether the point before p ends a sentence, and not an abbreviation of at most so many letters.
func (p part) endsSentence(previous part, abbreviation int) bool {
	return strings.Contains(p.gap, ".") && utf8.RuneCountInString(previous.word) > abbreviation && !previous.hasDigit()
}

// withClosing returns the end of p, and that of the point or bracket after it, as in "Jr." and "(rear)".
func (p part) withClosing(s string) []int {
	if strings.ContainsRune(".)", text.RuneAt(s, p.end)) {
		return []int{p.end, p.end + 1}
	}
	return []int{p.end}
}

// isCommon reports whether p is one of the small words of which sentences are made.
func (t *Text) isCommon(p part) bool {
	return p.isSmall() && !p.isParticle() && len(p.word) > 1 && t.profile().IsCommon(text.Fold(p.word))
}

func joinsNames(parts []part, i int) bool {
	return i > 0 && i+1 < len(parts) && !parts[i-1].isSmall() && !parts[i+1].isSmall() && !parts[i+1].hasDigit()
}

// startsGrammar spots the particles and endings of a Japanese sentence. A given name in hiragana has neither.
func startsGrammar(parts []part) bool {
	return parts[0].word == "を" || len(parts) > 1 &&
		slices.Contains([]string{"です", "ます", "ない"}, parts[0].word+parts[1].word)
}

// lacksCapitals reports whether the writer uses none around a place, so that their absence says nothing.
func lacksCapitals(s string, at int) bool {
	const reach = 80
	around := s[max(0, at-reach):min(len(s), at+reach)]
	return !strings.ContainsFunc(strings.ReplaceAll(around, "I ", ""), unicode.IsUpper)
}

// nameEnds returns where a person's name that starts at start could end: a few words with capitals, on one line.
func (t *Text) nameEnds(start int) (ends []int) {
	s := t.written
	const mostWords, mostSmall, mostHan = 7, 3, 6
	anyCase := lacksCapitals(s, start) || introduction().MatchString(s[max(0, start-len("name is ")):start])
	parts := partsAt(s, start, mostWords, ".,・·")
	small, han := 0, 0
	for i, p := range parts {
		if p.isSmall() && !p.isParticle() {
			small++
		}
		if unicode.Is(unicode.Han, text.RuneAt(p.word, 0)) {
			han++
		}
		switch {
		case i == 0 && p.gap != "", p.hasDigit(), han > mostHan, small > mostSmall, small > 0 && !anyCase,
			t.isCommon(p), han > 0 && startsGrammar(parts[i:]),
			i > 0 && p.endsSentence(parts[i-1], len("Mrs")) && parts[i-1].word != "Prof":
			return ends
		case !particles[p.word] || anyCase:
			ends = append(ends, p.withClosing(s)...)
		}
	}
	return ends
}

// addressEnds returns where a postal address that starts at start could end: a few lines of numbers and words with
// capitals, with few other words between them, as in "12 rue de la Paix".
func (t *Text) addressEnds(start int) (ends []int) {
	s := t.written
	const mostWords, mostInRow, longestAbbreviation = 24, 3, len("Avda")
	anyCase := lacksCapitals(s, start)
	parts := partsAt(s, start, mostWords, ".,/#()°&〒，\r\n\t")
	if len(parts) == 0 || t.inDate()(text.Span{Start: start, End: parts[0].end}) {
		return nil
	}
	if isHouseOrPostcode(s, start, parts) {
		ends = append(ends, parts[0].end)
	}
	small, inRow := 0, 0
	for i, p := range parts {
		// A common word may join two names, as in "Newcastle upon Tyne". Elsewhere it shows a sentence.
		if t.isCommon(p) && !joinsNames(parts, i) || i == 0 && p.word == "I" {
			return ends
		}
		if !p.isSmall() {
			inRow = 0
		} else if !p.isParticle() && utf8.RuneCountInString(p.word) > 1 {
			small, inRow = small+1, inRow+1
		}
		switch {
		case i == 0 && strings.Trim(p.gap, "#〒") != "", inRow > mostInRow && !anyCase, inRow > 2*mostInRow,
			i > 0 && p.endsSentence(parts[i-1], longestAbbreviation) && !parts[i-1].isAbbreviated():
			return ends
		}
		numbered := slices.ContainsFunc(parts[:i+1], part.hasDigit)
		fewSmall := small == 0 || numbered && (anyCase || 2*small <= i+1 && inRow <= 1) || i == 1 && !parts[0].isSmall()
		if fewSmall && strings.ContainsFunc(s[start:p.end], unicode.IsLetter) {
			ends = append(ends, p.withClosing(s)...)
		}
	}
	return ends
}

// isHouseOrPostcode reports whether the first part is a short number among names, which may have a mark to itself.
func isHouseOrPostcode(s string, start int, parts []part) bool {
	const longest, reach = 6, 32
	number := parts[0]
	if number.gap != "" || len(number.word) > longest || strings.ContainsFunc(number.word, unicode.IsLetter) ||
		start > 0 && !unicode.IsSpace(text.RuneBefore(s, start)) {
		return false
	}
	if len(parts) > 1 && parts[1].gap == " " {
		return !parts[1].isSmall()
	}
	before := strings.Fields(s[max(0, start-reach):start])
	return len(before) > 1 && !unicode.IsLower(text.RuneAt(before[len(before)-1], 0))
}

// isAbbreviated is true of a street's name such as Hauptstr.
func (p part) isAbbreviated() bool { return strings.HasSuffix(p.word, "str") }
