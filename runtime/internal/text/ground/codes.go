package ground

import (
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/detect"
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
	partBefore  = text.Pattern(`(?:^|[^\pL\d])` + codePart + `([-_‐‑–])$`)
	partAfter   = text.Pattern(`^([-_‐‑–])` + codePart + `(?:[^\pL\d]|$)`)
	nameAfter   = text.Pattern(`^(?:[-_][\pL\d]|\.(?:[a-z\d]|[A-Z]{2}))`)
	folderAfter = text.Pattern(`^[/\\]\.?[\pL\d_]`)
	// Before a relative path, ./ is no folder, and neither are the a/ and b/ of a diff.
	folderBefore = text.Pattern(`(?:[\pL\d_-]{2}|\.\.)[/\\]$`)
	hostInWord   = text.Pattern(`(?:://|\.[a-z]{2,}/)\S*$`)
	pathBefore   = text.Pattern(`(?:^|[\s"'=(])(?:[.~]+|[.~]*/[^\s/:]\S*)$`)
)

var (
	dottedName = text.Pattern(`^[\pL\d][\pL\d_-]*(?:\.[\pL\d_-]+)*\.\pL[\pL\d_-]+$`)
	nameBefore = text.Pattern(`(?:\p{Ll}|\d|\p{Lu}{2})[._-]$`)
	version    = text.Pattern(`(?:^|\D)\d+(?:\.\d+)+$`)
	// What makes another version of one: a stage, a build, or a revision that is not the other end of a range.
	versionAfter = text.Pattern(`^(?:[-_.~](?i:alpha|beta|rc|dev|pre|preview|post|snapshot|nightly|canary|release|final)` +
		`(?:\d|\b)|[-_~][a-zA-Z]+\d|\+[a-z]|\.x\b)`)
	revisionAfter = text.Pattern(`^[-+](?:\d+(?:[^\d.]|\.\D|\.?$)|[a-z])`)
	// As in gpt-4-based, these make an adjective of a name, and no other name.
	adjectiveAfter = text.Pattern(`^-(?:\pL{2,}ed|like|style|only|era|class|level|specific|compatible|ready|free)\b`)
	wordAfter      = text.Pattern(`^[-_][\pL\d]`)
	wordBefore     = text.Pattern(`[a-z\d][-_]$`)

	// A whole number is a part of a code after the likes of INV-, before the likes of -A, and in a row of three.
	seriesBefore = text.Pattern(`(?:^|[^\pL\d])(?:[A-Z]{1,4}|[A-Z]+\d[A-Z\d]*)[-_]$|\d-\d+-$`)
	seriesAfter  = text.Pattern(`^(?:-(?:[A-Z]{1,2}|[A-Z]+\d[A-Z\d]*)(?:[^\pL\d]|$)|-\d+-\d)`)
	series       = text.Pattern(`^(?:[A-Z]{1,4}|[a-z]{1,3})$`)
)

const codePart = `(?:[A-Z\d]+|[a-f]*\d[a-f\d]*)`

func (src *Source) around(at text.Span) (before, after string) {
	return src.Text[max(0, at.Start-codeReach):at.Start], src.Text[at.End:min(len(src.Text), at.End+codeReach)]
}

// isJoiner reports whether a code can go on with r.
func isJoiner(r rune) bool { return strings.ContainsRune(`-_‐‑–.:/\+~`, r) }

