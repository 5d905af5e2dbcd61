package detect

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/go-playground/locales"
	"github.com/go-playground/locales/ar"
	"github.com/go-playground/locales/ar_SY"
	"github.com/go-playground/locales/bg"
	"github.com/go-playground/locales/bn"
	"github.com/go-playground/locales/cs"
	"github.com/go-playground/locales/da"
	"github.com/go-playground/locales/de"
	"github.com/go-playground/locales/el"
	"github.com/go-playground/locales/en"
	"github.com/go-playground/locales/es"
	"github.com/go-playground/locales/fa"
	"github.com/go-playground/locales/fi"
	"github.com/go-playground/locales/fr"
	"github.com/go-playground/locales/he"
	"github.com/go-playground/locales/hi"
	"github.com/go-playground/locales/hu"
	"github.com/go-playground/locales/id"
	"github.com/go-playground/locales/it"
	"github.com/go-playground/locales/nb"
	"github.com/go-playground/locales/nl"
	"github.com/go-playground/locales/pl"
	"github.com/go-playground/locales/pt"
	"github.com/go-playground/locales/ro"
	"github.com/go-playground/locales/ru"
	"github.com/go-playground/locales/sk"
	"github.com/go-playground/locales/sv"
	"github.com/go-playground/locales/th"
	"github.com/go-playground/locales/tr"
	"github.com/go-playground/locales/uk"
	"golang.org/x/text/unicode/norm"

	"github.com/conductor/conductor/runtime/internal/text"
)

// month is a month's name. An ambiguous one is an abbreviation that may be an ordinary word, such as "set" or "ago".
type month struct {
	number    int
	ambiguous bool
}

var months = sync.OnceValue(func() map[string]month {
	all := map[string]month{
		"sept": {number: 9}, "jänner": {number: 1}, "maerz": {number: 3}, "mrz": {number: 3},
		"setiembre": {number: 9}, "अक्टूबर": {number: 10},
	}
	add := func(name string, m month) {
		name = strings.TrimRight(text.Fold(name), ".॰")
		unaccented := strings.Map(func(r rune) rune {
			if unicode.Is(unicode.Inherited, r) {
				return -1
			}
			return r
		}, norm.NFD.String(name))
		for _, spelling := range []string{name, unaccented} {
			if _, taken := all[spelling]; !taken && len(spelling) > 2 {
				all[spelling] = m
			}
		}
	}
	calendars := []locales.Translator{
		en.New(), fr.New(), de.New(), es.New(), pt.New(), it.New(), nl.New(), ru.New(), uk.New(), pl.New(), cs.New(),
		sk.New(), bg.New(), ro.New(), hu.New(), sv.New(), da.New(), nb.New(), fi.New(), el.New(), tr.New(), id.New(),
		ar.New(), ar_SY.New(), fa.New(), he.New(), hi.New(), bn.New(), th.New(),
	}
	for _, c := range calendars {
		for i, name := range c.MonthsWide() {
			add(name, month{number: i + 1})
			// CLDR has the form that goes with a day; Russian uses others alone.
			if c.Locale() == "ru" {
				stem := strings.TrimRight(name, "ая")
				for _, ending := range []string{"е", "ь", ""} {
					add(strings.Replace(stem+ending, "ме", "мае", 1), month{number: i + 1})
				}
			}
		}
	}
	for _, c := range calendars {
		for i, name := range c.MonthsAbbreviated() {
			add(name, month{i + 1, c.Locale() != "en" && len(name) < 5})
		}
	}
	return all
})

// Month returns the number of the month that a folded word names, or 0.
func Month(word string) int {
	m, ok := months()[word]
	if !ok { // Hebrew writes "in" on to the name
		m = months()[strings.TrimPrefix(word, "ב")]
	}
	if m.ambiguous {
		return 0
	}
	return m.number
}

var thaiMonths = sync.OnceValue(func() []string {
	return slices.Concat(th.New().MonthsWide(), th.New().MonthsAbbreviated())
})

// thaiMonthAt reads the month that s starts with. Thai puts no space after it, and points inside its short form.
func thaiMonthAt(s string) (number, size int) {
	if !unicode.Is(unicode.Thai, text.RuneAt(s, 0)) {
		return 0, 0
	}
	for i, name := range thaiMonths() {
		if strings.HasPrefix(s, name) {
			return i%12 + 1, len(name)
		}
	}
	return 0, 0
}
