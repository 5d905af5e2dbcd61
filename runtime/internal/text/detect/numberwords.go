package detect

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/lang"
)

var (
	joiners = text.SetOf("and et y e und en och og ja")
	// The languages whose number words are told from the ordinary words that look like them.
	fullyKnown = text.SetOf("en ru fr es pt it de nl")
)

// speller reads the number words of the languages that a text may be in.
type speller struct {
	// lexicons start with that of the likeliest language, and always have English.
	lexicons []*lexicon
	// sure is set when the text's language is among those whose words are fully known.
	sure bool
	// admitted remembers which words of the less likely languages count.
	admitted map[string]bool
}

func newSpeller(profile *lang.Profile) *speller {
	codes := profile.Languages()
	if !slices.Contains(codes, "en") {
		codes = append(codes, "en")
	}
	sp := &speller{sure: fullyKnown[codes[0]] && profile.Shows(codes[0]), admitted: map[string]bool{}}
	for _, code := range codes {
		sp.lexicons = append(sp.lexicons, lexiconOf(code))
	}
	return sp
}

// admits keeps the Danish "to" out of an English text, and the English "ten" out of a Polish one.
func (sp *speller) admits(l *lexicon, word string) bool {
	first := sp.lexicons[0]
	if l == first || l.code != "en" && first.code != "en" {
		return true
	}
	admitted, known := sp.admitted[l.code+word]
	if !known {
		admitted = lang.Prefers(word, l.code, first.code)
		sp.admitted[l.code+word] = admitted
	}
	return admitted
}

// scale returns the power of ten of a folded word that multiplies the number before it, or 0.
func (sp *speller) scale(word string) int32 {
	word = lexiconForm(word)
	for _, l := range sp.lexicons {
		// Any language may borrow "million".
		if power := l.scales[word]; power != 0 && (l.code == "en" || len(word) > 5 || sp.admits(l, word)) {
			return power
		}
	}
	return 0
}

// phrase returns the longest number word or phrase that starts with a folded word, which ends at end in s.
func (sp *speller) phrase(s, word string, end int) (n numberWord, phraseEnd int, found bool) {
	word = lexiconForm(word)
	for i, l := range sp.lexicons {
		key := word
		for at := end; ; {
			entry, known := l.words[key]
			if entry.whole && at > phraseEnd && sp.admits(l, key) {
				entry.homonym = entry.homonym || !fullyKnown[l.code] || i > 0 && l.code == "en"
				n, phraseEnd, found = entry, at, true
			}
			if !known || !entry.goesOn {
				break
			}
			var next string
			next, at = nextWord(s, at)
			key += "_" + lexiconForm(next)
		}
	}
	return n, phraseEnd, found
}

// tally adds up the words of one number.
type tally struct {
	total, group, last int64
	power              int32 // of the last scale
	words              int
}

func (t tally) value() int64 { return t.total + t.group }

// add returns false if n cannot go on the number, as "two" cannot on "one".
func (t *tally) add(n int64) bool {
	switch {
	case n >= 1000 && t.words > 0:
		return false
	case n >= 1000: // duemila
		t.total = n
	case t.words == 0 || t.group == 0 && t.total > 0 && n > 0:
		t.group = n
	case n == 100 && t.group > 0 && t.group < 100:
		t.group *= 100
	case n > 0 && n < 100 && t.group >= 100 && t.group%100 == 0, // hundred and five
		n > 0 && n < 10 && t.last >= 20 && t.last < 100 && t.group%10 == 0: // двадцати трех
		t.group += n
	default:
		return false
	}
	t.last = n
	t.words++
	return true
}

func (t *tally) scale(power int32) bool {
	factor := int64(1)
	for range power {
		factor *= 10
	}
	switch {
	case t.power != 0 && power > t.power && t.value() < 1_000_000: // mil millones
		t.total = t.value() * factor
	case t.power != 0 && (power >= t.power || t.group == 0):
		return false
	default:
		t.total += max(t.group, 1) * factor
	}
	t.group, t.last = 0, 0
	t.power = power
	t.words++
	return true
}

