package detect

import (
	"strings"
	"unicode"

	"golang.org/x/text/currency"

	"github.com/conductor/conductor/runtime/internal/text"
)

// unitsBeside returns the word or the currency's sign on each side of a number.
func unitsBeside(s string, at text.Span) (before, after string) {
	const reach = 16
	isUnit := func(r rune) bool { return unicode.IsLetter(r) || isCurrencySign(r) }
	before = strings.TrimRight(s[max(0, at.Start-reach):at.Start], " .\u00A0")
	after = strings.TrimLeft(s[at.End:min(len(s), at.End+reach)], " \u00A0")
	return before[text.SkipBack(before, 0, len(before), isUnit):], after[:text.Skip(after, 0, isUnit)]
}

var shortCurrencies = map[string]string{
	"Rp": "IDR", "RP": "IDR", "₫": "VND", "đ": "VND", "₩": "KRW", "원": "KRW", "円": "JPY", "Ft": "HUF", "₲": "PYG",
}

// inWholeCurrency reports whether a number is in a currency that is paid without decimals, as Rp 25.000 is.
func (r *numberReader) inWholeCurrency(at text.Span) bool {
	isWhole := func(word string) bool {
		if code, isShort := shortCurrencies[word]; isShort {
			word = code
		}
		unit, err := currency.ParseISO(word)
		decimals, _ := currency.Cash.Rounding(unit)
		return err == nil && word == strings.ToUpper(word) && decimals == 0
	}
	before, after := unitsBeside(r.s, at)
	return isWhole(before) || isWhole(after)
}

var plural = text.Pattern(`^(?:\pL{2,}[^su]s|people|children|men|women|euro|yen|yuan)$`)

// countsMany reports whether the likes of 5m stand beside a currency or before a plural, and so are no length.
func (r *numberReader) countsMany(start, end int) bool {
	before, after := unitsBeside(r.s, text.Span{Start: start, End: end})
	isMoney := func(word string) bool { return IsCurrency(word) || strings.ContainsFunc(word, isCurrencySign) }
	return isMoney(before) || isMoney(after) || !strings.HasSuffix(r.s[:end], "mm") && plural().MatchString(after)
}
