package detect

import (
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
)

// days returns the days of some kinds at the start of atoms: one, or those of a range or a list.
func days(atoms []atom, kinds ...byte) []atom {
	const most = 8
	atoms = atoms[:min(len(atoms), most)]
	for i, a := range atoms {
		isDay := slices.Contains(kinds, a.kind) && a.value >= 1 && a.value <= 31
		listed := a.link == rangeLink || a.link == '-' || a.link == ',' || a.link == '/'
		if !isDay || i > 0 && (!listed || a.value <= atoms[i-1].value) {
			return atoms[:i]
		}
	}
	return atoms
}

// setApart reports whether a comma or the word of a range parts an atom from the one before.
func (a atom) setApart() bool { return a.link == ',' || a.link == rangeLink }

// worded reads a date with a month's name or CJK signs, and returns the number of atoms that it took.
func (r *dateReader) worded(atoms []atom) int {
	shape := shapeOf(atoms, 4)
	// In "2024 March 5" the year comes first, unless another follows.
	yearThenName := strings.HasPrefix(shape, "YMn") && atoms[1].link != ',' && shape != "YMnY" && shape != "YMnn"
	switch {
	case strings.HasPrefix(shape, "ymd"), yearThenName:
		listed := days(atoms[2:], shortNumber, signedDay)
		r.addDays(listed, atoms[1], atoms[:1], atoms[0], atoms[1+len(listed)])
		return 2 + len(listed)
	case strings.HasPrefix(shape, "md"):
		listed := days(atoms[1:], signedDay)
		r.addDays(listed, atoms[0], nil, atoms[0], atoms[len(listed)])
		return 1 + len(listed)
	case strings.HasPrefix(shape, "MY"), strings.HasPrefix(shape, "ym"):
		r.addMonth(atoms[0], atoms[1])
		return 2
	case startsWith(atoms, monthName):
		return r.monthThenDays(atoms)
	}
	return r.daysThenMonth(atoms)
}

func (r *dateReader) daysThenMonth(atoms []atom) int {
	listed := days(atoms, shortNumber, spelledDay)
	n := len(listed)
	if n == 0 || !startsWith(atoms[n:], monthName) || atoms[n].setApart() {
		return 0
	}
	month, rest := atoms[n], atoms[n+1:]
	// In "Room 12 March 5, 2024" the day is the 5.
	after := days(rest, shortNumber, spelledDay)
	if len(after) > 0 && after[0].link == ' ' && startsWith(rest[len(after):], fullYear) {
		return 0
	}
	year := yearAt(rest)
	r.addDays(listed, month, year, atoms[0], atoms[n+len(year)])
	return n + 1 + len(year)
}

func (r *dateReader) monthThenDays(atoms []atom) int {
	listed := days(atoms[1:], shortNumber, spelledDay)
	if n := len(listed); n > 1 {
		rest := atoms[1+n:]
		// In "May 3 to 5 June" and "May 3, 24" the last number is no day of May.
		ofNextMonth := startsWith(rest, monthName) && rest[0].link == ' '
		isYear := listed[n-1].link == ',' && !startsWith(rest, fullYear)
		if ofNextMonth || isYear {
			listed = listed[:n-1]
		}
	}
	if len(listed) == 0 || listed[0].setApart() {
		return 0
	}
	year := yearAt(atoms[1+len(listed):])
	r.addDays(listed, atoms[0], year, atoms[0], atoms[len(listed)+len(year)])
	return 1 + len(listed) + len(year)
}

// yearAt returns the year that atoms start with, as a list of one or none.
func yearAt(atoms []atom) []atom {
	if len(atoms) == 0 || atoms[0].link == rangeLink {
		return nil
	}
	a := atoms[0]
	twoDigits := a.kind == shortNumber && a.padded && !startsWith(atoms[1:], monthName)
	if a.kind == fullYear || twoDigits && (a.isPlainYear() || len(atoms) == 1) {
		return atoms[:1]
	}
	return nil
}

// isPlainYear reports whether an atom in a year's place can be nothing else, as in May '24 and 3-May-24.
func (a atom) isPlainYear() bool {
	switch a.kind {
	case shortNumber:
		return a.link == '\'' || !a.spaced
	case signedYear:
		return a.value > 1000
	}
	return true
}

// settlesMonth reports whether a year shows that a word such as "dic" or "out" is a month, as it does not in
// "3 out of 2024".
func (r *dateReader) settlesMonth(month, year atom) bool {
	if year.kind != fullYear {
		return !month.spaced && month.link == year.link
	}
	return !r.english || year.Start-month.End <= len(". ") && year.link != ','
}

// addDays adds the listed days of a month. Without a year of their own, they may have one that their sentence names.
func (r *dateReader) addDays(listed []atom, month atom, year []atom, from, to atom) {
	var years []int
	plain := false
	lookAround := !month.ambiguous
	if len(year) == 0 && (!month.ambiguous || !r.english) {
		year = r.yearApart(text.Span{Start: from.Start, End: to.End})
	}
	if len(year) == 1 {
		years = append(years, year[0].value)
		plain = year[0].isPlainYear() && (!month.ambiguous || r.settlesMonth(month, year[0]))
		lookAround = year[0].kind == shortNumber && !plain
	}
	if lookAround {
		years = append(years, r.yearsNear(from.Start, to.End, month.value)...)
	}
	for i, day := range listed {
		var readings []yearMonthDay
		for _, y := range years {
			readings = append(readings, yearMonthDay{y, month.value, day.value})
		}
		// A number before a comma or a spaced dash may be something else, such as a room.
		last := listed[len(listed)-1]
		unsure := len(listed) > 1 && (last.link == ',' || last.link == '-' && last.spaced)
		besideMonth := i == 0 && from == month || i == len(listed)-1 && from != month
		r.add(from, to, plain && (besideMonth || !unsure), readings...)
	}
}

func (r *dateReader) addMonth(first, second atom) {
	year, month := second, first
	if first.kind == signedYear {
		year, month = first, second
	}
	if month.ambiguous {
		return
	}
	added := r.add(first, second, false, yearMonthDay{year.value, month.value, 1})
	if added {
		d := &r.found[len(r.found)-1]
		d.Readings = []string{d.Readings[0][:len("2006-01")]}
	}
}
