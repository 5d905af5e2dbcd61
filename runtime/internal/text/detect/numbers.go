package detect

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/cockroachdb/apd/v3"
	"golang.org/x/text/currency"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/lang"
)

// Number is a number in a text.
type Number struct {
	text.Span
	// Readings are the values that it may have, the likeliest first.
	Readings []string
	// Parts are the numbers that it is if it is not one: "2 125" may be a count and a price.
	Parts []string
	// Loose are those of its readings and parts that a retelling may keep, but that are not its value: the 5 of 5k,
	// the 2 of 1/2, the 123 of 00123, and the reading of 1,250 that the text's locale speaks against.
	Loose []string
	// Clock is set for a time of day, as 14:30. Its readings are then its hour, and its part its minute.
	Clock string
	// Definite marks a time that says which half of the day it is in.
	Definite bool
	Spelled  bool
	// Weak marks what may stand for a number, but does not plainly state one: "first", or the 3 of Q3.
	Weak bool
}

// Values returns the readings that are not loose.
func (n Number) Values() []string {
	if n.Loose == nil {
		return n.Readings
	}
	return slices.DeleteFunc(slices.Clone(n.Readings), func(v string) bool { return slices.Contains(n.Loose, v) })
}

type numberReader struct {
	s      string
	found  []Number
	locale Locale
	shown  func() shownMarks
	words  *speller
}

// Numbers finds the numbers in s, in digits of any script and in words. It
// also reports whether it knows the number words of the text's language.
func Numbers(s string, profile *lang.Profile, locale Locale) (found []Number, knowsWords bool) {
	r := &numberReader{s: s, locale: locale, shown: sync.OnceValue(func() shownMarks { return readMarks(s, profile) })}
	sp := newSpeller(profile)
	r.words = sp
	done := 0
	han := false
	for run, span := range text.Runs(s) {
		switch first := text.RuneAt(s, span.Start); {
		case span.End <= done:
		case unicode.IsDigit(first):
			done = r.digits(max(span.Start, done))
		case unicode.Is(unicode.Hangul, first) && span.Start >= done && r.korean(span):
			done = r.found[len(r.found)-1].End
		case text.Unspaced(first):
			han = han || unicode.Is(unicode.Han, first)
			done = r.numerals(max(span.Start, done), span.End)
		case fractions[first] != "":
			r.found = append(r.found, Number{Span: span, Readings: []string{fractions[first]}, Weak: true})
		default:
			if n, ok := sp.read(s, run, span); ok {
				done = n.End
				r.signInWords(&n)
				r.found = append(r.found, n)
			}
		}
	}
	return r.found, sp.sure || han || profile.OnlyNames()
}

var fractions = map[rune]string{'¼': "0.25", '½': "0.5", '¾': "0.75"}

// numerals reads the Chinese and Japanese numerals in a run of such letters.
func (r *numberReader) numerals(from, to int) int {
	for from < to {
		from = text.Skip(r.s[:to], from, func(c rune) bool { return !isHanNumeral(c) })
		value, end := readNumerals(r.s[:to], from, nil)
		if end == from {
			from += len(string(text.RuneAt(r.s, from)))
			continue
		}
		// One sign alone is as often part of a word, as in 一部, "some".
		written := r.s[from:end]
		counted := strings.ContainsAny(written, "二三四五六七八九两") && strings.ContainsAny(written, "十百千万萬億亿")
		span := text.Span{Start: from, End: end}
		r.found = append(r.found, Number{Span: span, Readings: []string{Canonical(value)}, Spelled: true, Weak: !counted})
		from = end
	}
	return to
}

// digits reads the number whose first digit is at start, and returns its end.
func (r *numberReader) digits(start int) int {
	s := r.s
	if n, ok := r.fraction(start); ok {
		r.sign(&n)
		r.found = append(r.found, n)
		return n.End
	}
	prefix := s[text.SkipBack(s, max(0, start-4), start, isSpacedWordRune):start]
	run := readDigits(s, start)
	values := run.readings()
	// What is no number as a whole is a list, such as 1.5,2.5, or else a version.
	for len(values) == 0 && strings.Trim(run.marks, ".") != "" {
		run = run.first(1 + strings.LastIndexFunc(run.marks, func(c rune) bool { return c != '.' }))
		values = run.readings()
	}
	n := Number{Span: text.Span{Start: start, End: run.end}, Weak: prefix != "" && !isCurrencyCode(prefix)}
	if len(values) == 0 {
		n.Readings = []string{strings.Join(run.groups, ".")}
		r.found = append(r.found, n)
		return n.End
	}
	if run.marks == "" && followsBarePoint(s, start) {
		n.Start--
		values = []*apd.Decimal{parseDecimal("0." + head(run.groups[0], maxDigits-len("0.")))}
	}
	values, ruledOut := r.settled(n.Span, run, values)
	if ruledOut != nil {
		other := n
		n.Loose = canonical(r.scaled(&other, ruledOut))
	}
	n.Readings = canonical(r.scaled(&n, values))
	for _, reading := range n.Loose {
		if !slices.Contains(n.Readings, reading) {
			n.Readings = append(n.Readings, reading)
		}
	}
	if inCode(s, prefix, n.End) {
		return n.End
	}
	if digits := run.groups[0]; run.marks == "" && n.Start == start && len(digits) > 2 && digits[0] == '0' {
		n.Loose = n.Readings
	}
	r.sign(&n)
	n.Parts = spacedParts(run)
	if inRow(s, run) {
		n.Parts = slices.DeleteFunc(slices.Clone(run.groups), func(g string) bool { return len(g) > 1 && g[0] == '0' })
	}
	r.idiom(&n)
	r.clock(&n, run)
	r.found = append(r.found, n)
	return n.End
}

