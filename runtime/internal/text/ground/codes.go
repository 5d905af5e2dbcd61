package ground

import (
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
)

// This many bytes on each side show whether a code goes on.
const codeReach = 64

// Times and places in files have fewer colons than an IPv6 or a MAC address, or no letter.
const (
	manyGroups      = `[\da-f]*(?::[\da-f]+){3,}`
	shortenedGroups = `[\da-f]*(?::[\da-f]+)*::[\da-f:]*`
	threeGroups     = `[\da-f]{2,4}(?::[\da-f]{2,4}){2}`
)

var (
	colonAddress = text.Pattern(`^(?i:` + manyGroups + `|` + shortenedGroups + `|` + threeGroups + `)$`)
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
	before := source[max(0, at.Start-codeReach):at.Start]
	after := source[at.End:min(len(source), at.End+codeReach)]
	lettered := strings.ContainsFunc(wanted, text.IsASCIILetter)
	mayBeTime := !lettered && strings.Count(wanted, ":") <= 2 && !strings.Contains(wanted, "::")
	switch {
	case !mayBeTime && colonAddress().MatchString(wanted):
		return cutsAddress(wanted, before, after)
	case lettered && strings.ContainsAny(wanted, `/\`):
		return cutsPath(wanted, before, after)
	case lettered && strings.ContainsAny(wanted, "0123456789") && strings.ContainsAny(wanted, "-_"):
		return cutsIdentifier(wanted, before, after)
	}
	return false
}

// cutsAddress lets a port or a label stand beside one that has all its groups, and a port after the loopback address.
func cutsAddress(wanted, before, after string) bool {
	if wholeAddress().MatchString(wanted) {
		return false
	}
	if wanted[0] == ':' {
		before += ":"
	}
	if strings.HasSuffix(wanted, ":") {
		after = ":" + after
	}
	return hexBefore().MatchString(before) || hexAfter().MatchString(after) && wanted != "::1"
}

func cutsPath(wanted, before, after string) bool {
	endsInName := text.IsWordRune(text.RuneBefore(wanted, len(wanted)))
	return endsInName && nameAfter().MatchString(after) || wanted[0] == '/' && pathBefore().MatchString(before)
}

// cutsIdentifier is for a code such as AB-1, which goes on only by its own sign.
// In a range, such as AB-1-AB-5, the neighbour is another of its kind.
func cutsIdentifier(wanted, before, after string) bool {
	kind := wanted[:strings.IndexAny(wanted, "-_")+1]
	byOwnSign := func(m []string) bool { return m != nil && (m[1] == "_") == strings.HasSuffix(kind, "_") }
	if byOwnSign(partAfter().FindStringSubmatch(after)) && !strings.HasPrefix(strings.TrimLeft(after, "-_‐‑–"), kind) {
		return true
	}
	wordBefore := before[strings.LastIndexAny(before, " \n")+1:]
	return byOwnSign(partBefore().FindStringSubmatch(before)) && !strings.Contains(wordBefore, kind)
}
