package detect

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/text"
)

// Endings that make logo@2x.png a file's name. None is a top-level domain.
var fileEndings = text.SetOf("png jpg jpeg gif svg webp avif ico bmp css js mjs json html pdf txt tgz service socket")

// Emails finds the e-mail addresses in s.
func Emails(s string) []text.Span {
	valid, _ := addresses(s)
	return valid
}

// MistypedEmails finds what was meant as an address but is none, such as kai..berg@example.org.
// No part of one counts as an address, since that would be someone else's.
func MistypedEmails(s string) []text.Span {
	_, mistyped := addresses(s)
	return mistyped
}

func addresses(s string) (valid, mistyped []text.Span) {
	floor, lastEnd := 0, 0
	for at := 0; ; {
		i := strings.IndexAny(s[at:], "@＠")
		if i < 0 {
			return valid, mistyped
		}
		sign := at + i
		at = sign + utf8.RuneLen(text.RuneAt(s, sign))
		start, end := localStart(s, floor, sign), domainEnd(s, at)
		floor = at
		if start == sign || end == at || isLogin(s, start, end) {
			continue
		}
		span := text.Span{Start: start, End: end}
		whole := withStrayParts(s, lastEnd, span)
		if whole == span && !strings.Contains(s[start:sign], "..") && s[sign-1] != '.' {
			valid = append(valid, span)
		} else {
			mistyped = append(mistyped, whole)
		}
		floor, at, lastEnd = whole.End, whole.End, whole.End
	}
}

// The end of a domain with a doubled point, a digit for a letter, or a second @.
var strayEnding = text.Pattern(`^(?:\.\.[a-z]{2,3}\b|\d[a-z]\b|@[\w-]+(?:\.[\w-]+)+)`)

// withStrayParts widens an address over what a slip of the hand has parted from it, as in kai@berg@example.org.
func withStrayParts(s string, floor int, span text.Span) text.Span {
	if text.RuneBefore(s, span.Start) == '@' {
		if start := text.SkipBack(s, floor, span.Start-1, isTagRune); start < span.Start-1 {
			span.Start = start
		}
	}
	if next := text.RuneAt(s, span.End); next == '.' || next == '@' || text.IsDigit(next) {
		const longestDomain = 253
		span.End += len(strayEnding().FindString(head(s[span.End:], longestDomain)))
	}
	return span
}

// localStart returns where the part before the @ at sign begins, no earlier than floor.
func localStart(s string, floor, sign int) int {
	unspaced := text.Unspaced(text.RuneBefore(s, sign))
	start := text.SkipBack(s, floor, sign, func(r rune) bool {
		if text.IsWordRune(r) {
			return text.Unspaced(r) == unspaced || text.IsDigit(r)
		}
		return strings.ContainsRune("._%+-'’&", text.Narrow(r)) || joins(r)
	})
	// A bounce address holds another, as in list+ana=example.com@, where a query has only key=.
	tag := text.SkipBack(s, floor, max(floor, start-1), isTagRune)
	if text.RuneBefore(s, start) == '=' && strings.Contains(s[tag:start], "+") {
		start = tag
	}
	stars := text.SkipBack(s, floor, start, func(r rune) bool { return r == '*' || r == '•' })
	if stars < start && text.IsASCIILetter(text.RuneBefore(s, stars)) {
		return sign // it is masked, as in j***n@
	}
	// These signs are rare in an address, so they count only between two of its parts, and not after a link's path.
	if strings.ContainsRune("#$^~", text.RuneBefore(s, start)) && start > floor {
		if first := text.SkipBack(s, floor, start-1, isTagRune); first < start-1 && text.RuneBefore(s, first) != '/' {
			start = first
		}
	}
	if i := strings.LastIndex(s[start:sign], "..."); i >= 0 {
		start += i + len("...")
	}
	// An underscore is the address's own unless it is markup, closed after the domain.
	emphasised := text.RuneAt(s, domainEnd(s, sign+1)) == '_'
	return text.Skip(s[:sign], start, func(r rune) bool { return !text.IsWordRune(r) && (r != '_' || emphasised) })
}

