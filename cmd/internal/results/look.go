package results

import (
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode/utf8"
)

// look is what a column's cells have in common, from which a sheet takes their type, their format and their width.
// A text becomes a date or a number only if all of its column do, so that the postcodes 01234 and 12345 stay alike.
type look struct {
	width, decimals      int
	notDates, notNumbers bool
}

func (l *look) add(c cell) {
	if c.blank() {
		return
	}
	l.width = max(l.width, widthOf(c.Text))
	if c.Kind == isText && !l.notDates {
		_, _, isDate := serialDate(c.Text)
		l.notDates = !isDate
	}
	decimals, plain := plainNumber(c.Text)
	if plain {
		l.decimals = max(l.decimals, decimals)
	}
	// In much of the world, the text 1.234 is more than a thousand. A long run of digits is a code.
	l.notNumbers = l.notNumbers || c.Kind == isText && (!plain || decimals == 3 || len(c.Text)-decimals > 10)
}

// widthOf counts the characters of East Asia twice.
func widthOf(text string) int {
	width := 0
	for _, r := range text[:min(len(text), maxWidth*utf8.UTFMax)] {
		if width++; r >= 0x2E80 {
			width++
		}
	}
	return width
}

// plainNumber reports whether a text is a number that a spreadsheet would show just as it is written.
func plainNumber(text string) (decimals int, plain bool) {
	whole, fraction, pointed := strings.Cut(strings.TrimPrefix(text, "-"), ".")
	digits := whole + fraction
	malformed := whole == "" || pointed && fraction == "" || strings.Trim(digits, "0123456789") != ""
	padded := len(whole) > 1 && whole[0] == '0'
	return len(fraction), !malformed && !padded && len(digits) <= maxDigits
}

// fitsCell reports whether a spreadsheet keeps every digit of a JSON number.
func fitsCell(number string) bool {
	mantissa, exponent, _ := strings.Cut(strings.ToLower(strings.TrimPrefix(number, "-")), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	significant := strings.TrimLeft(whole+strings.TrimRight(fraction, "0"), "0")
	return len(significant) <= maxDigits && len(strings.TrimLeft(exponent, "+-0")) <= 2 && len(fraction) < 100
}

// pattern compiles a regular expression at its first use.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var clock = pattern(`^(\d\d|[1-9]\d{2,3}):([0-5]\d):([0-5]\d)$`)

// serialDate returns a date, a time or both as a spreadsheet counts them. One with a zone stays text, since a cell has
// none. So does a date before March 1900, on which the programs disagree.
func serialDate(written string) (days float64, _ style, ok bool) {
	const secondsInDay, daysBefore1970, firstOfMarch1900 = 24 * 60 * 60, 25569, 61
	if parts := clock().FindStringSubmatch(written); parts != nil {
		length, _ := time.ParseDuration(parts[1] + "h" + parts[2] + "m" + parts[3] + "s")
		return length.Seconds() / secondsInDay, clockStyle, true
	}
	shown := dateStyle
	for _, layout := range []string{time.DateOnly, "2006-01-02T15:04:05", time.DateTime} {
		if len(written) == len(layout) {
			if t, err := time.Parse(layout, written); err == nil {
				days = daysBefore1970 + float64(t.Unix())/secondsInDay
				return days, shown, days >= firstOfMarch1900
			}
		}
		shown = timeStyle
	}
	return 0, plainStyle, false
}
