// Package dialling knows the world's numbering plans. Start at FromAbroad and IsNational.
//
// Its tables are derived from libphonenumber's metadata, and are read when they are first needed. The library itself
// would add 13 ms to each start of the program.
package dialling

import (
	_ "embed"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/conductor/conductor/runtime/internal/text"
)

//go:generate go run ./generate

//go:embed plans.tsv
var planTable string

// plan is the rules for the numbers that follow one calling code.
type plan struct {
	lengths []string
	numbers func() *regexp.Regexp
	// trunk matches what is dialled only within the country, and is nil if nothing is.
	trunk func() *regexp.Regexp
	// rewrite replaces it if its last group has matched, as in Argentina, whose mobiles then gain a 9.
	rewrite string
}

// An empty column of a table has this in it.
const none = "-"

func rows(table string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for line := range strings.Lines(table) {
			if line[0] != '#' && !yield(strings.Split(strings.TrimRight(line, "\r\n"), "\t")) {
				return
			}
		}
	}
}

var plans = sync.OnceValue(func() map[string]plan {
	all := map[string]plan{}
	for row := range rows(planTable) {
		p := plan{lengths: strings.Fields(row[1]), numbers: text.Pattern(`^(?:` + row[2] + `)$`), rewrite: row[4]}
		if row[3] != none {
			p.trunk = text.Pattern(`^(?:` + row[3] + `)`)
		}
		all[row[0]] = p
	}
	return all
})

// CutCode parts the digits that follow a + into the calling code and the rest. The code is empty if it is unknown.
func CutCode(digits string) (code, national string) {
	const longestCode = 3
	for size := 1; size <= min(longestCode, len(digits)); size++ {
		if _, known := plans()[digits[:size]]; known {
			return digits[:size], digits[size:]
		}
	}
	return "", digits
}

// HasPossibleLength reports whether the digits that follow a + are as many as a number of their country has.
func HasPossibleLength(digits string) bool {
	code, national := CutCode(digits)
	return plans()[code].allowsLength(national)
}

// IsTooLong reports whether the digits that follow a + are more than any number of their country has.
func IsTooLong(digits string) bool {
	code, national := CutCode(digits)
	return code != "" && !slices.ContainsFunc(plans()[code].lengths, func(length string) bool {
		n, _ := strconv.Atoi(length)
		return n >= len(national)
	})
}

func (p plan) allowsLength(national string) bool {
	return slices.Contains(p.lengths, strconv.Itoa(len(national)))
}

// FromAbroad takes the trunk prefix, such as the 0 of +44 020, out of the digits that follow a +.
// If the writer set a zero apart, as in +44 (0)20, it goes even from a number that is not in use.
func FromAbroad(digits string, zeroApart bool) string {
	code, national := CutCode(digits)
	p, known := plans()[code]
	if !known {
		return digits
	}
	shorter := p.withoutTrunk(national)
	if zeroApart && shorter == national && !p.numbers().MatchString(national) { // in Italy it is a part of the number
		shorter = strings.TrimPrefix(national, "0")
	}
	return code + shorter
}

// withoutTrunk does as libphonenumber's parser does: it keeps digits that only look like a trunk prefix.
func (p plan) withoutTrunk(national string) string {
	if p.trunk == nil {
		return national
	}
	m := p.trunk().FindStringSubmatchIndex(national)
	if m == nil {
		return national
	}
	shorter := national[m[1]:]
	if p.rewrite != none && m[len(m)-1] >= 0 {
		shorter = string(p.trunk().ExpandString(nil, p.rewrite, national, m)) + shorter
	}
	if !p.allowsLength(shorter) || p.numbers().MatchString(national) && !p.numbers().MatchString(shorter) {
		return national
	}
	return shorter
}
