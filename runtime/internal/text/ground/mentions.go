package ground

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/text"
)

// mention is a place where the text has the words of a label.
type mention struct {
	text.Span
	// doubtful marks a spelling that may be another word.
	doubtful bool
}

// mentions finds a label's words in any case and spacing, so that order_id is found as "Order ID" and "orderId".
func (src *Source) mentions(name string) []mention {
	letters := newBareStream(strings.Join(text.NameParts(name), " ")).joined
	var found []mention
	add := func(spelling string, doubtful bool, fits func(text.Span) bool) {
		for span := range src.bare().find(newBareStream(spelling), true) {
			if written := span.Of(src.Text); !strings.ContainsAny(written, "\n:,;") && fits(span) {
				found = append(found, mention{span, doubtful})
			}
		}
	}
	add(letters, false, anywhere)
	if strings.ContainsAny(name, "/&#%+") {
		add(name, false, anywhere)
	}
	for _, spelling := range misreadings(letters) {
		add(spelling, !strings.ContainsFunc(spelling, unicode.IsDigit), anywhere)
	}
	if singular, isPlural := strings.CutSuffix(letters, "s"); isPlural && len(singular) > 2 {
		add(singular, true, anywhere)
	} else if len(letters) > 2 && text.IsASCII(letters) {
		add(letters+"s", true, anywhere)
	}
	// A scan may cut off the first letter of each line.
	if len(letters) >= longEnoughToMisread && text.IsASCII(letters) {
		add(letters[1:], true, func(at text.Span) bool {
			return text.RuneBefore(src.Text, at.Start) == '\n' && unicode.IsUpper(text.RuneBefore(src.Text, at.End))
		})
	}
	slices.SortStableFunc(found, func(a, b mention) int { return a.Start - b.Start })
	return slices.CompactFunc(found, func(a, b mention) bool { return a.Start == b.Start })
}

// With a letter changed, a shorter word is too often another one.
const longEnoughToMisread = 5

// lookalikes are what OCR takes each letter for.
var lookalikes = map[rune]string{
	'a': "o 4", 'b': "8", 'c': "e", 'e': "c f", 'g': "9 6", 'i': "1 l", 'l': "1 i", 'm': "rn", 'o': "0 a", 's': "5",
	't': "7 i", 'u': "v", 'v': "u", 'z': "2",
}

// misreadings returns a folded word with each one of its letters misread.
func misreadings(word string) []string {
	const longest = 32
	if len(word) < 3 || len(word) > longest {
		return nil
	}
	var all []string
	for i, r := range word {
		for other := range strings.FieldsSeq(lookalikes[r]) {
			if len(word) >= longEnoughToMisread || text.IsDigit(rune(other[0])) {
				all = append(all, word[:i]+other+word[i+utf8.RuneLen(r):])
			}
		}
	}
	return all
}
