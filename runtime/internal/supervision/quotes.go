package supervision

import (
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/redact"
	"github.com/conductor/conductor/runtime/internal/text"
)

// collapsed returns a text with one space for each run of white space.
func collapsed(t string) string { return strings.Join(strings.Fields(t), " ") }

func anyQuotes(texts []string, quote string) bool {
	return slices.ContainsFunc(texts, func(t string) bool { return occurrences(t, quote) > 0 })
}

var terminalColours = text.Pattern(`\x1b\[[0-9;]*[mK]`)

// occurrences counts a quote as whole words, whatever the spacing. What has been masked cannot be compared.
func occurrences(in, quote string) int {
	quote = collapsed(quote)
	if quote == "" || strings.Contains(quote, redact.Mask) {
		return 0
	}
	in = collapsed(terminalColours().ReplaceAllString(in, ""))
	first, last := text.RuneAt(quote, 0), text.RuneBefore(quote, len(quote))
	count := 0
	for at := 0; ; at++ {
		i := strings.Index(in[at:], quote)
		if i < 0 {
			return count
		}
		at += i
		if !inOneWord(text.RuneBefore(in, at), first) && !inOneWord(last, text.RuneAt(in, at+len(quote))) {
			count++
		}
	}
}

// inOneWord reports whether two neighbours are of one word. That cannot be told in a script without spaces.
func inOneWord(a, b rune) bool {
	return text.IsWordRune(a) && text.IsWordRune(b) && !text.Unspaced(a) && !text.Unspaced(b)
}
