package detect

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/text"
)

// Identifier is what may be the number of a card, an account or a person.
type Identifier struct {
	text.Span
	// Plain is set when its check digits, its layout or the words before it show what it is.
	Plain bool
}

var (
	cardWords = text.SetOf(`card cards cardnumber creditcard cc ccn pan visa mastercard amex maestro diners discover jcb
		unionpay karte kreditkarte kartennummer kreditkartennummer carte tarjeta cartão carta kaart kort karta
		карта карты карту карте بطاقة`)
	cardParts = strings.Fields("カード 卡 카드 บัตร")
	// The first digits and the lengths that the large networks issue.
	issued = text.Pattern(`^` + anyOf(
		`4(?:\d{12}|\d{15}|\d{18})`,          // Visa
		`(?:5\d|2[2-7])\d{14}`,               // Mastercard, Maestro and Mir
		`3[47]\d{13}`,                        // American Express
		`3[0689]\d{12}(?:\d\d)?`,             // Diners Club
		`35\d{14,17}`, `(?:2131|1800)\d{11}`, // JCB
		`6\d{15,18}`, `8[12]\d{14}`, // Discover, UnionPay and RuPay
	) + `$`)
)

const minCardDigits, usualCardDigits, maxCardDigits = 12, 16, 19

// Cards finds the numbers of payment cards in s. One whose check digit is wrong is found only after a word such as
// "card", and is not plain.
func Cards(s string) []Identifier {
	var found []Identifier
	inColumn := columnOf(s, cardWords)
	for at := 0; ; {
		at = text.Skip(s, at, func(r rune) bool { return !unicode.IsDigit(r) })
		if at == len(s) {
			return found
		}
		groups := cardGroups(s, at)
		card, ok := bestCard(s, groups, inColumn)
		switch {
		case ok:
			found = append(found, card)
			at = card.End
		case len(groups) > 1 && digitsIn(s, groups[0]) == 4 && digitsIn(s, groups[1]) == 4:
			at = groups[len(groups)-1].End // the rest of a long code is no card
		default:
			at = groups[0].End
		}
	}
}

func digitsIn(s string, group text.Span) int { return utf8.RuneCountInString(group.Of(s)) }

// cardGroups returns the groups of digits from at on, as far as a card may reach.
func cardGroups(s string, at int) []text.Span {
	const shortestGroup, widestGap = 3, 6
	isGap := func(r rune) bool {
		form := plainForm(r)
		return form == ' ' || form == '-' || form == '.' || form == -1 || r == '\r' || r == '\n'
	}
	var groups []text.Span
	for digits, wraps := 0, 0; ; {
		group := text.Span{Start: at, End: text.Skip(s, at, unicode.IsDigit)}
		size := digitsIn(s, group)
		if digits += size; len(groups) > 0 && (size == 0 || digits > maxCardDigits) {
			return groups
		}
		groups = append(groups, group)
		at = text.Skip(head(s, group.End+widestGap), group.End, isGap)
		gap := s[group.End:at]
		if wraps += strings.Count(gap, "\n"); size < shortestGroup || wraps > 1 || strings.HasPrefix(gap, ". ") {
			return groups
		}
	}
}

// bestCard returns the card that starts with the first group. An expiry date or a security code may follow it.
func bestCard(s string, groups []text.Span, inColumn func(int) bool) (best Identifier, ok bool) {
	start := groups[0].Start
	if groups[len(groups)-1].End-start < minCardDigits || len(groups) > 1 && digitsIn(s, groups[0]) < 4 {
		return best, false
	}
	named := mentions(s, start, cardWords, cardParts) || inColumn(start)
	digits := ""
	for i, group := range groups {
		digits += text.ASCIIDigits(group.Of(s))
		span := text.Span{Start: start, End: group.End}
		if len(digits) < minCardDigits || len(digits) > maxCardDigits || isInCode(s, span, named) {
			continue
		}
		checks := passesLuhn(digits)
		if !checks && !named {
			continue
		}
		// After a word such as "order", only a card's own layout outweighs it.
		isOther := i == 0 && cueBefore(s, start) == otherCue && !named
		plain := checks && !isOther && (named || issued().MatchString(digits) && !isBarcode(digits))
		if plain || !best.Plain {
			best, ok = Identifier{span, plain}, true
		}
		if len(digits) == usualCardDigits && (plain || i+1 < len(groups) && digitsIn(s, groups[i+1]) < 3) {
			break
		}
	}
	return best, ok
}

// isInCode reports whether digits are a part of something longer, such as a hash, a fraction or a phone number.
func isInCode(s string, span text.Span, named bool) bool {
	before, earlier := text.RuneBefore(s, span.Start), text.RuneBefore(s, span.Start-1)
	after, later := text.RuneAt(s, span.End), text.RuneAt(s, span.End+1)
	isFraction := before == '.' && text.IsDigit(earlier) || after == '.' && text.IsDigit(later)
	isJoined := isCodeRune(before) || before == '-' && text.IsDigit(earlier) || isCodeRune(after)
	return isFraction || before == '+' || isJoined && !named
}

func passesLuhn(digits string) bool {
	sum := 0
	for i, digit := range slices.Backward([]byte(digits)) {
		n := int(digit - '0')
		if (len(digits)-i)%2 == 0 {
			n = n*2%10 + n*2/10
		}
		sum += n
	}
	return sum%10 == 0
}

// isBarcode reports whether the digits are an EAN-13. One in ten of those has a card's check digit too.
func isBarcode(digits string) bool {
	sum := 0
	for i, digit := range digits {
		sum += int(digit-'0') * (1 + i%2*2)
	}
	return len(digits) == 13 && sum%10 == 0
}
