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
	r = text.Narrow(r)
	switch r {
	case '.', ',', ' ':
		return byte(r)
	case '٫':
		return '.'
	case '\'', '’', '\u00A0', '\u202F', '\u2009', '٬', '،', '_':
		return '\''
	}
	return 0
}

func readDigits(s string, i int) digitRun {
	run := digitRun{end: i}
	var mark byte
	for len(run.groups) < maxGroups {
		end := text.Skip(s, i, unicode.IsDigit)
		group := text.ASCIIDigits(s[i:end])
		if !run.takes(mark, group) {
			break
		}
		if mark != 0 {
			run.marks += string(mark)
		}
		run.groups = append(run.groups, group)
		run.spans = append(run.spans, text.Span{Start: i, End: end})
		run.end = end
		next := text.RuneAt(s, end)
		mark = markOf(next)
		if mark == 0 {
			break
		}
		i = end + len(string(next))
	}
	return run
}

// takes reports whether a group can go on the run after a mark. A space or an apostrophe parts only thousands.
func (run *digitRun) takes(mark byte, group string) bool {
	if mark == ' ' || mark == '\'' {
		return len(group) == 3 && len(run.groups[0]) <= 3 && !strings.ContainsAny(run.marks, ".,")
	}
	return group != ""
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
	if last > 0 {
		earlier, point := run.marks[:last-1], run.marks[last-1:]
		if strings.ContainsAny(point, ".,") && !strings.Contains(earlier, point) && grouped(run.groups[:last], earlier) {
			decimal = parseDecimal(strings.Join(run.groups[:last], "") + "." + run.groups[last])
		}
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
	first, middle, last := groups[0], groups[1:len(groups)-1], groups[len(groups)-1]
	oneMark := strings.Count(marks, marks[:1]) == len(marks)
	if !oneMark || len(first) > 3 || first[0] == '0' || len(last) != 3 {
		return false
	}
	sized := func(n int) bool { return !slices.ContainsFunc(middle, func(g string) bool { return len(g) != n }) }
	return sized(3) || marks[0] == ',' && sized(2) && len(first) <= 2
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
	reduced.Reduce(d)
	if reduced.IsZero() {
		return "0"
	}
	return reduced.Text('f')
}