// joins reports whether r is an invisible sign that may stand inside a word.
func joins(r rune) bool { return r == '\u00AD' || r == '\u2060' || '\u200B' <= r && r <= '\u200D' }

func isTagRune(r rune) bool {
	return text.IsASCIILetter(r) || text.IsDigit(r) || r == '+' || r == '-' || r == '.'
}

// domainEnd returns the end of the domain name at start, or start if there is none.
func domainEnd(s string, start int) int {
	// Labels at the end may be the sentence's, so they are dropped until one can be a top-level domain.
	for labels := labelsAt(s, start); len(labels) > 1; labels = labels[:len(labels)-1] {
		last, before := labels[len(labels)-1], labels[len(labels)-2]
		if !isPunycode(last.Of(s)) {
			last.End = text.Skip(s[:last.End], last.Start, func(r rune) bool { return isLetterOrMark(r) || joins(r) })
		}
		top := last.Of(s)
		if fileEndings[strings.ToLower(top)] {
			break
		}
		if utf8.RuneCountInString(top) > 1 && !startsSentence(before.Of(s), top, len(labels)) && knownIfUnspaced(top) {
			return last.End
		}
	}
	return start
}

func isPunycode(label string) bool { return text.HasPrefixFold(label, "xn--") }

// labelsAt returns the words with points between them from at on.
func labelsAt(s string, at int) []text.Span {
	var labels []text.Span
	for {
		unspaced := text.Unspaced(text.RuneAt(s, at))
		if unspaced && len(labels) > 1 {
			return labels // ana@example.com.次は
		}
		end := text.Skip(s, at, func(r rune) bool {
			return text.Narrow(r) == '-' || r == '_' || joins(r) || text.IsWordRune(r) && text.Unspaced(r) == unspaced
		})
		isLast := text.Narrow(text.RuneAt(s, end)) != '.' || !text.IsWordRune(text.RuneAt(s, end+1))
		if isLast && !isPunycode(s[at:]) { // then these belong to the sentence or its markup
			label, _, _ := strings.Cut(s[at:end], "--")
			label, _, _ = strings.Cut(label, "_")
			end = at + len(label)
		}
		end = text.SkipBack(s, at, end, notWordRune)
		if end == at {
			return labels
		}
		labels = append(labels, text.Span{Start: at, End: end})
		next := text.RuneAt(s, end)
		if text.Narrow(next) != '.' {
			return labels
		}
		at = end + utf8.RuneLen(next)
	}
}

// startsSentence spots a missing space, as in "ana@example.com.Thanks".
func startsSentence(before, label string, labels int) bool {
	return labels > 2 && (before == "com" || before == "org" || before == "net") &&
		len(label) > 2 && unicode.IsUpper(text.RuneAt(label, 0)) && unicode.IsLower(text.RuneBefore(label, len(label)))
}

var unspacedDomains = text.SetOf("中国 中國 公司 网络 香港 台灣 台湾 新加坡 澳門 コム みんな 한국 닷컴 ไทย 在线 网址 广告 我爱你")

// In these scripts an @ mostly names a person, and a full stop may follow the name.
func knownIfUnspaced(top string) bool {
	return !text.Unspaced(text.RuneAt(top, 0)) || unspacedDomains[top]
}

// isLogin reports whether the match is the login in a URL, a git remote or a social handle.
func isLogin(s string, start, end int) bool {
	const longestLogin = 256
	inLogin := func(r rune) bool { return r != '/' && !unicode.IsSpace(r) && r != ',' && r != '"' }
	from := text.SkipBack(s, max(0, start-longestLogin), start, inLogin)
	user := s[from:start]
	isPassword := strings.Count(user, ":") == 1 && strings.HasSuffix(user, ":")
	login := strings.HasSuffix(s[:from], "://") && (user == "" || isPassword)
	remote := strings.HasPrefix(s[start:], "git@") && text.RuneAt(s, end) == ':'
	handle := text.RuneBefore(s, start) == '@' && !text.IsWordRune(text.RuneBefore(s, start-1))
	return login || remote || handle
}
