package detect

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/text"
)

// polarity is what the text around a number says of its sign.
type polarity int

const (
	positive polarity = iota
	eitherSign
	// negativeInContext has a sign that a retelling may put into words, as "a loss of 5" does for (5).
	negativeInContext
	negative
)

var signReaders = [...]func(string, text.Span) (polarity, text.Span){leadingMinus, brackets, trailingMinus, signWord}

// sign gives a number in digits the sign that the text around it shows.
func (r *numberReader) sign(n *Number) {
	for _, read := range signReaders {
		if found, span := read(r.s, n.Span); found != positive {
			n.setSign(found, span)
			return
		}
	}
}

// signInWords does so for a number in words.
func (r *numberReader) signInWords(n *Number) { n.setSign(signWord(r.s, n.Span)) }

// setSign takes the span of the number with its sign.
func (n *Number) setSign(found polarity, span text.Span) {
	if found == positive || n.Readings[0] == "0" {
		return
	}
	unsigned := n.Readings
	switch found {
	case eitherSign:
		n.Readings = slices.Concat(unsigned, negated(unsigned))
		n.Loose = slices.Concat(n.Loose, negated(n.Loose))
	case negativeInContext:
		n.Span, n.Readings = span, slices.Concat(negated(unsigned), unsigned)
		n.Loose = slices.Concat(negated(n.Loose), unsigned)
	default:
		n.Span, n.Readings, n.Loose = span, negated(unsigned), negated(n.Loose)
	}
}

func negated(readings []string) []string {
	var out []string
	for _, reading := range readings {
		out = append(out, "-"+reading)
	}
	return out
}

func isMinus(r rune) bool { return strings.ContainsRune("-−–－", r) }

func isBlank(r rune) bool { return r == ' ' || r == '\u00A0' }

// beforeCurrency returns the start of the currency's sign or code that stands before i, or else i.
func beforeCurrency(s string, i int) int {
	end := text.SkipBack(s, max(0, i-1), i, isBlank)
	if start := text.SkipBack(s, max(0, end-3), end, isCurrencySign); start < end {
		return start
	}
	if start := text.SkipBack(s, max(0, end-4), end, text.IsASCIILetter); start < end && IsCurrency(s[start:end]) {
		return start
	}
	return i
}

// afterUnit returns the end of the currency's sign or the per cent sign that follows i, or else i.
func afterUnit(s string, i int) int {
	start := text.Skip(head(s, i+1), i, isBlank)
	if unit := text.RuneAt(s, start); isCurrencySign(unit) || unit == '%' {
		return start + utf8.RuneLen(unit)
	}
	return i
}

// endsCell reports whether a line, a clause or a table's cell ends at i, perhaps after a currency's code.
func endsCell(s string, i int) bool {
	rest := ahead(s, i)
	word := strings.TrimPrefix(rest, " ")
	if end := text.Skip(word, 0, text.IsASCIILetter); end > 0 && IsCurrency(word[:end]) {
		return true
	}
	return word == "" || strings.ContainsRune(" \t\r\n|,;.\"", text.RuneAt(word, 0))
}

// Only a value can follow these words, so brackets after them hold no aside, and "minus" is no subtraction.
var beforeValue = text.SetOf("of is was are were to at auf bei bis von ist à de a di до")

// startsValue reports whether a value is due at i: after a label, in a cell of a table, or after a word such as "of".
func startsValue(s string, i int) bool {
	end := text.SkipBack(s, max(0, i-2), i, isBlank)
	if before := text.RuneBefore(s, end); i-end > 1 || before == 0 || strings.ContainsRune(":：=|\t\n", before) {
		return true
	}
	return beforeValue[s[text.SkipBack(s, max(0, end-8), end, text.IsWordRune):end]]
}

// leadingMinus tells a minus sign from a hyphen. Japanese accounts write a triangle, which elsewhere means a rise.
func leadingMinus(s string, n text.Span) (polarity, text.Span) {
	start := beforeCurrency(s, n.Start)
	sign := text.RuneBefore(s, start)
	at := start - utf8.RuneLen(sign)
	signed := text.Span{Start: at, End: n.End}
	if sign == '△' || sign == '▲' {
		if text.Unspaced(text.RuneAt(s, n.End)) {
			return negativeInContext, signed
		}
		return eitherSign, n
	}
	if !isMinus(sign) || !mayBeMinus(s, at, sign) {
		return positive, n
	}
	// At the start of a line it may be a bullet, and after a number the dash of a range.
	switch before := text.RuneBefore(s, at); {
	case before == '\n' && endsCell(s, afterUnit(s, n.End)):
		return negativeInContext, signed
	case before == '\n', before == ' ' && unicode.IsDigit(text.RuneBefore(s, at-1)):
		return eitherSign, n
	}
	return negative, signed
}

