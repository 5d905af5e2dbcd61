package detect

import (
	"strings"
	"sync"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
)

// ibanLengths has each country's, from release 101 of SWIFT's IBAN registry.
var ibanLengths = sync.OnceValue(func() map[string]int {
	lengths := map[string]int{}
	for length, countries := range map[int]string{
		15: "NO", 16: "BE", 18: "DK FI FK FO GL NL SD", 19: "MK SI", 20: "AT BA EE KZ LT LU MN XK", 21: "CH HR LI LV",
		22: "BG BH CR DE GB GE IE ME RS VA", 23: "AE GI IL IQ OM SO TL", 24: "AD CZ ES MD PK RO SA SE SK TN VG",
		25: "LY PT ST", 26: "IS TR", 27: "BI DJ FR GR IT MC MR SM", 28: "AL AZ BY CY DO GT HN HU LB NI PL SV",
		29: "BR EG PS QA UA", 30: "JO KW MU YE", 31: "MT SC", 32: "LC", 33: "RU",
	} {
		for country := range strings.FieldsSeq(countries) {
			lengths[country] = length
		}
	}
	return lengths
})

var ibanWords = text.SetOf("iban")

// IBANs finds the international bank account numbers in s. One whose check digits are wrong is found only after the
// word IBAN, and is not plain.
func IBANs(s string) []Identifier {
	const shortest = 15
	var found []Identifier
	for at := 0; at+shortest <= len(s); at++ {
		if !startsIBAN(s, at) {
			continue
		}
		if iban, ok := ibanAt(s, at); ok {
			found = append(found, iban)
			at = iban.End - 1
		}
	}
	return found
}

func startsIBAN(s string, at int) bool {
	digits := at + len("DE")
	if s[digits] == ' ' {
		digits++
	}
	return text.IsDigit(rune(s[digits])) && text.IsDigit(rune(s[digits+1])) &&
		text.IsASCIILetter(rune(s[at])) && text.IsASCIILetter(rune(s[at+1])) &&
		(!isCodeRune(text.RuneBefore(s, at)) || strings.HasSuffix(s[:at], "IBAN"))
}

func ibanAt(s string, start int) (best Identifier, ok bool) {
	const shortest, longest, widestGap = 15, 34, 4
	length, registered := ibanLengths()[strings.ToUpper(s[start:start+2])]
	named := mentions(s, start, ibanWords, nil)
	if !registered && !named {
		return best, false
	}
	isGap := func(r rune) bool { return unicode.IsSpace(r) || text.IsDash(r) || r == '.' || text.Invisible(r) }
	inGroup := func(r rune) bool { return text.IsDigit(r) || text.IsASCIILetter(r) }
	for code, at := "", start; ; {
		end := text.Skip(head(s, at+longest+1), at, inGroup)
		group := s[at:end]
		if code += strings.ToUpper(group); group == "" || len(code) > longest {
			return best, ok
		}
		span := text.Span{Start: start, End: end}
		if len(code) >= shortest && (len(code) == length || !registered) && passesMod97(code) {
			return Identifier{span, true}, true
		}
		// A mistyped one may be a little too short or too long.
		if named && len(code) >= shortest && len(code) <= length+2 && strings.ContainsFunc(group, text.IsDigit) {
			best, ok = Identifier{Span: span}, true
		}
		if ok && len(code) == length {
			return best, ok
		}
		at = text.Skip(head(s, end+widestGap), end, isGap)
	}
}

// passesMod97 checks a code of digits and capitals as ISO 13616 says.
func passesMod97(code string) bool {
	rest := 0
	for _, r := range code[4:] + code[:4] {
		if text.IsDigit(r) {
			rest = (rest*10 + int(r-'0')) % 97
		} else {
			rest = (rest*100 + int(r-'A') + 10) % 97
		}
	}
	return rest == 1
}
