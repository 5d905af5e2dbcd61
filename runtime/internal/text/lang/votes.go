package lang

import (
	"cmp"
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/lang/ngram"
)

// Derived from Lingua's models by ../tables.
//
//go:embed letters.bin
var letterTable []byte

var model = sync.OnceValue(func() ngram.Table { return ngram.Open(letterTable) })

// The scripts that several languages of the model share. Any other script shows the language by itself.
var sharedScripts = text.SetOf("Latn Cyrl Arab Deva")

// vote is what one word says of a text's language. Evidence is in natural logarithms of chances throughout.
type vote struct {
	script string
	// against has, for each language of the model, how much less likely the word is there than at best.
	against []float64
	// chance has the word's own chance in each language, and size the number of letters and ends that it is for.
	chance []float64
	size   int
	isName bool
}

// Any word may be borrowed, and one with a capital may be a name, so one word can say only so much.
const (
	mostOfWord      = 7.0
	mostOfFirstWord = 4.0
	mostOfName      = 1.0
)

// readVotes scores the first few hundred distinct words, which is enough to tell.
func readVotes(s string) []vote {
	const mostVotes, longestWord = 300, 100
	var votes []vote
	seen := map[string]bool{}
	shouts := !strings.ContainsFunc(s, unicode.IsLower) && len(strings.Fields(s)) > 4
	for word, span := range text.Runs(s) {
		written := span.Of(s)
		script := scriptOf(text.RuneAt(written, 0))
		if seen[word] || !sharedScripts[script] || len(written) > longestWord || inIdentifier(s, span) {
			continue
		}
		seen[word] = true
		most := mostOfWord
		switch {
		case shouts, len(votes) == 0 && isCapitalized(written) && !unicode.IsUpper(text.RuneAt(s, span.End+1)):
			most = mostOfFirstWord
		case strings.ContainsFunc(written, unicode.IsUpper):
			most = mostOfName
		}
		v := vote{script: script, isName: most < mostOfWord && !shouts}
		v.chance, v.size = score(written)
		best := slices.Max(v.chance)
		for _, chance := range v.chance {
			v.against = append(v.against, limited(best-chance, most))
		}
		if votes = append(votes, v); len(votes) == mostVotes {
			break
		}
	}
	return votes
}

// limited counts only a third of the evidence beyond a limit, and at most half as much again in all.
func limited(evidence, limit float64) float64 {
	return min(evidence, limit+(evidence-limit)/3, 1.5*limit)
}

func isCapitalized(word string) bool {
	return unicode.IsUpper(text.RuneAt(word, 0)) && strings.LastIndexFunc(word, unicode.IsUpper) == 0
}

// inIdentifier spots a part of user_id, a/b/c, main.go or --force, which no language translates.
func inIdentifier(s string, word text.Span) bool {
	before, after := text.RuneBefore(s, word.Start), text.RuneAt(s, word.End)
	return strings.ContainsRune(`_/\=@#`, before) || strings.ContainsRune(`_/\=`, after) ||
		strings.HasSuffix(s[:word.Start], "--") ||
		before == '.' && text.IsASCIILetter(text.RuneBefore(s, word.Start-1)) ||
		after == '.' && unicode.IsLower(text.RuneAt(s, word.End+1))
}

// score returns the chance of a word in each language. The model has no marks: to it an Indic vowel sign ends a word,
// and Arabic is written without its vowels.
func score(word string) (chances []float64, size int) {
	chances = make([]float64, len(model().Languages))
	if scriptOf(text.RuneAt(word, 0)) == "Arab" {
		word = text.Fold(word)
	}
	for part := range strings.FieldsFuncSeq(norm.NFC.String(word), func(r rune) bool { return !unicode.IsLetter(r) }) {
		model().Score(part, chances)
		size += len([]rune(part)) + 1
	}
	return chances, size
}

// Prefers reports whether a word looks far more like one language than like another.
func Prefers(word, code, other string) bool {
	i, j := slices.Index(model().Languages, code), slices.Index(model().Languages, other)
	if i < 0 || j < 0 {
		return true
	}
	chances, _ := score(word)
	return chances[i]-chances[j] >= 2
}

// totals adds up what the words in a script say against each language.
func (p *Profile) totals(script string) []float64 {
	totals := make([]float64, len(model().Languages))
	for _, v := range p.votes() {
		if v.script == script {
			for i, against := range v.against {
				totals[i] += against
			}
		}
	}
	return totals
}

// Languages returns the few languages that the text may be in, the likeliest of its main script first. English is
// first wherever it is about as likely as any.
func (p *Profile) Languages() []string {
	var all []string
	byUse := func(a, b string) int { return cmp.Or(p.letters[b]-p.letters[a], strings.Compare(a, b)) }
	for _, script := range slices.SortedFunc(maps.Keys(p.letters), byUse) {
		if sharedScripts[script] {
			all = append(all, p.likeliest(script)...)
		} else if base, sure := language.Make("und-" + script).Base(); sure != language.No {
			all = append(all, base.String())
		}
	}
	return all
}

func (p *Profile) likeliest(script string) []string {
	const aboutAsLikely, possible, most = 3.0, 6.0, 6
	totals := p.totals(script)
	least := slices.Min(totals)
	against := map[string]float64{}
	for i, code := range model().Languages {
		if code == "en" && totals[i]-least <= aboutAsLikely {
			totals[i] = least - 1
		}
		if totals[i]-least <= possible && modelScripts()[i] == script {
			against[code] = totals[i]
		}
	}
	codes := slices.SortedFunc(maps.Keys(against), func(a, b string) int {
		return cmp.Or(cmp.Compare(against[a], against[b]), strings.Compare(a, b))
	})
	return codes[:min(len(codes), most)]
}

// modelScripts has the script in which the model knows each of its languages.
var modelScripts = sync.OnceValue(func() []string {
	var all []string
	for _, code := range model().Languages {
		all = append(all, scriptsOf(code, "")[0])
	}
	return all
})
