package detect

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/text"
)

// URLs finds the http and https URLs in s.
func URLs(s string) []text.Span {
	var found []text.Span
	for at := 0; ; {
		i := strings.Index(s[at:], "://")
		if i < 0 {
			return found
		}
		colon := at + i
		start := schemeStart(s, at, colon)
		at = colon + len("://")
		if start < 0 {
			continue
		}
		end := trimURL(s, start, at, urlEnd(s, start, at))
		if first := text.RuneAt(s, at); end > at && (text.IsWordRune(first) || first == '[') {
			found = append(found, text.Span{Start: start, End: end})
		}
		at = max(at, end)
	}
}

func schemeStart(s string, floor, colon int) int {
	for _, scheme := range []string{"https", "http"} {
		if start := colon - len(scheme); start >= floor && strings.EqualFold(s[start:colon], scheme) {
			return start
		}
	}
	return -1
}

func startsURL(s string) bool {
	return text.HasPrefixFold(s, "http://") || text.HasPrefixFold(s, "https://")
}

// urlEnd returns where the URL whose host begins at host stops being one.
func urlEnd(s string, start, host int) int {
	wrapper := text.RuneBefore(s, start)
	var open [3]int // the brackets of each kind that are not closed yet
	wrapped := isWrapped(s, start)
	inHost, inQuery := true, false
	host += len(login().FindString(s[host:min(len(s), host+128)]))
	for i, r := range s[host:] {
		i += host
		switch bracket := strings.IndexRune("([{)]}", r); {
		case r >= utf8.RuneSelf:
			belongs := wrapped && !unicode.IsSpace(r) ||
				continuesURL(r, text.RuneBefore(s, i), inHost) ||
				inHost && isInFirstLabel(s, host, i) ||
				!inHost && isInsideWord(s, i)
			if !belongs {
				return i
			}
		case r == '&' && closingEntity().MatchString(s[i:min(len(s), i+6)]):
			return i
		case r <= ' ', r == 0x7F, strings.ContainsRune("<>\"`\\", r), r == wrapper && (r == '\'' || r == '|'):
			return i
		case (r == ',' || r == ';' || r == '|' || r == '(' || r == '[') && startsURL(s[i+1:]), r == '|' && !inQuery:
			return i
		case inHost && (strings.ContainsRune("(,;'*!", r) || r == '[' && i > host && s[i-1] != '@'):
			return i
		case r == '.' && inHost && text.RuneAt(s, i+1) == '.':
			return i
		case bracket >= 3:
			open[bracket-3]--
			if open[bracket-3] < 0 {
				return i
			}
		case bracket >= 0:
			open[bracket]++
		case r == '/' || r == '?' || r == '#':
			inHost = false
			inQuery = inQuery || r == '?'
		}
	}
	return len(s)
}

// isInFirstLabel reports whether the letter at i is in the first label of a host whose domain follows.
func isInFirstLabel(s string, host, i int) bool {
	const longest = 64
	return text.IsWordRune(text.RuneAt(s, i)) && i-host < longest &&
		!strings.ContainsAny(s[host:i], ".:") && hostRest().MatchString(head(s[i:], longest))
}

// isInsideWord reports whether the sign at i joins the letters of a word, as in l’eau.
func isInsideWord(s string, i int) bool {
	sign := text.RuneAt(s, i)
	next := text.RuneAt(s, i+utf8.RuneLen(sign))
	return strings.ContainsRune("\u200C\u200D·’", sign) && unicode.IsLetter(next) && !text.Unspaced(next)
}

var (
	login         = text.Pattern(`^[\w.%+-]+:[^\s/?#@<>"]*@`)
	hostRest      = text.Pattern(`^[\pL\d-]+\.[A-Za-z]{2}`)
	closingEntity = text.Pattern(`^&(?:gt|lt|quot|nbsp);`)
	openEmphasis  = text.Pattern(`(?:^|\s)_\pL[^_\n]*$`)
)

// isWrapped reports whether markup shows where the URL at start ends.
func isWrapped(s string, start int) bool {
	var closer string
	switch opener := text.RuneBefore(s, start); {
	case opener == '<':
		closer = ">"
	case opener == '"' || opener == '`':
		closer = string(opener)
	case strings.HasSuffix(s[:start], "]("):
		closer = ")"
	default:
		return false
	}
	const longest = 1024
	rest := s[start:min(len(s), start+longest)]
	end := strings.IndexAny(rest, " \t\r\n"+closer)
	return end > 0 && rest[end:end+1] == closer && !strings.ContainsAny(rest[:end], "。、，")
}

// continuesURL tells a letter of the URL from the sentence around it. Where no
// space parts them, the change of script does.
func continuesURL(r, previous rune, inHost bool) bool {
	switch {
	case r == '–' || r == '・':
		return !inHost && text.IsWordRune(previous) && text.Unspaced(previous) == (r == '・')
	case !text.IsWordRune(r):
		return false
	case !text.Unspaced(r) || text.Unspaced(previous):
		return true
	case inHost:
		return previous == '/' || previous == '.'
	case text.IsDigit(previous):
		return strings.ContainsRune("年月日년", r)
	}
	return r != 'を' && !text.IsASCIILetter(previous) && previous != ')' // no Japanese word begins with を
}

// trimURL drops the punctuation that closes the sentence or the markup.
func trimURL(s string, start, host, end int) int {
	isEmphasis := func(r rune) bool { return r == '_' || r == '~' || r == '*' }
	lead := s[text.SkipBack(s, max(0, start-3), start, isEmphasis):start]
	if bare := strings.TrimRight(s[host:end], ".,;:!?"); strings.HasSuffix(bare, "~~") {
		lead += "~"
	} else if strings.HasSuffix(bare, "_") && openEmphasis().MatchString(s[max(0, start-200):start]) {
		lead += "_"
	}
	return text.SkipBack(s, host, end, func(r rune) bool {
		return strings.ContainsRune(".,;:!?'*([{–・", r) || strings.ContainsRune(lead, r) || unicode.IsSpace(r)
	})
}