// inRow spots the two cells of "Anna,34,12". A comma before three digits more likely groups them.
func inRow(s string, run digitRun) bool {
	cellFollows := text.RuneAt(s, run.end) == ',' && text.IsASCIILetter(text.RuneAt(s, run.end+1))
	return run.marks == "," && len(run.groups[1]) != 3 && (text.RuneBefore(s, run.spans[0].Start) == ',' || cellFollows)
}

func canonical(values []*apd.Decimal) []string {
	readings := make([]string, len(values))
	for i, v := range values {
		readings[i] = Canonical(v)
	}
	return readings
}

// settled chooses between the two values of the likes of 1,250, of which the first is that with a decimal point.
// The other is returned as ruled out if a careless writer may still have meant it.
func (r *numberReader) settled(at text.Span, run digitRun, values []*apd.Decimal) (kept, ruledOut []*apd.Decimal) {
	if len(values) != 2 {
		return values, nil
	}
	withPoint, withComma := values[:1:1], values[1:]
	switch {
	case r.inWholeCurrency(at) && run.marks == ".":
		return withComma, nil
	case r.inWholeCurrency(at):
		return withPoint, nil
	case r.locale.decimalMark == ',':
		return withComma, nil
	case r.locale.decimalMark == '.', run.marks == "," && strings.ContainsRune("$£¥₹￥", text.RuneBefore(r.s, at.Start)):
		return withPoint, nil
	}
	shown := r.shown()
	byFigures := shown.certain != 0 || shown.likely != 0
	inEuros := strings.Contains(r.s[beforeCurrency(r.s, at.Start):afterUnit(r.s, at.End)], "€")
	switch mark := shown.decimalMark(); {
	case mark == 0, inEuros && !byFigures && run.marks == string(mark): // a price seldom has three decimals
		return values, nil
	case mark == ',':
		return withComma, withPoint
	case byFigures && run.marks == ",":
		return withPoint, nil
	}
	return withPoint, withComma
}

// followsBarePoint spots the digits of .5, which has no zero before its point.
func followsBarePoint(s string, start int) bool {
	if text.RuneBefore(s, start) != '.' {
		return false
	}
	before := text.RuneBefore(s, start-1)
	return before == 0 || unicode.IsSpace(before) || before == '-' || isCurrencySign(before)
}

// inCode spots digits inside a code such as AB12 or 3f2a. Arabic and Hebrew write short words on to a number.
func inCode(s, prefix string, end int) bool {
	// As in 3x4 and 2025-03-05T14, these letters stand between two numbers.
	joinsNumbers := strings.HasSuffix(prefix, "x") || strings.HasSuffix(prefix, "T")
	if len(prefix) > 1 && text.IsASCII(prefix) && !isCurrencyCode(prefix) && !joinsNumbers {
		return true
	}
	lettersEnd := text.Skip(head(s, end+8), end, text.IsASCIILetter)
	if lettersEnd == end || !text.IsDigit(text.RuneAt(s, lettersEnd)) {
		return false
	}
	return lettersEnd > end+1 || !strings.ContainsRune("xhTm", rune(s[end]))
}

func isCurrencySign(r rune) bool { return unicode.Is(unicode.Sc, r) }

// IsCurrency reports whether a word is a currency's code or short name.
func IsCurrency(word string) bool { return word != "FY" && isCurrencyCode(word) }

func isCurrencyCode(word string) bool {
	_, err := currency.ParseISO(word)
	isISO := err == nil && word == strings.ToUpper(word)
	return isISO || slices.Contains([]string{"Rs", "Rp", "RM", "kr", "Fr", "FY"}, word)
}