// cutsCode reports whether the first or the last word of wanted is an address, a path, a version or a code that the
// source, around the span, goes on with.
func (src *Source) cutsCode(wanted string, at text.Span) bool {
	before, after := src.around(at)
	if !isJoiner(text.RuneBefore(before, len(before))) && !isJoiner(text.RuneAt(after, 0)) &&
		!strings.ContainsAny(wanted, `:/\`) {
		return false
	}
	if !strings.ContainsFunc(wanted, func(r rune) bool { return !unicode.IsDigit(r) }) {
		return src.numberInCode(at)
	}
	if words := strings.Fields(wanted); len(words) > 1 {
		return cutsWord(words[0], before, "") || cutsWord(words[len(words)-1], "", after)
	}
	return cutsWord(wanted, before, after)
}

// numberInCode reports whether the number at a place is a piece of a code or a version.
func (src *Source) numberInCode(at text.Span) bool {
	before, after := src.around(at)
	joinedBefore := strings.HasSuffix(before, "-") || strings.HasSuffix(before, "_")
	if !joinedBefore && !isJoiner(text.RuneAt(after, 0)) {
		return false
	}
	written := at.Of(src.Text)
	if strings.ContainsAny(written, ".,") {
		return version().MatchString(written) && cutsVersion(written, after)
	}
	inMiddle := joinedBefore && text.IsDigit(text.RuneBefore(before, len(before)-1)) &&
		strings.HasPrefix(after, "-") && text.IsDigit(text.RuneAt(after, 1))
	inName := joinedBefore && unicode.IsLetter(text.RuneBefore(before, len(before)-1)) &&
		text.IsASCIILetter(text.RuneAt(after, 0)) && !text.IsWordRune(text.RuneAt(after, 1)) // as in gpt-4o
	inSeries := inMiddle || inName || joinedBefore && seriesBefore().MatchString(before) ||
		seriesAfter().MatchString(after)
	return inSeries && !strings.Contains(written, ":") && !src.inDate()(at)
}

func cutsWord(wanted, before, after string) bool {
	lettered := strings.ContainsFunc(wanted, text.IsASCIILetter)
	numbered := strings.ContainsFunc(wanted, text.IsDigit)
	mayBeTime := !lettered && strings.Count(wanted, ":") <= 2 && !strings.Contains(wanted, "::")
	switch {
	case !mayBeTime && colonAddress().MatchString(wanted):
		return cutsAddress(wanted, before, after)
	case strings.ContainsAny(wanted, `/\`) && (lettered || numbered):
		return cutsPath(wanted, before, after)
	case dottedName().MatchString(wanted):
		return cutsDottedName(before, after)
	case version().MatchString(wanted) && cutsVersion(wanted, after):
		return true
	case series().MatchString(wanted):
		return strings.HasPrefix(after, "-") && text.IsDigit(text.RuneAt(after, 1)) && !detect.IsCurrency(wanted)
	case lettered && cutsName(wanted, before, after):
		return true
	case (lettered || numbered) && strings.ContainsAny(strings.Trim(wanted, "-_"), "-_"):
		return cutsIdentifier(wanted, before, after)
	}
	return false
}

// cutsDottedName is for a host or a file's name. A site is the same with www.
func cutsDottedName(before, after string) bool {
	return nameBefore().MatchString(before) && !strings.HasSuffix(strings.ToLower(before), "www.") ||
		nameAfter().MatchString(after) && !adjectiveAfter().MatchString(after)
}

func cutsVersion(wanted, after string) bool {
	// With one point it may be a measure, as in 2.5-inch, and with three an IP address at the start of a range.
	isSurely := strings.Count(wanted, ".") == 2
	return versionAfter().MatchString(after) ||
		isSurely && revisionAfter().MatchString(after) && !adjectiveAfter().MatchString(after)
}

// cutsName is for the name of a model, a package or a variable, such as gpt-4, which words go on with too.
// A ticket's code in capitals is whole before the words of a branch's name.
func cutsName(wanted, before, after string) bool {
	digits := 0
	for _, r := range wanted {
		if text.IsDigit(r) {
			digits++
		}
	}
	isLower := wanted == strings.ToLower(wanted)
	switch {
	case strings.Contains(strings.Trim(wanted, "_"), "_"):
		return strings.HasPrefix(after, "_") && wordAfter().MatchString(after) ||
			strings.HasSuffix(before, "_") && text.IsWordRune(text.RuneBefore(before, len(before)-1))
	case digits == 0 || !unicode.IsLetter(text.RuneAt(wanted, 0)) || digits > 2:
		return false
	case !strings.Contains(wanted, "-") && (!isLower || len(wanted) < 4): // as in Q1-Q3
		return false
	}
	kind := wanted[:strings.IndexFunc(wanted, text.IsDigit)]
	goesOn := wordAfter().MatchString(after) && !adjectiveAfter().MatchString(after) && !strings.HasPrefix(after[1:], kind)
	return goesOn && (isLower || digits == 1 || strings.Contains(wanted, ".")) ||
		isLower && wordBefore().MatchString(before) && !strings.Contains(before, kind)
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

// cutsPath lets a relative path be taken out of a URL, as a repository's name is.
func cutsPath(wanted, before, after string) bool {
	isRelative := text.IsWordRune(text.RuneAt(wanted, 0))
	if isRelative && hostInWord().MatchString(before) {
		return nameAfter().MatchString(after) && text.IsWordRune(text.RuneBefore(wanted, len(wanted)))
	}
	if isRelative && folderBefore().MatchString(before) || wanted[0] == '/' && pathBefore().MatchString(before) {
		return true
	}
	switch last := text.RuneBefore(wanted, len(wanted)); {
	case last == '/' || last == '\\':
		return folderAfter().MatchString("/" + after)
	case !text.IsWordRune(last):
		return false
	}
	// A dash after digits alone may be that of a range of dates.
	lettered := strings.ContainsFunc(wanted, text.IsASCIILetter)
	return folderAfter().MatchString(after) || lettered && nameAfter().MatchString(after)
}

// cutsIdentifier is for a code such as AB-1, which goes on only by its own sign.
// In a range, such as AB-1-AB-5, the neighbour is another of its kind.
func cutsIdentifier(wanted, before, after string) bool {
	kind := wanted[:strings.IndexAny(wanted, "-_")+1]
	byOwnSign := func(m []string) bool { return m != nil && (m[1] == "_") == strings.HasSuffix(kind, "_") }
	if byOwnSign(partAfter().FindStringSubmatch(after)) && !strings.HasPrefix(strings.TrimLeft(after, "-_‐‑–"), kind) {
		return true
	}
	neighbour := before[strings.LastIndexAny(before, " \n")+1:]
	return byOwnSign(partBefore().FindStringSubmatch(before)) && !strings.Contains(neighbour, kind)
}