// mayBeMinus goes by what stands before the dash at a place.
func mayBeMinus(s string, at int, dash rune) bool {
	before := text.RuneBefore(s, at)
	if text.IsDash(before) || strings.ContainsRune("%).°", before) || afterUnitSign(s, at) {
		return false
	}
	hasCents := func() bool { return cents().MatchString(ahead(s, at)) }
	return !text.IsWordRune(before) ||
		text.Unspaced(before) && !afterCount(s, at) ||
		dash == '−' && !unicode.IsDigit(before) ||
		beforeCurrency(s, at) < at && hasCents()
}

var cents = text.Pattern(`^\D[\d,.]*[.,]\d\d\b`)

// afterCount reports whether a number and its unit end at i, as before the dash of 3日-5日.
func afterCount(s string, i int) bool {
	return unicode.IsDigit(text.RuneBefore(s, text.SkipBack(s, max(0, i-len("小时")), i, text.Unspaced)))
}

// brackets tells an accountant's (1,250.00) from an aside, as in "the fee ($25) is due".
func brackets(s string, n text.Span) (polarity, text.Span) {
	start, end := beforeCurrency(s, n.Start), afterUnit(s, n.End)
	if text.RuneBefore(s, start) != '(' || text.RuneAt(s, end) != ')' {
		return positive, n
	}
	whole := text.Span{Start: start - 1, End: end + 1}
	outside := beforeCurrency(s, whole.Start)
	isAmount := strings.ContainsAny(n.Of(s), ".,") || start < n.Start || end > n.End || outside < whole.Start
	isValue := startsValue(s, outside) || outside < whole.Start && isCurrencySign(text.RuneBefore(s, whole.Start))
	mayBeYearOrNote := n.End-n.Start == len("2006") || n.End-n.Start == 1
	switch {
	case isValue && (isAmount || endsCell(s, whole.End) && !mayBeYearOrNote):
		return negativeInContext, whole
	case isAmount, endsCell(s, whole.End) && !mayBeYearOrNote:
		return eitherSign, n
	}
	return positive, n
}

// trailingMinus reads 1,250.00- and 1,250.00 CR. Whether a credit or a debit is the negative one depends on the
// account.
func trailingMinus(s string, n text.Span) (polarity, text.Span) {
	end := afterUnit(s, n.End)
	isAmount := strings.ContainsAny(n.Of(s), ".,")
	if word, _ := nextWord(s, end); isAmount && (word == "cr" || word == "dr") {
		return eitherSign, n
	}
	sign := text.RuneAt(s, end)
	after := end + utf8.RuneLen(sign)
	if next := text.RuneAt(s, after); !isMinus(sign) || next != 0 && !unicode.IsSpace(next) && !endsCell(s, after) {
		return positive, n
	}
	inRange := unicode.IsDigit(text.RuneAt(s, text.Skip(head(s, after+1), after, isBlank)))
	switch {
	case isAmount && !inRange && endsCell(s, after):
		return negativeInContext, text.Span{Start: n.Start, End: after}
	case isAmount && !inRange, endsCell(s, after):
		return eitherSign, n
	}
	return positive, n
}

var (
	minusWords = text.SetOf("minus negative moins menos meno минус мінус eksi mínusz miinus")
	// These also stand for "less", and after the words of atLeast for nothing else.
	mayMeanLess   = text.SetOf("moins menos meno")
	atLeast       = text.Pattern(`(?i)\b(?:au|du|al|lo|ao) $`)
	unspacedMinus = []string{"マイナス", "氷点下", "零下", "负", "負", "영하", "마이너스"}
	belowZero     = text.Pattern(`^(?:°[CF]?| \pL+)? (?:below zero|unter [Nn]ull|bajo cero|sous zéro|sotto zero)`)
)

// signWord reads "minus 6" and "6 degrees below zero".
func signWord(s string, n text.Span) (polarity, text.Span) {
	end := beforeCurrency(s, n.Start)
	end = text.SkipBack(s, max(0, end-1), end, isBlank)
	for _, word := range unspacedMinus {
		if strings.HasSuffix(s[:end], word) {
			return negativeInContext, text.Span{Start: end - len(word), End: n.End}
		}
	}
	start := text.SkipBack(s, max(0, end-12), end, unicode.IsLetter)
	rest := ahead(s, n.End)
	switch word := strings.ToLower(s[start:end]); {
	case minusWords[word] && !mayMeanLess[word] && startsValue(s, start):
		return negativeInContext, text.Span{Start: start, End: n.End}
	case minusWords[word] && !atLeast().MatchString(s[max(0, start-4):start]), belowZero().MatchString(rest):
		return eitherSign, n
	}
	return positive, n
}
