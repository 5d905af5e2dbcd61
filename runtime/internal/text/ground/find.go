package ground

import (
	"fmt"
	"sort"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cockroachdb/apd/v3"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/detect"
)

func (src *Source) indexNumbers() index {
	x := index{}
	for _, n := range src.Numbers() {
		for _, keys := range [][]string{n.Readings, n.Parts} {
			for _, key := range keys {
				x.add(key, n.Span)
			}
		}
		if n.Clock != "" {
			x.add(n.Clock, n.Span)
			for _, day := range src.dayOf(n.Span) {
				x.add(day+"T"+n.Clock, n.Span)
			}
		}
		if n.Definite {
			x.add(definiteHour+n.Clock[:2], n.Span)
		} else if len(n.Readings[0]) <= 2 {
			x.add(eitherHour+n.Readings[0], n.Span)
		}
	}
	return x
}

// The starts of the keys for an hour of a known half of the day, and for a number that may be one of either half.
const definiteHour, eitherHour = "@", "?"

// dayOf returns the readings of the date that a time belongs to: the one after it in the same clause, or else the one before.
func (src *Source) dayOf(clock text.Span) []string {
	dates := src.Dates()
	i := sort.Search(len(dates), func(i int) bool { return dates[i].Start >= clock.End })
	near := func(from, to int) bool {
		return to-from < 24 && !strings.ContainsAny(strings.ReplaceAll(src.Text[from:max(from, to)], ".m.", ""), ".;\n")
	}
	if i < len(dates) && (i == 0 || near(clock.End, dates[i].Start) && !near(dates[i-1].End, clock.Start)) {
		return dates[i].Readings
	} else if i > 0 {
		return dates[i-1].Readings
	}
	return nil
}

func (src *Source) indexDates() index {
	x := index{}
	for _, d := range src.Dates() {
		for _, reading := range d.Readings {
			x.add(reading, d.Span)
			x.add(reading[:len("2006-01")], d.Span)
		}
	}
	return x
}

// indexPhones holds each number as it may be dialled: from abroad, or without its country code.
func (src *Source) indexPhones() index {
	x := index{}
	for _, p := range src.Phones() {
		digits, abroad := strings.CutPrefix(p.Digits, "+")
		if !abroad {
			digits, abroad = strings.CutPrefix(digits, "00")
		}
		forms := []string{p.Digits, digits}
		if abroad {
			national := digits[countryCodeSize(digits):]
			forms = append(forms, "+"+digits, "00"+digits, national, "0"+national)
		} else if len(digits) == 11 && digits[0] == '1' && !unicode.IsDigit(text.RuneAt(src.Text, p.Start+1)) {
			forms = append(forms, "+"+digits, digits[1:])
		}
		for _, form := range forms {
			x.add(form+"x", p.Span)
			x.add(form+"x"+p.Extension, text.Span{Start: p.Start, End: p.FullEnd})
		}
	}
	return x
}

// The calling codes of two digits, from ITU-T E.164. 1 and 7 stand alone, and all others have three.
var twoDigitCodes = text.SetOf("20 27 30 31 32 33 34 36 39 40 41 43 44 45 46 47 48 49 51 52 53 54 55 56 57 58 60 61 62 63 64 65 66 81 82 84 86 90 91 92 93 94 95 98")

func countryCodeSize(digits string) int {
	switch {
	case digits[0] == '1' || digits[0] == '7':
		return 1
	case twoDigitCodes[digits[:2]]:
		return 2
	}
	return 3
}

func (src *Source) indexAddresses() index {
	x := index{}
	for _, span := range src.Emails() {
		x.add(text.Fold(span.Of(src.Text)), span)
	}
	for _, spelled := range src.Spelled() {
		x.add(text.Fold(spelled.Address), spelled.Span)
	}
	for _, span := range src.URLs() {
		x.add(urlKey(span.Of(src.Text)), span)
	}
	return x
}

// urlKey ignores the case of the host and a last slash. The case of a path matters.
func urlKey(url string) string {
	scheme, rest, _ := strings.Cut(url, "://")
	host, path, _ := strings.Cut(rest, "/")
	return strings.TrimSuffix(strings.ToLower(scheme+"://"+host)+"/"+path, "/")
}

// FindNumber returns where the source has a number of that value.
func (src *Source) FindNumber(d *apd.Decimal) (text.Span, bool) {
	key := detect.Canonical(d)
	if span, ok := src.numberIndex().any(key); ok || len(key) < 7 || strings.Contains(key, ".") {
		return span, ok
	}
	return src.phoneIndex().any(key + "x")
}

