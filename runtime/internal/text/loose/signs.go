package loose

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/conductor/conductor/runtime/value"
)

// neighbours are two words in a row.
type neighbours struct{ first, second string }

// changedSigns names a string of given that has other signs between two words than the text has, or gives "".
// Quotes, commas and brackets may be JSON's own, so tokens leave them out. Within one string they are its content.
func (d *Document) changedSigns(path string, given *node) (difference string) {
	written := map[neighbours][]string{}
	for words, signs := range signsBetween(d.text) {
		if !slices.Contains(written[words], signs) {
			written[words] = append(written[words], signs)
		}
	}
	given.walk("", func(at string, n *node) {
		own, _ := n.value.(string)
		for words, signs := range signsBetween(own) {
			// Words that the text does not have in a row were escaped there, or had a comment between them.
			if known := written[words]; difference == "" && known != nil && !slices.Contains(known, signs) {
				difference = fmt.Sprintf("%s.%s should have %s between %s and %s, as the text has",
					path, at, value.Brief(known[0]), value.Brief(words.first), value.Brief(words.second))
			}
		}
	})
	return difference
}

// Quotes of all kinds are one, and a doubled quote is how some formats escape it.
var (
	plainQuotes   = strings.NewReplacer(`\`, "", "'", `"`, "“", `"`, "”", `"`, "‘", `"`, "’", `"`)
	doubledQuotes = strings.NewReplacer(`""`, `"`)
)

func signsBetween(s string) iter.Seq2[neighbours, string] {
	return func(yield func(neighbours, string) bool) {
		words := piece().FindAllStringIndex(s, -1)
		for i := 1; i < len(words); i++ {
			before, after := words[i-1], words[i]
			signs := strings.Join(strings.Fields(s[before[1]:after[0]]), "")
			signs = doubledQuotes.Replace(plainQuotes.Replace(signs))
			if !yield(neighbours{s[before[0]:before[1]], s[after[0]:after[1]]}, signs) {
				return
			}
		}
	}
}
