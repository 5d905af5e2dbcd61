package detect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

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
	ordered    []ordered
	monthFirst bool // the likelier order of 03/04/2025
	yearFirst  bool // whether 25/03/04 may begin with its year
}

// Dates finds the dates in s. The days of a range, as in 3-4 May 2024, are one each.
func Dates(s string, profile *lang.Profile) []Date {
	r := &dateReader{s: s, monthFirst: profile.Suggests("en") || profile.Silent(), yearFirst: strings.ContainsFunc(s[:min(len(s), 1024)], text.Unspaced)}
	for chain := range chains(s, profile) {
		for i := 0; i < len(chain); {
			used := r.numeric(chain, i)
			if used == 0 {
				used = r.worded(chain[i:])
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

// add keeps those of the readings, each a year, a month and a day, that the calendar has.
func (r *dateReader) add(from, to atom, plain bool, readings ...[3]int) bool {
	d := Date{Span: text.Span{Start: from.Start, End: to.End}, Plain: plain}
	for _, ymd := range readings {
		for _, year := range centuries(ymd[0]) {
			t := time.Date(year, time.Month(ymd[1]), ymd[2], 0, 0, 0, 0, time.UTC)
			if iso := t.Format(time.DateOnly); int(t.Month()) == ymd[1] && t.Day() == ymd[2] && !slices.Contains(d.Readings, iso) {
				d.Readings = append(d.Readings, iso)
			}
		}
	}
	if len(d.Readings) > 0 {
		r.found = append(r.found, d)
	}
	return len(d.Readings) > 0
}

func centuries(year int) []int {
	switch {
	case year < 40:
		return []int{2000 + year}
	case year < 69:
		return []int{1900 + year, 2000 + year}
	case year < 100:
		return []int{1900 + year}
	case year < 1000 || year > 2999:
		return nil
	case year > 2400: // the Thai calendar
		return []int{year - 543, year}
	}
	return []int{year}
}

func kinds(atoms []atom, n int) string {
	var shape [4]byte
	for i, a := range atoms[:min(n, len(atoms))] {
		shape[i] = a.kind
	}
	return string(shape[:min(n, len(atoms))])
}

// numeric reads a date in digits alone at chain[i], and returns the atoms that it took.
func (r *dateReader) numeric(chain []atom, i int) int {
	if a := chain[i]; a.kind == '8' && a.value >= 19000000 && a.value < 21000000 {
		r.add(a, a, false, [3]int{a.value / 10000, a.value / 100 % 100, a.value % 100})
		return 1
	}
	shape := kinds(chain[i:], 3)
	if shape != "Ynn" && shape != "nnY" && shape != "nnn" {
		return 0
	}
	a, b, c, link := chain[i], chain[i+1], chain[i+2], chain[i+1].link
	joins := func(j int) bool { return j > 0 && j < len(chain) && chain[j].link == link && !chain[j].spaced }
	another := func(j int) bool { return j >= 0 && j+3 <= len(chain) && kinds(chain[j:], 3) == shape && shape != "nnn" }
	if c.link != link || !strings.ContainsRune("/.-", rune(link)) || b.spaced != c.spaced || b.spaced && shape == "nnn" || joins(i) && !another(i-3) || joins(i+3) && !another(i+3) {
		return 0
	}
	before := text.RuneBefore(r.s, a.Start)
	inCode := before == '#' || (before == '-' || before == '_' || before == '/') && text.IsASCIILetter(text.RuneBefore(r.s, a.Start-1))
	version := link == '.' && versionCue().MatchString(r.s[max(0, a.Start-12):a.Start])
	plain := !inCode && !version
	readings := [][3]int{{c.value, b.value, a.value}, {c.value, a.value, b.value}}
	switch {
	case shape == "Ynn":
		readings = [][3]int{{a.value, b.value, c.value}}
	case shape == "nnn" && (!c.padded || version):
		return 0
	case link == '.' && b.value <= 12: // those who write points put the day first
		readings = readings[:1]
	case r.monthFirst:
		slices.Reverse(readings)
	}
	if shape == "nnn" {
		if plain = plain && link == '/'; a.padded && (r.yearFirst || link == '-') {
			readings = append(readings, [3]int{a.value, b.value, c.value})
		}
	}
	if !r.add(a, c, plain && usualYear(a, c), readings...) {
		return 0
	}
	if plain && shape != "Ynn" && link != '.' {
		r.ordered = append(r.ordered, ordered{len(r.found) - 1, a.value, b.value})
	}
	return 3
}

// ordered is a date whose day and month may stand either way round.
type ordered struct{ index, first, second int }

// settleOrder reads 05/02 as the text's other dates show, if they all agree.
func (r *dateReader) settleOrder() {
	dayFirst := slices.ContainsFunc(r.ordered, func(o ordered) bool { return o.first > 12 })
	if monthFirst := slices.ContainsFunc(r.ordered, func(o ordered) bool { return o.second > 12 }); dayFirst == monthFirst {
		return
	}
	for _, o := range r.ordered {
		month := map[bool]int{true: o.second, false: o.first}[dayFirst]
		d := &r.found[o.index]
		if kept := slices.DeleteFunc(slices.Clone(d.Readings), func(iso string) bool { return iso[5:7] != fmt.Sprintf("%02d", month) }); len(kept) > 0 {
			d.Readings = kept
		}
	}
}

var versionCue = text.Pattern(`(?i)\b(?:version|ver\.?|build|release|firmware):? $`)

func usualYear(atoms ...atom) bool {
	return !slices.ContainsFunc(atoms, func(a atom) bool { return a.kind == 'Y' && (a.value < 1500 || a.value > 2199) })
}

// days returns the days at the start of atoms: one, or those of a range or a list.
func days(atoms []atom, kinds string) []atom {
	n := 0
	for n < min(len(atoms), 8) && strings.Contains(kinds, string(atoms[n].kind)) && atoms[n].value >= 1 && atoms[n].value <= 31 &&
		(n == 0 || strings.ContainsRune("r-,/", rune(atoms[n].link)) && atoms[n].value > atoms[n-1].value) {
		n++
	}
	return atoms[:n]
}

// worded reads a date with a month's name or CJK signs, and returns the atoms that it took.
func (r *dateReader) worded(atoms []atom) int {
	switch shape := kinds(atoms, 3); {
	case shape == "ymd", shape == "YMn" && atoms[1].link != ',' && kinds(atoms, 4) != "YMnY" && kinds(atoms, 4) != "YMnn":
		listed := days(atoms[2:], "nd")
		r.each(listed, atoms[1], atoms[:1], atoms[0], atoms[1+len(listed)])
		return 2 + len(listed)
	case strings.HasPrefix(shape, "md"):
		listed := days(atoms[1:], "d")
		r.each(listed, atoms[0], nil, atoms[0], atoms[len(listed)])
		return 1 + len(listed)
	case strings.HasPrefix(shape, "MY"), strings.HasPrefix(shape, "ym"):
		r.addMonth(atoms[0], atoms[1])
		return 2
	case shape[0] == 'M':
		return r.monthThenDays(atoms)
	}
	listed := days(atoms, "no")
	n := len(listed)
	if n == 0 || n == len(atoms) || atoms[n].kind != 'M' || atoms[n].link == ',' || atoms[n].link == 'r' {
		return 0
	}
	// In "Room 12 March 5, 2024" the day is the 5.
	if after := days(atoms[n+1:], "no"); len(after) > 0 && after[0].link == ' ' && kinds(atoms[n+1+len(after):], 1) == "Y" {
		return 0
	}
	year := yearAt(atoms[n+1:])
	r.each(listed, atoms[n], year, atoms[0], atoms[n+len(year)])
	return n + 1 + len(year)
}

func (r *dateReader) monthThenDays(atoms []atom) int {
	listed := days(atoms[1:], "no")
	// In "May 3 to 5 June" and "May 3, 24" the second number is no day of May.
	if n := len(listed); n > 1 && (kinds(atoms[1+n:], 1) == "M" && atoms[1+n].link == ' ' || listed[n-1].link == ',' && kinds(atoms[1+n:], 1) != "Y") {
		listed = listed[:n-1]
	}
	if len(listed) == 0 || listed[0].link == ',' || listed[0].link == 'r' {
		return 0
	}
	year := yearAt(atoms[1+len(listed):])
	r.each(listed, atoms[0], year, atoms[0], atoms[len(listed)+len(year)])
	return 1 + len(listed) + len(year)
}

// yearAt returns the year that atoms start with, as a list of one or none.
func yearAt(atoms []atom) []atom {
	if len(atoms) == 0 || atoms[0].link == 'r' {
		return nil
	}
	if a := atoms[0]; a.kind == 'Y' || a.kind == 'n' && a.padded && kinds(atoms[1:], 1) != "M" && (a.link == '\'' || !a.spaced || len(atoms) == 1) {
		return atoms[:1]
	}
	return nil
}

// each adds the listed days of a month. Without a year of their own, they may have one that their sentence names.
func (r *dateReader) each(listed []atom, month atom, year []atom, from, to atom) {
	var years []int
	plain := len(year) == 1 && !month.shy && (year[0].kind != 'n' || year[0].link == '\'' || !year[0].spaced) && (year[0].kind != 'y' || year[0].value > 1000)
	if len(year) == 1 {
		years = append(years, year[0].value)
	}
	if len(year) == 0 && !month.shy || len(year) == 1 && year[0].kind == 'n' && !plain {
		years = append(years, r.yearsNear(from.Start, to.End, month.value)...)
	}
	for i, day := range listed {
		var readings [][3]int
		for _, y := range years {
			readings = append(readings, [3]int{y, month.value, day.value})
		}
		// A number before a comma or a spaced dash may be something else, such as a room.
		last := listed[len(listed)-1]
		unsure := len(listed) > 1 && (last.link == ',' || last.link == '-' && last.spaced)
		beside := i == 0 && from == month || i == len(listed)-1 && from != month
		r.add(from, to, plain && (beside || !unsure), readings...)
	}
}

func (r *dateReader) addMonth(first, second atom) {
	year, month := second, first
	if first.kind == 'y' {
		year, month = first, second
	}
	if !month.shy && r.add(first, second, false, [3]int{year.value, month.value, 1}) {
		d := &r.found[len(r.found)-1]
		d.Readings = []string{d.Readings[0][:len("2006-01")]}
	}
}

var (
	bareYear    = text.Pattern(`(?:^|[^\d.,$€£#])((?:19|20)\d\d)\b`)
	sentenceEnd = text.Pattern(`(?:\pL{5}|\d{3}|\b\p{Ll}{2,4})[.!?]\s+\p{Lu}|[。！？]|\n\s*\n`)
)

// yearsNear returns the nearest year on either side of a date, within its sentence.
func (r *dateReader) yearsNear(start, end, month int) []int {
	const reach = 100
	before, after := r.s[max(0, start-reach):start], r.s[end:min(len(r.s), end+reach)]
	if !strings.Contains(before+after, "20") && !strings.Contains(before+after, "19") {
		return nil
	}
	if ends := sentenceEnd().FindAllStringIndex(before+"A", -1); ends != nil {
		before = before[min(len(before), ends[len(ends)-1][1]):]
	}
	if stop := sentenceEnd().FindStringIndex("000" + after); stop != nil {
		after = after[:stop[1]-len("000")]
	}
	var years []int
	if m := bareYear().FindStringSubmatchIndex(after); m != nil {
		year, _ := strconv.Atoi(after[m[2]:m[3]])
		// As in "30 December to 2 January 2025".
		if years = append(years, year); month >= 10 && slices.ContainsFunc(strings.FieldsFunc(text.Fold(after[:m[2]]), notLetter), func(word string) bool { return Month(word) > 0 && Month(word) <= 3 }) {
			years[0]--
		}
	}
	if all := bareYear().FindAllStringSubmatch(before, -1); all != nil {
		year, _ := strconv.Atoi(all[len(all)-1][1])
		if years = append(years, year); month <= 3 && (strings.Contains(before, "12月") || strings.Contains(before, "Dec")) {
			years[len(years)-1]++
		}
	}
	return years
}

func notLetter(r rune) bool { return !unicode.IsLetter(r) }
