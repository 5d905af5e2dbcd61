package detect

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/lang"
)

// Locale is how a writer means 1,250 and 03/04/2025. Its zero value leaves both to the text.
type Locale struct {
	decimalMark byte
	order       dateOrder
}

type dateOrder byte

const (
	eitherOrder dateOrder = iota
	dayThenMonth
	monthThenDay
)

var (
	// The countries that put the month first, and those in which both orders are in use.
	monthFirstRegions = text.SetOf("US AS GU MP PR UM VI MH FM PW PH")
	mixedRegions      = text.SetOf("CA PA KE ZA CN TW JP KR KP MN HU LT")
)

// ParseLocale reads a tag such as de or en-GB.
func ParseLocale(name string) (Locale, error) {
	tag, err := language.Parse(name)
	base, sure := tag.Base()
	if err != nil || sure != language.Exact {
		return Locale{}, fmt.Errorf("%q is not a locale such as de or en-GB", text.Shorten(name, 40))
	}
	l := Locale{decimalMark: '.'}
	if strings.Contains(message.NewPrinter(tag).Sprintf("%.1f", 0.5), ",") {
		l.decimalMark = ','
	}
	switch region, stated := tag.Region(); {
	case mixedRegions[region.String()], base.String() == "en" && stated != language.Exact:
	case monthFirstRegions[region.String()]:
		l.order = monthThenDay
	default:
		l.order = dayThenMonth
	}
	return l, nil
}

// localesByLanguage has the locales of each language that a profile can show. Spanish has two decimal marks.
var localesByLanguage = sync.OnceValue(func() map[string][]Locale {
	all := map[string][]Locale{}
	const tags = "en fr es es-MX pt it de nl sv da nb fi pl cs sk hr sr bs sl ro hu tr id ms vi ru uk bg mk"
	for tag := range strings.FieldsSeq(tags) {
		l, _ := ParseLocale(tag)
		all[tag[:2]] = append(all[tag[:2]], l)
	}
	return all
})

// localeOfLanguage returns what all the languages that a text may be in agree on.
func localeOfLanguage(s string, profile *lang.Profile) Locale {
	if profile.Silent() && strings.ContainsFunc(head(s, 1024), text.Unspaced) {
		return Locale{decimalMark: '.'}
	}
	var possible []Locale
	shown := profile.Suggests("en")
	hasGrammar := sync.OnceValue(func() bool { return usesCommonWord(head(s, 32<<10), profile) })
	for code, locales := range localesByLanguage() {
		if profile.Suggests(code) {
			possible = append(possible, locales...)
			shown = shown || profile.Shows(code) && hasGrammar()
		}
	}
	if !shown {
		return Locale{}
	}
	agreed := possible[0]
	for _, l := range possible {
		if l.decimalMark != agreed.decimalMark {
			agreed.decimalMark = 0
		}
		if l.order != agreed.order {
			agreed.order = eitherOrder
		}
	}
	return agreed
}

// usesCommonWord reports whether a text has a common word outside a name such as Los Angeles.
func usesCommonWord(s string, profile *lang.Profile) bool {
	opensWithOne := false
	for word, span := range text.Runs(s) {
		isCommon, isLower := len(word) > 1 && profile.IsCommon(word), unicode.IsLower(text.RuneAt(s, span.Start))
		if isLower && (isCommon || opensWithOne && len(word) > 3) {
			return true
		}
		opensWithOne = opensWithOne || isCommon && span.Start == 0
	}
	return false
}

// shownMarks is the decimal mark that a text shows in each way, or 0.
type shownMarks struct {
	// certain is from the likes of 1,250.50. likely is from the likes of 2.5, which may be a version or a list.
	certain, likely, byLanguage byte
}

func readMarks(s string, profile *lang.Profile) shownMarks {
	var certain, likely [256]bool
	for i := 0; ; {
		i = text.Skip(s, i, func(c rune) bool { return !unicode.IsDigit(c) })
		if i == len(s) {
			break
		}
		run := readDigits(s, i)
		i = run.end
		if !strings.ContainsAny(run.marks, ".,") || len(run.readings()) != 1 {
			continue
		}
		switch last := run.marks[len(run.marks)-1]; {
		case len(run.marks) == 1:
			likely[last] = true
		case last != run.marks[0]:
			certain[last] = true
		case last == ',':
			certain['.'] = true
		case len(run.groups) != len("IPv4"):
			certain[','] = true
		}
	}
	return shownMarks{onlyMark(&certain), onlyMark(&likely), localeOfLanguage(s, profile).decimalMark}
}

func onlyMark(seen *[256]bool) byte {
	switch {
	case seen['.'] == seen[',']:
		return 0
	case seen['.']:
		return '.'
	}
	return ','
}

func (m shownMarks) decimalMark() byte {
	switch {
	case m.certain != 0:
		return m.certain
	case m.likely == 0:
		return m.byLanguage
	case m.byLanguage == 0 || m.byLanguage == m.likely:
		return m.likely
	}
	return 0
}

var (
	reversibleDate = text.Pattern(`^(\d\d?) ?[/.-] ?(\d\d?)(?: ?[/.-] ?\d+)?$`)
	datePattern    = text.Pattern(`(?i)\b(?:(dd|tt|jj|gg)[/.-]mm|mm[/.-]dd)[/.-](?:yy|jj|aa)`)
	// A state and a ZIP code, as in "Salem, OR 97301".
	usAddress = text.Pattern(`\p{Ll}, [A-Z]{2} \d{5}\b`)
)

// SettleDates keeps one reading of each date such as 03/04/2025, if the locale or else the text gives the order.
func (l Locale) SettleDates(s string, profile *lang.Profile, dates []Date) []Date {
	order := sync.OnceValue(func() dateOrder {
		if l.order != eitherOrder {
			return l.order
		}
		return shownOrder(s, profile)
	})
	for i, d := range dates {
		if len(d.Readings) < 2 {
			continue
		}
		m := reversibleDate().FindStringSubmatch(text.ASCIIDigits(d.Of(s)))
		if m == nil || order() == eitherOrder {
			continue
		}
		month, _ := strconv.Atoi(m[2])
		if order() == monthThenDay {
			month, _ = strconv.Atoi(m[1])
		}
		dates[i].keepMonth(month)
	}
	return dates
}

// shownOrder goes by a pattern such as DD/MM/YYYY, or else by the language and by signs of a country.
func shownOrder(s string, profile *lang.Profile) dateOrder {
	s = head(s, 32<<10)
	if m := datePattern().FindStringSubmatch(s); m != nil && m[1] != "" {
		return dayThenMonth
	} else if m != nil {
		return monthThenDay
	}
	dayFirst := localeOfLanguage(s, profile).order == dayThenMonth ||
		strings.ContainsAny(s, "£€₹") && !strings.Contains(s, "$")
	switch inUS := usAddress().MatchString(s); {
	case dayFirst && !inUS:
		return dayThenMonth
	case inUS && !dayFirst:
		return monthThenDay
	}
	return eitherOrder
}

// keepMonth drops the readings in other months, unless that would leave none.
func (d *Date) keepMonth(month int) {
	inOtherMonth := func(iso string) bool { return iso[len("2006-"):len("2006-01")] != fmt.Sprintf("%02d", month) }
	if kept := slices.DeleteFunc(slices.Clone(d.Readings), inOtherMonth); len(kept) > 0 {
		d.Readings = kept
	}
}
