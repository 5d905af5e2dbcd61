package registry

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Suggest returns the end of a message about an unknown name: the valid name
// that was probably meant, else the choices when they are few, else "".
func Suggest(name string, valid []string) string {
	if best := Nearest(name, valid); best != "" {
		return fmt.Sprintf("; did you mean %q?", best)
	}
	if len(valid) == 0 || len(valid) > 12 {
		return ""
	}
	return "; choose from " + strings.Join(valid, ", ")
}

// Nearest returns the valid name that name is a likely misspelling of, or "".
func Nearest(name string, valid []string) string {
	const longest = 100
	if len(name) > longest {
		return ""
	}
	typed := looseName(name)
	// A swap of two letters counts as two edits.
	mostEdits := min(3, max(1, utf8.RuneCountInString(typed)/2))
	best, least := "", mostEdits+1
	for _, candidate := range valid {
		if distance := levenshtein.ComputeDistance(typed, looseName(candidate)); distance < least {
			best, least = candidate, distance
		}
	}
	return best
}

var separators = strings.NewReplacer("_", "", "-", "")

func looseName(name string) string { return separators.Replace(strings.ToLower(name)) }
