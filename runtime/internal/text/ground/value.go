package ground

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cockroachdb/apd/v3"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/detect"
)

// Value is a string or a number to look for. It is read once, for any number of sources.
type Value struct {
	key valueKey
	// The rest is for a string.
	own            *Source
	isURL, isEmail bool
	phone          string // its key in the index of phone numbers, if it may be one
}

type valueKey struct {
	text     string
	isNumber bool
}

// Number returns the value of a number.
func Number(d *apd.Decimal) *Value { return &Value{key: valueKey{detect.Canonical(d), true}} }

// Text returns the value of a string.
func Text(s string) *Value {
	s = strings.TrimSpace(s)
	whole := func(spans []text.Span) bool { return len(spans) == 1 && spans[0] == text.Span{End: len(s)} }
	v := &Value{key: valueKey{text: s}, own: New(s)}
	v.isURL, v.isEmail = whole(v.own.URLs()), whole(v.own.Emails())
	if digits, extension, phoneLike := detect.PhoneDigits(s); phoneLike {
		v.phone = digits + "x" + extension
	}
	return v
}

func (v *Value) startsWithName() bool {
	word := v.key.text[:text.Skip(v.key.text, 0, unicode.IsLetter)]
	return word != "" && word != v.key.text && !detect.IsCurrency(word) && detect.Month(text.Fold(word)) == 0
}

// dateReadings returns the days that a string may be, if it is wholly a date.
func (v *Value) dateReadings() []string {
	dates := v.own.Dates()
	if len(dates) != 1 || dates[0].Start != 0 || strings.TrimRight(v.key.text[dates[0].End:], ".г ") != "" {
		return nil
	}
	return dates[0].Readings
}

// amount returns the values that a string may have, if it is wholly a number with at most a currency's sign.
func (v *Value) amount() (readings []string, currency string) {
	s, numbers := v.key.text, v.own.Numbers()
	if len(numbers) != 1 || numbers[0].Clock != "" || isPadded(s) {
		return nil, ""
	}
	n := numbers[0]
	currency = strings.TrimSpace(s[:n.Start] + s[n.End:])
	if currency != "" && (utf8.RuneCountInString(currency) > 1 || !unicode.Is(unicode.Sc, text.RuneAt(currency, 0))) {
		return nil, ""
	}
	readings = n.Values()
	if len(readings) == 2 && strings.Contains(s, ",") { // nobody writes 1.25 anew as 1,250
		readings = readings[:1]
	}
	if inside := strings.IndexFunc(s, func(r rune) bool { return unicode.Is(unicode.Sc, r) }); inside >= 0 {
		currency = string(text.RuneAt(s, inside)) // as in -$5
	}
	return readings, currency
}

// isPadded reports whether a number starts with a zero that only a code would have.
func isPadded(number string) bool {
	return len(number) > 1 && number[0] == '0' && text.IsDigit(rune(number[1]))
}
