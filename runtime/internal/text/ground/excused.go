package ground

import (
	"strconv"
	"strings"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/detect"
)

// excusedNumbers returns a test for the numbers of src that other need not have as they stand:
// those of a list's items, and years that other writes in full.
func (src *Source) excusedNumbers(other *Source) func(text.Span) bool {
	var years []text.Span
	for _, year := range src.shortYears() {
		if other.has(detect.Number{Readings: []string{year.full}}) {
			years = append(years, year.Span)
		}
	}
	isYear, isItem := text.Overlapping(years), text.Overlapping(detect.ListNumbers(src.Text))
	return func(span text.Span) bool { return isYear(span) || isItem(span) }
}

// shortYear is a year without its century.
type shortYear struct {
	text.Span
	full string
}

var twoDigitYear = text.Pattern(`(?:\b((?:1\d|20)\d\d) ?[-–/] ?|(?:^|[\s(-])['’‘]|\bFY ?)(\d\d)(?:s?\b)`)

// shortYears reads the likes of 2011-12, '98 and FY24. One that may be of two centuries is given twice.
func (src *Source) shortYears() []shortYear {
	var years []shortYear
	s := src.Text
	for _, n := range src.Numbers() {
		if n.End-n.Start != 2 {
			continue
		}
		from := max(0, n.Start-len("2011 – "))
		if !strings.ContainsAny(s[from:n.Start], "-–/'’‘Y") {
			continue
		}
		for _, m := range twoDigitYear().FindAllStringSubmatchIndex(s[from:min(len(s), n.End+2)], -1) {
			if from+m[4] != n.Start {
				continue
			}
			if m[2] < 0 {
				years = append(years, shortYear{n.Span, "19" + n.Of(s)}, shortYear{n.Span, "20" + n.Of(s)})
			} else if end, ok := endOfYears(s[from+m[2]:from+m[3]], n.Of(s)); ok && !goesOnAsDate(s, n.End) {
				years = append(years, shortYear{n.Span, end})
			}
		}
	}
	return years
}

// endOfYears returns the last year of a range such as 1998-02, unless it is so far on that the digits are no year.
func endOfYears(first, short string) (string, bool) {
	start, _ := strconv.Atoi(first)
	last, _ := strconv.Atoi(short)
	length := (last - start%100 + 100) % 100
	return strconv.Itoa(start + length), length > 0 && (last > start%100 || length <= 20)
}

func goesOnAsDate(s string, at int) bool {
	return strings.ContainsRune("-/", text.RuneAt(s, at)) && text.IsDigit(text.RuneAt(s, at+1))
}