// take adds the number that starts with a folded word to t. It returns what it took and where that ends, or 0 if the
// word is no part of the number.
func (sp *speller) take(t *tally, s, word string, end int) (numberWord, int) {
	power := sp.scale(word)
	if n, phraseEnd, found := sp.phrase(s, word, end); found && (power == 0 || t.words == 0) {
		if t.add(n.value) {
			return n, phraseEnd
		}
		return n, 0
	}
	// Alone, an abbreviation such as "bn" is no number.
	isWord := len(word) > 4 || word == "mil" && fullyKnown[sp.lexicons[0].code]
	if power != 0 && (t.words > 0 || isWord) && t.scale(power) {
		return numberWord{homonym: !fullyKnown[sp.lexicons[0].code]}, end
	}
	const shortest, longest = 7, 80
	for _, l := range sp.lexicons {
		if whole := *t; l.code != "en" && len(word) >= shortest && len(word) <= longest && l.addParts(&whole, word) {
			*t = whole
			return numberWord{homonym: !fullyKnown[l.code]}, end
		}
	}
	return numberWord{}, 0
}

// addParts reads a compound such as zweitausenddreihundert, by the longest part each time.
func (l *lexicon) addParts(t *tally, word string) bool {
	for rest := word; rest != ""; {
		size := min(len(rest), l.longest)
		for size >= 3 && !l.addPart(t, rest[:size]) {
			size--
		}
		if size < 3 {
			after, joined := strings.CutPrefix(rest, "und")
			if !joined {
				after, joined = strings.CutPrefix(rest, "en")
			}
			if !joined || rest == word || after == "" {
				return false
			}
			size = len(rest) - len(after)
		}
		rest = rest[size:]
	}
	return true
}

func (l *lexicon) addPart(t *tally, part string) bool {
	if power := l.scales[part]; power != 0 && len(part) > 3 && (t.words > 0 || power == 3) {
		return t.scale(power)
	}
	n := l.words[part]
	return n.whole && !n.loose && t.add(n.value)
}

// read returns the number that is spelled from the word at span on.
func (sp *speller) read(s, word string, span text.Span) (n Number, ok bool) {
	var t tally
	first, end := sp.take(&t, s, word, span.End)
	if end == 0 {
		return roman(s, span)
	}
	span.End = end
	bareScale := t.power != 0 && t.words == 1
	joined, loose := false, first.loose
	for at := end; !loose; {
		next, nextEnd := nextWord(s, at)
		if joiners[next] && !joined && (t.group >= 20 || t.total > 0) {
			joined, at = true, nextEnd
			continue
		}
		more, moreEnd := sp.take(&t, s, next, nextEnd)
		if moreEnd == 0 {
			break
		}
		at, span.End = moreEnd, moreEnd
		joined, loose = false, more.loose
	}
	// "One" and "two" are too often not counts, and "millions" is no figure.
	vague := t.value() < 3 || t.words == 1 && (bareScale || first.homonym) ||
		first.homonym && !fullyKnown[sp.lexicons[0].code]
	reading := strconv.FormatInt(t.value(), 10)
	return Number{Span: span, Readings: []string{reading}, Spelled: true, Weak: loose || vague}, true
}

// nextWord returns the folded word after one space or hyphen at i, or "".
func nextWord(s string, i int) (word string, end int) {
	r := text.RuneAt(s, i)
	if text.IsDash(r) || unicode.IsSpace(r) {
		i += len(string(r))
	}
	const longest = 64
	end = text.Skip(head(s, i+longest), i, func(r rune) bool { return isLetterOrMark(r) && !text.Unspaced(r) })
	return text.Fold(s[i:end]), end
}

var romanNumeral = text.Pattern(`^(X{0,3})(IX|IV|V?I{0,3})(?:e|er|ème)?$`)

// roman reads the numeral of a century or a king.
func roman(s string, span text.Span) (Number, bool) {
	if strings.IndexByte("IVX", s[span.Start]) < 0 || span.End-span.Start < 2 || span.End-span.Start > 10 {
		return Number{}, false
	}
	m := romanNumeral().FindStringSubmatch(span.Of(s))
	if m == nil || len(m[1]+m[2]) < 2 {
		return Number{}, false
	}
	value := 10*len(m[1]) + slices.Index([]string{"", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"}, m[2])
	return Number{Span: span, Readings: []string{strconv.Itoa(value)}, Spelled: true, Weak: true}, true
}
