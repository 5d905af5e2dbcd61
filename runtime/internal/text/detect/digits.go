package detect

import (
	"slices"
	"strings"
	"unicode"

	"github.com/cockroachdb/apd/v3"

	"github.com/conductor/conductor/runtime/internal/text"
)

// digitRun is groups of digits with one mark between each and the next, as in 1.250,50.
type digitRun struct {
	groups []string // in ASCII
	spans  []text.Span
	// marks has . and , as they are, a space for a plain one, and ' for what can only group.
	marks string
	end   int
}

const (
	maxGroups = 12
	maxDigits = 100
)

func markOf(r rune) byte {
	switch r = text.Narrow(r); r {
	case '.', ',', ' ':
		return byte(r)
	case '٫':
		return '.'
	case '\'', '’', '\u00A0', '\u202F', '\u2009', '٬', '_':
		return '\''
	}
	return 0
}

func readDigits(s string, i int) digitRun {
	run := digitRun{end: i}
	for mark := byte(0); len(run.groups) < maxGroups; {
		end := text.Skip(s, i, unicode.IsDigit)
		group := text.ASCIIDigits(s[i:end])
		if group == "" || (mark == ' ' || mark == '\'') && (len(group) != 3 || len(run.groups[0]) > 3 || strings.ContainsAny(run.marks, ".,")) {
			break
		}
		if mark != 0 {
			run.marks += string(mark)
		}
		run.groups, run.spans, run.end = append(run.groups, group), append(run.spans, text.Span{Start: i, End: end}), end
		r := text.RuneAt(s, end)
		if mark = markOf(r); mark == 0 {
			break
		}
		i = end + len(string(r))
	}
	return run
}

// first returns the run of the first n groups.
func (run digitRun) first(n int) digitRun {
	return digitRun{run.groups[:n], run.spans[:n], run.marks[:n-1], run.spans[n-1].End}
}

// readings returns the values that the run has in some locale, the likeliest first.
func (run digitRun) readings() []*apd.Decimal {
	var whole, decimal *apd.Decimal
	last := len(run.groups) - 1
	if grouped(run.groups, run.marks) {
		whole = parseDecimal(strings.Join(run.groups, ""))
	}
	if last > 0 && strings.ContainsAny(run.marks[last-1:], ".,") && !strings.Contains(run.marks[:last-1], run.marks[last-1:]) && grouped(run.groups[:last], run.marks[:last-1]) {
		decimal = parseDecimal(strings.Join(run.groups[:last], "") + "." + run.groups[last])
	}
	all := []*apd.Decimal{whole, decimal}
	if run.marks == "." {
		slices.Reverse(all)
	}
	return slices.DeleteFunc(all, func(d *apd.Decimal) bool { return d == nil })
}

// grouped reports whether the groups are those of a whole number, in threes or in the Indian way.
func grouped(groups []string, marks string) bool {
	if marks == "" {
		return true
	}
	middle := groups[1 : len(groups)-1]
	sized := func(n int) bool { return !slices.ContainsFunc(middle, func(g string) bool { return len(g) != n }) }
	return strings.Count(marks, marks[:1]) == len(marks) && len(groups[0]) <= 3 && groups[0][0] != '0' &&
		len(groups[len(groups)-1]) == 3 && (sized(3) || marks[0] == ',' && sized(2) && len(groups[0]) <= 2)
}

func parseDecimal(digits string) *apd.Decimal {
	if len(digits) > maxDigits {
		return nil
	}
	d, _, _ := apd.NewFromString(digits)
	return d
}

// Canonical spells a number as the readings of a Number are spelled.
func Canonical(d *apd.Decimal) string {
	var reduced apd.Decimal
	if reduced.Reduce(d); reduced.IsZero() {
		return "0"
	}
	return reduced.Text('f')
}
