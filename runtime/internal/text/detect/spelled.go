package detect

import (
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
)

// SpelledEmail is an address that was written so that programs would miss it.
type SpelledEmail struct {
	text.Span
	Address string
}

const (
	atSign  = `(?: ?[\[({<] ?(?:at|@) ?[\])}>] ?| (?:at|@|arroba|arobase) |_at_)`
	dotSign = `(?: ?[\[({<] ?(?:dot|\.) ?[\])}>] ?| (?:dot|punto|punkt|point|ponto) |_dot_)`
	label   = `[\pL\d][\pL\d+-]*`

	spelledUser   = label + `(?:(?:` + dotSign + `|[._]| underscore )` + label + `)*`
	spelledDomain = label + `(?:(?:` + dotSign + `|\.)` + label + `)+`
)

var (
	spelledHint  = text.Pattern(`(?i)[\[({<] ?(?:at|@|dot) ?[\])}>]| (?:dot|punto|punkt|point|ponto|@) |_at_`)
	spelledEmail = text.Pattern(`(?i)` + spelledUser + `(?:` + atSign + `|@)` + spelledDomain)
	spelledSigns = text.Pattern(`(?i)` + atSign + `|` + dotSign + `| underscore `)
)

// SpelledEmails finds addresses such as "kai at example dot org" and "kai[at]example.org".
func SpelledEmails(s string) []SpelledEmail {
	var found []SpelledEmail
	for at := 0; ; {
		// The full pattern is slow, so it looks only around a sign of one.
		hint := nextHint(s, at)
		if hint < 0 {
			return found
		}
		const reach = 128
		from := at
		if hint-reach > at { // the window starts at a space, and not inside a word
			from = text.Skip(s[:hint], hint-reach, func(r rune) bool { return r != ' ' })
		}
		window := s[from:min(len(s), hint+reach)]
		at = hint + 1
		for _, m := range spelledEmail().FindAllStringIndex(window, -1) {
			if span := (text.Span{Start: from + m[0], End: from + m[1]}); span.Start <= hint && hint < span.End {
				address := spelledSigns().ReplaceAllStringFunc(span.Of(s), signOf)
				found = append(found, SpelledEmail{span, address})
				at = span.End
			}
		}
	}
}

func nextHint(s string, at int) int {
	for ; at < len(s); at++ {
		if strings.IndexByte("[({< _", s[at]) < 0 || at+3 > len(s) || s[at] == ' ' && !startsSign(s[at+1:]) {
			continue
		}
		if m := spelledHint().FindStringIndex(s[at:min(len(s), at+8)]); m != nil && m[0] == 0 {
			return at
		}
	}
	return -1
}

func startsSign(s string) bool {
	return s[0] == '@' || text.HasPrefixFold(s, "dot ") || text.HasPrefixFold(s, "pun") ||
		text.HasPrefixFold(s, "point ") || text.HasPrefixFold(s, "ponto ")
}

func signOf(spelled string) string {
	switch word := strings.ToLower(strings.Trim(spelled, " []{}()<>_")); {
	case word == "underscore":
		return "_"
	case word[0] == 'a' || word == "@":
		return "@"
	}
	return "."
}
