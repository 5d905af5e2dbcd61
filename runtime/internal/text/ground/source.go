// Package ground finds values in the text that they are said to come from. Start at New and Source.Find.
// labels.go and rows.go say where a value stands.
// compare.go and names.go say which dates, numbers and names of one text another lacks.
package ground

import (
	"strings"
	"sync"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/detect"
	"github.com/conductor/conductor/runtime/internal/text/lang"
)

// Source is a text. What is in it is found when first asked for, and kept.
type Source struct {
	Text      string
	Profile   func() *lang.Profile
	Dates     func() []detect.Date
	Phones    func() []detect.Phone
	Emails    func() []text.Span
	Spelled   func() []detect.SpelledEmail
	URLs      func() []text.Span
	Sentences func() []text.Span

	numbers func() ([]detect.Number, bool)
	// The tokens as written, with words joined across line ends, with numbers and dates by value, and without
	// punctuation or spacing.
	plain, unwrapped, valued, bare func() *stream
	// Each index gives the places of a value, in its one spelling.
	valueIndex, numberIndex, dateIndex, phoneIndex, addressIndex, partIndex func() index

	inNumber, inDate, inCompound, inPlainPhone func() func(text.Span) bool
	wraps                                      func() bool
	vocabulary                                 func() *vocabulary
	layout                                     func() *layout

	locale   detect.Locale
	placesOf map[valueKey][]text.Span
	labels   map[string]*label
}

var brokenWord = text.Pattern(`\pL[-‐‑\x{AD}]\s`)

// New returns a source for s.
func New(s string) *Source { return NewIn(s, detect.Locale{}) }

// NewIn returns a source whose numbers and dates are written as in a locale.
func NewIn(s string, locale detect.Locale) *Source {
	s = text.CRAsLF(s)
	src := &Source{Text: s, locale: locale}
	src.Profile = sync.OnceValue(func() *lang.Profile { return lang.Read(s) })
	src.Dates = sync.OnceValue(func() []detect.Date {
		return locale.SettleDates(s, src.Profile(), detect.Dates(s, src.Profile()))
	})
	src.Phones = sync.OnceValue(func() []detect.Phone { return detect.Phones(s, src.Dates()) })
	src.Emails = sync.OnceValue(func() []text.Span { return detect.Emails(s) })
	src.Spelled = sync.OnceValue(func() []detect.SpelledEmail { return detect.SpelledEmails(s) })
	src.URLs = sync.OnceValue(func() []text.Span { return detect.URLs(s) })
	src.Sentences = sync.OnceValue(func() []text.Span { return detect.Sentences(s, src.Profile()) })
	src.numbers = sync.OnceValues(src.findNumbers)
	src.plain = sync.OnceValue(func() *stream { return newStream(text.Tokens(s)) })
	src.unwrapped = sync.OnceValue(func() *stream { return newStream(unwrappedTokens(s)) })
	src.valued = sync.OnceValue(func() *stream { return newStream(src.valuedTokens()) })
	src.bare = sync.OnceValue(func() *stream { return newBareStream(s) })
	src.layout = sync.OnceValue(func() *layout { return newLayout(s) })
	src.valueIndex = sync.OnceValue(src.indexValues)
	src.numberIndex = sync.OnceValue(src.indexNumbers)
	src.dateIndex = sync.OnceValue(src.indexDates)
	src.phoneIndex = sync.OnceValue(src.indexPhones)
	src.addressIndex = sync.OnceValue(src.indexAddresses)
	src.partIndex = sync.OnceValue(src.indexParts)
	src.inCompound = sync.OnceValue(func() func(text.Span) bool { return text.Overlapping(src.compounds()) })
	src.vocabulary = sync.OnceValue(src.readVocabulary)
	src.inPlainPhone = sync.OnceValue(func() func(text.Span) bool { return text.Overlapping(src.PhoneSpans(true)) })
	src.inNumber = sync.OnceValue(func() func(text.Span) bool {
		var spans []text.Span
		for _, n := range src.Numbers() {
			if !n.Spelled && (n.Parts == nil || n.Loose != nil) {
				spans = append(spans, n.Span)
			}
		}
		return text.Overlapping(spans)
	})
	src.inDate = sync.OnceValue(func() func(text.Span) bool {
		var spans []text.Span
		for _, d := range src.Dates() {
			spans = append(spans, d.Span)
		}
		return text.Overlapping(spans)
	})
	src.wraps = sync.OnceValue(func() bool { return brokenWord().MatchString(s) })
	return src
}

// Numbers returns the numbers, apart from the digits of addresses and phone numbers.
func (src *Source) Numbers() []detect.Number {
	numbers, _ := src.numbers()
	return numbers
}

// Quantities returns the likeliest value of each number that plainly states one: no time, date, version or code.
func (src *Source) Quantities() []string {
	var dates []text.Span
	for _, date := range src.Dates() {
		if date.Plain {
			dates = append(dates, date.Span)
		}
	}
	inDate := text.Overlapping(dates)
	var found []string
	for _, n := range src.Numbers() {
		values := n.Values()
		if len(values) == 0 || n.Weak || n.Clock != "" || inDate(n.Span) || src.isInCode(n) {
			continue
		}
		if isVersion := strings.Count(values[0], ".") > 1; !isVersion {
			found = append(found, values[0])
		}
	}
	return found
}

func (src *Source) isInCode(n detect.Number) bool { return !n.Spelled && src.numberInCode(n.Span) }

func (src *Source) findNumbers() ([]detect.Number, bool) {
	numbers, knowsWords := detect.Numbers(src.Text, src.Profile(), src.locale)
	if len(numbers) == 0 {
		return nil, knowsWords
	}
	inURL, inEmail, inPhone := text.Overlapping(src.URLs()), text.Overlapping(src.Emails()), src.inPlainPhone()
	kept := numbers[:0]
	for _, n := range numbers {
		if !inURL(n.Span) && !inEmail(n.Span) && !inPhone(n.Span) {
			kept = append(kept, n)
		}
	}
	return kept, knowsWords
}

// PhoneSpans returns where the phone numbers are: the plain ones only, or all that may be one.
func (src *Source) PhoneSpans(plainOnly bool) []text.Span {
	var spans []text.Span
	for _, p := range src.Phones() {
		if p.Plain || !plainOnly {
			spans = append(spans, p.Span)
		}
	}
	return spans
}