var (
	exponent     = text.Pattern(`^[eE]([+-]?\d\d?)\b`)
	rangeOnward  = text.Pattern(`^ ?(?:-|–|to|and|or|à|et|bis|und|a|y) ?[$€£]?\d[\d.,]*(?: (\pL+)|([kKM])\b)`)
	letterScales = map[string]int32{"k": 3, "m": 6, "mm": 6, "b": 9}
)

func shifted(values []*apd.Decimal, power int32) []*apd.Decimal {
	out := make([]*apd.Decimal, len(values))
	for i, v := range values {
		out[i] = new(apd.Decimal).Set(v)
		out[i].Exponent += power
	}
	return out
}

// scaled applies what follows the digits: an exponent, a fraction, a word such as million, or a per cent sign.
func (r *numberReader) scaled(n *Number, values []*apd.Decimal) []*apd.Decimal {
	s := r.s
	next := text.RuneAt(s, n.End)
	switch {
	case (next == 'e' || next == 'E') && exponent().MatchString(ahead(s, n.End)):
		m := exponent().FindStringSubmatch(ahead(s, n.End))
		power, _ := strconv.Atoi(m[1])
		n.End += len(m[0])
		return shifted(values, int32(power))
	case fractions[next] != "":
		n.End += utf8.RuneLen(next)
		return []*apd.Decimal{sum(values[0], parseDecimal(fractions[next]))}
	case text.Narrow(next) == '%':
		return append(values, shifted(values[:1], -2)...)
	case unitAt(s, n.End) != 0, next == ' ' && strings.ContainsRune("万萬億亿", text.RuneAt(s, n.End+1)):
		value, end := readNumerals(s, text.Skip(s, n.End, unicode.IsSpace), values[0])
		n.End = end
		return []*apd.Decimal{value}
	}
	if power, end := r.words.unspacedScale(s, n.End); power != 0 {
		n.End = end
		return shifted(values, power)
	}
	word, end := nextWord(s, n.End)
	if power := letterScales[word]; power != 0 && (end-n.End == len(word) || s[end-1] == 'M') {
		if !isCurrencySign(text.RuneBefore(s, n.Start)) { // 5m may be metres
			if word == "k" || s[n.End:end] == "M" {
				n.Loose, n.End = append(n.Loose, canonical(values)...), end
			} else if s[n.End:end] == word && !r.countsMany(n.Start, end) {
				n.Loose = append(n.Loose, canonical(shifted(values, power))...)
			}
			return append(values, shifted(values, power)...)
		}
		n.End = end
		return shifted(values, power)
	}
	if r.words.scale(word) == 0 {
		if power := r.scaleOfRange(ahead(s, n.End), word); power != 0 {
			return append(values, shifted(values, power)...)
		}
	}
	for last := int32(0); r.words.scale(word) > last; { // as in "3 thousand million"
		last = r.words.scale(word)
		values = shifted(values, last)
		n.End = end
		word, end = nextWord(s, end)
	}
	return values
}

// scaleOfRange returns the power that the 3 of "3 to 5 million" may share, or 0.
// Rest follows the 3, and starts with word.
func (r *numberReader) scaleOfRange(rest, word string) int32 {
	next := text.RuneAt(rest, 0)
	if next != ' ' && !text.IsDash(next) || !strings.ContainsAny(rest, "0123456789") {
		return 0
	}
	if !rangeWords[word] && word != "à" && !strings.ContainsAny(head(rest, 4), "-–") {
		return 0
	}
	m := rangeOnward().FindStringSubmatch(rest)
	if m == nil {
		return 0
	}
	return max(r.words.scale(text.Fold(m[1])), letterScales[strings.ToLower(m[2])])
}

// idiom adds what a few set forms mean: the 80 of the 1980s, and 24/7, which is no figure.
func (r *numberReader) idiom(n *Number) {
	rest := ahead(r.s, n.Start)
	switch next := text.RuneAt(r.s, n.End); {
	case next == 's' && n.End-n.Start == 4 && rest[3] == '0':
		n.Readings = append(n.Readings, rest[2:4])
	case strings.HasPrefix(rest, "24/7"), strings.HasSuffix(r.s[:n.End], "24/7"):
		n.Weak = true
	}
}

// spacedParts returns the numbers that a run is if its spaces part them.
func spacedParts(run digitRun) []string {
	if !strings.HasPrefix(run.marks, " ") || strings.HasSuffix(run.marks, ",") {
		return nil
	}
	parts := slices.Clone(run.groups)
	if last := len(parts) - 1; strings.HasSuffix(run.marks, ".") {
		parts = append(parts[:last-1], parts[last-1]+"."+parts[last])
	}
	for i, part := range parts {
		if part[0] == '0' {
			return nil
		}
		parts[i] = Canonical(parseDecimal(part))
	}
	return parts
}
