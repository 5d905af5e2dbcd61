package detect

import (
	"time"

	"github.com/conductor/conductor/runtime/internal/text"
)

// One end of a range in digits often leaves out what it shares with the other.

// nearby is the most days between two ends that make a range where their signs leave a doubt.
const nearby = 62

func (d yearMonthDay) daysTo(other yearMonthDay) int {
	at := func(d yearMonthDay) time.Time {
		return time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC)
	}
	return int(at(other).Sub(at(d)).Hours() / 24)
}

// endsRange reports whether a is joined to the atom before as the second end of a range is. The numbers within an
// end are joined by link.
func (a atom) endsRange(link byte) bool {
	return a.link == rangeLink || a.link == '-' && (link != '-' || a.spaced)
}

func (a atom) continues(link byte) bool { return a.kind == shortNumber && a.link == link && !a.spaced }

// rangeStart adds the start of "03.06. bis 07.06.2025" or "3.-7.6.2025". The whole date is end, and before is the
// chain up to it.
func (r *dateReader) rangeStart(before, end []atom) {
	n, link := len(before), end[1].link
	if n == 0 || before[n-1].kind != shortNumber {
		return
	}
	first, last := before[n-1], before[n-1]
	if n > 1 && last.continues(link) {
		first = before[n-2]
	}
	hasPoint := link == '.' && text.RuneAt(r.s, last.End) == '.'
	isJoined := end[0].endsRange(link) || hasPoint && end[0].link == '/'
	isTaken := len(r.found) > 0 && r.found[len(r.found)-1].End > first.Start
	isTail := first != before[0] && !first.spaced
	if !isJoined || first.kind != shortNumber || isTaken || isTail || r.followsCode(first.Start) {
		return
	}
	// As in "Room 3 - 07/06/2025" and "1.2 - 07.06.2025", a spaced dash may follow any number.
	loose := end[0].link == '-' && end[0].spaced && !hasPoint
	switch {
	case first == last && !loose && first.value < end[0].value:
		// In English, "moved lesson 3 to 7/6/2025" is as likely as a range.
		plain := hasPoint || !r.english && end[1].value <= 12
		r.add(first, last, plain, yearMonthDay{end[2].value, end[1].value, first.value})
	case first != last && (!loose || link != '.' || last.padded):
		r.dayAndMonthBefore(first, last, end, loose)
	}
}

// dayAndMonthBefore reads two numbers in each order that the whole date after them allows.
func (r *dateReader) dayAndMonthBefore(first, last atom, end []atom, loose bool) {
	const halfYear = 183
	year, link := end[2].value, end[1].link
	ends := dayAndMonthOrders(end[0].value, end[1].value, year, r.monthFirst && link != '.')
	var readings []yearMonthDay
	plain := false
	for i, from := range dayAndMonthOrders(first.value, last.value, year, r.monthFirst && link != '.') {
		to := ends[i]
		if from.month > 12 || to.month > 12 || link == '.' && len(readings) > 0 {
			continue
		}
		// It starts in the year before, unless it is a date that was brought forward.
		if from.daysTo(to) < -halfYear {
			from.year--
		}
		readings = append(readings, from)
		days := from.daysTo(to)
		plain = plain || days > 0 && (!loose || days <= nearby)
	}
	if r.add(first, last, plain, readings...) && plain && link != '.' {
		r.reversible = append(r.reversible, reversible{len(r.found) - 1, first.value, last.value})
	}
}

func dayAndMonthOrders(first, second, year int, monthFirst bool) [2]yearMonthDay {
	if monthFirst {
		return [2]yearMonthDay{{year, first, second}, {year, second, first}}
	}
	return [2]yearMonthDay{{year, second, first}, {year, first, second}}
}

// rangeEnd adds the end of "2025/6/3-6/7" or "2025.6.3~7", and returns the number of atoms that it took.
func (r *dateReader) rangeEnd(from yearMonthDay, link byte, rest []atom) int {
	if !startsWith(rest, shortNumber) || !rest[0].endsRange(link) {
		return 0
	}
	to, used := yearMonthDay{from.year, from.month, rest[0].value}, 1
	if len(rest) > 1 && rest[1].continues(link) {
		to.month, to.day, used = rest[0].value, rest[1].value, 2
	}
	if to.month < from.month {
		to.year++
	}
	goesOn := len(rest) > used && !rest[used].spaced
	days := from.daysTo(to)
	if goesOn || used == 1 && rest[0].spaced || days <= 0 || days > nearby && rest[0].link == '-' {
		return 0
	}
	// A dash and one number may be those of a code.
	if !r.add(rest[0], rest[used-1], used == 2 || rest[0].link == rangeLink, to) {
		return 0
	}
	return used
}

// daysWithin reads "6/23-27/2025", and returns the number of atoms that it took.
func (r *dateReader) daysWithin(atoms []atom) int {
	if shapeOf(atoms, 4) != "nnnY" {
		return 0
	}
	month, from, to, year := atoms[0], atoms[1], atoms[2], atoms[3]
	if !from.continues('/') || !to.continues('-') || year.link != '/' || from.value >= to.value || isUnusualYear(year) {
		return 0
	}
	plain := !r.followsCode(month.Start)
	if !r.add(month, from, plain, yearMonthDay{year.value, month.value, from.value}) {
		return 0
	}
	r.add(to, year, plain, yearMonthDay{year.value, month.value, to.value})
	return 4
}
