package ground

import (
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
)

var (
	casedWord = text.Pattern(`[\pL\d_/.~-]*[\pL\d]`)
	unixPath  = text.Pattern(`^[.~]*/.*\pL|^[^.]+/.*\.\pL[\pL\d]*$`)
	// A digit between letters, as no word has and few names do.
	scrambled = text.Pattern(`[A-Za-z]\d+[A-Za-z]`)
)

// caseMatters reports whether a word is a path, or a token such as aB3xYz9.
func caseMatters(word string) bool {
	const shortestToken = 6
	isMixed := word != strings.ToLower(word) && word != strings.ToUpper(word)
	return unixPath().MatchString(word) || isMixed && len(word) >= shortestToken && scrambled().MatchString(word)
}

// changesCase reports whether wanted has a word in another case than written has, where that makes another value.
func changesCase(wanted, written string) bool {
	if wanted == written || !strings.ContainsAny(wanted, "/0123456789") {
		return false
	}
	exact, byLower := map[string]bool{}, map[string]string{}
	for _, word := range casedWord().FindAllString(written, -1) {
		exact[word], byLower[strings.ToLower(word)] = true, word
	}
	for _, word := range casedWord().FindAllString(wanted, -1) {
		if other := byLower[strings.ToLower(word)]; other != "" && !exact[word] && caseMatters(other) {
			return true
		}
	}
	return false
}
