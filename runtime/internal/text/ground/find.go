package ground

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cockroachdb/apd/v3"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/detect"
)

// FindNumber returns where the source has a number of that value.
func (src *Source) FindNumber(d *apd.Decimal) (text.Span, bool) {
	key := detect.Canonical(d)
	if span, ok := src.numberIndex().first(key); ok || len(key) < 7 || strings.Contains(key, ".") {
		return span, ok
	}
	return src.phoneIndex().first(key + "x")
}

// Find returns where the source has s: as whole tokens, or as the address, phone number, date or number that s is.
func (src *Source) Find(s string) (text.Span, bool) {
	s = strings.TrimSpace(s)
	whole := func(spans []text.Span) bool { return len(spans) == 1 && spans[0] == text.Span{End: len(s)} }
	wanted := newStream(text.Tokens(s))
	switch {
	case whole(detect.URLs(s)):
		if span, ok := src.addressIndex().first(urlKey(s)); ok {
			return span, true
		}
		return src.verbatimURL(s, wanted)
	case whole(detect.Emails(s)):
		if span, ok := src.addressIndex().first(text.Fold(s)); ok {
			return span, true
		}
		return src.plain().find(wanted, func(span text.Span) bool {
			return !text.Overlapping(src.Emails())(span) && text.Fold(span.Of(src.Text)) == text.Fold(s)
		})
	}
	digits, extension, phoneLike := detect.PhoneDigits(s)
	if phoneLike {
		if span, ok := src.phoneIndex().first(digits + "x" + extension); ok {
			return span, true
		}
	}
	// Digits at either end must not be a part of a longer number, such as -7 or 4.2 million.
	cuts := func(end rune, at int) bool {
		point := text.Span{Start: at, End: at}
		return unicode.IsDigit(end) && (src.inNumber()(point) || phoneLike && src.inPlainPhone()(point))
	}
	first, last := text.RuneAt(s, 0), text.RuneBefore(s, len(s))
	isCode := unicode.IsLetter(first) && strings.ContainsAny(s, "-_") && !strings.Contains(s, " ")
	fits := func(span text.Span) bool {
		// After a code, a comma starts the next cell of a row.
		inRow := text.RuneAt(src.Text, span.End) == ',' && isCode
		return !cuts(first, span.Start) && (inRow || !cuts(last, span.End)) && !cutsCode(s, src.Text, span)
	}
	if span, ok := src.plain().find(wanted, fits); ok {
		return span, true
	}
	return src.findRespelled(s, wanted, fits)
}

// verbatimURL finds a URL whose end the detector judged otherwise, such as one that ends in a point.
func (src *Source) verbatimURL(url string, wanted *stream) (text.Span, bool) {
	return src.plain().find(wanted, func(span text.Span) bool {
		next := text.RuneAt(src.Text, span.End)
		return span.Of(src.Text) == url && (next == 0 || unicode.IsSpace(next) || text.Unspaced(next))
	})
}

// findRespelled tries the other ways in which the source may write s.
func (src *Source) findRespelled(s string, wanted *stream, fits func(text.Span) bool) (text.Span, bool) {
	if src.wraps() {
		if span, ok := src.unwrapped().find(wanted, fits); ok {
			return span, true
		}
	}
	if text.IsDash(text.RuneBefore(s, len(s))) {
		if span, ok := src.findBeforeDash(s, fits); ok {
			return span, true
		}
	}
	for _, spelling := range otherSpellings(s) {
		if span, ok := src.plain().find(newStream(text.Tokens(spelling)), fits); ok {
			return span, true
		}
	}
	own := New(s)
	if span, ok, typed := src.findTyped(own); typed {
		return span, ok
	}
	if !strings.ContainsFunc(s, unicode.IsDigit) && len(own.Numbers()) == 0 {
		return text.Span{}, false
	}
	return src.valued().find(own.valued(), fits)
}

