package ground

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
)

// The 3 of 05/03/2025 and the 30 of 10:30 are no numbers of their own. They answer only for a field that asks for them.

// partNames are the words by which a field asks for a part of a date or a time.
var partNames = map[string]string{
	"year":   "year yyyy yy jahr année annee año ano anno jaar год 年",
	"month":  "month mm monat mois mes mês mese maand месяц 月",
	"day":    "day dd tag jour día dia giorno dag день 日",
	"hour":   "hour hours hh stunde heure hora ora uur час 時",
	"minute": "minute minutes min mm minuten minuto minuut минута 分",
}

// Part returns a date or a time that has v as the part which a field's name asks for, such as birth_month.
func (src *Source) Part(v *Value, field string) (text.Span, bool) {
	n, err := strconv.Atoi(v.key.text)
	if err != nil {
		return text.Span{}, false
	}
	var keys []string
	for _, word := range text.NameParts(field) {
		for part, names := range partNames {
			if slices.Contains(strings.Fields(names), strings.ToLower(word)) {
				keys = append(keys, part+strconv.Itoa(n))
			}
		}
	}
	slices.Sort(keys)
	return src.partIndex().first(keys...)
}

func (src *Source) indexParts() index {
	x := index{}
	add := func(at text.Span, digits []string, parts ...string) {
		for i, written := range digits {
			n, _ := strconv.Atoi(written)
			x.add(parts[i]+strconv.Itoa(n), at)
		}
	}
	for _, d := range src.Dates() {
		for _, reading := range d.Readings {
			add(d.Span, strings.Split(reading, "-"), "year", "month", "day")
			add(d.Span, []string{reading[2:4]}, "year")
		}
	}
	for _, n := range src.Numbers() {
		if n.Clock != "" {
			add(n.Span, strings.Split(n.Clock, ":"), "hour", "minute")
			add(n.Span, n.Readings[:1], "hour")
		}
	}
	return x
}

// datesInDigits returns where the plain dates without a word are.
func (src *Source) datesInDigits() []text.Span {
	var spans []text.Span
	for _, d := range src.Dates() {
		if d.Plain && !strings.ContainsFunc(d.Of(src.Text), unicode.IsLetter) {
			spans = append(spans, d.Span)
		}
	}
	return spans
}

var seconds = text.Pattern(`^:\d\d`)

// compounds returns where the dates in digits are, and the times that are no full hour.
func (src *Source) compounds() []text.Span {
	spans := src.datesInDigits()
	for _, n := range src.Numbers() {
		if n.Clock != "" && len(n.Parts) > 0 {
			_, after := src.around(n.Span)
			spans = append(spans, text.Span{Start: n.Start, End: n.End + len(seconds().FindString(after))})
		}
	}
	return merged(spans)
}

var fullYear = text.Pattern(`\d{4}`)

// addYears adds the years of the dates in digits, which mean the same on their own.
func (src *Source) addYears(x index) {
	years := map[string]bool{}
	for _, date := range src.datesInDigits() {
		if m := fullYear().FindStringIndex(date.Of(src.Text)); m != nil {
			at := text.Span{Start: date.Start + m[0], End: date.Start + m[1]}
			x.add(at.Of(src.Text), at)
			years[at.Of(src.Text)] = true
		}
	}
	for year := range years {
		slices.SortFunc(x[year], byStart)
	}
}
