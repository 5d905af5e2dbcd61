package functions

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"

	"github.com/conductor/conductor/runtime/internal/text/pattern"
)

// match is one match of a pattern, valid only while it is being visited.
type match struct {
	re     *regexp2.Regexp
	text   string
	groups []int // the numbers of the pattern's groups, from 0 for the whole match

	// The general matcher works on runes, and gives a view.
	runes []rune
	view  regexp2.MatchView
	// runeIndex and byteOffset are one position, kept so that turning one into the other costs no more than the
	// distance moved.
	runeIndex, byteOffset int

	// A pattern that is one character class has a faster matcher, which gives the bytes from and to.
	from, to int
}

// eachMatch visits the matches in order. visit returns the bytes that its result holds so far.
func eachMatch(c *Call, s string, p regex, visit func(*match) int) error {
	if !utf8.ValidString(s) { // much the faster test
		s = strings.ToValidUTF8(s, "\uFFFD")
	}
	re, err := pattern.For(string(p), s)
	if err != nil {
		return err
	}
	m := &match{re: re, text: s, groups: re.GetGroupNumbers()}
	visitWithinBudget := func() error {
		if err := c.CheckRoom(visit(m), 1); err != nil {
			return err
		}
		return c.Tick()
	}
	if class := pattern.ClassOf(string(p)); class != nil {
		for m.from, m.to = range class.Matches(s) {
			if err := visitWithinBudget(); err != nil {
				return err
			}
		}
		return nil
	}
	m.runes = c.cache.runesOf(s)
	var stopped error
	err = re.FindRunesMatches(m.runes, 0, func(view regexp2.MatchView) bool {
		m.view = view
		stopped = visitWithinBudget()
		return stopped == nil
	})
	if stopped != nil {
		return stopped
	}
	return pattern.Explain(string(p), err)
}

func (c *cache) runesOf(s string) []rune {
	if c.searched != s || c.runes == nil {
		c.searched = s
		c.runes = []rune(s)
	}
	return c.runes
}

// bytes returns where a group lies in the text.
func (m *match) bytes(group int) (from, to int) {
	if m.runes == nil {
		return m.from, m.to
	}
	index, length, ok := m.view.GroupRange(group)
	if !ok {
		return 0, 0
	}
	return m.seek(index), m.seek(index + length)
}

// seek returns the byte offset of a rune.
func (m *match) seek(index int) int {
	if isASCII := len(m.runes) == len(m.text); isASCII {
		return index
	}
	for ; m.runeIndex < index; m.runeIndex++ {
		m.byteOffset += utf8.RuneLen(m.runes[m.runeIndex])
	}
	for ; m.runeIndex > index; m.runeIndex-- {
		m.byteOffset -= utf8.RuneLen(m.runes[m.runeIndex-1])
	}
	return m.byteOffset
}

func (m *match) group(number int) string {
	from, to := m.bytes(number)
	return m.text[from:to]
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
	default: // $12 is group 12 if there is one, and otherwise group 1 and the digit 2
		for digits := len(name); digits > 0; digits-- {
			if number, _ := strconv.Atoi(name[:digits]); number > 0 && slices.Contains(m.groups, number) {
				return m.group(number) + name[digits:]
			}
		}
	}
	return reference
}