// findBeforeDash finds the O- of "type O- blood". A dash between a word and a space is no token of the source,
// so it is looked for in the text.
func (src *Source) findBeforeDash(s string, fits func(text.Span) bool) (text.Span, bool) {
	return src.plain().find(newStream(text.Tokens(s+" ")), func(span text.Span) bool {
		dash := text.RuneAt(src.Text, span.End)
		return text.IsDash(dash) && unicode.IsSpace(text.RuneAt(src.Text, span.End+utf8.RuneLen(dash))) && fits(span)
	})
}

func otherSpellings(s string) []string {
	var spellings []string
	// Arabic and Hebrew write "and", "the" and "in" on to the next word.
	for _, prefix := range prefixesFor(text.RuneAt(s, 0)) {
		spellings = append(spellings, prefix+s)
	}
	if bare, definite := strings.CutPrefix(s, "ال"); definite {
		spellings = append(spellings, "لل"+bare)
	}
	return append(spellings, strings.Fields(currencySigns[s])...)
}

var currencySigns = map[string]string{
	"USD": "$", "EUR": "€ euro euros", "GBP": "£", "JPY": "円 yen ¥", "CNY": "元 yuan ¥",
	"INR": "₹", "KRW": "₩", "RUB": "₽",
}

func prefixesFor(first rune) []string {
	switch {
	case unicode.Is(unicode.Arabic, first):
		return []string{"ال", "و", "ب", "ل", "ف", "ك", "وال", "بال", "لل", "كال", "فال", "وب", "ول"}
	case unicode.Is(unicode.Hebrew, first):
		return []string{"ה", "ו", "ב", "ל", "מ", "ש", "כ", "וה", "וב", "ול", "מה", "שה", "שב"}
	}
	return nil
}

var timestamp = text.Pattern(`^(?:(\d{4}-\d\d-\d\d)[T ])?(\d\d?):(\d\d)(?::00(?:\.0+)?)?Z?$`)

// findTyped looks by value for a text that is wholly a date, a time or an amount, and reports whether it is one.
func (src *Source) findTyped(own *Source) (span text.Span, ok, typed bool) {
	s := own.Text
	if m := timestamp().FindStringSubmatch(s); m != nil {
		hour, _ := strconv.Atoi(m[2])
		span, ok = src.findTime(m[1], fmt.Sprintf("%02d:%s", hour, m[3]))
		return span, ok, true
	}
	if span, ok := src.dateIndex().first(s); ok {
		return span, true, true
	}
	if dates := own.Dates(); len(dates) == 1 && dates[0].Start == 0 && strings.TrimRight(s[dates[0].End:], ".г ") == "" {
		span, ok = src.dateIndex().first(dates[0].Readings...)
		return span, ok, true
	}
	numbers := own.Numbers()
	if len(numbers) != 1 || numbers[0].Clock != "" || isPadded(s) {
		return span, false, false
	}
	n := numbers[0]
	sign := strings.TrimSpace(s[:n.Start] + s[n.End:])
	if sign != "" && (utf8.RuneCountInString(sign) > 1 || !unicode.Is(unicode.Sc, text.RuneAt(sign, 0))) {
		return span, false, false
	}
	span, ok = src.numberIndex().first(n.Readings...)
	// The currency's sign may stand on either side.
	around := src.Text[max(0, span.Start-6):min(len(src.Text), span.End+6)]
	return span, ok && strings.Contains(around, sign), sign == "" || ok
}

// findTime takes "" for any day. Midnight is found wherever its day is.
func (src *Source) findTime(day, clock string) (text.Span, bool) {
	key := clock
	if day != "" {
		key = day + "T" + clock
	}
	span, ok := src.numberIndex().first(key)
	if !ok && clock == "00:00" {
		return src.dateIndex().first(day)
	}
	return span, ok
}

// isPadded reports whether a number starts with a zero that only a code would have.
func isPadded(number string) bool {
	return len(number) > 1 && number[0] == '0' && text.IsDigit(rune(number[1]))
}