// Find returns where the source has s: as whole tokens, or as the address, phone number, date or number that s is.
func (src *Source) Find(s string) (text.Span, bool) {
	s = strings.TrimSpace(s)
	whole := func(spans []text.Span) bool { return len(spans) == 1 && spans[0] == text.Span{End: len(s)} }
	wanted := newStream(text.Tokens(s))
	switch {
	case whole(detect.URLs(s)):
		if span, ok := src.addressIndex().any(urlKey(s)); ok {
			return span, true
		}
		return src.verbatimURL(s, wanted)
	case whole(detect.Emails(s)):
		if span, ok := src.addressIndex().any(text.Fold(s)); ok {
			return span, true
		}
		return src.plain().find(wanted, func(span text.Span) bool {
			return !text.Overlapping(src.Emails())(span) && text.Fold(span.Of(src.Text)) == text.Fold(s)
		})
	}
	digits, extension, phoneLike := detect.PhoneDigits(s)
	if phoneLike {
		if span, ok := src.phoneIndex().any(digits + "x" + extension); ok {
			return span, true
		}
	}
	// Digits at either end must not be a part of a longer number, such as -7 or 4.2 million.
	cuts := func(end rune, at int) bool {
		point := text.Span{Start: at, End: at}
		return unicode.IsDigit(end) && (src.inNumber()(point) || phoneLike && src.inPlainPhone()(point))
	}
	fits := func(span text.Span) bool {
		// After a code, a comma starts the next cell of a row.
		inRow := text.RuneAt(src.Text, span.End) == ',' && unicode.IsLetter(text.RuneAt(s, 0)) && strings.ContainsAny(s, "-_") && !strings.Contains(s, " ")
		return !cuts(text.RuneAt(s, 0), span.Start) && (inRow || !cuts(text.RuneBefore(s, len(s)), span.End)) && !cutsCode(s, src.Text, span)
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

func (src *Source) findRespelled(s string, wanted *stream, fits func(text.Span) bool) (text.Span, bool) {
	if src.wraps() {
		if span, ok := src.unwrapped().find(wanted, fits); ok {
			return span, true
		}
	}
	// A dash between a word and a space is no token of the source, so the one in "type O- blood" is looked for in its text.
	if text.IsDash(text.RuneBefore(s, len(s))) {
		if span, ok := src.plain().find(newStream(text.Tokens(s+" ")), func(span text.Span) bool {
			dash := text.RuneAt(src.Text, span.End)
			return text.IsDash(dash) && unicode.IsSpace(text.RuneAt(src.Text, span.End+utf8.RuneLen(dash))) && fits(span)
		}); ok {
			return span, true
		}
	}
	// Arabic and Hebrew write "and", "the" and "in" on to the next word.
	for _, prefix := range prefixesFor(text.RuneAt(s, 0)) {
		if span, ok := src.plain().find(newStream(text.Tokens(prefix+s)), fits); ok {
			return span, true
		}
	}
	if bare, definite := strings.CutPrefix(s, "ال"); definite {
		if span, ok := src.plain().find(newStream(text.Tokens("لل"+bare)), fits); ok {
			return span, true
		}
	}
	for sign := range strings.FieldsSeq(currencySigns[s]) {
		if span, ok := src.plain().find(newStream(text.Tokens(sign)), fits); ok {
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

var currencySigns = map[string]string{"USD": "$", "EUR": "€ euro euros", "GBP": "£", "JPY": "円 yen ¥", "CNY": "元 yuan ¥", "INR": "₹", "KRW": "₩", "RUB": "₽"}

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

// findTyped looks by value for a text that is wholly a date, a time or an amount.
func (src *Source) findTyped(own *Source) (span text.Span, ok, typed bool) {
	s := own.Text
	if m := timestamp().FindStringSubmatch(s); m != nil {
		hour, _ := strconv.Atoi(m[2])
		clock := fmt.Sprintf("%02d:%s", hour, m[3])
		if span, ok = src.numberIndex().any(strings.TrimPrefix(m[1]+"T"+clock, "T")); !ok && clock == "00:00" {
			span, ok = src.dateIndex().any(m[1])
		}
		return span, ok, true
	}
	if span, ok = src.dateIndex().any(s); ok {
		return span, true, true
	}
	if dates := own.Dates(); len(dates) == 1 && dates[0].Start == 0 && strings.TrimRight(s[dates[0].End:], ".г ") == "" {
		span, ok = src.dateIndex().any(dates[0].Readings...)
		return span, ok, true
	}
	numbers := own.Numbers()
	if len(numbers) != 1 || numbers[0].Clock != "" || len(s) > 1 && s[0] == '0' && text.IsDigit(rune(s[1])) {
		return span, false, false
	}
	n := numbers[0]
	sign := strings.TrimSpace(s[:n.Start] + s[n.End:])
	if sign != "" && (len([]rune(sign)) > 1 || !unicode.Is(unicode.Sc, text.RuneAt(sign, 0))) {
		return span, false, false
	}
	// The currency's sign may stand on either side.
	span, ok = src.numberIndex().any(n.Readings...)
	return span, ok && strings.Contains(src.Text[max(0, span.Start-6):min(len(src.Text), span.End+6)], sign), sign == "" || ok
}
