package detect

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/dialling"
)

// plainForm maps a character of a phone number to ASCII, to -1 if it is invisible, and others to 0.
func plainForm(r rune) rune {
	r = text.ASCIIDigit(text.Narrow(r))
	switch {
	case text.IsDigit(r), r == '+', r == '(', r == ')', r == '.', r == '/', r == '-', r == ' ':
		return r
	case r < utf8.RuneSelf:
		return 0
	case text.IsDash(r), r == 'ー', r == '・', r == '·':
		return '-'
	case unicode.Is(unicode.Zs, r):
		return ' '
	case text.Invisible(r):
		return -1
	}
	return 0
}

// PhoneDigits returns the digits of a text that is written as a phone number is, and those of its extension.
func PhoneDigits(s string) (digits, ext string, ok bool) {
	s = strings.TrimPrefix(strings.TrimSpace(s), "tel:")
	end := text.Skip(s, 0, func(r rune) bool { return plainForm(r) != 0 })
	if rest := strings.TrimSuffix(s[end:], ")"); rest != "" {
		m := extension().FindStringSubmatch(rest)
		if m == nil || len(m[0]) != len(rest) {
			return "", "", false
		}
		ext = m[1]
	}
	digits = dialledDigits(strings.Map(plainForm, s[:end]))
	return digits, ext, len(digits) >= 5 && len(digits) <= 17
}

func digitsOf(form string) string {
	digits := strings.Map(func(r rune) rune {
		if text.IsDigit(r) {
			return r
		}
		return -1
	}, form)
	if strings.HasPrefix(strings.TrimLeft(form, "( "), "+") {
		return "+" + digits
	}
	return digits
}

var (
	// 00 and 011 do not lead abroad in every country, so they count only where a 0 stands apart after a calling code.
	exitCode  = text.Pattern(`^[( ]*(?:(00) ?\d{1,3}\)?(?:[ .-]?\( ?|[ .-])0|(011)[ -]\d{1,3} ?\( ?0)`)
	zeroApart = text.Pattern(`^[( ]*(?:\+|00|011)[ -]?\d{1,3}\)?[ .-]?\( ?0 ?\)`)
)

// DialledDigits returns the digits of a phone number, after its + if it has one. A trunk prefix that follows the
// calling code is left out.
func DialledDigits(written string) string { return dialledDigits(strings.Map(plainForm, written)) }

// TooLongToDial reports whether a phone number with a + has more digits than any number of its country.
func TooLongToDial(written string) bool {
	digits, hasPlus := strings.CutPrefix(DialledDigits(written), "+")
	return hasPlus && dialling.IsTooLong(digits)
}

func dialledDigits(form string) string {
	digits := digitsOf(form)
	exit := "+"
	if m := exitCode().FindStringSubmatch(form); m != nil {
		exit = m[1] + m[2]
	}
	abroad, isAbroad := strings.CutPrefix(digits, exit)
	if !isAbroad {
		return digits
	}
	return exit + dialling.FromAbroad(abroad, strings.Contains(form, "(") && zeroApart().MatchString(form))
}
