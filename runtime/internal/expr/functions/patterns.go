package functions

import (
	"regexp"
	"strings"

	"github.com/conductor/conductor/runtime/internal/expr/budget"
	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/types"
	"github.com/conductor/conductor/runtime/value"
)

func patternFunctions() []*Function {
	return []*Function{
		define("findAll(s, pattern)", findAll, "The text of each match."),
		define("countAll(s, pattern)", countAll, "The number of matches."),
		define("findGroups(s, pattern)", findGroups,
			"For each match, a list of its text and then the text of each group. A group that did not match is `\"\"`.").
			giving(always(types.ListOf(types.ListOf(stringType)))),
		define("replaceAll(s, pattern, with)", replaceAll,
			"s with each match replaced. In the replacement, `$1` and `$<name>` are groups, `$&` is the match "+
				"and `$$` is a dollar sign."),
		define("splitAll(s, pattern)", splitAll,
			"The parts of s between the matches, with the text of each group put in between them."),
		define("escapePattern(s)", regexp.QuoteMeta, "A pattern that matches exactly s."),
	}
}

func findAll(c *Call, s string, p regex) ([]string, error) {
	var found []string
	err := eachMatch(c, s, p, func(m *match) int {
		found = append(found, m.group(0))
		return budget.SlotBytes * len(found)
	})
	return found, err
}

func countAll(c *Call, s string, p regex) (int, error) {
	n := 0
	err := eachMatch(c, s, p, func(*match) int {
		n++
		return 0
	})
	return n, err
}

func findGroups(c *Call, s string, p regex) (list, error) {
	var found list
	err := eachMatch(c, s, p, func(m *match) int {
		groups := make(list, len(m.groups))
		for i, number := range m.groups {
			groups[i] = m.group(number)
		}
		found = append(found, value.Value(groups))
		return 2 * budget.SlotBytes * len(found) * len(groups)
	})
	return found, err
}

func splitAll(c *Call, s string, p regex) ([]string, error) {
	var parts []string
	done := 0
	err := eachMatch(c, s, p, func(m *match) int {
		from, to := m.bytes(0)
		if to == done || from == len(s) {
			return 0 // an empty match at the edge of a part splits nothing
		}
		parts = append(parts, s[done:from])
		for _, number := range m.groups[1:] {
			parts = append(parts, m.group(number))
		}
		done = to
		return budget.SlotBytes * len(parts)
	})
	return append(parts, s[done:]), err
}

var groupReference = text.Pattern(`\$(?:[$&]|\d\d?|<\w+>)`)

func replaceAll(c *Call, s string, p regex, with string) (string, error) {
	var references [][]int
	if strings.Contains(with, "$") {
		references = groupReference().FindAllStringIndex(with, -1)
	}
	var out strings.Builder
	done := 0
	err := eachMatch(c, s, p, func(m *match) int {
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
