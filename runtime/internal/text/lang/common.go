// Package lang knows languages by their names, their scripts, their runs of letters and their function words.
// Start at Read, which profiles a text, and at Codes, which reads the name of a language.
package lang

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/conductor/conductor/runtime/internal/text"
)

// Each line has the codes of some close languages, and their function words: articles, pronouns and the like.
//
//go:embed common.txt
var commonWords string

// families is a set of the lines of common.txt.
type families uint32

const english families = 1

type vocabulary struct {
	words map[string]families
	codes map[string]families
	count int
}

var common = sync.OnceValue(func() vocabulary {
	v := vocabulary{words: map[string]families{}, codes: map[string]families{}}
	for line := range strings.Lines(commonWords) {
		codes, words, _ := strings.Cut(line, ":")
		for code := range strings.FieldsSeq(codes) {
			v.codes[code] = 1 << v.count
		}
		for word := range strings.FieldsSeq(text.Fold(words)) {
			v.words[word] |= 1 << v.count
		}
		v.count++
	}
	return v
})

// Profile is what the start of a text shows of its language.
type Profile struct {
	hits    []families // for each distinct common word
	leading families
	words   int
	lower   int            // the words that are in lower case, and so are no names
	letters map[string]int // by script
	votes   func() []vote
}

// Enough to tell, and it keeps the cost the same for a text of any size.
const sampleSize = 32 << 10

// Read profiles a text, leaving out its addresses, markup and placeholders.
func Read(s string) *Profile {
	p := &Profile{letters: map[string]int{}}
	seen := map[string]bool{}
	s = notProse().ReplaceAllString(s[:min(len(s), sampleSize)], " ")
	p.votes = sync.OnceValue(func() []vote { return readVotes(s) })
	for word, span := range text.Runs(s) {
		written := span.Of(s)
		if !unicode.IsLetter(text.RuneAt(written, 0)) {
			continue
		}
		p.words++
		if !strings.ContainsFunc(written, unicode.IsUpper) {
			p.lower++
		}
		for _, r := range written {
			p.letters[scriptOf(r)]++
		}
		if in := common().words[word]; in != 0 && !seen[word] && !isAbbreviation(word, written) {
			seen[word] = true
			p.hits = append(p.hits, in)
		}
	}
	delete(p.letters, "")
	scores := make([]int, common().count)
	for i := range scores {
		scores[i] = p.count(1 << i)
	}
	for i, score := range scores {
		if score > 0 && 3*score >= 2*slices.Max(scores) {
			p.leading |= 1 << i
		}
	}
	return p
}

// isAbbreviation spots an initial, an acronym or a unit, which says little of the language.
func isAbbreviation(folded, written string) bool {
	if len(folded) == 1 {
		return folded != written
	}
	return len(folded) <= 3 && written[1:] != folded[1:] && text.IsASCII(folded)
}

// count returns the number of common words that belong to some families.
func (p *Profile) count(in families) int {
	n := 0
	for _, hit := range p.hits {
		if hit&in != 0 {
			n++
		}
	}
	return n
}

// Suggests reports whether the text's common words point to the language as much as to any.
func (p *Profile) Suggests(code string) bool { return p.leading&common().codes[code] != 0 }

// Shows is Suggests on more than one chance word.
func (p *Profile) Shows(code string) bool {
	n := p.count(common().codes[code])
	return p.Suggests(code) && (n >= 2 || 4*n >= p.words)
}

// Silent reports whether the text has no common word of any language.
func (p *Profile) Silent() bool { return p.leading == 0 }

// OnlyNames reports whether every word has a capital in it.
func (p *Profile) OnlyNames() bool { return p.lower == 0 }

// IsCommon reports whether a folded word is among the commonest of the text's language.
func (p *Profile) IsCommon(word string) bool { return common().words[word]&(p.leading|english) != 0 }
