// Package detect finds typed values in prose. Each kind has a file and a function of its name: Emails, URLs, Numbers,
// Dates, Phones and Sentences. Start at the one that you need. Each takes time in proportion to its
// input.
package detect

import (
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
)

// ahead returns enough of s from i on for a short pattern.
func ahead(s string, i int) string { return s[i:min(len(s), i+32)] }

// head returns the first n bytes of s, or all that it has.
func head(s string, n int) string { return s[:min(len(s), n)] }

func notLetter(r rune) bool { return !unicode.IsLetter(r) }

func notWordRune(r rune) bool { return !text.IsWordRune(r) }

func isLetterOrMark(r rune) bool { return unicode.IsLetter(r) || unicode.IsMark(r) }

// isSpacedWordRune is IsWordRune for the scripts that put spaces between words.
func isSpacedWordRune(r rune) bool { return text.IsWordRune(r) && !text.Unspaced(r) }

// anyOf joins the alternatives of a pattern.
func anyOf(alternatives ...string) string { return "(?:" + strings.Join(alternatives, "|") + ")" }
