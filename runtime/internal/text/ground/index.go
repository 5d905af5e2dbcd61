package ground

import (
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/dialling"
)

// index gives the places of each value, in order.
type index map[string][]text.Span

func (x index) add(key string, span text.Span) {
	if places := x[key]; len(places) == 0 || places[len(places)-1] != span {
		x[key] = append(places, span)
	}
}

func (x index) first(keys ...string) (text.Span, bool) {
	for _, key := range keys {
		if places := x[key]; len(places) > 0 {
			return places[0], true
		}
	}
	return text.Span{}, false
}

// overlapping returns those of the spans that overlap another. They must be in order, and apart.
func overlapping(spans []text.Span, other text.Span) []text.Span {
	from := sort.Search(len(spans), func(i int) bool { return spans[i].End > other.Start })
	to := sort.Search(len(spans), func(i int) bool { return spans[i].Start >= other.End })
	return spans[from:max(from, to)]
}

// indexValues holds only what a number is as a whole. indexNumbers also holds what a retelling may make of it.
func (src *Source) indexValues() index {
	x := index{}
	for _, n := range src.Numbers() {
		if src.isInCode(n) || src.inCompound()(n.Span) {
			continue
		}
		for _, key := range n.Values() {
			x.add(key, n.Span)
		}
		from := n.Start
		for _, part := range n.Parts {
			at := n.Span
			if i := strings.Index(src.Text[from:n.End], part); i >= 0 {
				at = text.Span{Start: from + i, End: from + i + len(part)}
				from = at.End
			}
			if !slices.Contains(n.Loose, part) {
				x.add(part, at)
			}
		}
	}
	src.addYears(x)
	return x
}

func (src *Source) indexNumbers() index {
	x := index{}
	for _, n := range src.Numbers() {
		for _, keys := range [][]string{n.Readings, n.Parts} {
			for _, key := range keys {
				x.add(key, n.Span)
			}
		}
		if n.Clock != "" {
			x.add(n.Clock, n.Span)
			for _, day := range src.dayOf(n.Span) {
				x.add(day+"T"+n.Clock, n.Span)
			}
		}
		if n.Definite {
			x.add(definiteHour+n.Clock[:2], n.Span)
		} else if len(n.Readings[0]) <= 2 {
			x.add(eitherHour+n.Readings[0], n.Span)
		}
	}
	return x
}

// The starts of the keys for an hour of a known half of the day, and for a number that may be one of either half.
const definiteHour, eitherHour = "@", "?"

// dayOf returns the readings of the date that a time belongs to.
// That is the one after it in the same clause, or else the one before.
func (src *Source) dayOf(clock text.Span) []string {
	dates := src.Dates()
	i := sort.Search(len(dates), func(i int) bool { return dates[i].Start >= clock.End })
	near := func(from, to int) bool {
		return to-from < 24 && !strings.ContainsAny(strings.ReplaceAll(src.Text[from:max(from, to)], ".m.", ""), ".;\n")
	}
	if i < len(dates) && (i == 0 || near(clock.End, dates[i].Start) && !near(dates[i-1].End, clock.Start)) {
		return dates[i].Readings
	}
	if i > 0 {
		return dates[i-1].Readings
	}
	return nil
}

func (src *Source) indexDates() index {
	x := index{}
	for _, d := range src.Dates() {
		for _, reading := range d.Readings {
			x.add(reading, d.Span)
			x.add(reading[:len("2006-01")], d.Span)
		}
	}
	return x
}

// indexPhones holds each number as it may be dialled: from abroad, or without its country code.
func (src *Source) indexPhones() index {
	x := index{}
	for _, p := range src.Phones() {
		digits, abroad := strings.CutPrefix(p.Digits, "+")
		if !abroad {
			digits, abroad = strings.CutPrefix(digits, "00")
		}
		forms := []string{p.Digits, digits}
		if abroad {
			_, national := dialling.CutCode(digits)
			forms = append(forms, "+"+digits, "00"+digits, national, "0"+national)
		} else if len(digits) == 11 && digits[0] == '1' && !unicode.IsDigit(text.RuneAt(src.Text, p.Start+1)) {
			forms = append(forms, "+"+digits, digits[1:])
		}
		for _, form := range forms {
			x.add(form+"x", p.Span)
			x.add(form+"x"+p.Extension, text.Span{Start: p.Start, End: p.FullEnd})
		}
	}
	return x
}

func (src *Source) indexAddresses() index {
	x := index{}
	for _, span := range src.Emails() {
		x.add(text.Fold(span.Of(src.Text)), span)
	}
	for _, spelled := range src.Spelled() {
		x.add(text.Fold(spelled.Address), spelled.Span)
	}
	for _, span := range src.URLs() {
		x.add(urlKey(span.Of(src.Text)), span)
	}
	return x
}

// urlKey ignores the case of the host and a last slash. The case of a path matters.
func urlKey(url string) string {
	scheme, rest, _ := strings.Cut(url, "://")
	host, path, _ := strings.Cut(rest, "/")
	return strings.TrimSuffix(strings.ToLower(scheme+"://"+host)+"/"+path, "/")
}
