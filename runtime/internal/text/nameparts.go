package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// NameParts splits an identifier or a phrase into words.
func NameParts(s string) []string {
	parts := make([]string, 0, len(s)/6)
	// Of the invisible signs, only these two part words.
	if !IsASCII(s) {
		s = strings.Map(func(r rune) rune {
			if Invisible(r) && r != '\u200B' && r != '\u200C' {
				return -1
			}
			return r
		}, s)
	}
	for run := range strings.FieldsFuncSeq(s, func(r rune) bool { return !IsWordRune(r) }) {
		start := 0
		var letter, previous rune // the last letter, and the last letter or digit
		for i, r := range run {
			if r >= utf8.RuneSelf && unicode.IsMark(r) {
				continue
			}
			if i > start && isCapital(r) && startsPart(run[start:i], letter, previous, run[i:]) {
				parts = append(parts, run[start:i])
				start = i
			}
			previous = r
			if unicode.IsLetter(r) {
				letter = r
			}
		}
		parts = append(parts, run[start:])
	}
	return parts
}

func isCapital(r rune) bool { return unicode.IsUpper(r) || unicode.IsTitle(r) }

// Acronyms whose plural ends like the word "Is", "As" or "Us".
var pluralAcronyms = SetOf("API URI UI GUI CLI KPI ABI DOI POI AI CPU GPU TPU SKU MCU SLA CTA ETA SPA CA")

// startsPart reports whether the capital at the start of rest begins a word after part.
func startsPart(part string, letter, previous rune, rest string) bool {
	if letter != 0 && !isCapital(letter) {
		return true
	}
	_, size := utf8.DecodeRuneInString(rest)
	next := Skip(rest, size, unicode.IsMark)
	if !unicode.IsLower(RuneAt(rest, next)) {
		return false
	}
	after := RuneAt(rest, next+1)
	switch {
	case !isCapital(previous):
		return true
	case rest[next] == 'v' && IsDigit(after): // IPv6
		return false
	case rest[next] != 's' || unicode.IsLower(after) || unicode.IsMark(after):
		return true
	}
	// A lone s makes an acronym plural, as in userIDs, unless it is a word, as in URLIsValid.
	return strings.IndexAny(rest[:1], "IAU") == 0 && isCapital(after) && !pluralAcronyms[part+rest[:1]]
}
