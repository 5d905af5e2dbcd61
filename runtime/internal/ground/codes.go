package ground

import (
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
)

// This many bytes on each side show whether a code goes on.
const codeReach = 64

var (
	// Times and places in files have fewer colons than an IPv6 or a MAC address.
	colonAddress = text.Pattern(`^(?i:[\da-f]*(?:(?::[\da-f]+){3,}|(?::[\da-f]+)*::[\da-f:]*))$`)
	hexBefore    = text.Pattern(`(?i)(?:^|[^\pL\d])[\da-f]{1,4}::?$`)
	hexAfter     = text.Pattern(`(?i)^::?[\da-f]{1,4}(?:[^\pL\d]|$)`)
	partAfter    = text.Pattern(`^[-_][A-Za-z]*\d`)
	nameAfter    = text.Pattern(`^[-_.][a-z\d]`)
)

// cutsCode reports whether wanted is an address, a path or a code that source, around the span, goes on with.
func cutsCode(wanted, source string, at text.Span) bool {
	if !strings.ContainsAny(wanted, ":/-_") || strings.ContainsFunc(wanted, unicode.IsSpace) {
		return false
	}
	before, after := source[max(0, at.Start-codeReach):at.Start], source[at.End:min(len(source), at.End+codeReach)]
	switch {
	case colonAddress().MatchString(wanted):
		// A port may follow an address that has all its groups.
		whole := !strings.Contains(wanted, "::") && strings.Count(wanted, ":") == 7
		return !whole && (hexBefore().MatchString(before) || hexAfter().MatchString(after))
	case strings.HasPrefix(strings.TrimLeft(wanted, "~."), "/"):
		return text.IsWordRune(text.RuneBefore(wanted, len(wanted))) && nameAfter().MatchString(after)
	case text.IsASCIILetter(text.RuneAt(wanted, 0)) && strings.ContainsAny(wanted, "0123456789") && strings.ContainsAny(wanted, "-_"):
		return partAfter().MatchString(after)
	}
	return false
}
