// Package detect finds typed values in prose: addresses, numbers, dates, phone
// numbers, names and sentences. Each takes time in proportion to its input.
package detect

import (
	"slices"
	"strconv"
	"strings"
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
	// Clock is set for a time of day, as 14:30. Its readings are then its hour, and its part its minute.
	Clock string
	// Definite marks a time that says which half of the day it is in.
	Definite bool
	Spelled  bool
	// Weak marks what may stand for a number, but does not plainly state one: "first", or the 3 of Q3.
	Weak bool
}

type numberReader struct {
	s     string
	found []Number
	// pointDecimal is set once the text shows that its commas do not mark decimals.
	pointDecimal bool
	commaOrGroup []int // the indexes of those such as 1,250
}

// Numbers finds the numbers in s, in digits of any script and in words. It
// also reports whether it knows the number words of the text's language.
func Numbers(s string, profile *lang.Profile) (found []Number, knowsWords bool) {
	r, sp := &numberReader{s: s}, newSpeller(profile)
	done, han := 0, false
	for run, span := range text.Runs(s) {
		switch first := text.RuneAt(s, span.Start); {
		case span.End <= done:
		case unicode.IsDigit(first):
			done = r.digits(max(span.Start, done))
		case text.Unspaced(first):
			han = han || unicode.Is(unicode.Han, first)
			done = r.numerals(max(span.Start, done), span.End)
		case fractions[first] != "":
			r.found = append(r.found, Number{Span: span, Readings: []string{fractions[first]}, Weak: true})
		default:
			if n, ok := sp.read(s, run, span); ok {
				r.found, done = append(r.found, n), n.End
			}
		}
	}
	if r.pointDecimal {
		for _, i := range r.commaOrGroup {
			r.found[i].Readings = r.found[i].Readings[:1]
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
		r.found = append(r.found, Number{Span: text.Span{Start: from, End: end}, Readings: []string{Canonical(value)}, Spelled: true, Weak: !counted})
		from = end
	}
	return to
}

// digits reads the number whose first digit is at start, and returns its end.
func (r *numberReader) digits(start int) int {
	s := r.s
	prefix := s[text.SkipBack(s, max(0, start-4), start, func(c rune) bool { return text.IsWordRune(c) && !text.Unspaced(c) }):start]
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
	if before := text.RuneBefore(s, start-1); text.RuneBefore(s, start) == '.' && run.marks == "" && (before == 0 || before == ' ' || before == '-' || isCurrencySign(before)) {
		n.Start, values = start-1, []*apd.Decimal{parseDecimal("0." + run.groups[0][:min(len(run.groups[0]), maxDigits-2)])}
	}
	r.pointDecimal = r.pointDecimal || strings.HasSuffix(run.marks, ".") && len(values) == 1 && len(run.groups[len(run.groups)-1]) != 3
	if strings.ContainsRune("$£¥₹￥", text.RuneBefore(s, start)) && run.marks == "," {
		values = values[:1]
	}
	ambiguous := len(values) == 2 && run.marks == ","
	values = r.scaled(&n, values)
	if inCode(s, prefix, n.End) {
		return n.End
	}
	values = r.signed(&n, values)
	for _, v := range values {
		n.Readings = append(n.Readings, Canonical(v))
	}
	if ambiguous && len(values) == 2 {
		r.commaOrGroup = append(r.commaOrGroup, len(r.found))
	}
	n.Parts = spacedParts(run)
	r.idiom(&n)
	r.clock(&n, run)
	r.found = append(r.found, n)
	return n.End
}

// inCode spots digits inside a code such as AB12 or 3f2a. Arabic and Hebrew write short words on to a number.
func inCode(s, prefix string, end int) bool {
	unit := text.Skip(s[:min(len(s), end+8)], end, text.IsASCIILetter)
	return len(prefix) > 1 && text.IsASCII(prefix) && !isCurrencyCode(prefix) && !strings.HasSuffix(prefix, "x") && !strings.HasSuffix(prefix, "T") ||
		unit > end && text.IsDigit(text.RuneAt(s, unit)) && (unit > end+1 || !strings.ContainsRune("xhTm", rune(s[end])))
}

func isCurrencySign(r rune) bool { return unicode.Is(unicode.Sc, r) }

func isCurrencyCode(word string) bool {
	_, err := currency.ParseISO(word)
	return err == nil && word == strings.ToUpper(word) || slices.Contains([]string{"Rs", "Rp", "RM", "kr", "Fr", "FY"}, word)
}

var (
	exponent     = text.Pattern(`^[eE]([+-]?\d\d?)\b`)
	rangeOnward  = text.Pattern(`^ ?(?:-|–|to|and|or|à|et|bis|und|a|y) ?[$€£]?\d[\d.,]* (\pL+)`)
	letterScales = map[string]int32{"k": 3, "m": 6, "mm": 6, "b": 9}
)

func ahead(s string, i int) string { return s[i:min(len(s), i+32)] }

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
	s, next := r.s, text.RuneAt(r.s, n.End)
	switch {
	case next|0x20 == 'e' && exponent().MatchString(ahead(s, n.End)):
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
	word, _, end := nextWord(s, n.End)
	if power := letterScales[word]; power != 0 && (end-n.End == len(word) || s[end-1] == 'M') {
		if !isCurrencySign(text.RuneBefore(s, n.Start)) { // 5m may be metres
			return append(values, shifted(values, power)...)
		}
		n.End = end
		return shifted(values, power)
	}
	if scaleWords()[word] == 0 && (next == ' ' || text.IsDash(next)) && strings.ContainsAny(ahead(s, n.End), "0123456789") && (rangeWords[word] || word == "à" || strings.ContainsAny(ahead(s, n.End)[:min(len(s)-n.End, 4)], "-–")) {
		if m := rangeOnward().FindStringSubmatch(ahead(s, n.End)); m != nil && scaleWords()[text.Fold(m[1])] != 0 { // 3 to 5 million
			return append(values, shifted(values, scaleWords()[text.Fold(m[1])])...)
		}
	}
	for last := int32(0); scaleWords()[word] > last; word, _, end = nextWord(s, end) {
		last, n.End = scaleWords()[word], end
		values = shifted(values, last)
	}
	return values
}

// signed tells a minus sign from a hyphen, and reads an accountant's brackets both ways.
func (r *numberReader) signed(n *Number, values []*apd.Decimal) []*apd.Decimal {
	at := text.SkipBack(r.s, max(0, n.Start-3), n.Start, isCurrencySign)
	sign := text.RuneBefore(r.s, at)
	before := text.RuneBefore(r.s, at-utf8.RuneLen(sign))
	minus := strings.ContainsRune("-−–－", sign) && !text.IsDash(before) && !strings.ContainsRune("%).°", before) &&
		(!text.IsWordRune(before) || text.Unspaced(before) && !afterCount(r.s, at-utf8.RuneLen(sign)) || sign == '−' && !unicode.IsDigit(before))
	if !minus && (sign != '(' || text.RuneAt(r.s, n.End) != ')' || values[0].Exponent >= 0 && at == n.Start && !strings.Contains(n.Of(r.s), ",")) {
		return values
	}
	negative := shifted(values, 0)
	for _, v := range negative {
		v.Neg(v)
	}
	// At the start of a line it may be a bullet, and after a number the dash of a range.
	if minus && before != '\n' && (before != ' ' || !unicode.IsDigit(text.RuneBefore(r.s, at-utf8.RuneLen(sign)-1))) {
		n.Start = at - utf8.RuneLen(sign)
		return negative
	}
	return append(values, negative...)
}

// afterCount reports whether a number and its unit end at i, as before the dash of 3日-5日.
func afterCount(s string, i int) bool {
	return unicode.IsDigit(text.RuneBefore(s, text.SkipBack(s, max(0, i-len("小时")), i, text.Unspaced)))
}

var fraction = text.Pattern(`^(?:(\d{1,3}) )?([1-7])/([248])(?:[^\d/]|$)`)

// idiom adds what a few set forms mean: the 80 of the 1980s, the 0.5 of 1/2, and 24/7, which is no figure.
func (r *numberReader) idiom(n *Number) {
	rest := ahead(r.s, n.Start)
	switch next := text.RuneAt(r.s, n.End); {
	case next == 's' && n.End-n.Start == 4 && rest[3] == '0':
		n.Readings = append(n.Readings, rest[2:4])
	case strings.HasPrefix(rest, "24/7"), strings.HasSuffix(r.s[:n.End], "24/7"):
		n.Weak = true
	case (next == '/' || next == ' ') && strings.Contains(rest[:min(len(rest), 7)], "/"):
		if m := fraction().FindStringSubmatch(rest); m != nil && m[2] < m[3] {
			whole, _ := strconv.Atoi(m[1])
			n.Readings = append(n.Readings, Canonical(apd.New(int64(1000*whole+1000*int(m[2][0]-'0')/int(m[3][0]-'0')), -3)))
		}
	}
}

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
