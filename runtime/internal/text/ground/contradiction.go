package ground

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/detect"
)

// Contradiction returns the value that the text gives for a label, if v is not under that label and stands only as
// the value of something else. A value that a sentence has is never refused, for only its meaning could tell.
func (src *Source) Contradiction(v *Value, name string) (given text.Span, found bool) {
	b := src.label(name)
	if b.isPartial || len(b.stated)+len(b.qualified) == 0 || len(src.places(v)) == 0 {
		return given, false
	}
	if src.IsUnder(v, name) || src.isRounding(v, src.ValuesUnder(name)) {
		return given, false
	}
	kind := v.kind()
	ofKind := func(span text.Span) bool { return kindOf(span.Of(src.Text)) == kind }
	candidates := slices.Concat(b.stated, b.qualified)
	i := slices.IndexFunc(candidates, ofKind)
	if i < 0 || b.isSum && len(placesIn(b.alone, b.stated)) == 0 && src.isAnotherSum(v) {
		return given, false
	}
	page := src.layout()
	mayBeMeant := func(at text.Span) bool {
		clause, isLabelled := page.clauseAround(at)
		switch {
		case isProse(clause), strings.Contains(at.Of(src.Text), "\n"):
			return true
		case kind != aNumber: // a name or a date often has no label at all
			return !isLabelled
		}
		return b.dangles && page.shape(page.lineAt(at.Start)) == figures
	}
	return candidates[i], !slices.ContainsFunc(src.places(v), mayBeMeant)
}

// clauseAround returns the words beside a place, between the colons of its line, and whether one comes before it.
func (l *layout) clauseAround(at text.Span) (clause string, isLabelled bool) {
	before, after := l.beside(at)
	_, start, isLabelled := lastColon(before)
	if colon, _, found := colonIn(after); found {
		after = after[:colon]
	}
	return before[start:] + " " + after, isLabelled
}

// isRounding reports whether v is one of the given amounts as it is paid in coins of five cents.
func (src *Source) isRounding(v *Value, given []text.Span) bool {
	own, ok := src.figureIn(src.places(v)[0])
	return ok && v.kind() == aNumber && slices.ContainsFunc(given, func(at text.Span) bool {
		exact, ok := src.figureIn(at)
		return ok && exact != own && math.Round(exact*20)/20 == own && own != 0
	})
}

// figureIn returns the rough value of the first number in a span.
func (src *Source) figureIn(at text.Span) (float64, bool) {
	numbers := src.Numbers()
	i, _ := slices.BinarySearchFunc(numbers, at.Start+1, func(n detect.Number, from int) int { return n.End - from })
	if i == len(numbers) || numbers[i].Start >= at.End {
		return 0, false
	}
	figure, err := strconv.ParseFloat(numbers[i].Readings[0], 64)
	return figure, err == nil
}

// Labels of a sum of money, of which a text may use any where a field has another.
var sums = strings.Fields("total amount sum price cost balance betrag summe gesamt montant importe totale")

// isAnotherSum lets "Total: 120" answer for "amount", although the text has a "Tax amount" or a column of amounts.
func (src *Source) isAnotherSum(v *Value) bool {
	return slices.ContainsFunc(sums, func(other string) bool {
		return len(placesIn(src.places(v), src.ValuesUnder(other))) > 0
	})
}

func lastColon(s string) (start, end int, found bool) {
	for {
		from, to, more := colonIn(s[end:])
		if !more {
			return start, end, found
		}
		start, end, found = end+from, end+to, true
	}
}

// kind is a sort of value. A label that gives one sort says nothing against another: "Customer: 4412" is no name.
type kind int

const (
	someWords kind = iota
	aCode
	aNumber
	aDate
)

func (v *Value) kind() kind {
	if v.key.isNumber {
		return aNumber
	}
	return kindOf(v.key.text)
}

func kindOf(value string) kind {
	value = strings.Trim(value, ` "'*`)
	if !strings.ContainsFunc(value, unicode.IsDigit) {
		return someWords
	}
	const mostUnits = 1
	before, _, _ := strings.Cut(number().ReplaceAllString(value, "\x00"), "\x00")
	dates := New(value).Dates()
	switch {
	case len(dates) > 0 && len(wordsIn(value[:dates[0].Start])) <= mostUnits:
		return aDate
	case strings.Contains(value, ":"):
		return aCode
	case isFigures(value), len(wordsIn(before)) == 0 && len(wordsIn(value)) <= mostUnits:
		return aNumber
	}
	return aCode
}
