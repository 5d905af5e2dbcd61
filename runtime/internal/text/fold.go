package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Fold removes the differences that do not change what a text says: case,
// Unicode form, the style of quotes and dashes, invisible marks and spacing.
func Fold(s string) string { return strings.Join(strings.Fields(foldRunes(s)), " ") }

func foldRunes(s string) string {
	if IsASCII(s) {
		return strings.ToLower(s)
	}
	if lower, simple := foldSimply(s); simple {
		return lower
	}
	// Before NFKC, which would turn ´ into a space and an accent.
	s = norm.NFKC.String(strings.Map(plainRune, s))
	s = strings.ReplaceAll(cases.Fold().String(s), "i\u0307", "i") // what İ folds to
	return strings.Map(plainRune, norm.NFC.String(s))
}

// foldSimply spares most Latin and Russian words the tables of Unicode forms.
func foldSimply(s string) (string, bool) {
	for _, r := range s {
		if r >= utf8.RuneSelf && (r < 'À' || r > 'ÿ' || r == 'ß') && (r < 'А' || r > 'я') {
			return "", false
		}
	}
	return strings.ToLower(s), true
}

// Capitals drop these accents, and Turkish I and ı fold apart.
var lostInCapitals = map[rune]rune{
	'ı': 'i', 'ё': 'е', 'ά': 'α', 'έ': 'ε', 'ή': 'η', 'ί': 'ι', 'ό': 'ο', 'ύ': 'υ', 'ώ': 'ω',
}

func plainRune(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
		return r
	case r < 0x500 && lostInCapitals[r] != 0:
		return lostInCapitals[r]
	case unicode.IsLetter(r) && r != 'ʼ' && r != 'ـ':
		return r
	case IsApostrophe(r):
		return '\''
	case strings.ContainsRune("“”„‟«»″", r):
		return '"'
	case IsDash(r):
		return '-'
	case r == '\u200B':
		return ' '
	case Invisible(r), r == 'ـ', isVowelPoint(r):
		return -1
	}
	return ASCIIDigit(r)
}

// IsApostrophe reports whether r is one of the signs that people type for an apostrophe.
func IsApostrophe(r rune) bool { return strings.ContainsRune("'’‘‚‛ʼ´′＇", r) }

// IsDash reports whether r is a hyphen, a dash or a minus sign.
func IsDash(r rune) bool {
	return r == '-' || r >= utf8.RuneSelf && (r == '−' || r != '〜' && unicode.Is(unicode.Pd, r))
}

// Invisible reports whether r only steers how text is shown.
func Invisible(r rune) bool {
	return r >= utf8.RuneSelf && (unicode.Is(unicode.Cf, r) || isEmojiMark(r))
}

// Arabic and Hebrew write these or leave them out, as the writer likes.
func isVowelPoint(r rune) bool {
	return 0x064B <= r && r <= 0x0652 || 0x0591 <= r && r <= 0x05C7 && unicode.IsMark(r)
}
