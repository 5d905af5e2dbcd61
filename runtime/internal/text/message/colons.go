package message

import (
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/lang"
)

// colonNames returns the placeholders of s that are written as Laravel's are, such as :attribute, in small letters.
func colonNames(s string) map[string]bool {
	names := map[string]bool{}
	for at := range len(s) {
		if s[at] != ':' {
			continue
		}
		// A capital within a text is more often a sentence after a misplaced space.
		name := colonName(s, at)
		if len(name) > len(":p") && (at == 0 || unicode.IsLower(rune(name[1]))) && startsWord(s, at, at+len(name)) {
			names[strings.ToLower(name)] = true
		}
	}
	// So is a lone common word, as in "Reason :the parcel is late".
	for name := range names {
		if len(names) == 1 && lang.Read(s).IsCommon(name[1:]) && strings.Contains(s, " "+name+" ") {
			return nil
		}
	}
	return names
}

// colonName returns the colon at a place with the name that follows it, or "" if that is the start of another word.
func colonName(s string, at int) string {
	end := text.Skip(s, at+1, func(r rune) bool { return text.IsASCIILetter(r) || r == '_' })
	if unicode.Is(unicode.Latin, text.RuneAt(s, end)) {
		return ""
	}
	return s[at:end]
}

// startsWord reports whether a colon belongs to the name after it, and not to what stands before it.
func startsWord(s string, colon, end int) bool {
	before := text.RuneBefore(s, colon)
	switch before {
	case '"', '\'':
		return text.RuneAt(s, end) == before
	case '>':
		return text.RuneAt(s, end) == '<'
	}
	return colon == 0 || unicode.IsSpace(before) || strings.ContainsRune("([|/-–#«“„‘", before)
}
