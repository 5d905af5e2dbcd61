package detect

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
)

// centuries returns the years that a written one may be, the likeliest first.
func (r *dateReader) centuries(year int, standsFirst bool) []int {
	const buddhistEra = 543
	switch {
	case r.thai && year >= 40 && year < 100:
		return []int{2500 + year - buddhistEra, 1900 + year}
	case year < 40:
		return []int{2000 + year}
	case year < 69:
		return []int{1900 + year, 2000 + year}
	case year < 100:
		return []int{1900 + year}
	case year < 1000 || year > 2999:
		return nil
	case r.thai && year > 2300:
		return []int{year - buddhistEra}
	case year > 2400 && !standsFirst: // as ISO 8601 writes it, it is no Buddhist year
		return []int{year - buddhistEra, year}
	}
	return []int{year}
}

var buddhistMark = text.Pattern(`\bB\.?E\.? ?2[45]\d\d|\b2[45]\d\d \(?B\.?E\b`)

// countsAsThailand reports whether a text is in Thai or Lao, or marks a year as one of the Buddhist era.
func countsAsThailand(s string) bool {
	s = head(s, 32<<10)
	isThai := func(c rune) bool { return c >= 'ก' && c != '฿' && unicode.In(c, unicode.Thai, unicode.Lao) }
	marked := strings.Contains(s, "BE") || strings.Contains(s, "B.E")
	return strings.ContainsFunc(s, isThai) || marked && buddhistMark().MatchString(s)
}

// What may stand between a day and its year.
const (
	inTheYear = `(?i:in|en|im|nel|em|w|в|i)|(?i:(?:in|of) the year|im jahre?|des jahres|del? año|do ano|dell'anno|` +
		`de l'an(?:née)?)|[พค]\. ?ศ\.|ปี|B\.?E\.?|A\.?D\.?|سنة|عام`
	timeAndZone = `(?:at )?\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?(?i:[ap]\.?m\.?))?` +
		`(?: [A-Z]{1,5})?(?: ?[+-]\d\d(?::?\d\d)?)?,?`
	ownYear = `(1[5-9]\d\d|2[0145]\d\d)`
)

var (
	yearAfterWords = text.Pattern(`^\.?,? +(?:` + inTheYear + `|` + timeAndZone + `) +` + ownYear +
		`(?:$|[^\pL\d.,]|[.,](?:$|\D))`)
	yearBeforeWords = text.Pattern(`\b(?i:in|en|im jahre?|nel|em) ` + ownYear + `,? (?i:on|on the|le|el|am|il|op) $`)
)

// yearApart returns a year that belongs to a day though words or a time part them, as a list of one or none.
func (r *dateReader) yearApart(day text.Span) []atom {
	from := day.End
	m := yearAfterWords().FindStringSubmatchIndex(r.s[from:min(len(r.s), from+64)])
	if m == nil {
		from = max(0, day.Start-32)
		m = yearBeforeWords().FindStringSubmatchIndex(r.s[from:day.Start])
	}
	if m == nil {
		return nil
	}
	year := atom{Span: text.Span{Start: from + m[2], End: from + m[3]}, kind: fullYear}
	year.value, _ = strconv.Atoi(year.Of(r.s))
	return []atom{year}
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
	// The letter and the digits stand for the date, which may begin or end its sentence.
	if ends := sentenceEnd().FindAllStringIndex(before+"A", -1); ends != nil {
		before = before[min(len(before), ends[len(ends)-1][1]):]
	}
	if stop := sentenceEnd().FindStringIndex("000" + after); stop != nil {
		after = after[:stop[1]-len("000")]
	}
	var years []int
	if m := bareYear().FindStringSubmatchIndex(after); m != nil {
		year, _ := strconv.Atoi(after[m[2]:m[3]])
		if month >= 10 && namesEarlyMonth(after[:m[2]]) { // as in "30 December to 2 January 2025"
			year--
		}
		years = append(years, year)
	}
	if all := bareYear().FindAllStringSubmatch(before, -1); all != nil {
		year, _ := strconv.Atoi(all[len(all)-1][1])
		if month <= 3 && (strings.Contains(before, "12月") || strings.Contains(before, "Dec")) {
			year++
		}
		years = append(years, year)
	}
	return years
}

func namesEarlyMonth(s string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(text.Fold(s), notLetter), func(word string) bool {
		month := Month(word)
		return month > 0 && month <= 3
	})
}
