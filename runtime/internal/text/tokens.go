package text

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Tokens yields the folded tokens of s with their places: each word or number,
// each character of a script without spaces, and each other sign. Spacing and
// the hyphens that join words yield nothing.
func Tokens(s string) iter.Seq2[string, Span] {
	return func(yield func(string, Span) bool) {
		for i := 0; i < len(s); {
			r, size := utf8.DecodeRuneInString(s[i:])
			end := i + size
			switch {
			case r <= ' ' || unicode.IsSpace(r) || Invisible(r) || IsDash(r) && joinsWords(s, i, end):
				i = end
				continue
			case Unspaced(r):
				end = Skip(s, end, continuesCharacter)
			case IsWordRune(r) && !IsApostrophe(r):
				end = wordEnd(s, i)
			}
			if token := foldToken(s[i:end], r); token != "" && !yield(token, Span{i, end}) {
				return
			}
			i = end
		}
	}
}

// continuesCharacter reports whether r is a mark, a half-width voicing mark, or the rest of a Korean syllable.
func continuesCharacter(r rune) bool {
	return unicode.IsMark(r) || r == 'ﾞ' || r == 'ﾟ' || 0x1160 <= r && r <= 0x11FF
}

func foldToken(token string, first rune) string {
	if len(token) == 3 && isPlainCJK(first) {
		return token
	}
	return foldRunes(token)
}

// isPlainCJK is true of the common Han characters, hiragana and Korean syllables, which are folded as they are.
func isPlainCJK(r rune) bool {
	return 0x4E00 <= r && r <= 0x9FFF || 0x3041 <= r && r <= 0x3096 || 0xAC00 <= r && r <= 0xD7A3
}

// joinsWords tells a hyphen from a minus sign, and from the dash of a range of numbers.
func joinsWords(s string, from, to int) bool {
	before, after := RuneBefore(s, from), RuneAt(s, to)
	if !IsWordRune(before) {
		return false
	}
	return unicode.IsLetter(after) || unicode.IsSpace(after) || !unicode.IsDigit(before) && unicode.IsDigit(after)
}

// wordEnd keeps 1,250.50, v1.2.3, can't and C++ whole.
func wordEnd(s string, start int) int {
	inWord := func(r rune) bool {
		return IsWordRune(r) && !Unspaced(r) && r != 'ʼ' || r != '\u200B' && unicode.Is(unicode.Cf, r)
	}
	end := Skip(s, start, inWord)
	for {
		sign := RuneAt(s, end)
		next := end + utf8.RuneLen(sign)
		sign = Narrow(sign)
		separates := sign == '.' || sign == ',' && groupsDigits(s, start, end, next)
		oneLetter := end-start == 1 && IsASCIILetter(rune(s[start]))
		switch {
		case separates && unicode.IsDigit(RuneBefore(s, end)) && unicode.IsDigit(RuneAt(s, next)):
			end = Skip(s, next, inWord)
		case IsApostrophe(sign) && isNegation(s, end, next):
			return next + len("t")
		case oneLetter && strings.HasPrefix(s[end:], "++"):
			return end + len("++")
		case oneLetter && sign == '#' && !IsWordRune(RuneAt(s, next)):
			return next
		default:
			return end
		}
	}
}

// isNegation reports whether the apostrophe between two places is that of n't.
func isNegation(s string, from, to int) bool {
	before, after := RuneBefore(s, from), RuneAt(s, to)
	return (before == 'n' || before == 'N') && (after == 't' || after == 'T') && !IsWordRune(RuneAt(s, to+1))
}

// groupsDigits tells the comma of 1,250 or 2,5 from one between the cells of a row.
func groupsDigits(s string, start, comma, next int) bool {
	if !unicode.IsDigit(RuneAt(s, start)) {
		return false
	}
	after := Skip(s, next, unicode.IsDigit)
	alone := RuneBefore(s, start) != ',' && RuneAt(s, after) != ',' &&
		!strings.Contains(s[max(start, comma-16):comma], ",")
	return alone || utf8.RuneCountInString(s[next:after]) == 3
}
