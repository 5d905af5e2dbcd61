package detect

import (
	_ "embed"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/lang"
)

// Each line has a language, a unit, and its folded names, with _ between their words. ../tables derives it from CLDR.
//
//go:embed units.txt
var unitNames string

type unit struct {
	dimension string
	size      float64
	imperial  bool
}

// A speed counts as the length that is covered in an hour, since "km/h" is often said as "km an hour".
var units = map[string]unit{
	"kilometer": {"m", 1000, false}, "meter": {"m", 1, false}, "centimeter": {"m", 0.01, false},
	"millimeter": {"m", 0.001, false}, "kilometer-per-hour": {"m", 1000, false},
	"mile": {"m", 1609.344, true}, "yard": {"m", 0.9144, true}, "foot": {"m", 0.3048, true}, "inch": {"m", 0.0254, true},
	"mile-per-hour": {"m", 1609.344, true},
	"kilogram":      {"g", 1000, false}, "gram": {"g", 1, false},
	"pound": {"g", 453.592, true}, "ounce": {"g", 28.3495, true}, "stone": {"g", 6350.29, true},
	"hectare": {"ha", 1, false}, "acre": {"ha", 0.404686, true},
	"liter": {"l", 1, false}, "milliliter": {"l", 0.001, false}, "gallon": {"l", 3.78541, true}, "pint": {"l", 0.5, true},
	"degree": {"°", 1, false},
}

// Measure is an amount in metres, grams, hectares, litres or degrees.
type Measure struct {
	// Start is where its number starts.
	Start int
	// Kind has its dimension and its system of units, and Converted is the kind of the other system.
	Kind, Converted string
	// Slack is by how much the amount may be rounded.
	Amount, Slack float64
}

func (u unit) measure(start int, amount float64) Measure {
	const rounding = 0.08
	slack := rounding * math.Abs(amount)
	if !u.imperial && amount >= 2 && amount == math.Trunc(amount) {
		slack = max(slack, 0.6)
	}
	kind := func(imperial bool) string { return u.dimension + strconv.FormatBool(imperial) }
	return Measure{start, kind(u.imperial), kind(!u.imperial), amount * u.size, slack * u.size}
}

var (
	celsius    = text.Pattern(`^[ -]?(?:degrees? |[°º] ?)C`)
	difference = text.Pattern(`^\D{0,24}\b(?:difference|warmer|colder|cooler|higher|lower|average|normal)`)
)

// inFahrenheit gives what degrees come to if they are those of Fahrenheit, by the words after their number.
func inFahrenheit(start int, degrees float64, after string) []Measure {
	fahrenheit := unit{"°", 1 / 1.8, true}
	switch {
	case celsius().MatchString(after):
		return nil
	case difference().MatchString(after):
		return []Measure{fahrenheit.measure(start, degrees)}
	}
	return []Measure{fahrenheit.measure(start, degrees-32)}
}

type unitName struct{ name, unit string }

// asTyped gives a name its spaces, and for the Hebrew signs of an abbreviation the quotes that people type.
var asTyped = strings.NewReplacer("_", " ", "״", `"`, "׳", "'")

// unitReader knows the names of units in the languages that a text may be in.
type unitReader map[rune][]unitName // by first letter

func newUnitReader(profile *lang.Profile) unitReader {
	codes := append(profile.Languages(), "en")
	u := unitReader{'k': {{"kilo", "kilogram"}}}
	for line := range strings.Lines(unitNames) {
		if code, rest, _ := strings.Cut(line, " "); slices.Contains(codes, code) {
			unit, names, _ := strings.Cut(rest, ":")
			for name := range strings.FieldsSeq(names) {
				// These short names of inch and stone are more often a word or an ending.
				if first := text.RuneAt(name, 0); name != "in" && name != "st" {
					u[first] = append(u[first], unitName{asTyped.Replace(name), unit})
				}
			}
		}
	}
	return u
}

// at returns the unit that is named at i, or "". A long name may have another ending.
func (u unitReader) at(s string, i int) string {
	if strings.ContainsAny(head(s[i:], len(" °")), "°º") {
		return "degree"
	}
	found, end := "", 0
	rest := text.Fold(strings.ToValidUTF8(head(s[i:], 64), ""))
	rest = asTyped.Replace(strings.TrimLeft(rest, "- "))
	for _, candidate := range u[text.RuneAt(rest, 0)] {
		name := candidate.name
		last, size := utf8.DecodeLastRuneInString(name)
		switch letters := utf8.RuneCountInString(name); {
		case letters > 4 && !text.Unspaced(last):
			name = name[:len(name)-size]
		case letters < 4 && isSpacedWordRune(last) && isSpacedWordRune(text.RuneAt(rest, len(name))):
			continue
		}
		if strings.HasPrefix(rest, name) && len(name) > end {
			found, end = candidate.unit, len(name)
		}
	}
	return found
}

// UnitNames returns a language's folded names for some common units.
func UnitNames(code string) map[string]bool {
	names := map[string]bool{}
	for line := range strings.Lines(unitNames) {
		if heading, list, _ := strings.Cut(line, ":"); strings.HasPrefix(heading, code+" ") {
			maps.Copy(names, text.SetOf(list))
		}
	}
	return names
}

var unitAlone = text.Pattern(`(?i)\b(half )?an? (mile|yard|foot|inch|pound|ounce|acre|gallon|pint)\b`)

// Measures finds the numbers of s that have a unit. The start of a range has the unit of its end.
func Measures(s string, numbers []Number, profile *lang.Profile) []Measure {
	var found []Measure
	add := func(start int, name string, amount float64) {
		found = append(found, units[name].measure(start, amount))
	}
	english := slices.Index(profile.Languages(), "en") == 0
	reader := newUnitReader(profile)
	following := "" // the unit of the next number
	for i, n := range slices.Backward(numbers) {
		name := reader.at(s, n.End)
		if english && n.End-n.Start == 2 && strings.HasPrefix(s[n.End-1:], "0s") { // highs in the 80s
			name = "degree"
		}
		next := Number{Span: text.Span{Start: math.MaxInt}}
		if i+1 < len(numbers) {
			next = numbers[i+1]
		}
		const longestLink = len(" and ") + 4
		isNear := next.Start >= n.End && next.Start-n.End <= longestLink
		if name == "" && isNear && !strings.ContainsFunc(s[n.End:next.Start], isListMark) {
			name = following
		}
		following = name
		for _, reading := range n.Readings {
			amount, err := strconv.ParseFloat(reading, 64)
			if err != nil || units[name].size == 0 {
				continue
			}
			add(n.Start, name, amount)
			if english && name == "degree" {
				found = append(found, inFahrenheit(n.Start, amount, head(s[n.End:], 48))...)
			}
			if name == "foot" && isNear { // 6 foot 2
				inches, _ := strconv.ParseFloat(next.Readings[0], 64)
				add(n.Start, name, amount+inches/12)
				add(next.Start, name, amount+inches/12)
			}
		}
	}
	for _, m := range unitAlone().FindAllStringSubmatch(s, -1) {
		amount := 1.0
		if m[1] != "" {
			amount = 0.5
		}
		add(-1, strings.ToLower(m[2]), amount)
	}
	return found
}

func isListMark(r rune) bool { return unicode.IsPunct(r) && !text.IsDash(r) && r != '〜' }
