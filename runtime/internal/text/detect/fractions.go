package detect

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/cockroachdb/apd/v3"

	"github.com/conductor/conductor/runtime/internal/text"
)

var (
	slashed = text.Pattern(`^((?:(\d{1,3})[ -])?(\d\d?)[/⁄](\d\d?))(?:$|[^\d/.,]|[.,](?:\D|$))`)
	// After these, 1/2 means one out of two.
	outOfCue = text.Pattern(`(?i)\b(?:page|seite|p[aá]gina|step|part|day|week|round|attempt|score|rating|rated)[sd]?:? *$`)
	// The denominators of measures. With another, as in 4/5 and 7/10, it is more often a score or a day.
	measures = text.SetOf("2 3 4 8 16 32 64")
)

// fraction reads the likes of 1/2 and 1 3/4 at start, as one number.
func (r *numberReader) fraction(start int) (Number, bool) {
	rest := ahead(r.s, start)
	if before := text.RuneBefore(r.s, start); !strings.ContainsAny(head(rest, 9), "/⁄") ||
		before == '/' || isSpacedWordRune(before) {
		return Number{}, false
	}
	m := slashed().FindStringSubmatch(rest)
	if m == nil || m[3][0] == '0' || m[4][0] == '0' {
		return Number{}, false
	}
	n := Number{Span: text.Span{Start: start, End: start + len(m[1])}}
	whole, _ := strconv.ParseInt(m[2], 10, 64)
	numerator, _ := strconv.ParseInt(m[3], 10, 64)
	denominator, _ := strconv.ParseInt(m[4], 10, 64)
	next, _ := nextWord(r.s, n.End)
	inLowestTerms := denominator%2 == 1 || numerator%2 == 1
	if numerator >= denominator || next != "of" && (!measures[m[4]] || !inLowestTerms) {
		return Number{}, false
	}
	n.Readings = quotients(whole*denominator+numerator, denominator)
	n.Parts = strings.Fields(strings.Join(m[2:5], " "))
	lead := r.s[max(0, start-16):start]
	afterName := strings.HasSuffix(lead, " ") && unicode.IsLetter(text.RuneBefore(lead, len(lead)-1))
	if !outOfCue().MatchString(lead) && (next != "" || !afterName || m[2] != "") {
		n.Loose = n.Parts
	}
	if m[2] != "" && whole > 12 { // as likely a code or a count before a size
		n.Loose = nil
	}
	return n, true
}

// quotients returns a fraction's value or, if its digits have no end, the usual roundings.
func quotients(numerator, denominator int64) []string {
	const exactPlaces, scale = 6, 1_000_000
	if numerator*scale%denominator == 0 {
		return []string{Canonical(apd.New(numerator*scale/denominator, -exactPlaces))}
	}
	var roundings []string
	for places, power := int32(4), int64(10_000); places >= 2; places, power = places-1, power/10 {
		roundings = append(roundings, Canonical(apd.New((2*numerator*power+denominator)/(2*denominator), -places)))
	}
	return roundings
}
