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
	var found []text.Span
	floor := 0
	for at := 0; ; {
		i := strings.IndexAny(s[at:], "@＠")
		if i < 0 {
			return found
		}
		sign := at + i
		at = sign + utf8.RuneLen(text.RuneAt(s, sign))
		start, end := localStart(s, floor, sign), domainEnd(s, at)
		floor = at
		if start < sign && end > at && !inAddress(s, start, end) {
			found = append(found, text.Span{Start: start, End: end})
			floor, at = end, end
		}
	}
}

func localStart(s string, floor, sign int) int {
	unspaced := text.Unspaced(text.RuneBefore(s, sign))
	start := text.SkipBack(s, floor, sign, func(r rune) bool {
		if text.IsWordRune(r) {
			return text.Unspaced(r) == unspaced || text.IsDigit(r)
		}
		return strings.ContainsRune("._%+-'’&", text.Narrow(r)) || joins(r)
	})
	// A bounce address holds another, as in list+ana=example.com@, where a query has only key=.
	if tag := text.SkipBack(s, floor, max(floor, start-1), isTagRune); text.RuneBefore(s, start) == '=' && strings.Contains(s[tag:start], "+") {
		start = tag
	}
	if stars := text.SkipBack(s, floor, start, func(r rune) bool { return r == '*' || r == '•' }); stars < start && text.IsASCIILetter(text.RuneBefore(s, stars)) {
		return sign // it is masked, as in j***n@
	}
	if i := strings.LastIndex(s[start:sign], ".."); i >= 0 {
		start += i + len("..")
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
	var labels []text.Span
	for at := start; ; {
		unspaced := text.Unspaced(text.RuneAt(s, at))
		if unspaced && len(labels) > 1 {
			break // ana@example.com.次は
		}
		end := text.Skip(s, at, func(r rune) bool {
			return text.Narrow(r) == '-' || r == '_' || joins(r) || text.IsWordRune(r) && text.Unspaced(r) == unspaced
		})
		// In the last label these belong to the sentence or its markup.
		if last := text.Narrow(text.RuneAt(s, end)) != '.' || !text.IsWordRune(text.RuneAt(s, end+1)); last && !text.HasPrefixFold(s[at:], "xn--") {
			label, _, _ := strings.Cut(s[at:end], "--")
			label, _, _ = strings.Cut(label, "_")
			end = at + len(label)
		}
		end = text.SkipBack(s, at, end, func(r rune) bool { return !text.IsWordRune(r) })
		if end == at {
			break
		}
		labels = append(labels, text.Span{Start: at, End: end})
		if text.Narrow(text.RuneAt(s, end)) != '.' {
			break
		}
		at = end + utf8.RuneLen(text.RuneAt(s, end))
	}
	for ; len(labels) > 1; labels = labels[:len(labels)-1] {
		last := labels[len(labels)-1]
		if !text.HasPrefixFold(last.Of(s), "xn--") {
			last.End = text.Skip(s[:last.End], last.Start, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsMark(r) || joins(r) })
		}
		top := last.Of(s)
		if fileEndings[strings.ToLower(top)] {
			break
		}
		if utf8.RuneCountInString(top) > 1 && !startsSentence(labels[len(labels)-2].Of(s), top, len(labels)) && knownIfUnspaced(top) {
			return last.End
		}
	}
	return start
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

// inAddress reports whether the match is the login in a URL, a git remote or a social handle.
func inAddress(s string, start, end int) bool {
	const longestLogin = 256
	before := s[text.SkipBack(s, max(0, start-longestLogin), start, func(r rune) bool { return r != '/' && !unicode.IsSpace(r) && r != ',' && r != '"' }):start]
	login := strings.HasSuffix(s[:start-len(before)], "://") && (before == "" || strings.Count(before, ":") == 1 && strings.HasSuffix(before, ":"))
	remote := strings.HasPrefix(s[start:], "git@") && text.RuneAt(s, end) == ':'
	handle := text.RuneBefore(s, start) == '@' && !text.IsWordRune(text.RuneBefore(s, start-1))
	return login || remote || handle
}
