package ground

import (
	"slices"
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/detect"
)

// DatesNotIn returns the dates that src plainly states and other lacks in every reading.
func (src *Source) DatesNotIn(other *Source) []string {
	var missing []string
	for _, d := range src.Dates() {
		if _, found := other.dateIndex().first(d.Readings...); d.Plain && !found {
			missing = append(missing, d.Of(src.Text))
		}
	}
	return missing
}

// NumbersNotIn returns the numbers and phone numbers that src plainly states and
// other lacks in every spelling that is known here.
func (src *Source) NumbersNotIn(other *Source) []string {
	unmatched := slices.DeleteFunc(src.unmatched(other), func(n detect.Number) bool { return n.Weak })
	// Any language may write 1 as an article, and one whose words are not known may
	// spell a small number. Not so if other has a figure of its own in that place.
	_, knowsWords := other.numbers()
	figure := func(n detect.Number) bool {
		return !n.Spelled && !n.Weak || n.Spelled && !knowsWords && n.Readings[0] != "1"
	}
	if len(unmatched) > 0 && !slices.ContainsFunc(other.unmatched(src), figure) {
		unmatched = slices.DeleteFunc(unmatched, func(n detect.Number) bool {
			small, err := strconv.Atoi(n.Readings[0])
			return small == 1 || !knowsWords && (n.Spelled || err == nil && small >= 0 && small <= 20)
		})
	}
	var missing []string
	for _, n := range unmatched {
		missing = append(missing, n.Of(src.Text))
	}
	for _, span := range src.PhoneSpans(true) {
		if _, found := other.Find(span.Of(src.Text)); !found {
			missing = append(missing, span.Of(src.Text))
		}
	}
	return missing
}

func (src *Source) unmatched(other *Source) []detect.Number {
	var sharedDates []text.Span
	for _, d := range src.Dates() {
		if _, found := other.dateIndex().first(d.Readings...); found {
			sharedDates = append(sharedDates, d.Span)
		}
	}
	inSharedDate := text.Overlapping(sharedDates)
	excused := src.excusedNumbers(other)
	translated := src.translatedIn(other)
	var unmatched []detect.Number
	for _, n := range src.Numbers() {
		isKept := inSharedDate(n.Span) || other.has(n) || other.hasMonth(n, src.Text)
		if !isKept && !excused(n.Span) && !translated(n) {
			unmatched = append(unmatched, n)
		}
	}
	return unmatched
}

func (src *Source) has(n detect.Number) bool {
	x := src.numberIndex()
	has := func(key string) bool {
		_, found := x[key]
		return found || src.vocabulary().numbers[key]
	}
	whole := slices.ContainsFunc(n.Readings, has)
	parts := !slices.ContainsFunc(n.Parts, func(key string) bool { return !has(key) })
	if n.Clock == "" {
		return whole || len(n.Parts) > 0 && parts
	}
	if n.Definite { // 9 am is not 21:00, though either may be "9"
		_, whole = x.first(definiteHour+n.Clock[:2], eitherHour+n.Readings[0], eitherHour+n.Readings[len(n.Readings)-1])
	}
	return whole && (parts || strings.HasSuffix(n.Clock, "30") && src.vocabulary().half)
}

// hasMonth reports whether n, in s, is written as a month's number, and the source names that month.
func (src *Source) hasMonth(n detect.Number, s string) bool {
	month, _ := strconv.Atoi(n.Readings[0])
	after := strings.TrimPrefix(s[n.End:], " ")
	marked := strings.ContainsRune("月월/", text.RuneAt(after, 0)) ||
		text.RuneBefore(s, n.Start) == '/' || strings.HasSuffix(s[:n.Start], "háng ")
	return marked && month >= 1 && month <= 12 && src.vocabulary().months[month]
}
