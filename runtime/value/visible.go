package value

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// Visible spells out the characters that would not show or that act on a terminal, apart from line feeds.
func Visible(text string) string {
	return spellOut(text, func(r rune) bool {
		return !unicode.IsPrint(r) ||
			unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
	})
}

// Inert spells out control and direction characters alone, apart from tabs and line feeds. JSON keeps its meaning.
func Inert(text string) string {
	return spellOut(text, func(r rune) bool {
		return unicode.IsControl(r) && r != '\t' || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)
	})
}

func spellOut(text string, chosen func(rune) bool) string {
	var out strings.Builder
	out.Grow(len(text))
	for _, r := range text {
		if r == '\n' || !chosen(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}
