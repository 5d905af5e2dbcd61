package ground

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/currency"

	"github.com/conductor/conductor/runtime/internal/text"
)

// localSigns are what people write for a currency, beside the signs that CLDR has for it.
var localSigns = map[string]string{
	"AED": "Dhs د.إ", "BGN": "лв", "CHF": "Fr SFr", "CNY": "元 ￥ RMB 人民币", "EUR": "Euro Euros", "INR": "Rs Rupees",
	"JPY": "円 ￥ Yen", "KES": "KSh", "KRW": "원", "LKR": "Rs", "MYR": "Ringgit", "PEN": "S/", "PKR": "Rs", "PLN": "zl",
	"RON": "Lei", "RSD": "din", "RUB": "руб", "SAR": "SR ر.س ريال", "THB": "บาท Baht", "TRY": "TL", "TWD": "元",
	"UAH": "грн", "USD": "Dollars", "VND": "đ VNĐ",
}

func narrowSign(unit currency.Unit) string { return fmt.Sprint(currency.NarrowSymbol(unit)) }

// Currency returns a place that names the currency with an ISO 4217 code. A sign that several share, such as $, does
// not count in a text that has the code of another of them.
func (src *Source) Currency(code string) (text.Span, bool) {
	unit, err := currency.ParseISO(code)
	if err != nil {
		return text.Span{}, false
	}
	sign := narrowSign(unit)
	signs := append(strings.Fields(text.Fold(localSigns[code])), text.Fold(sign))
	var found []text.Span
	shared := false
	for run, at := range text.Runs(src.Text) {
		written := at.Of(src.Text)
		if written == code && src.isMoney(at) {
			return at, true
		}
		if len(written) == len(code) && written == strings.ToUpper(written) {
			// Some codes are words too, such as CUP and TOP.
			other, err := currency.ParseISO(written)
			isRival := err == nil && narrowSign(other) == sign && !slices.Contains(codesLikeWords, written)
			shared = shared || isRival && src.isMoney(at)
		}
		if found == nil && written != code && slices.Contains(signs, run) {
			found = append(found, at)
		}
	}
	for _, s := range append(strings.Fields(localSigns[code]), sign) {
		isWord := !strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) || text.Unspaced(r) })
		if i := strings.Index(src.Text, s); i >= 0 && !isWord {
			found = append(found, text.Span{Start: i, End: i + len(s)})
		}
	}
	if found == nil || shared {
		return text.Span{}, false
	}
	return found[0], true
}

var codesLikeWords = []string{"CUP", "COP", "TOP"}

const moneyWords = `(?:currency|währung|devise|moneda|total|amounts?|prices?|due|account|funds|dollars?|only)`

var (
	moneyBefore   = text.Pattern(`(?i)(?:\d[.,]\d{2,3}|\p{Sc}[\d.,]*|\b(?:in|en|em|` + moneyWords + `):?) ?$`)
	moneyAfter    = text.Pattern(`(?i)^ ` + moneyWords + `\b`)
	endsInWord    = text.Pattern(`\pL[ -]$`)
	goesOnInWords = text.Pattern(`^[ -]\d?\pL`)
	countAfter    = text.Pattern(`^\s+\d{1,3}\s+(?:\p{Sc}|\d+[.,]\d\d\s)`)
)

// isMoney reports whether a code stands for a currency, and is not a word of a name, as in "CAD drawings".
func (src *Source) isMoney(code text.Span) bool {
	before, after := src.layout().beside(code)
	inName := goesOnInWords().MatchString(after) || endsInWord().MatchString(before) && countAfter().MatchString(after)
	return !inName || moneyBefore().MatchString(before) || moneyAfter().MatchString(after)
}
