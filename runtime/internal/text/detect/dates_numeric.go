package detect

import (
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
)

var versionCue = text.Pattern(`(?i)\b(?:version|ver\.?|build|release|firmware):? $`)

// numeric reads a date in digits alone at chain[i], and returns the number of atoms that it took.
func (r *dateReader) numeric(chain []atom, i int) int {
	if a := chain[i]; a.kind == compactDate && a.value >= 19000000 && a.value < 21000000 {
		r.add(a, a, false, yearMonthDay{a.value / 10000, a.value / 100 % 100, a.value % 100})
		return 1
	}
	if used := r.daysWithin(chain[i:]); used > 0 {
		return used
	}
	shape := shapeOf(chain[i:], 3)
	if shape != "Ynn" && shape != "nnY" && shape != "nnn" || !isLaidOutAsDate(chain, i, shape) {
		return 0
	}
	a, b, c := chain[i], chain[i+1], chain[i+2]
	link := b.link
	shortYear := shape == "nnn"
	version := link == '.' && versionCue().MatchString(r.s[max(0, a.Start-12):a.Start])
	if shortYear && (!c.padded || version) {
		return 0
	}
	yearFirst := yearMonthDay{a.value, b.value, c.value}
	dayFirst := yearMonthDay{c.value, b.value, a.value}
	monthFirst := yearMonthDay{c.value, a.value, b.value}
	var readings []yearMonthDay
	switch {
	case shape == "Ynn":
		readings = []yearMonthDay{yearFirst}
	case link == '.' && b.value <= 12: // those who write points put the day first
		readings = []yearMonthDay{dayFirst}
	case r.monthFirst:
		readings = []yearMonthDay{monthFirst, dayFirst}
	default:
		readings = []yearMonthDay{dayFirst, monthFirst}
	}
	if shortYear && a.padded && (r.yearFirst || link == '-') {
		readings = append(readings, yearFirst)
	}
	plain := !version && !r.followsCode(a.Start) && (!shortYear || link == '/')
	if shape != "Ynn" && !isUnusualYear(c) {
		r.rangeStart(chain[:i], chain[i:i+3])
	}
	if !r.add(a, c, plain && !isUnusualYear(a) && !isUnusualYear(c), readings...) {
		return 0
	}
	if plain && shape != "Ynn" && link != '.' {
		r.reversible = append(r.reversible, reversible{len(r.found) - 1, a.value, b.value})
	}
	if plain && shape == "Ynn" {
		return 3 + r.rangeEnd(yearFirst, link, chain[i+3:])
	}
	return 3
}

// isLaidOutAsDate reports whether the three numbers from chain[i] on are joined alike, and are no part of a longer row.
func isLaidOutAsDate(chain []atom, i int, shape string) bool {
	second, third := chain[i+1], chain[i+2]
	link := second.link
	if third.link != link || !strings.ContainsRune("/.-", rune(link)) {
		return false
	}
	if second.spaced != third.spaced || second.spaced && shape == "nnn" {
		return false
	}
	goesOnAt := func(j int) bool { return j > 0 && j < len(chain) && chain[j].link == link && !chain[j].spaced }
	// Two dates may be joined by their own sign, as in a range.
	dateAt := func(j int) bool {
		return j >= 0 && j+3 <= len(chain) && shapeOf(chain[j:], 3) == shape && shape != "nnn"
	}
	return (!goesOnAt(i) || dateAt(i-3)) && (!goesOnAt(i+3) || dateAt(i+3))
}

// followsCode spots the likes of # and INV- before a place.
func (r *dateReader) followsCode(at int) bool {
	switch text.RuneBefore(r.s, at) {
	case '#':
		return true
	case '-', '_', '/':
		return text.IsASCIILetter(text.RuneBefore(r.s, at-1))
	}
	return false
}

func isUnusualYear(a atom) bool { return a.kind == fullYear && (a.value < 1500 || a.value > 2199) }

// reversible is a date whose day and month may stand either way round. Its index is in found.
type reversible struct{ index, first, second int }

// settleOrder reads 05/02 as the text's other dates show, if they all agree.
func (r *dateReader) settleOrder() {
	dayFirst := slices.ContainsFunc(r.reversible, func(d reversible) bool { return d.first > 12 })
	monthFirst := slices.ContainsFunc(r.reversible, func(d reversible) bool { return d.second > 12 })
	if dayFirst == monthFirst {
		return
	}
	for _, numbers := range r.reversible {
		month := numbers.first
		if dayFirst {
			month = numbers.second
		}
		r.found[numbers.index].keepMonth(month)
	}
}
