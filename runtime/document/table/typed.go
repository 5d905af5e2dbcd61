package table

import (
	"cmp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/cockroachdb/apd/v3"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/detect"
)

// Readings are what a text means under each of two conventions, or "" where it is not valid.
type Readings [2]string

// The conventions of numbers.
const (
	DecimalPoint = iota
	DecimalComma
)

// The conventions of dates.
const (
	DayFirst = iota
	MonthFirst
)

// longestTyped is more than any number or date needs.
const longestTyped = 200

var (
	amount = text.Pattern(`^([^\d.,]*(?:\pL\. ?)?)([.,]?\d(?:[\d.,' ]*\d)?(?:[eE][-+]?\d{1,3})?)(?:[.,]-+|\.)?(\D*)$`)
	// In India the groups above the first have two digits.
	withPoint = text.Pattern(`^(\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?([eE].*)?$`)
	withComma = text.Pattern(`^(\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,(\d+))?([eE].*)?$`)
)

// ReadNumber reads such as 1.234,5, $12, (3.00) and 12%, and returns it as JSON spells it.
func ReadNumber(typed string) (r Readings) {
	match := amount().FindStringSubmatch(plain(typed))
	if match == nil {
		return r
	}
	negative, percent, ok := readAffixes(match[1], match[3])
	if !ok {
		return r
	}
	for convention, parts := range [][]string{
		withPoint().FindStringSubmatch(match[2]), withComma().FindStringSubmatch(match[2]),
	} {
		if parts == nil {
			continue
		}
		whole := strings.Map(func(r rune) rune { return keepIf(r, text.IsDigit(r)) }, parts[1])
		number, _, err := apd.NewFromString("0" + whole + "." + parts[2] + "0" + parts[3])
		if err != nil {
			continue
		}
		if percent {
			number.Exponent -= 2
		}
		number.Reduce(number)
		number.Negative = negative && !number.IsZero()
		r[convention] = number.Text('f')
	}
	return r
}

// readAffixes takes a sign, a percent sign and a currency around a number, and nothing else.
func readAffixes(before, after string) (negative, percent, ok bool) {
	signs := strings.Count(before+after, "-")
	if strings.Contains(before, "(") && strings.Contains(after, ")") {
		before, after = strings.Replace(before, "(", "", 1), strings.Replace(after, ")", "", 1)
		signs++
	}
	before, after = strings.Trim(before, "+- "), strings.Trim(after, "- ")
	percent = after == "%" && before == ""
	isMoney := before != "" && after == "" && isCurrency(before) || before == "" && isCurrency(after)
	return signs == 1, percent, signs <= 1 && (before+after == "" || percent || isMoney)
}

var currencySign = text.Pattern(`^(?:[A-Z]{0,2}\p{Sc}|[円元원]|zł|Kč|Ft|kr\.?|Fr\.|Rs\.?)$`)

func isCurrency(word string) bool { return currencySign().MatchString(word) || detect.IsCurrency(word) }

func keepIf(r rune, keep bool) rune {
	if keep {
		return r
	}
	return -1
}

// plain gives digits, spaces, dashes and apostrophes their ASCII forms.
func plain(typed string) string {
	if len(typed) > longestTyped {
		return ""
	}
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case r == '−' || text.IsDash(r):
			return '-'
		case text.IsApostrophe(r):
			return '\''
		}
		return keepIf(text.ASCIIDigit(text.Narrow(r)), !text.Invisible(r))
	}, typed))
}

var (
	timeOfDay = text.Pattern(`(?i)(?:T|,? +)(\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)? ?([AP]M)? ?(Z|UTC|[-+]\d\d:?\d\d)?$`)
	dateParts = text.Pattern(`^(?:\pL+\.?, )?(\d+|\pL+)(?:st|nd|rd|th|er)?(?:[-/., 年년]+(?:of |de )?)` +
		`(\d+|\pL+)(?:st|nd|rd|th)?(?:[-/., 月월]+(?:de )?)(\d+)[.日일]?$`)
	shortDate   = text.Pattern(`^(\d\d)[-/.]\d\d?[-/.]\d\d?(?:\D|$)`)
	compactDate = text.Pattern(`^((?:19|20)\d\d)(\d\d)(\d\d)$`)
)

// ReadDate reads such as 2025-03-04, 3/4/25 14:30 and 4 March 2025. It returns the form of a Date's Value, followed by
// the fraction of a second and the zone if they were typed.
func ReadDate(typed string) (r Readings) {
	date, clock := plain(typed), "T00:00:00"
	if match := timeOfDay().FindStringSubmatch(date); match != nil {
		date = strings.TrimSuffix(date, match[0])
		if clock = readClock(match); clock == "" {
			return r
		}
	}
	parts := dateParts().FindStringSubmatch(date)
	if parts == nil {
		if parts = compactDate().FindStringSubmatch(date); parts == nil {
			return r
		}
	}
	a, b, c := parts[1], parts[2], parts[3]
	switch {
	case len(a) == 4 && text.IsDigit(rune(a[0])):
		r[0] = dayOf(a, b, c)
		r[1] = r[0]
	case !text.IsDigit(rune(a[0])):
		r[0] = dayOf(c, a, b)
		r[1] = r[0]
	case !text.IsDigit(rune(b[0])):
		r[0] = dayOf(c, b, a)
		r[1] = r[0]
	default:
		r = Readings{DayFirst: dayOf(c, b, a), MonthFirst: dayOf(c, a, b)}
	}
	for i, day := range r {
		if day != "" {
			r[i] += clock
		}
	}
	return r
}

// ReadYearFirst reads such as 25-12-31, which ReadDate does not, as the last day of 2025. It returns "" for the rest.
func ReadYearFirst(typed string) string {
	match := shortDate().FindStringSubmatch(plain(typed))
	if match == nil {
		return ""
	}
	return ReadDate(fullYear(match[1]) + plain(typed)[len(match[1]):])[0]
}

func readClock(match []string) string {
	hour, _ := strconv.Atoi(match[1])
	switch half := strings.ToUpper(match[5]); {
	case half == "AM" && hour == 12:
		hour = 0
	case half == "PM" && hour < 12:
		hour += 12
	}
	moment, err := time.Parse(time.TimeOnly, strconv.Itoa(hour)+":"+match[2]+":"+cmp.Or(match[3], "00"))
	if err != nil {
		return ""
	}
	zone := strings.Replace(strings.ToUpper(match[6]), "UTC", "Z", 1)
	if len(zone) == len("+0100") {
		zone = zone[:3] + ":" + zone[3:]
	}
	return moment.Format("T15:04:05") + match[4] + zone
}

// fullYear takes a year of two digits to be from 1930 to 2029, as Excel does.
func fullYear(year string) string {
	switch {
	case len(year) != 2:
		return year
	case year < "30":
		return "20" + year
	}
	return "19" + year
}

// dayOf returns "" for a day that does not exist.
func dayOf(year, month, day string) string {
	if !text.IsDigit(rune(month[0])) {
		month = strconv.Itoa(detect.Month(text.Fold(month)))
	}
	moment, err := time.Parse("2006-1-2", fullYear(year)+"-"+month+"-"+day)
	if err != nil {
		return ""
	}
	return moment.Format(time.DateOnly)
}

// Key is what is left of a column's name without its case, spacing and punctuation.
func Key(name string) string {
	return strings.Map(func(r rune) rune { return keepIf(r, text.IsWordRune(r) && r != '_') }, text.Fold(name))
}
