// Package text holds the pure text functions of the rule library. Each takes time and memory in proportion to its
// input.
//
// Start at text.go, for spans and classes of characters, and at Fold, by which texts are compared. The folders build on
// it: detect finds values in prose, ground checks that a value is in its source, lang tells languages, loose reads
// miswritten JSON, pattern runs authors' regular expressions, quote finds quotes, and search ranks tools
// and passages.
package text

import (
	"iter"
	"regexp"
	"sort"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// Span is a range of bytes in a text.
type Span struct{ Start, End int }

// Of returns the span's part of s.
func (p Span) Of(s string) string { return s[p.Start:p.End] }

// Texts returns each span's part of s.
func Texts(s string, spans []Span) []string {
	out := make([]string, len(spans))
	for i, span := range spans {
		out[i] = span.Of(s)
	}
	return out
}

// Lower returns s in lower case, by Unicode's full rules.
func Lower(s string) string {
	if IsASCII(s) {
		return strings.ToLower(s)
	}
	return cases.Lower(language.Und).String(s)
}

// Upper returns s in upper case, by Unicode's full rules.
func Upper(s string) string {
	if IsASCII(s) {
		return strings.ToUpper(s)
	}
	return cases.Upper(language.Und).String(s)
}

// ASCIIDigits writes the decimal digits of every script as 0 to 9.
func ASCIIDigits(s string) string { return strings.Map(ASCIIDigit, s) }

// ASCIIDigit writes a digit of any script as 0 to 9, and leaves all else.
func ASCIIDigit(r rune) rune {
	if r < utf8.RuneSelf || !unicode.IsDigit(r) {
		return r
	}
	// Unicode keeps each script's digits in runs of ten that start at zero.
	zero := r
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return '0' + (r-zero)%10
}

// IsASCII reports whether s is all ASCII.
func IsASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// IsDigit reports whether r is one of 0 to 9.
func IsDigit(r rune) bool { return '0' <= r && r <= '9' }

// IsASCIILetter reports whether r is one of a to z, in either case.
func IsASCIILetter(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }

// IsWordRune reports whether r is a letter, a digit or a mark on one.
func IsWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return IsDigit(r) || IsASCIILetter(r)
	}
	return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) && !isEmojiMark(r)
}

func isEmojiMark(r rune) bool { return unicode.Is(unicode.Variation_Selector, r) || r == '\u20E3' }

// Unspaced reports whether r is of a script that puts no space between a word
// and the next, or, as in Korean, between a word and its particle.
func Unspaced(r rune) bool {
	return r >= 0x0E00 && (r == 'ー' || r == 'ｰ' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana,
		unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan))
}

// RuneAt returns the character that starts at i, or 0 at the end.
func RuneAt(s string, i int) rune {
	if i >= len(s) {
		return 0
	}
	r, _ := utf8.DecodeRuneInString(s[i:])
	return r
}

// RuneBefore returns the character that ends at i, or 0 at the start.
func RuneBefore(s string, i int) rune {
	if i <= 0 {
		return 0
	}
	r, _ := utf8.DecodeLastRuneInString(s[:i])
	return r
}

// Skip returns the end of the run of characters from i that fit.
func Skip(s string, i int, fits func(rune) bool) int {
	for i < len(s) {
		r, size := utf8.DecodeRuneInString(s[i:])
		if !fits(r) {
			break
		}
		i += size
	}
	return i
}

// SkipBack returns the start of the run of characters before i that fit, no earlier than floor.
func SkipBack(s string, floor, i int, fits func(rune) bool) int {
	for i > floor {
		r, size := utf8.DecodeLastRuneInString(s[:i])
		if !fits(r) {
			break
		}
		i -= size
	}
	return i
}

// HasPrefixFold reports whether s starts with prefix, in any case.
func HasPrefixFold(s, prefix string) bool {
	return len(s) >= len(prefix) && strings.EqualFold(s[:len(prefix)], prefix)
}

// SetOf returns the set of the words between white space.
func SetOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// Narrow maps a full-width ASCII character to its plain form.
func Narrow(r rune) rune {
	if '！' <= r && r <= '～' {
		return r - '！' + '!'
	}
	return r
}

// Overlapping returns a test of whether a span overlaps any of the spans, which are in order.
func Overlapping(spans []Span) func(Span) bool {
	return func(p Span) bool {
		i := sort.Search(len(spans), func(i int) bool { return spans[i].End > p.Start })
		return i < len(spans) && spans[i].Start < p.End
	}
}

// Runs yields each folded run of letters, and each run of digits as it is
// written. A run also ends where a script without spaces begins or ends.
// One of which folding leaves nothing, such as a lone tatweel, is passed over.
func Runs(s string) iter.Seq2[string, Span] {
	return func(yield func(string, Span) bool) {
		for i := 0; ; {
			i = Skip(s, i, func(r rune) bool { return !IsWordRune(r) })
			if i == len(s) {
				return
			}
			first := RuneAt(s, i)
			digits, unspaced := unicode.IsDigit(first), Unspaced(first)
			end := Skip(s, i, func(r rune) bool {
				if !IsWordRune(r) || unicode.IsDigit(r) != digits {
					return false
				}
				return digits || Unspaced(r) == unspaced || r >= firstMark && unicode.IsMark(r)
			})
			run := s[i:end]
			if !digits && !unspaced {
				run = foldRunes(run)
			}
			if run != "" && !yield(run, Span{i, end}) {
				return
			}
			i = end
		}
	}
}

// No character before this one is a mark, which spares most letters the table.
const firstMark = 0x300

// Pattern compiles a fixed pattern when it is first used, which keeps the program's start quick.
func Pattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
