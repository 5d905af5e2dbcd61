package ground

import (
	"unicode/utf8"

	"github.com/kljensen/snowball/english"

	"github.com/conductor/conductor/runtime/internal/text"
	"github.com/conductor/conductor/runtime/internal/text/detect"
)

// With these a text speaks of its source, and not of its subject.
var aboutTheSource = text.SetOf(`article articles passage passages text document author summary question answer
	information details based given provide provides provided mention mentions mentioned describes discusses explains
	highlights suggests`)

func (src *Source) isFunctionWord(word string) bool {
	return src.Profile().IsCommon(word) || english.IsStopWord(word) || detect.IsConnective(word)
}

// wordCount has the distinct content words of a sentence that another text has, and those that it lacks.
type wordCount struct{ shared, own float64 }

// SentencesNotIn returns the sentences of src that have too little in other: of their content words, other lacks at
// least four more than it has. In a short text that is in its own words throughout, that shows nothing.
func (src *Source) SentencesNotIn(other *Source) []string {
	const excess, shortText = 4, 25
	var missing []string
	var rest wordCount
	words := 0.0
	for _, sentence := range text.Texts(src.Text, src.Sentences()) {
		count := src.countWords(sentence, other)
		words += count.shared + count.own
		if count.own-count.shared >= excess {
			missing = append(missing, sentence)
		} else {
			rest = wordCount{rest.shared + count.shared, rest.own + count.own}
		}
	}
	if words < shortText && rest.shared <= rest.own {
		return nil
	}
	return missing
}

func (src *Source) countWords(sentence string, other *Source) wordCount {
	v := other.vocabulary()
	inEnglish := src.Profile().Suggests("en")
	var count wordCount
	seen := map[string]bool{}
	for word := range text.Runs(sentence) {
		if src.isFunctionWord(word) || aboutTheSource[word] {
			continue
		}
		unspaced := text.Unspaced(text.RuneAt(word, 0))
		src.eachStem(word, func(stem string) {
			switch {
			case seen[stem]:
			// Without spaces, a word is about two pairs of signs. One reaches into the next word, and so is seldom shared.
			case unspaced && v.stems[stem]:
				count.shared += 1.5
			case unspaced:
				count.own += 0.5
			case v.stems[stem], v.names[word], !inEnglish && v.hasInflected(word):
				count.shared++
			default:
				count.own++
			}
			seen[stem] = true
		})
	}
	return count
}

// hasInflected goes by four letters in a row, for languages that add more than English does at either end of a word.
func (v *vocabulary) hasInflected(word string) bool {
	const size, longest = 4, 40
	if utf8.RuneCountInString(word) > longest {
		return false
	}
	letters := []rune(word)
	for i := 0; i+size <= len(letters); i++ {
		if v.stems[string(letters[i:i+size])] || v.stems[string(letters[i:min(len(letters), i+size+1)])] {
			return true
		}
	}
	return v.names[string(letters[:min(len(letters), size)])]
}
