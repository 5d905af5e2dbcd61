package detect

import (
	"slices"
	"strings"
	"time"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/lang"
)

// Date is a date in a text.
type Date struct {
	text.Span
	// Readings are the days that it may be, as YYYY-MM-DD, the likeliest first.
	// A month with its year and no day is YYYY-MM.
	Readings []string
	// Plain marks a whole date that can be nothing else, such as a version.
	Plain bool
}

type dateReader struct {
	s          string
	found      []Date
	reversible []reversible
	monthFirst bool // the likelier order of 03/04/2025
	yearFirst  bool // whether 25/03/04 may begin with its year
	thai       bool // whether years are those of the Buddhist era
	english    bool
}

// Dates finds the dates in s. The days of a range, as in 3-4 May 2024, are one each.
func Dates(s string, profile *lang.Profile) []Date {
	r := &dateReader{
		s:          s,
		monthFirst: profile.Suggests("en") || profile.Silent(),
		yearFirst:  strings.ContainsFunc(head(s, 1024), text.Unspaced),
		thai:       countsAsThailand(s),
		english:    profile.Suggests("en"),
	}
	for chain := range chains(s, profile) {
		for i := 0; i < len(chain); {
			used := r.numeric(chain, i)
			if used == 0 {
				used = r.worded(chain[i:])
			}
			if used == 0 {
				used = r.mixed(chain[i:])
			}
			i += max(used, 1)
		}
	}
	r.settleOrder()
	inURL := text.Overlapping(URLs(s))
	for i, d := range r.found {
		r.found[i].Plain = d.Plain && !inURL(d.Span)
	}
	return r.found
}

// yearMonthDay is one reading of a date, with its year as it was written.
type yearMonthDay struct{ year, month, day int }

// add keeps those of the readings that the calendar has, and reports whether there is any.
func (r *dateReader) add(from, to atom, plain bool, readings ...yearMonthDay) bool {
	d := Date{Span: text.Span{Start: from.Start, End: to.End}, Plain: plain}
	for _, reading := range readings {
		for _, year := range r.centuries(reading.year, from.kind == fullYear) {
			t := time.Date(year, time.Month(reading.month), reading.day, 0, 0, 0, 0, time.UTC)
			exists := int(t.Month()) == reading.month && t.Day() == reading.day
			if iso := t.Format(time.DateOnly); exists && !slices.Contains(d.Readings, iso) {
				d.Readings = append(d.Readings, iso)
			}
		}
	}
	if len(d.Readings) > 0 {
		r.found = append(r.found, d)
	}
	return len(d.Readings) > 0
}

// shapeOf returns the kinds of the first n atoms, for an n of at most 4.
func shapeOf(atoms []atom, n int) string {
	var shape [4]byte
	n = min(n, len(atoms))
	for i, a := range atoms[:n] {
		shape[i] = a.kind
	}
	return string(shape[:n])
}

func startsWith(atoms []atom, kind byte) bool { return len(atoms) > 0 && atoms[0].kind == kind }
