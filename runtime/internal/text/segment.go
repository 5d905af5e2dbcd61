package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
	"github.com/clipperhouse/uax29/v2/words"
)

// Graphemes returns the extended grapheme clusters of s.
func Graphemes(s string) []string {
	var out []string
	for it := graphemes.FromString(s); it.Next(); {
		out = append(out, it.Value())
	}
	return out
}

// Cut returns the whole graphemes at the start of s that fit in n code points.
func Cut(s string, n int) string {
	if n >= len(s) {
		return s
	}
	for it := graphemes.FromString(s); it.Next(); {
		n -= utf8.RuneCountInString(it.Value())
		if n < 0 {
			return s[:it.Start()]
		}
	}
	return s
}

// Words returns the words of s by Unicode's rules, with hyphenated ones whole.
func Words(s string) []string {
	var out []string
	it := words.FromString(s)
	it.Joiners(&words.Joiners[string]{Middle: []rune("-‐‑")})
	for it.Next() {
		if strings.ContainsFunc(it.Value(), IsWordRune) {
			out = append(out, it.Value())
		}
	}
	return out
}

// IdentifierWords splits at all that is no letter or digit, and within camelCase and HTTPServer.
func IdentifierWords(s string) []string {
	var out []string
	for field := range strings.FieldsFuncSeq(s, func(r rune) bool { return !IsWordRune(r) || r == '_' }) {
		start := 0
		var before rune
		for i, r := range field {
			rest := field[i+utf8.RuneLen(r):]
			// After other capitals, one starts a word only before small letters, and not before a plural's s.
			capitalStarts := unicode.IsUpper(r) && (!unicode.IsUpper(before) || rest != "s" && unicode.IsLower(RuneAt(rest, 0)))
			if i > 0 && (capitalStarts || unicode.IsDigit(r) != unicode.IsDigit(before)) {
				out = append(out, field[start:i])
				start = i
			}
			before = r
		}
		out = append(out, field[start:])
	}
	return out
}

// Shorten keeps the first bytes of a long message, and marks the cut.
func Shorten(s string, bytes int) string {
	if len(s) <= bytes {
		return s
	}
	return strings.ToValidUTF8(s[:bytes], "") + "…"
}
