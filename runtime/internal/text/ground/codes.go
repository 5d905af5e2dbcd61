package ground

import (
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
)

// This many bytes on each side show whether a code goes on.
const codeReach = 64

var (
	// Times and places in files have fewer colons than an IPv6 or a MAC address, or no letter.
	colonAddress = text.Pattern(`^(?i:[\da-f]*(?:(?::[\da-f]+){3,}|(?::[\da-f]+)*::[\da-f:]*)|[\da-f]{2,4}(?::[\da-f]{2,4}){2})$`)
	wholeAddress = text.Pattern(`^(?i:[\da-f]{2}(?::[\da-f]{2}){5}|[\da-f]+(?::[\da-f]+){7})$`)
	hexBefore    = text.Pattern(`(?i)(?:^|[^\pL\d])[\da-f]{1,4}::?$`)
	hexAfter     = text.Pattern(`(?i)^::?[\da-f]{1,4}(?:[^\pL\d]|$)`)
	// A part of a code is capitals and digits, or hexadecimal. Words, as in a branch's name, are none.
	partBefore = text.Pattern(`(?:^|[^\pL\d])` + codePart + `([-_‐‑–])$`)
	partAfter  = text.Pattern(`^([-_‐‑–])` + codePart + `(?:[^\pL\d]|$)`)
	nameAfter  = text.Pattern(`^(?:[-_][\pL\d]|\.(?:[a-z\d]|[A-Z]{2}))`)
	pathBefore = text.Pattern(`(?:^|[\s"'=(])(?:[.~]+|[.~]*/[^\s/:]\S*)$`)
)

const codePart = `(?:[A-Z\d]+|[a-f]*\d[a-f\d]*)`

// cutsCode reports whether wanted is an address, a path or a code that source, around the span, goes on with.
func cutsCode(wanted, source string, at text.Span) bool {
	if !strings.ContainsAny(wanted, `:/\-_`) || strings.ContainsFunc(wanted, unicode.IsSpace) {
		return false
	}
	before, after := source[max(0, at.Start-codeReach):at.Start], source[at.End:min(len(source), at.End+codeReach)]
	switch lettered := strings.ContainsFunc(wanted, text.IsASCIILetter); {
	case colonAddress().MatchString(wanted) && (lettered || strings.Count(wanted, ":") > 2 || strings.Contains(wanted, "::")):
		return cutsAddress(wanted, before, after)
	case lettered && strings.ContainsAny(wanted, `/\`):
		return text.IsWordRune(text.RuneBefore(wanted, len(wanted))) && nameAfter().MatchString(after) || wanted[0] == '/' && pathBefore().MatchString(before)
	case lettered && strings.ContainsAny(wanted, "0123456789") && strings.ContainsAny(wanted, "-_"):
		// Only its own sign goes on with a code. In a range, such as AB-1-AB-5, the neighbour is another of its kind.
		kind := wanted[:strings.IndexAny(wanted, "-_")+1]
		joins := func(m []string) bool { return m != nil && (m[1] == "_") == strings.HasSuffix(kind, "_") }
		return joins(partAfter().FindStringSubmatch(after)) && !strings.HasPrefix(strings.TrimLeft(after, "-_‐‑–"), kind) ||
			joins(partBefore().FindStringSubmatch(before)) && !strings.Contains(before[strings.LastIndexAny(before, " \n")+1:], kind)
	}
	return false
}

// cutsAddress lets a port or a label stand beside one that has all its groups, and a port after the loopback address.
func cutsAddress(wanted, before, after string) bool {
	if wanted[0] == ':' {
		before += ":"
	}
	if strings.HasSuffix(wanted, ":") {
		after = ":" + after
	}
	return !wholeAddress().MatchString(wanted) && (hexBefore().MatchString(before) || hexAfter().MatchString(after) && wanted != "::1")
}
