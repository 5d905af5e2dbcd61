package detect

import (
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/lang"
)

// Each line gives a language's words after their values. Those on a loose line
// are not cardinals or not a full set, "any" has those of scripts that need no guess,
// and one with a ? is an ordinary word in another language.
//
//go:embed numberwords.txt
var numberWordList string

type numberWord struct {
	value            int64
	loose, ambiguous bool
}

var numberWords = sync.OnceValue(func() map[string]map[string]numberWord {
	all := map[string]map[string]numberWord{}
	for line := range strings.Lines(numberWordList) {
		heading, words, _ := strings.Cut(line, ":")
		code, loose := strings.CutSuffix(heading, " loose")
		if all[code] == nil {
			all[code] = map[string]numberWord{}
		}
		var value int64
		for word := range strings.FieldsSeq(text.Fold(words)) {
			if n, err := strconv.ParseInt(word, 10, 64); err == nil {
				value = n
				continue
			}
			word, ambiguous := strings.CutSuffix(word, "?")
			all[code][word] = numberWord{value, loose, ambiguous}
		}
	}
	return all
})

// scaleWords gives the power of ten of each word that multiplies the number before it.
var scaleWords = sync.OnceValue(func() map[string]int32 {
	all := map[string]int32{}
	for power, words := range map[int32]string{
		3: `thousand mille mil mila tausend tsd duizend тысяча тысячи тысяч тысячу тыс тисяч тисячі tys
			tysięcy tysiące ribu nghìn ألف الف آلاف हज़ार हजार`,
		5: "lakh lakhs लाख",
		6: `million millions mn mln mio millionen millón millones milhão milhões milione milioni miljoen
			miljoner millioner miljoonaa milion miliona miliony milionów milionů milyon juta triệu миллион миллиона
			миллионов млн мільйона мільйони мільйонів مليون ملايين میلیون מיליון मिलियन εκατομμύρια`,
		7: "crore crores करोड़",
		9: `billion bn milliard milliards milliarde milliarden mrd mld miliardo miliardi miljard miljarder
			miliard miliarda miliardów bilhão bilhões milyar miliar tỷ миллиард миллиарда миллиардов млрд مليار میلیارد
			מיליארד अरब`,
		12: "trillion tn billionen billón billones trilhão trilhões biljoen триллион триллиона триллионов трлн",
	} {
		for word := range strings.FieldsSeq(text.Fold(words)) {
			all[word] = power
		}
	}
	return all
})

var (
	joiners     = text.SetOf("and et y e und en")
	fullyKnown  = text.SetOf("ru fr es pt it de nl")
	compounding = text.SetOf("es pt it de nl")
)

// speller reads the number words of the languages that a text may be in.
type speller struct {
	words map[string]numberWord
	// compounds is set for the languages that write 23 as one word.
	compounds bool
	// sure is set when the text's language is among those whose words are known.
	sure bool
}

func newSpeller(profile *lang.Profile) *speller {
	sp := &speller{words: map[string]numberWord{}, sure: profile.Shows("en")}
	for _, code := range strings.Fields("en ru any fr es pt it de nl pl cs hr sv da fi ro hu tr id vi") {
		evident := profile.Suggests(code)
		if !evident && !profile.Silent() && code != "en" && code != "ru" && code != "any" {
			continue
		}
		// A short English text has words such as "a" and "in", which are Italian too.
		evident = evident && (code == "en" || !profile.Suggests("en"))
		sp.sure = sp.sure || evident && profile.Shows(code) && fullyKnown[code]
		sp.compounds = sp.compounds || (evident || profile.Silent()) && compounding[code]
		for word, n := range numberWords()[code] {
			if _, taken := sp.words[word]; (evident || !n.ambiguous) && (!taken || evident) {
				sp.words[word] = n
			}
		}
	}
	return sp
}

// tally adds up the words of one number.
type tally struct {
	total, group, last int64
	power              int32 // of the last scale
	words              int
}

func (t tally) value() int64 { return t.total + t.group }

