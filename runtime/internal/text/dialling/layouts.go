package dialling

import (
	_ "embed"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/conductor/conductor/runtime/internal/text"
)

//go:embed layouts.tsv
var layoutTable string

// layout is one way in which a country groups the digits of its numbers.
type layout struct {
	// trunk is the prefix that is written before them.
	trunk        string
	first, inUse func() *regexp.Regexp
}

// layouts are listed under the sizes of their groups, such as "3 4 4".
var layouts = sync.OnceValue(func() map[string][]layout {
	all := map[string][]layout{}
	for row := range rows(layoutTable) {
		inUse := text.Pattern(`^(?:` + row[1] + `)$`)
		for _, column := range row[2:] {
			sizes, first, _ := strings.Cut(column, "=")
			l := layout{first: text.Pattern(`^(?:` + first + `)`), inUse: inUse}
			if bare, hasTrunk := strings.CutPrefix(sizes, "T"); hasTrunk {
				sizes, l.trunk = bare, row[0]
			}
			all[sizes] = append(all[sizes], l)
		}
	}
	return all
})

// IsNational reports whether groups of digits are a fixed or mobile number of some country, as it is written there.
func IsNational(groups []string) bool {
	const longestTrunk = 2
	for size := 0; size <= min(longestTrunk, len(groups[0])); size++ {
		trunk, national := groups[0][:size], strings.Join(groups, "")[size:]
		for _, l := range layouts()[sizesOf(groups[0][size:], groups[1:])] {
			if l.trunk == trunk && l.first().MatchString(national) && l.inUse().MatchString(national) {
				return true
			}
		}
	}
	return false
}

func sizesOf(first string, rest []string) string {
	var sizes []string
	for _, group := range append([]string{first}, rest...) {
		if group != "" {
			sizes = append(sizes, strconv.Itoa(len(group)))
		}
	}
	return strings.Join(sizes, " ")
}
