package rule

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/pattern"
	"github.com/conductor/conductor/runtime/internal/types"
	"github.com/conductor/conductor/runtime/value"
)

func patternFunctions() []*function {
	return []*function{
		define("findAll(s, pattern)", findAll, "The text of each match."),
		define("countAll(s, pattern)", countAll, "The number of matches."),
		define("findGroups(s, pattern)", findGroups, "For each match, a list of its text and then that of each group; a group that took no part is `\"\"`.").
			giving(always(types.ListOf(types.ListOf(stringType)))),
		define("replaceAll(s, pattern, with)", replaceAll, "s with each match replaced. In with, `$1` and `$<name>` are groups, `$&` is the match and `$$` is a dollar sign."),
		define("splitAll(s, pattern)", splitAll, "The parts of s between the matches, with the text of each group put in between them."),
		define("escapePattern(s)", escapePattern, "A pattern that matches exactly s."),
	}
}

// match is one match of a pattern, valid only while it is being visited.
type match struct {
	regexp2.MatchView
	re     *regexp2.Regexp
	text   string
	runes  []rune
	groups []int
	// at and offset are one position, in code points and in bytes, kept so
	// that turning one into the other costs no more than the distance moved.
	at, offset int
	// from and to are a match of a class, which has no groups and no runes.
	from, to int
}

// bytes returns where a group lies in the text.
func (m *match) bytes(group int) (from, to int) {
	if m.runes == nil {
		return m.from, m.to
	}
	index, length, ok := m.GroupRange(group)
	if !ok {
		return 0, 0
	}
	return m.seek(index), m.seek(index + length)
}

func (m *match) seek(index int) int {
	if len(m.runes) == len(m.text) {
		return index
	}
	for ; m.at < index; m.at++ {
		m.offset += runeBytes(m.runes[m.at])
	}
	for ; m.at > index; m.at-- {
		m.offset -= runeBytes(m.runes[m.at-1])
	}
	return m.offset
}

func runeBytes(r rune) int { return len(string(r)) }

func (m *match) group(number int) string {
	from, to := m.bytes(number)
	return m.text[from:to]
}

// eachMatch visits the matches in order. visit returns the memory that the result has come to.
func (r *run) eachMatch(s string, p regex, visit func(*match) int) error {
	if !utf8.ValidString(s) { // much the faster test
		s = strings.ToValidUTF8(s, "\uFFFD")
	}
	re, err := pattern.For(string(p), s)
	if err != nil {
		return err
	}
	m := &match{re: re, text: s, groups: re.GetGroupNumbers()}
	var stopped error
	found := func() bool {
		if stopped = r.room(visit(m), 1); stopped == nil {
			stopped = r.tick()
		}
		return stopped == nil
	}
	if class := pattern.ClassOf(string(p)); class != nil {
		for m.from, m.to = range class.Matches(s) {
			if !found() {
				break
			}
		}
		return stopped
	}
	if r.env.searched != s || r.env.runes == nil {
		r.env.searched, r.env.runes = s, []rune(s)
	}
	m.runes = r.env.runes
	err = re.FindRunesMatches(m.runes, 0, func(view regexp2.MatchView) bool {
		m.MatchView = view
		return found()
	})
	if stopped != nil {
		return stopped
	}
	return pattern.Explain(string(p), err)
}

func findAll(r *run, s string, p regex) ([]string, error) {
	var found []string
	err := r.eachMatch(s, p, func(m *match) int {
		found = append(found, m.group(0))
		return slotBytes * len(found)
	})
	return found, err
}

func countAll(r *run, s string, p regex) (int, error) {
	n := 0
	err := r.eachMatch(s, p, func(*match) int { n++; return 0 })
	return n, err
}

func findGroups(r *run, s string, p regex) (list, error) {
	var found list
	err := r.eachMatch(s, p, func(m *match) int {
		groups := make(list, len(m.groups))
		for i, number := range m.groups {
			groups[i] = m.group(number)
		}
		found = append(found, value.Value(groups))
		return 2 * slotBytes * len(found) * len(groups)
	})
	return found, err
}

func splitAll(r *run, s string, p regex) ([]string, error) {
	var parts []string
	done := 0
	err := r.eachMatch(s, p, func(m *match) int {
		from, to := m.bytes(0)
		if to == done || from == len(s) {
			return 0 // an empty match at the edge of a part splits nothing
		}
		parts = append(parts, s[done:from])
		for _, number := range m.groups[1:] {
			parts = append(parts, m.group(number))
		}
		done = to
		return slotBytes * len(parts)
	})
	return append(parts, s[done:]), err
}

var groupReference = text.Pattern(`\$(?:[$&]|\d\d?|<\w+>)`)

func replaceAll(r *run, s string, p regex, with string) (string, error) {
	var references [][]int
	if strings.Contains(with, "$") {
		references = groupReference().FindAllStringIndex(with, -1)
	}
	var out strings.Builder
	done := 0
	err := r.eachMatch(s, p, func(m *match) int {
		from, to := m.bytes(0)
		if out.Cap() == 0 {
			out.Grow(len(s))
		}
		out.WriteString(s[done:from])
		copied := 0
		for _, at := range references {
			out.WriteString(with[copied:at[0]])
			out.WriteString(m.expand(with[at[0]:at[1]]))
			copied = at[1]
		}
		out.WriteString(with[copied:])
		done = to
		return out.Len()
	})
	if out.Len() == 0 {
		return s[done:], err
	}
	out.WriteString(s[done:])
	return out.String(), err
}

// expand returns what a reference such as $1 stands for. One that names no group stands for itself.
func (m *match) expand(reference string) string {
	switch name := reference[1:]; {
	case name == "$":
		return "$"
	case name == "&":
		return m.group(0)
	case name[0] == '<':
		if number := m.re.GroupNumberFromName(name[1 : len(name)-1]); number > 0 {
			return m.group(number)
		}
	default:
		for digits := len(name); digits > 0; digits-- {
			if number, _ := strconv.Atoi(name[:digits]); number > 0 && slices.Contains(m.groups, number) {
				return m.group(number) + name[digits:]
			}
		}
	}
	return reference
}

// regexp2's own Escape writes `\ ` and `\#`, which Unicode mode refuses.
func escapePattern(s string) string { return regexp.QuoteMeta(s) }