// add returns false if n cannot go on the number, as "two" cannot on "one".
func (t *tally) add(n int64, glued bool) bool {
	isTens := n >= 10 && n < 100 && n%10 == 0
	afterUnit := t.last > 0 && t.last < 10 && t.group%100 == t.last
	switch {
	case t.words == 0 || t.group == 0 && t.total > 0 && n > 0:
		t.group = n
	case n == 100 && t.group > 0 && t.group < 100:
		t.group *= 100
	case n == 20 && t.last == 4 && t.group%100 == 4: // quatre-vingts
		t.group += 76
	case n > 0 && n < 100 && t.group >= 100 && t.group%100 == 0, // hundred and five
		n > 0 && n < 10 && t.last >= 20 && t.last < 100 && t.group%10 == 0, // twenty-one
		n > 6 && n < 10 && t.last == 10 && glued,                           // dix-sept
		n >= 10 && n < 20 && (t.group%100 == 60 || t.group%100 == 80),      // soixante-douze
		isTens && afterUnit && glued:                                       // dreizehn, einundzwanzig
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

// take adds a folded word to t, and reports whether it is part of the number.
func (sp *speller) take(t *tally, word string, glued bool) (ok, loose bool) {
	if n, known := sp.words[word]; known {
		return t.add(n.value, glued && n.value < 10), n.loose
	}
	if power := scaleWords()[word]; power != 0 && (t.words > 0 || len(word) > 4 || word == "mil" && sp.compounds) {
		return t.scale(power), false
	}
	const shortest, longest = 7, 60
	if !sp.compounds || len(word) < shortest || len(word) > longest {
		return false, false
	}
	whole := *t
	for rest := strings.ReplaceAll(word, "ë", "e"); rest != ""; {
		size := sp.takePart(&whole, rest, whole.words > t.words)
		if size == 0 {
			return false, false
		}
		rest = rest[size:]
	}
	*t = whole
	return true, false
}

// takePart adds the longest number word that rest starts with, and returns its size.
func (sp *speller) takePart(t *tally, rest string, inside bool) int {
	for size := min(len(rest), 12); size >= 2; size-- {
		part := rest[:size]
		isJoiner := inside && size < len(rest) && (part == "und" || part == "en")
		taken := sp.addPart(t, part, inside)
		if taken || isJoiner {
			return size
		}
	}
	return 0
}

// addPart adds a part of a compound, and reports whether it is a number that can go on t.
func (sp *speller) addPart(t *tally, part string, inside bool) bool {
	added := false
	if n, known := sp.words[part]; known && !n.loose {
		added = t.add(n.value, inside)
	}
	if !added && len(part) > 3 && scaleWords()[part] == 3 {
		added = t.scale(3)
	}
	return added
}

// read returns the number that is spelled from the word at span on.
func (sp *speller) read(s, word string, span text.Span) (n Number, ok bool) {
	var t tally
	ok, loose := sp.take(&t, word, false)
	if !ok {
		return roman(s, span)
	}
	bareScale := t.power != 0 && t.words == 1
	joined := false
	for at := span.End; !loose; {
		next, glued, end := nextWord(s, at)
		at = end
		if joiners[next] && !joined && (t.group >= 20 || t.total > 0) {
			joined = true
			continue
		}
		more, last := sp.take(&t, next, glued)
		if !more {
			break
		}
		span.End = end
		loose = last
		joined = false
	}
	// "One" and "two" are too often not counts, and "millions" is no figure.
	vague := t.value() < 3 || bareScale && t.words == 1 || t.words == 1 && sp.words[word].ambiguous
	reading := strconv.FormatInt(t.value(), 10)
	return Number{Span: span, Readings: []string{reading}, Spelled: true, Weak: loose || vague}, true
}

// nextWord returns the folded word after one space or hyphen at i, or "".
func nextWord(s string, i int) (word string, hyphen bool, end int) {
	r := text.RuneAt(s, i)
	hyphen = text.IsDash(r)
	if hyphen || unicode.IsSpace(r) {
		i += len(string(r))
	}
	const longest = 64
	end = text.Skip(head(s, i+longest), i, func(r rune) bool { return isLetterOrMark(r) && !text.Unspaced(r) })
	return text.Fold(s[i:end]), hyphen, end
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
